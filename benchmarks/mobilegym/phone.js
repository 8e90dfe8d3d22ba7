// Follows the browser device's scripts, and replaces those of their functions that it declares.
// It reads what a phone's accessibility tree would hold: no class, data attribute, route or store.
const SYSTEM_LAYERS = { 1000: "status bar", 3200: "keyboard", 3300: "gesture bar" };
const TOUCHES = ["onClick", "onPointerDown", "onPointerUp", "onMouseDown", "onTouchStart", "onTouchEnd"];

function idOf(el) {
  const id = attribute(el, "id");
  return GENERATED.test(id) || /^(root$|activity-container-)/.test(id) ? "" : id;
}

function iconName() {
  return "";
}

// A phone names a field by its own hint, never by what stands beside it.
function captionOf() {
  return "";
}

function isSelected(el) {
  return ["aria-selected", "aria-pressed", "aria-current"].some((name) => !/^(false)?$/.test(attribute(el, name)));
}

// React listens at the root, so only an element's props tell that it has a handler.
function handlers(el) {
  const props = el[Object.keys(el).find((key) => key.startsWith("__reactProps"))] || {};
  return TOUCHES.filter((name) => props[name]);
}

function takesTaps(el, style, above, { box, children }, clips) {
  if (el === document.body || el.id === "root") return false;
  const own = handlers(el);
  const pointer = style.cursor === "pointer" && above.cursor !== "pointer";
  if (!own.length && !pointer) return false;
  // What only follows a finger, and is large or scrolls, is dragged and not tapped.
  const large = area(box) > DELEGATE_SHARE * area(clips.fixed);
  if (scrolls(el, style) || (large && (children.length || !own.includes("onClick")))) return false;
  return !controlsIn(children).length || ownWords(children);
}

// Items of one make, one below the other.
function isList(el, children, scrollable) {
  if (el.matches("ul, ol, [role=list]")) return true;
  if (!scrollable || children.length < 3 || el.querySelector("input, textarea")) return false;
  if (children[1].box[1] < centre(children[0].box)[1]) return false;
  const makes = children.map((item) => `${item.kind} ${item.el?.localName} ${item.el?.childElementCount}`);
  const usual = makes[makes.length >> 1];
  return makes.filter((make) => make === usual).length > Math.max(2, makes.length / 2);
}

// A pill with a round knob at one end, which a phone would report as a switch.
function knobOf(el) {
  if (!el.childElementCount || el.childElementCount > 2 || el.textContent.trim()) return null;
  const [track, knob] = [el, el.lastElementChild].map((each) => each.getBoundingClientRect());
  const round = (each) => {
    const radius = getComputedStyle(each).borderTopLeftRadius;
    return parseFloat(radius) >= (radius.endsWith("%") ? 50 : 0.45 * each.offsetHeight);
  };
  const shaped =
    track.height >= 14 &&
    track.width > 1.1 * track.height &&
    track.width < 2.6 * track.height &&
    Math.abs(knob.width - knob.height) < 3 &&
    knob.height > 0.45 * track.height;
  if (!shaped || !round(el.lastElementChild) || !paints(el.lastElementChild)) return null;
  const offset = knob.left + knob.width / 2 - (track.left + track.width / 2);
  return Math.abs(offset) > 1 ? { checked: offset > 0 } : null;
}

// The system's bars, and its empty layers that only wait for a swipe from the edge.
function systemLayer(el) {
  if (el.parentElement !== shell()) return "";
  const waits = !el.firstChild && !handlers(el).includes("onClick");
  return SYSTEM_LAYERS[el.style.zIndex] || (waits ? "edge" : "");
}

// A clear layer of the system's must not make text legible that a sheet below it covers.
function legible(el, x, y) {
  const clear = (each) => !!each && (/bar|edge/.test(systemLayer(each)) || clear(each.parentElement));
  let over = document.elementsFromPoint(x, y).find((each) => !clear(each));
  for (; over && !holds(over, el); over = parentOf(over)) if (paints(over)) return false;
  return true;
}

const readAnyElement = readElement;
readElement = (el, above, clips) => {
  const layer = systemLayer(el);
  if (layer === "keyboard") keyboard = boxOf(el.getBoundingClientRect());
  if (layer) return null;
  const knob = knobOf(el);
  if (knob && el.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
    const whole = cut(boxOf(el.getBoundingClientRect()), clips.flow);
    const box = freePart(whole, (x, y) => reachable(el, x, y));
    return box && { el, kind: "switch", box, clickable: true, description: declaredName(el), ...knob };
  }
  return readAnyElement(el, above, clips);
};

// Content that has scrolled over a control is no dialog: a dialog is laid over the page.
const anyDialogIn = dialogIn;
dialogIn = (root) => {
  covered = covered.filter((el) => {
    let over = topAt(...centre(boxOf(el.getBoundingClientRect())));
    for (; over && !holds(over, el); over = parentOf(over)) {
      if (/^(fixed|absolute)$/.test(getComputedStyle(over).position)) return true;
    }
    return false;
  });
  return anyDialogIn(root);
};

let keyboard = null;
const shell = () => document.querySelector("#root > div > div");

window.readPhone = () => {
  keyboard = null;
  const root = { ...JSON.parse(read()), kind: "group", scrollable: false };
  if (keyboard) root.children.push({ kind: "keyboard", box: keyboard });
  return JSON.stringify(root);
};
