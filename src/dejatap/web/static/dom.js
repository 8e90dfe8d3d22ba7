// Every page is built from these. A string child is always a text node, never markup.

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

// A place for errors. `attempt` does one piece of work at a time, so a double click does it once.
export function problems() {
  const node = h(".problem", { role: "alert" });
  let working = false;
  const show = (error) => {
    if (error.name === "AbortError" || node.firstChild?.textContent === error.message) return;
    fill(node, h("strong", {}, error.message), error.fix && h("span", {}, error.fix));
  };
  async function attempt(work) {
    if (working) return;
    working = true;
    fill(node);
    try {
      await work();
    } catch (error) {
      show(error);
    } finally {
      working = false;
    }
  }
  return { node, show, attempt, clear: () => fill(node) };
}
