// What an element is, and what it is called.
const CONTROLS = "input:not([type=hidden]), select, textarea, button, a[href]";
const LONGEST_CAPTION = 40;
const KIND_BY_ROLE = new Map([
  ...["button", "link", "menuitem", "option", "treeitem", "combobox"].map((r) => [r, "button"]),
  ...["checkbox", "menuitemcheckbox"].map((role) => [role, "checkbox"]),
  ...["radio", "menuitemradio"].map((role) => [role, "radio"]),
  ...["switch", "tab", "slider"].map((role) => [role, role]),
]);
const KIND_BY_TYPE = new Map([
  ...["button", "submit", "reset", "image", "file"].map((type) => [type, "button"]),
  ["checkbox", "checkbox"],
  ["radio", "radio"],
  ["range", "slider"],
]);
const STATE = /(^|[-_])(active|selected|current|focus(ed)?|hover|open|disabled|checked|state|is|has|ng)($|[-_])/i;
const GENERATED = /\d{3}|\d[a-z]+\d|[^\w-]|^(css|sc|jsx|svelte)-/i;
const ICON_CLASS = /^(?:icon|fa|bi|mdi|glyphicon)-(?!solid|regular|light|fw|lg|sm)([a-z-]{3,})$/;

const tidy = (text) => (text || "").replace(/\s+/g, " ").trim();
const attribute = (el, name) => Element.prototype.getAttribute.call(el, name) || "";
const classesOf = (el) => attribute(el, "class").split(/\s+/).filter(Boolean);
const isDropDown = (el) => el.localName === "select" && !el.multiple && el.size <= 1;
const isToggle = (el) => el?.localName === "input" && /^(checkbox|radio)$/.test(el.type);

// A label stands for its checkbox, which is often hidden and drawn anew.
const standsIn = (label) =>
  isToggle(label.control) && tidy(label.textContent) && label.checkVisibility();

// The kind of control that the markup declares, if any.
function declaredKind(el) {
  const tag = el.localName;
  const toggle = tag === "label" && isToggle(el.control);
  if (toggle && (standsIn(el) || !el.control.checkVisibility())) return declaredKind(el.control);
  const byRole = KIND_BY_ROLE.get(attribute(el, "role"));
  if (tag === "input") {
    return byRole === "switch" ? byRole : KIND_BY_TYPE.get(el.type) || (el.readOnly ? "button" : "field");
  }
  if (tag === "textarea" || (el.isContentEditable && !el.parentElement?.isContentEditable)) return "field";
  if (tag === "select") return isDropDown(el) ? "select" : "";
  if (byRole) return byRole;
  return el.matches("button, summary, option, a[href]") ? "button" : "";
}

function idOf(el) {
  const inner = el.localName === "label" && standsIn(el) && idOf(el.control);
  if (inner) return inner;
  const own = ["id", "data-testid", "name"].map((name) => attribute(el, name));
  const classes = classesOf(el).filter((name) => !STATE.test(name));
  const names = [...own, ...classes].filter((name) => name && !GENERATED.test(name));
  return names[0] || "";
}

function wordsOf(el, without) {
  if (el === without) return " ";
  if (el.nodeType === Node.TEXT_NODE) return el.data;
  if (el.nodeType !== Node.ELEMENT_NODE || el.matches("script, style, select, textarea")) return "";
  return [...el.childNodes].map((child) => wordsOf(child, without)).join("");
}

function declaredName(el) {
  const labelledBy = attribute(el, "aria-labelledby")
    .split(/\s+/)
    .map((id) => id && el.getRootNode().getElementById(id));
  const said = (labels) => [...labels].filter(Boolean).map((label) => wordsOf(label, el)).join(" ");
  const names = [
    said(labelledBy),
    attribute(el, "aria-label"),
    said(el.labels || []),
    ...["placeholder", "aria-placeholder", "alt", "title"].map((name) => attribute(el, name)),
    el.localName === "svg" ? el.querySelector("title")?.textContent : "",
  ];
  return names.map(tidy).find(Boolean) || "";
}

// Many forms tie no label to a field, and only set the two side by side.
function captionOf(el) {
  const short = (text) => (text.length <= LONGEST_CAPTION ? text.replace(/\s*[:：]$/, "") : "");
  let branch = el;
  for (let group; (group = branch.parentElement); branch = group) {
    if (group.querySelectorAll(CONTROLS).length > 1) break;
    const words = tidy(wordsOf(group, el));
    if (words) return short(words);
  }
  let before = branch.previousSibling;
  while (before && !tidy(wordsOf(before)) && !before.matches?.(CONTROLS)) before = before.previousSibling;
  if (!before || before.matches?.(CONTROLS) || before.querySelector?.(CONTROLS)) return "";
  return short(tidy(wordsOf(before)));
}

// An icon font's class names its icon; so does a class that the picture's file is named after.
function iconName(el) {
  const style = getComputedStyle(el);
  const pictures = [style.content, style.backgroundImage, attribute(el, "src")].join(" ");
  for (const name of classesOf(el)) {
    const named = ICON_CLASS.exec(name)?.[1] || (pictures.includes(`/${name}`) && name);
    if (named && /^[a-z-]{3,}$/i.test(named) && !/^(icon|im(g|age))s?$/.test(named)) {
      return named.replaceAll("-", " ");
    }
  }
  return el.childElementCount === 1 ? iconName(el.firstElementChild) : "";
}

function drawnText(el) {
  const drawn = (side) => /^"(.*)"$/.exec(getComputedStyle(el, side).content)?.[1] || "";
  return tidy(drawn("::before") + drawn("::after"));
}

function isSelected(el) {
  if (el.localName === "option") return el.selected;
  const current = attribute(el, "aria-current");
  if (attribute(el, "aria-selected") === "true" || (current && current !== "false")) return true;
  if (attribute(el, "aria-pressed") === "true") return true;
  const marked = (each) => classesOf(each).some((name) => /^(is-)?(active|selected)$/.test(name));
  return marked(el) || (el.parentElement?.childElementCount === 1 && marked(el.parentElement));
}

function focusedElement() {
  let el = document.activeElement;
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
  return el;
}

// What a control holds, and the state that it is in.
function describe(el, kind) {
  const input = el.localName === "label" && isToggle(el.control) ? el.control : el;
  const said = {
    clickable: true,
    disabled: input.matches(":disabled") || attribute(el, "aria-disabled") === "true",
  };
  const name = declaredName(el);
  if (kind === "field") {
    const password = el.type === "password";
    const value = el.isContentEditable ? el.innerText.replace(/\n$/, "") : el.value;
    const text = password ? "•".repeat(value.length) : value;
    return { ...said, text, password, hint: name || captionOf(el), focused: el === focusedElement() };
  }
  if (kind === "select") {
    return { ...said, text: tidy(el.selectedOptions[0]?.label), description: name || captionOf(el) };
  }
  if (/^(checkbox|radio|switch)$/.test(kind)) {
    const checked = isToggle(input) ? input.checked : attribute(el, "aria-checked") === "true";
    return { ...said, checked, description: name };
  }
  let text = "";
  if (el.localName === "option") text = tidy(el.label);
  if (el.localName === "input" && el.type !== "password") {
    text = el.value || { submit: "Submit", reset: "Reset" }[el.type] || "";
  }
  if (kind === "slider") text = attribute(el, "aria-valuetext") || attribute(el, "aria-valuenow") || text;
  return { ...said, text, description: name, selected: isSelected(el) };
}
