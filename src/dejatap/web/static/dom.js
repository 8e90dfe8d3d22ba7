// Every page is built from these. A string child is always a text node, never markup.

import { t } from "./words.js";

export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if ((value ?? false) !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const ICONS = {
  phone: "M8 3h8a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 18h2",
  runs: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  skills: "M13 3 5 14h6l-1 7 8-11h-6z",
  memory: "M9 4 3 6v14l6-2 6 2 6-2V4l-6 2zM9 4v14M15 6v14",
  schedules: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  setup: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5v4M9 15v4",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  dash: "M7 12h10",
  theme: "M20 14.5A8 8 0 0 1 9.5 4 8 8 0 1 0 20 14.5z",
  back: "M15 6l-6 6 6 6",
  home: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14z",
  enter: "M19 6v7H6M10 9l-4 4 4 4",
  play: "M8 5v14l11-7z",
  pause: "M9 6v12M15 6v12",
  stop: "M7 7h10v10H7z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M7 7l10 10M17 7 7 17",
  plus: "M12 5v14M5 12h14",
};

export function icon(name) {
  const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [picture, path] = [svg("svg"), svg("path")];
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  return fill(picture, path);
}

export const button = (kind, onclick, ...children) =>
  h(`button${kind}`, { type: "button", onclick }, children);

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const empty = (title, text) =>
  h(".empty", {}, h("strong", {}, title), text && h("p.muted", {}, text));

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(`form${selector}`, { onsubmit }, children);
}

export const quotes = (texts) =>
  h(
    "ul.quotes",
    {},
    texts.map((text) => h("li", {}, text)),
  );

export const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

// What is typed into a control outlasts a reload and a change of page or language, in this tab.
export function kept(control, name) {
  const [key, part] = [`draft.${name}`, control.type === "checkbox" ? "checked" : "value"];
  const draft = JSON.parse(sessionStorage.getItem(key));
  if (draft !== null) control[part] = draft;
  if (control.selectedIndex === -1) control.selectedIndex = 0;
  control.addEventListener("input", () =>
    sessionStorage.setItem(key, JSON.stringify(control[part])),
  );
  return control;
}

export function write(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

// Resolves with the value of the choice that was made, or with nothing.
export function choose(title, text, choices) {
  return new Promise((resolve) => {
    const way = ([value, label], n) =>
      button(n ? "" : ".primary", () => dialog.close(value), label);
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
    const dialog = h(
      "dialog.card.choice",
      { "aria-label": title, onclose, tabindex: -1 },
      h("h2", {}, title),
      h("p", {}, text),
      h(".row", {}, [...choices, ["", t("cancel")]].map(way)),
    );
    document.body.append(dialog);
    dialog.showModal();
    // No button has the focus, so that the Enter which brought this up chooses nothing.
    dialog.focus();
  });
}

// A place for errors. `attempt` does one piece of work at a time, so a double click does it once.
// An error of `poll` stays only until the same work succeeds.
export function problems() {
  const node = h(".problem", { role: "alert" });
  let [working, polled] = [false, false];
  const show = (error) => {
    if (error.name === "AbortError" || node.firstChild?.textContent === error.message) return;
    polled = false;
    fill(node, h("strong", {}, error.message), error.fix && h("span", {}, error.fix));
  };
  async function attempt(work) {
    if (working) return;
    working = true;
    fill(node);
    const pressed = document.activeElement;
    pressed.setAttribute("aria-busy", "true");
    try {
      await work();
    } catch (error) {
      show(error);
    } finally {
      working = false;
      pressed.removeAttribute("aria-busy");
    }
  }
  async function poll(work) {
    try {
      await work();
      if (polled) fill(node);
      polled = false;
    } catch (error) {
      show(error);
      polled = true;
    }
  }
  return { node, show, attempt, poll, clear: () => fill(node) };
}
