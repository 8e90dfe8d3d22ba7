// Tasks that come round by the clock, and what became of each time.

import { get, post, remove, repeat } from "../api.js";
import { consent, consentTags } from "../consent.js";
import {
  button,
  choose,
  empty,
  field,
  fill,
  form,
  h,
  kept,
  problems,
  select,
  write,
} from "../dom.js";
import { knows, moment, phoneName, t } from "../words.js";
import { chosen } from "./phone.js";

const LOOK_MILLISECONDS = 3000;
const DAYS = ["*", "1-5", "0,6", "1", "2", "3", "4", "5", "6", "0"];
const HOURLY = "0 * * * *";
const HERE = Intl.DateTimeFormat().resolvedOptions().timeZone;

// A cron expression as the form's own choices, where it is that simple.
function parts(cron) {
  const [, minute, hour, days] = /^(\d+) (\d+) \* \* (\S+)$/.exec(cron) ?? [];
  if (!DAYS.includes(days)) return { days: cron === HOURLY ? "hourly" : "cron" };
  return { days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
}

function inWords({ cron, zone }) {
  const { days, time } = parts(cron);
  const minutes = /^\*\/(\d+) \* \* \* \*$/.exec(cron)?.[1];
  if (minutes) return t("when.minutes", { minutes });
  const when = days === "cron" ? cron : `${t(`when.${days}`)} ${time ?? ""}`;
  return zone === HERE ? when : `${when} (${zone})`;
}

function adding(query, setup, added) {
  const [trouble, options] = [problems(), consent("schedule", setup)];
  const choices = [...DAYS, "hourly", "cron"].map((days) => [days, t(`when.${days}`)]);
  const controls = {
    task: h("textarea", { rows: 2, required: true, placeholder: t("schedule.example") }),
    days: select({}, choices),
    time: h("input", { type: "time", value: "08:00", required: true }),
    cron: h("input", { value: "*/30 * * * *", required: true, spellcheck: "false" }),
  };
  const { task, days, time, cron } = controls;
  const offered = { task: query.get("task"), cron: query.get("cron") };
  Object.assign(offered, offered.cron && parts(offered.cron));
  for (const [name, control] of Object.entries(controls)) {
    kept(control, `schedule.${name}`);
    if (offered[name]) write(control, offered[name]);
  }
  history.replaceState(null, "", "#schedules");
  const [atTime, byCron] = [field(t("when.time"), time), field(t("when.expression"), cron)];
  const show = () => {
    atTime.hidden = time.disabled = !DAYS.includes(days.value);
    byCron.hidden = cron.disabled = days.value !== "cron";
  };
  days.addEventListener("input", show);
  show();

  async function add() {
    const [hour, minute] = time.value.split(":").map(Number);
    const when =
      { hourly: HOURLY, cron: cron.value }[days.value] ?? `${minute} ${hour} * * ${days.value}`;
    const device = chosen(await get("/devices")).name;
    await post("/schedules", {
      task: task.value,
      cron: when,
      zone: HERE,
      device,
      ...options.read(),
    });
    write(task, "");
    await added();
  }

  const unheard = !Object.keys(setup.alerts).length;
  return form(
    ".card.stack.composer",
    () => trouble.attempt(add),
    h("h2", {}, t("schedule.new")),
    field(t("schedule.task"), task),
    h(".fields", {}, field(t("when"), days), atTime, byCron),
    options.node,
    unheard &&
      h(
        ".note",
        {},
        h("span", {}, t("alerts.none"), " ", h("a", { href: "#setup" }, t("alerts.add"))),
      ),
    trouble.node,
    h(
      ".row",
      {},
      h("button.primary", {}, t("schedule.add")),
      h("small.muted", {}, t("schedule.needs")),
    ),
  );
}

function firing({ due, status, run, reason }) {
  const tag = h(
    `span.tag.status.${status}`,
    {},
    t(knows(`status.${status}`) ? `status.${status}` : status),
  );
  const when = run ? h("a", { href: `#runs/${run}` }, moment(due)) : h("span", {}, moment(due));
  return h("li", {}, tag, when, reason && h("small.muted", {}, reason.split("\n")[0]));
}

export async function schedulesPage(signal, { query, setup }) {
  const [list, trouble] = [h(".stack"), problems()];
  let painted;

  function card(schedule) {
    const drop = async () => {
      if (!(await choose(t("schedule.remove"), schedule.task, [["yes", t("remove")]]))) return;
      await remove(`/schedules/${schedule.id}`);
      await load();
    };
    const next = schedule.next && t("schedule.next", { when: moment(schedule.next) });
    const about = [inWords(schedule), next, phoneName(schedule.device)].filter(Boolean).join(" · ");
    return h(
      "section.card.stack.tight.schedule",
      {},
      h(
        ".beside",
        {},
        h("", {}, h("h2", {}, schedule.task), h("small.muted", {}, about)),
        h(
          ".controls",
          {},
          button("", () => trouble.attempt(drop), t("remove")),
        ),
      ),
      h(
        ".row",
        {},
        schedule.missed > 0 && h("span.tag.missed", {}, t("schedule.missed", schedule)),
        consentTags(schedule),
      ),
      h("ul.firings", {}, schedule.firings.map(firing)),
    );
  }

  async function load() {
    const schedules = await get("/schedules", null, signal);
    if (painted === (painted = JSON.stringify(schedules))) return;
    fill(
      list,
      schedules.length ? schedules.map(card) : empty(t("no.schedules"), t("no.schedules.about")),
    );
  }

  await load();
  repeat(LOOK_MILLISECONDS, signal, () => trouble.poll(load));
  const head = h(".page-head", {}, h("h1", {}, t("schedules")));
  return h(".stack.narrow", {}, head, adding(query, setup, load), trouble.node, list);
}
