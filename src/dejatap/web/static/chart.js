// Success, time and model calls over repeats: a column for each run, the oldest first.

import { get } from "./api.js";
import { h, icon } from "./dom.js";
import { t } from "./words.js";

const REPEATS = 12;

function bar(kind, name, value, most) {
  const stem = h(`span.stem.${kind}`);
  stem.style.setProperty("--share", most ? value / most : 0);
  const label = Number(value.toFixed(value < 10 ? 1 : 0));
  return h("span.bar", {}, h("span.spoken", {}, t(name)), h("small", {}, label), stem);
}

export async function repeatsChart(skill, signal) {
  const listed = await get("/runs", { skill, limit: REPEATS }, signal);
  const runs = listed.filter((run) => run.status !== "running" && !run.resumable).reverse();
  if (!runs.length) return null;
  const most = (name) => Math.max(...runs.map((run) => run[name]));
  const column = (run) =>
    h(
      "a.column",
      { href: `#runs/${run.run}`, title: run.task },
      bar("time", "chart.seconds", run.seconds, most("seconds")),
      bar("calls", "model.calls", run.model_calls, most("model_calls")),
      h(
        `span.mark.${run.status}`,
        {},
        icon(run.status === "done" ? "check" : "cross"),
        h("span.spoken", {}, t(`status.${run.status}`)),
      ),
    );
  const names = ["chart.seconds", "model.calls", "success"].map((name) => h("small", {}, t(name)));
  return h(
    "section.card.stack",
    {},
    h("", {}, h("h2", {}, t("chart")), h("small.muted", {}, t("chart.about"))),
    h(".chart", {}, h(".column.legend", {}, names), runs.map(column)),
  );
}
