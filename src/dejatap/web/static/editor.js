// A skill's text, with line numbers. An edit is kept, with the version that it began from.

import { button, fill, form, h, problems } from "./dom.js";
import { t } from "./words.js";

export function editor(name, save, saved, reread) {
  const [trouble, note] = [problems(), h("small.muted", { role: "status" })];
  const gutter = h(".gutter.code", { "aria-hidden": "true" });
  const about = {
    "aria-label": t("yaml"),
    spellcheck: "false",
    autocapitalize: "off",
    wrap: "off",
  };
  const text = h("textarea.code", { ...about, oninput: edited });
  const discard = button("", () => (sessionStorage.removeItem(key), show(stored)), t("discard"));
  const key = `draft.yaml.${name}`;
  let stored, base;

  function number(wrong) {
    const lines = text.value.split("\n");
    text.rows = lines.length + 1;
    fill(
      gutter,
      lines.map((_, n) => h(n + 1 === wrong ? ".failed" : "", {}, n + 1)),
    );
    return lines;
  }

  function edited() {
    const unsaved = text.value !== stored.yaml;
    if (unsaved) sessionStorage.setItem(key, JSON.stringify({ yaml: text.value, base }));
    else sessionStorage.removeItem(key);
    discard.hidden = !unsaved;
    fill(note, unsaved && t("unsaved"));
    number();
  }

  function show(skill) {
    const draft = JSON.parse(sessionStorage.getItem(key));
    stored = skill;
    base = draft?.base ?? { name: skill.name, version: skill.version };
    text.value = draft?.yaml ?? skill.yaml;
    edited();
  }

  async function refused(error) {
    const wrong = Number(/(?:, line |第 )(\d+)/.exec(error.message)?.[1]);
    if (wrong) {
      const lines = number(wrong);
      const end = lines.slice(0, wrong).join("\n").length;
      text.focus();
      text.setSelectionRange(end - (lines[wrong - 1]?.length ?? 0), end);
    } else if (name) {
      // The page may have been stale. Once its person has been told so, they may save over it.
      await reread();
      base = { name, version: stored.version };
      edited();
    }
    throw error;
  }

  async function submit() {
    const skill = await save(text.value, base).catch(refused);
    sessionStorage.removeItem(key);
    await saved(skill);
    fill(note, t("saved", skill));
  }

  const node = form(
    ".card.stack",
    () => trouble.attempt(submit),
    h("h2", {}, t("yaml")),
    h(".editor", {}, gutter, text),
    trouble.node,
    h(".row", {}, h("button", {}, t("save")), discard, note),
  );
  // A draft lives in this tab, so closing the tab is all that can lose it.
  window.onbeforeunload = (event) => {
    if (node.isConnected && !discard.hidden) event.preventDefault();
  };
  return { node, show, unsaved: () => !discard.hidden };
}
