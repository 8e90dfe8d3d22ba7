// Success, time and model calls over repeats: a column for each run, the oldest first.

import { get } from "./api.js";
import { h, icon } from "./dom.js";
import { seconds, t } from "./words.js";

const REPEATS = 12;

function bar(kind, value, most, label) {
  const stem = h(`span.stem.${kind}`);
  stem.style.setProperty("--share", most ? value / most : 0);
  return h("span.bar", {}, h("small", {}, label), stem);
}

export async function repeatsChart(skill, signal) {
  const listed = await get("/runs", { skill, limit: REPEATS }, signal);
  const runs = listed.filter((run) => ["done", "failed"].includes(run.status)).reverse();
  if (!runs.length) return null;
  const most = (name) => Math.max(...runs.map((run) => run[name]));
  const column = (run) => {
    const label = [t(`status.${run.status}`), seconds(run.seconds), t("model.calls")].join(", ");
    return h(
      "a.column",
      { href: `#runs/${run.run}`, title: run.task, "aria-label": `${label} ${run.model_calls}` },
      bar("time", run.seconds, most("seconds"), run.seconds.toFixed(run.seconds < 10 ? 1 : 0)),
      bar("calls", run.model_calls, most("model_calls"), run.model_calls),
      h(`span.mark.${run.status}`, {}, icon(run.status === "done" ? "check" : "cross")),
    );
  };
  const names = ["chart.seconds", "model.calls", "success"].map((name) => h("small", {}, t(name)));
  return h(
    "section.card.stack",
    {},
    h("", {}, h("h2", {}, t("chart")), h("small.muted", {}, t("chart.about"))),
    h(".chart", {}, h(".column.legend", {}, names), runs.map(column)),
  );
}
