// What of an element is in sight. A box is [left, top, right, bottom].
// The share of its colour from which a layer hides or dims what lies under it.
const HIDING_ALPHA = 0.15;
const GRID = 5;

const boxOf = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
const area = (box) => (box ? (box[2] - box[0]) * (box[3] - box[1]) : 0);
const centre = (box) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
const join = (a, b) =>
  a && b ? a.map((n, i) => (i < 2 ? Math.min : Math.max)(n, b[i])) : a || b;

// Text meant for screen readers alone is put in a box of one pixel.
function cut(a, b) {
  const box = a && b && a.map((n, i) => (i < 2 ? Math.max : Math.min)(n, b[i]));
  return box && box[2] - box[0] > 1 && box[3] - box[1] > 1 ? box : null;
}

const parentOf = (node) => node.assignedSlot || node.parentElement || node.parentNode?.host;

function childrenOf(el) {
  if (el.shadowRoot) return el.shadowRoot.childNodes;
  const assigned = el.localName === "slot" ? el.assignedNodes() : [];
  if (el.localName === "details" && !el.open) return el.querySelectorAll(":scope > summary");
  return assigned.length ? assigned : el.childNodes;
}

function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return !!inner;
}

function topAt(x, y) {
  let top = document.elementFromPoint(x, y);
  for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top; ) top = inner;
  return top;
}

function paints(el) {
  const style = getComputedStyle(el);
  const alpha = /^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(style.backgroundColor);
  const solid = /^(img|video|canvas|iframe|dialog)$/.test(el.localName);
  const strength = solid || !alpha ? 1 : Number(alpha[1] ?? alpha[2]);
  return strength * style.opacity >= HIDING_ALPHA || (style.backdropFilter ?? "none") !== "none";
}

// Text stays legible under a clear layer, such as a link stretched over its card.
function legible(el, x, y) {
  for (let over = topAt(x, y); over && !holds(over, el); over = parentOf(over)) {
    if (paints(over)) return false;
  }
  return true;
}

function reachable(el, x, y) {
  const top = topAt(x, y);
  if (!top) return false;
  if (holds(el, top) || top.closest("label")?.control === el) return true;
  return holds(top, el) && getComputedStyle(el).pointerEvents === "none";
}

// The box, or where its middle is covered, its widest free strip.
function freePart(box, isFree) {
  if (!box || isFree(...centre(box))) return box;
  const [width, height] = [(box[2] - box[0]) / GRID, (box[3] - box[1]) / GRID];
  let best = null;
  for (let row = 0; row < GRID; row++) {
    let strip = null;
    for (let column = 0; column < GRID; column++) {
      const [left, top] = [box[0] + column * width, box[1] + row * height];
      const cell = [left, top, left + width, top + height];
      strip = isFree(...centre(cell)) ? join(strip, cell) : null;
      const below = strip && best && [0, 2].every((i) => strip[i] === best[i]);
      if (below && Math.abs(best[3] - top) < 0.01) best = join(best, strip);
      else if (area(strip) > area(best)) best = strip;
    }
  }
  return best;
}

// The middle of a link that wraps onto a second line may lie outside it.
function largestPiece(el, clip) {
  const pieces = [...el.getClientRects()].map((rect) => cut(boxOf(rect), clip));
  const best = pieces.reduce((a, b) => (area(b) > area(a) ? b : a), null);
  if (best) return best;
  const whole = el.getBoundingClientRect();
  if (whole.width && whole.height) return null;
  const range = document.createRange();
  range.selectNodeContents(el);
  return cut(boxOf(range.getBoundingClientRect()), clip);
}

// `clips` bound what is in the flow, what is placed absolutely, and what is fixed.
function clipFor(style, clips) {
  if (style.position === "fixed") return clips.fixed;
  return style.position === "absolute" ? clips.absolute : clips.flow;
}

function clipsInside(el, style, clips) {
  let flow = clipFor(style, clips);
  if (!isViewport(el) && !/^(inline|contents)$/.test(style.display)) {
    const [x, y] = [style.overflowX !== "visible", style.overflowY !== "visible"];
    const box = (x || y) && boxOf(el.getBoundingClientRect());
    if (box) flow = cut(flow, box.map((n, i) => ((i % 2 ? y : x) ? n : i < 2 ? -1e9 : 1e9)));
  }
  const anchors = style.position !== "static" || style.transform !== "none";
  return { flow, absolute: anchors ? flow : clips.absolute, fixed: clips.fixed };
}

// The body's overflow belongs to the viewport unless the root has one of its own.
function isViewport(el) {
  const root = document.documentElement;
  return el === root || (el === document.body && getComputedStyle(root).overflow === "visible");
}

function scrolls(el, style) {
  if (isViewport(el)) return false;
  const allows = (overflow) => overflow === "auto" || overflow === "scroll";
  return (
    (allows(style.overflowY) && el.scrollHeight > el.clientHeight + 1) ||
    (allows(style.overflowX) && el.scrollWidth > el.clientWidth + 1)
  );
}
