// All skills, and one skill to read, edit, run or retire.

import { get, patch, post, starter } from "../api.js";
import { repeatsChart } from "../chart.js";
import { consent } from "../consent.js";
import { button, empty, field, fill, form, h, icon, kept, problems, quotes } from "../dom.js";
import { editor } from "../editor.js";
import { thumbnail } from "../pictures.js";
import { action, moment, t } from "../words.js";
import { chosen, despiteWaiting } from "./phone.js";

const path = (name) => `skills/${encodeURIComponent(name)}`;

// A slot's name is a programmer's word, so a value that it has had stands for it.
function wording(says, { examples }) {
  const slot = (name) =>
    h("span.slot", { title: name }, Object.hasOwn(examples, name) ? examples[name] : name);
  return says.split(/\{([^{}]+)\}/).map((part, n) => (n % 2 ? slot(part) : part));
}

const tags = (skill) => [
  skill.commits.map((kind) => h("span.tag.failed", {}, t(`commit.${kind}`))),
  skill.retired && h("span.tag.paused", {}, t("retired")),
  h("span.tag", {}, `v${skill.version}`),
];

const step =
  (skill, signal) =>
  ({ text, commit, picture }, n) =>
    h(
      "li",
      {},
      h("span.number", {}, n + 1),
      h(
        ".what",
        {},
        h("span", {}, wording(action(text), skill)),
        commit && h(".row", {}, h("span.tag.failed", {}, t(`commit.${commit}`))),
      ),
      picture && thumbnail(picture, t("step.picture", { n: n + 1 }), signal),
    );

const record = (skill) => t(skill.uses ? "skill.record" : "skill.unused", skill);

