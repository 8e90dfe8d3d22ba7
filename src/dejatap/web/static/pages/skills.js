// All skills, and one skill to read, edit, run or retire.

import { get, patch, post, starter } from "../api.js";
import { repeatsChart } from "../chart.js";
import { button, empty, field, fill, form, h, icon, problems } from "../dom.js";
import { action, t } from "../words.js";
import { chosen } from "./phone.js";

const BLANK = `format: 1
name: open-settings-page
says: ["show me the {page} settings"]
slots:
  page: {examples: [Battery]}
steps:
  - open_app: Settings
  - tap: {text: "{page}"}
done_when:
  - shows: "{page}"
`;

const path = (name) => `skills/${encodeURIComponent(name)}`;

const wording = (says) =>
  says.split(/\{([^{}]+)\}/).map((part, n) => (n % 2 ? h("span.slot", {}, part) : part));

const tags = (skill) => [
  skill.commits.map((kind) => h("span.tag.failed", {}, t(`commit.${kind}`))),
  skill.retired && h("span.tag.paused", {}, t("retired")),
  h("span.tag", {}, `v${skill.version}`),
];

const step = (text, n) =>
  h("li", {}, h("span.number", {}, n + 1), h("span", {}, wording(action(text))));

const record = (skill) => t(skill.uses ? "skill.record" : "skill.unused", skill);

const line = (skill) =>
  h(
    "li",
    {},
    h(
      "a.entry",
      { href: `#${path(skill.name)}` },
      h("span.lead", {}, wording(skill.says[0])),
      h("span.row", {}, tags(skill)),
      h("small.muted", {}, skill.name),
      h("small.muted", {}, record(skill)),
    ),
  );

export async function skillsPage(signal) {
  const skills = await get("/skills", null, signal);
  const write = h("a.button", { href: "#skills/" }, icon("plus"), t("write.skill"));
  return h(
    ".stack.narrow",
    {},
    h(".page-head", {}, h("h1", {}, t("skills")), write),
    skills.length
      ? h("ul.card.entries", {}, skills.map(line))
      : empty(t("no.skills"), t("no.skills.about")),
  );
}

function editor(yaml, saved) {
  const [trouble, note] = [problems(), h("small.muted", { role: "status" })];
  const about = {
    "aria-label": t("yaml"),
    spellcheck: "false",
    autocapitalize: "off",
    wrap: "off",
  };
  const text = h("textarea.code", { ...about, oninput: () => fill(note) }, yaml);
  text.rows = Math.min(24, yaml.split("\n").length + 1);

  function selectLine(error) {
    const number = Number(/, line (\d+)/.exec(error.message)?.[1]);
    if (number) {
      const lines = text.value.split("\n");
      const end = lines.slice(0, number).join("\n").length;
      text.focus();
      text.setSelectionRange(end - (lines[number - 1]?.length ?? 0), end);
    }
    throw error;
  }

  const save = async () => {
    const skill = await post("/skills", { yaml: text.value }).catch(selectLine);
    fill(note, t("saved", skill));
    saved(skill);
  };
  return form(
    ".card.stack",
    () => trouble.attempt(save),
    h("h2", {}, t("yaml")),
    text,
    trouble.node,
    h(".row", {}, h("button", {}, t("save")), note),
  );
}

function runner(skill) {
  const [trouble, start] = [problems(), starter()];
  const inputs = Object.entries(skill.slots).map(([name, examples]) => [
    name,
    h("input", { required: true, placeholder: examples[0] }),
  ]);
  const run = async () => {
    const slots = Object.fromEntries(inputs.map(([name, input]) => [name, input.value]));
    const device = chosen(await get("/devices")).name;
    await start({ skill: skill.name, slots, device, secrets: skill.secrets });
    location.hash = "phone";
  };
  return form(
    ".stack",
    () => trouble.attempt(run),
    skill.secrets.length > 0 && h("small.muted", {}, t("uses.secrets", skill)),
    h(
      ".inline",
      {},
      inputs.map(([name, input]) => field(name, input)),
      h("button.primary", {}, icon("play"), t("run")),
    ),
    trouble.node,
  );
}

export async function skillPage(signal, name) {
  const [head, trouble] = [h("section.card.stack"), problems()];
  const up = h("a.up", { href: "#skills" }, icon("back"), t("skills"));

  function paint(skill) {
    if (skill.name !== name) return location.assign(`#${path(skill.name)}`);
    const toggle = async () => {
      paint(await patch(`/${path(name)}`, { retired: !skill.retired }));
      head.querySelector("button").focus();
    };
    const retire = button(
      "",
      () => trouble.attempt(toggle),
      t(skill.retired ? "restore" : "retire"),
    );
    return fill(
      head,
      h(
        ".run-head",
        {},
        h(".row", {}, tags(skill), h("small.muted", {}, record(skill))),
        h(".row.controls", {}, retire),
        h("h1", {}, wording(skill.says[0])),
      ),
      skill.says.slice(1).map((says) => h("p.muted", {}, wording(says))),
      trouble.node,
      h("ol.timeline", { "aria-label": t("steps") }, skill.steps.map(step)),
      runner(skill),
    );
  }

  if (!name) return h(".stack.narrow", {}, up, h("h1", {}, t("write.skill")), editor(BLANK, paint));
  const skill = await get(`/${path(name)}`, null, signal);
  const chart = await repeatsChart(name, signal);
  return h(".stack.narrow", {}, up, paint(skill), chart, editor(skill.yaml, paint));
}
