// All runs, a page at a time, and one run.

import { get } from "../api.js";
import { repeatsChart } from "../chart.js";
import { button, empty, fill, h, icon, problems, select } from "../dom.js";
import { runCard, status } from "../run.js";
import { moment, phoneName, seconds, t } from "../words.js";

const PAGE = 50;
const STATUSES = { "": [], done: ["done"], failed: ["failed", "stopped"], paused: ["paused"] };
// From and until which midnight, in days from the last one.
const DAYS = { "": [], today: [0], yesterday: [-1, 0], week: [-6] };

let listed = "#runs";

function midnight(days) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days) / 1000;
}

const line = (run) =>
  h(
    "li",
    {},
    h(
      "a.entry",
      { href: `#runs/${run.run}` },
      h("span.lead", {}, run.task),
      status(run),
      h("small.muted", {}, `${moment(run.started)} · ${phoneName(run.device)}`),
      h("small.muted", {}, t("run.figures", { ...run.steps, ...run, time: seconds(run.seconds) })),
    ),
  );

export async function runsPage(signal, { query }) {
  const [list, pager, trouble] = [h(""), h(".row.pager"), problems()];
  const turn = (pages) => () =>
    trouble.poll(() => load(offset + pages * PAGE).then(() => scrollTo(0, 0)));
  const [newer, older] = [button("", turn(-1), t("newer")), button("", turn(1), t("older"))];
  const oninput = () => trouble.poll(() => load(0));
  const about = { type: "search", "aria-label": t("search"), placeholder: t("search") };
  const filter = (name, values) => {
    const choices = Object.keys(values).map((value) => [value, t(`${name}.filter.${value}`)]);
    return select({ "aria-label": t(`${name}.filter`), oninput }, choices, query.get(name));
  };
  const filters = {
    search: h("input", { ...about, value: query.get("search"), oninput }),
    status: filter("status", STATUSES),
    day: filter("day", DAYS),
  };
  let [offset, asked] = [0, 0];

  async function load(from) {
    const mine = ++asked;
    const set = Object.entries(filters).flatMap(([name, { value }]) =>
      value ? [[name, value]] : [],
    );
    // In the address, so that Back and a reload come to the same list.
    const address = new URLSearchParams(from ? [...set, ["offset", from]] : set);
    history.replaceState(null, "", address.size ? `#runs?${address}` : "#runs");
    const wanted = [
      ...Object.entries({ limit: PAGE + 1, offset: from, search: filters.search.value }),
      ...STATUSES[filters.status.value].map((status) => ["status", status]),
      ...DAYS[filters.day.value].map((days, n) => [n ? "until" : "since", midnight(days)]),
    ];
    const runs = await get("/runs", wanted, signal);
    if (mine !== asked) return;
    offset = from;
    const nothing = set.length ? empty(t("no.match")) : empty(t("no.run"), t("no.runs.about"));
    fill(list, runs.length ? h("ul.card.entries", {}, runs.slice(0, PAGE).map(line)) : nothing);
    [newer.disabled, older.disabled] = [offset === 0, runs.length <= PAGE];
    pager.hidden = newer.disabled && older.disabled;
    listed = location.hash;
  }

  await load(Math.max(0, parseInt(query.get("offset")) || 0));
  const head = h(
    ".page-head",
    {},
    h("h1", {}, t("runs")),
    h(".filters", {}, Object.values(filters)),
  );
  return h(".stack.narrow", {}, head, trouble.node, list, fill(pager, newer, older));
}

export async function runPage(signal, { name: id }) {
  const { run, skill } = await get(`/runs/${encodeURIComponent(id)}`, null, signal);
  return h(
    ".stack.narrow",
    {},
    h("a.up", { href: listed }, icon("back"), t("runs")),
    runCard(run, signal, "h1").node,
    skill && (await repeatsChart(skill, signal)),
  );
}
