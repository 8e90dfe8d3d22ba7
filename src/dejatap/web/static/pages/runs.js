// All runs, a page at a time, and one run.

import { get } from "../api.js";
import { repeatsChart } from "../chart.js";
import { button, empty, fill, h, icon, problems } from "../dom.js";
import { runCard, status } from "../run.js";
import { moment, seconds, t } from "../words.js";

const PAGE = 50;

const line = (run) =>
  h(
    "li",
    {},
    h(
      "a.entry",
      { href: `#runs/${run.run}` },
      h("span.lead", {}, run.task),
      status(run),
      h("small.muted", {}, `${moment(run.started)} · ${run.device}`),
      h("small.muted", {}, t("run.figures", { ...run.steps, ...run, time: seconds(run.seconds) })),
    ),
  );

export async function runsPage(signal) {
  const [list, pager, trouble] = [h(""), h(".row.pager"), problems()];
  const turn = (pages) => () =>
    load(offset + pages * PAGE).then(() => scrollTo(0, 0), trouble.show);
  const [newer, older] = [button("", turn(-1), t("newer")), button("", turn(1), t("older"))];
  const search = h("input", {
    type: "search",
    "aria-label": t("search"),
    placeholder: t("search"),
    oninput: () => load(0).catch(trouble.show),
  });
  let [offset, asked] = [0, 0];

  async function load(from) {
    const mine = ++asked;
    const runs = await get(
      "/runs",
      { limit: PAGE + 1, offset: from, search: search.value },
      signal,
    );
    if (mine !== asked) return;
    offset = from;
    const nothing = search.value ? empty(t("no.match")) : empty(t("no.run"), t("no.runs.about"));
    fill(list, runs.length ? h("ul.card.entries", {}, runs.slice(0, PAGE).map(line)) : nothing);
    [newer.disabled, older.disabled] = [offset === 0, runs.length <= PAGE];
    pager.hidden = newer.disabled && older.disabled;
  }

  await load(0);
  const head = h(".page-head", {}, h("h1", {}, t("runs")), search);
  return h(".stack.narrow", {}, head, trouble.node, list, fill(pager, newer, older));
}

export async function runPage(signal, id) {
  const { run, skill } = await get(`/runs/${encodeURIComponent(id)}`, null, signal);
  return h(
    ".stack.narrow",
    {},
    h("a.up", { href: "#runs" }, icon("back"), t("runs")),
    runCard(run, signal, "h1").node,
    skill && (await repeatsChart(skill, signal)),
  );
}