const line = (skill) =>
  h(
    "li",
    {},
    h(
      "a.entry",
      { href: `#${path(skill.name)}` },
      h("span.lead", {}, wording(skill.says[0], skill)),
      h("span.row", {}, tags(skill)),
      h("small.muted", {}, [skill.app_name, skill.name].filter(Boolean).join(" · ")),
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

function runner(skill, setup) {
  const [trouble, start, options] = [problems(), starter(), consent("skill", setup, false)];
  const inputs = Object.entries(skill.slots).map(([name, examples]) => [
    name,
    kept(h("input", { required: true, placeholder: examples[0] }), `slot.${skill.name}.${name}`),
  ]);
  const hidden = { type: "password", autocomplete: "off", placeholder: t("password.unset") };
  const secrets = skill.secrets.map((name) => [name, h("input", hidden)]);
  const label = (name) =>
    Object.hasOwn(skill.examples, name) ? t("slot.instead", { was: skill.examples[name] }) : name;
  // An edit is tried as it was written. Mending it unseen would pass a wrong edit for a good one.
  const { written } = skill.versions.find(({ version }) => version === skill.version);
  const exact = h("input", { type: "checkbox", checked: written && !skill.proof });
  const run = async () => {
    const slots = Object.fromEntries(inputs.map(([name, input]) => [name, input.value]));
    const device = chosen(await get("/devices"));
    if (!(await despiteWaiting(device))) return;
    const order = { skill: skill.name, slots, device: device.name, replay_only: exact.checked };
    const typed = secrets.filter(([, input]) => input.value);
    const passwords = Object.fromEntries(typed.map(([name, input]) => [name, input.value]));
    const others = skill.secrets.filter((name) => !Object.hasOwn(passwords, name));
    await start({ ...order, ...options.read(), passwords, secrets: others });
    location.hash = "phone";
  };
  return form(
    ".stack.tight",
    () => trouble.attempt(run),
    secrets.map(([name, input]) => field(t("password", { name }), input)),
    h(
      ".inline",
      {},
      inputs.map(([name, input]) => field(label(name), input)),
      h("button.primary", {}, icon("play"), t("run")),
    ),
    h("label.tick", {}, exact, h("small.muted", {}, t("exactly"))),
    options.node,
    trouble.node,
  );
}

function proof(skill, signal) {
  const { signs, proof } = skill;
  const answer = typeof proof?.answer === "object" ? JSON.stringify(proof.answer) : proof?.answer;
  const told = proof
    ? [
        h("a", { href: `#runs/${proof.run}` }, t("proof.run", { when: moment(proof.started) })),
        proof.answer !== null && h("p", {}, t("proof.answer", { answer })),
        proof.evidence.length > 0 && quotes(proof.evidence),
      ]
    : h("p.muted", {}, t("proof.none"));
  const sign = (text) => h("li", {}, icon("check"), h("span", {}, wording(text, skill)));
  return h(
    "section.card.beside",
    {},
    h(
      ".stack.tight",
      {},
      h("h2", {}, t("proof")),
      skill.is_program && signs.length > 0 && h("small.muted", {}, t("program.checks")),
      h("ul.signs", {}, signs.map(sign)),
      told,
    ),
    proof?.picture && thumbnail(proof.picture, t("last.screen"), signal, ".large"),
  );
}

function versions(skill, change) {
  const trouble = problems();
  const changed = (line) => h({ "+": "ins", "-": "del" }[line[0]] ?? "span", {}, line);

  function line(each) {
    const [diff, used] = [h(".stack"), each.version === skill.version];
    const compare = async () => {
      if (diff.firstChild) return fill(diff);
      const { changes } = await get(`/${path(skill.name)}`, { version: each.version });
      const about = t("compare.about", { used: skill.version, other: each.version });
      return fill(
        diff,
        h("small.muted", {}, about),
        h("pre.code.diff", { tabindex: 0 }, changes.map(changed)),
      );
    };
    const uses = each.successes + each.failures;
    return h(
      "li.stack.tight",
      {},
      h(
        ".row.spread",
        {},
        h(
          ".row",
          {},
          h("b", {}, `v${each.version}`),
          h(
            "small.muted",
            {},
            t(each.written ? "written" : "learned"),
            " · ",
            record({ ...each, uses }),
          ),
        ),
        used
          ? h("span.tag.done", {}, t("in.use"))
          : h(
              ".row.controls",
              {},
              button("", () => trouble.attempt(compare), t("compare")),
              button(
                "",
                () => trouble.attempt(() => change({ version: each.version })),
                t("go.back"),
              ),
            ),
      ),
      diff,
    );
  }

  const lines = skill.versions.toReversed().map(line);
  return h(
    "section.card.stack",
    {},
    h("h2", {}, t("versions")),
    trouble.node,
    h("ul.stack.tight", {}, lines),
  );
}

function heading(skill, change) {
  const trouble = problems();
  const name = h("input", { value: skill.name, required: true });
  const renaming = form(
    ".inline",
    () => trouble.attempt(() => change({ name: name.value.trim() })),
    field(t("skill.name"), name),
    h("button", {}, t("save.name")),
  );
  renaming.hidden = true;
  const rename = () => {
    renaming.hidden = !renaming.hidden;
    name.select();
  };
  const toggle = () => trouble.attempt(() => change({ retired: !skill.retired }));
  return [
    h(
      ".run-head",
      {},
      h(".row", {}, tags(skill), h("small.muted", {}, record(skill))),
      h(
        ".row.controls",
        {},
        button("", rename, t("rename")),
        button("", toggle, t(skill.retired ? "restore" : "retire")),
      ),
      h("h1", {}, wording(skill.says[0], skill)),
    ),
    h("small.muted", {}, [skill.app_name, skill.name].filter(Boolean).join(" · ")),
    renaming,
    trouble.node,
    skill.says.slice(1).map((says) => h("p.muted", {}, wording(says, skill))),
    skill.about && h("p.answer", {}, wording(skill.about, skill)),
  ];
}

export async function skillPage(signal, { name, setup }) {
  const up = h("a.up", { href: "#skills" }, icon("back"), t("skills"));
  const [above, below] = [h(".stack"), h(".stack")];

  async function paint(skill) {
    if (skill.name !== name) return location.assign(`#${path(skill.name)}`);
    const told = skill.told.map(step(skill, signal));
    const steps = h("ol.timeline", { "aria-label": t("steps") }, told);
    const sample = t(skill.proof ? "program.steps" : "program.unseen", skill.proof ?? {});
    const about = [heading(skill, change), skill.is_program && h("small.muted", {}, sample)];
    const head = h("section.card.stack", {}, about, steps, runner(skill, setup));
    const focused = above.contains(document.activeElement);
    fill(above, head, proof(skill, signal), skill.versions.length > 1 && versions(skill, change));
    if (focused) above.querySelector("button").focus();
    text.show(skill);
    code.open ||= !skill.is_program || text.unsaved();
    return fill(below, await repeatsChart(name, signal));
  }

  const change = (body) => patch(`/${path(name)}`, body).then(paint);
  const save = (yaml, base) => post("/skills", { yaml, base });
  const reread = () => get(`/${path(name)}`, null, signal).then(paint);
  const text = editor(name, save, paint, reread);
  const code = h("details.stack", {}, h("summary", {}, t("skill.code")), text.node);
  if (!name) {
    text.show({ name, version: 0, yaml: t("skill.blank") });
    return h(".stack.narrow", {}, up, h("h1", {}, t("write.skill")), text.node);
  }
  await reread();
  return h(".stack.narrow", {}, up, above, below, code);
}
