// What an input needs to know of the page first, and what a browser's own pickers would do.
const PICKED = /^(date|time|datetime-local|month|week|color)$/;

// An icon swapped for another under the pointer has no size until its picture has loaded.
const SWAP_MILLISECONDS = 2000;

let select = null;
let aimedAt = null;

const intoFrame = (el) => ({ frame: frames.push(el) - 1, origin: originOf(el) });
const isFrame = (el) => /^i?frame$/.test(el?.localName);

function announce(el) {
  for (const type of ["input", "change"]) el.dispatchEvent(new Event(type, { bubbles: true }));
}

function at([x, y]) {
  const el = topAt(x, y);
  aimedAt = el;
  if (!el) return {};
  if (isFrame(el)) return intoFrame(el);
  if (isDropDown(el) && !el.matches(":disabled")) {
    select = el;
    const options = [...el.options].filter((option) => !option.hidden);
    const listed = options.map((option) => ({
      index: option.index,
      text: tidy(option.label),
      selected: option.selected,
      disabled: option.matches(":disabled"),
    }));
    return { options: listed };
  }
  const handle = el.closest("input[type=range], [role=slider], [draggable=true], canvas");
  return {
    adds: !!el.closest("select")?.multiple,
    drags: !!handle || /grab|move|resize/.test(getComputedStyle(el).cursor),
  };
}

async function hovered() {
  const until = performance.now() + SWAP_MILLISECONDS;
  const collapsed = () => aimedAt?.checkVisibility() && !area(boxOf(aimedAt.getBoundingClientRect()));
  while (collapsed() && performance.now() < until) await new Promise(requestAnimationFrame);
}

function choose(index) {
  if (!select?.isConnected) return false;
  select.focus();
  if (select.selectedIndex !== index) {
    select.selectedIndex = index;
    announce(select);
  }
  return true;
}

// Selects what the focused field holds, or goes to its end, so that typing replaces or appends.
function prepare({ text, append }) {
  const el = focusedElement();
  if (isFrame(el)) return intoFrame(el);
  if (!el || declaredKind(el) !== "field" || el.matches(":disabled")) return { field: "none" };
  if (PICKED.test(el.type)) {
    const setValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
    const before = el.value;
    setValue.call(el, text);
    if (text && !el.value) {
      setValue.call(el, before);
      return { field: "refused", type: el.type };
    }
    announce(el);
    return { field: "set" };
  }
  if (el.isContentEditable) getSelection().selectAllChildren(el);
  else el.select();
  if (append) getSelection().modify("move", "forward", "documentboundary");
  return { field: el.localName === "input" ? "line" : "lines" };
}

Object.defineProperty(window, Symbol.for("dejatap"), {
  value: { read, at, hovered, choose, prepare, frame: (index) => frames[index] },
});
