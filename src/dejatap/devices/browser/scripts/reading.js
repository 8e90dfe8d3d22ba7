// A document as a tree of what can be seen and reached in it.
// A listener on something this large, with controls inside, only serves those controls.
const DELEGATE_SHARE = 0.3;
// A layer whose content spreads over more of the viewport than this is a page, not a dialog.
const PAGE_SHARE = 0.85;
const UNSHOWN = /^(script|style|noscript|template|head)$/;
const PICTURES = /^(img|svg|video|picture)$/;

let frames = [];
let covered = [];

const everyNode = (node) => [node, ...(node.children || []).flatMap(everyNode)];
const isWorded = (node) => !!(node.text || node.description);
const controlsIn = (nodes) => nodes.flatMap(everyNode).filter((node) => node.clickable);
const ownWords = (nodes) =>
  nodes.some((node) => !node.clickable && (isWorded(node) || ownWords(node.children || [])));

function readText(text, el, clip) {
  if (!text.data.trim()) return { space: true };
  const range = document.createRange();
  range.selectNodeContents(text);
  const whole = cut(boxOf(range.getBoundingClientRect()), clip);
  const box = freePart(whole, (x, y) => legible(el, x, y));
  return box && { kind: "text", raw: text.data, text: tidy(text.data), box, inline: true };
}

// Where an element has text of its own, what is merely styled within it is the same sentence.
function readChildren(el, style, clips) {
  const shown = clips.flow && style.visibility === "visible";
  const nodes = [];
  let prose = false;
  for (const child of childrenOf(el)) {
    const isText = child.nodeType === Node.TEXT_NODE;
    if (!isText && child.nodeType !== Node.ELEMENT_NODE) continue;
    const node = isText ? shown && readText(child, el, clips.flow) : readElement(child, style, clips);
    if (node) nodes.push(node);
    prose ||= isText && !!node?.text;
  }
  const merged = [];
  for (const node of nodes) {
    const last = merged.at(-1);
    if (node.space) {
      if (last?.inline) last.raw += " ";
    } else if (prose && node.inline && last?.inline) {
      const raw = last.raw + node.raw;
      Object.assign(last, { raw, text: tidy(raw), box: join(last.box, node.box), id: "" });
    } else merged.push(node);
  }
  return merged;
}

function readElement(el, above, clips) {
  if (UNSHOWN.test(el.localName)) return null;
  if (el.localName === "br") return { space: true };
  const style = getComputedStyle(el);
  if (style.display === "none" || style.contentVisibility === "hidden") return null;
  // A clear control laid over a drawn one is how pages restyle it.
  if (style.opacity === "0" && !el.matches("input, select")) return null;
  if (isToggle(el) && [...el.labels].some(standsIn)) return null;
  const declared = declaredKind(el);
  const clip = clipFor(style, clips);
  const shown = style.visibility === "visible";
  const box = shown ? cut(boxOf(el.getBoundingClientRect()), clip) : null;
  if (/^i?frame$/.test(el.localName)) return readFrame(el, box);
  const sealed = /^(field|select)$/.test(declared) || el.matches("input, option, progress, video");
  const children = sealed ? [] : readChildren(el, style, clipsInside(el, style, clips));
  if (!box && !children.length) return null;
  const node = { el, id: idOf(el), box, children, placed: /^(fixed|absolute)$/.test(style.position) };
  const kind = shown && (declared || (takesTaps(el, style, above, node, clips) && "button"));
  return kind ? asControl(node, kind, clip) : asContent(node, style);
}

function takesTaps(el, style, above, { box, children }, clips) {
  if (el === document.body || el.localName === "select") return false;
  const pointer = style.cursor === "pointer" && above.cursor !== "pointer";
  if (!pointer && !listens(el)) return false;
  const large = area(box) > DELEGATE_SHARE * area(clips.fixed);
  if (large && !pointer && children.length > 1) return false;
  return !controlsIn(children).length || (ownWords(children) && (pointer || !large));
}

function asControl(node, kind, clip) {
  const { el } = node;
  const whole = largestPiece(el, clip);
  const box = freePart(whole, (x, y) => reachable(el, x, y));
  if (!box) {
    if (whole) covered.push(el);
    return node.children.length ? asContent(node, getComputedStyle(el)) : null;
  }
  Object.assign(node, describe(el, kind), { kind, box });
  const [only] = node.children;
  if (node.children.length === 1 && only.kind === "button" && only.clickable) {
    Object.assign(node, { box: only.box, text: only.text, children: only.children });
    node.description ||= only.description;
  } else if (node.children.length === 1 && /^(text|image)$/.test(only.kind)) {
    Object.assign(node, { text: only.text, children: [], id: node.id || only.id });
    node.description ||= only.description;
  }
  if (kind === "button" && !isWorded(node) && !ownWords(node.children)) {
    const hidden = node.children.length ? "" : tidy(el.innerText);
    Object.assign(node, { text: drawnText(el), description: hidden || iconName(el) });
  }
  if (node.description === node.text) node.description = "";
  return node;
}

function asContent(node, style) {
  const { el, children } = node;
  const kind = kindOfPicture(el);
  if (kind && !children.length) {
    const box = freePart(node.box, (x, y) => legible(el, x, y));
    return box && { ...node, kind, box, description: declaredName(el) };
  }
  if (!children.length) return null;
  const scrollable = !!node.box && scrolls(el, style);
  const modal = el.matches("dialog:modal, [aria-modal=true]");
  const listed = isList(el, children, scrollable);
  if (children.length === 1 && !(scrollable || modal || listed || node.placed)) {
    const [only] = children;
    only.id ||= node.id;
    only.inline &&= /^(inline|contents)/.test(style.display);
    return only;
  }
  const box = scrollable ? node.box : children.reduce((all, child) => join(all, child.box), node.box);
  return { ...node, kind: listed ? "list" : scrollable ? "scroller" : "group", box, scrollable, modal };
}

function kindOfPicture(el) {
  if (el.localName === "canvas") return "canvas";
  if (el.matches("progress, [role=progressbar]")) return "progress";
  return PICTURES.test(el.localName) || attribute(el, "role") === "img" ? "image" : "";
}

// Items of one make, one below the other.
function isList(el, children, scrollable) {
  const declared = el.matches("ul, ol, tbody, [role=list], [role=listbox], [role=feed]");
  if (!(declared || scrollable) || el.querySelector("input[type=text], textarea")) return false;
  // An item's box takes in its open menu, which may hang over the items below.
  const own = (item) => (item.kind === "group" ? boxOf(item.el.getBoundingClientRect()) : item.box);
  if (children.length > 1 && own(children[1])[1] < centre(own(children[0]))[1]) return false;
  const makes = [...el.children].map((item) => `${item.localName}.${classesOf(item)[0] || ""}`);
  const usual = makes[makes.length >> 1];
  const alike = makes.filter((make) => make === usual).length;
  return declared || (!usual?.endsWith(".") && alike > Math.max(2, makes.length / 2));
}

function originOf(frame) {
  const [rect, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  return [
    rect.left + frame.clientLeft + parseFloat(style.paddingLeft),
    rect.top + frame.clientTop + parseFloat(style.paddingTop),
  ];
}

function readFrame(el, whole) {
  const box = freePart(whole, (x, y) => reachable(el, x, y));
  if (!box) return null;
  return { el, kind: "group", id: idOf(el), box, active: el === focusedElement(), ...intoFrame(el) };
}

// One that the page declares, or a layer that covers controls and holds all that still work.
function dialogIn(root) {
  const nodes = everyNode(root);
  const declared = nodes.findLast((node) => node.modal);
  if (declared) return declared;
  const scrim = (node) => area(node.box) > PAGE_SHARE * area(root.box);
  const usable = controlsIn([root]).filter((node) => !node.disabled && !scrim(node));
  if (!covered.length || !usable.length) return null;
  return nodes.find((node) => {
    if (!node.placed || !node.children?.length || covered.some((el) => holds(node.el, el))) return false;
    const inside = everyNode(node);
    const content = inside.filter((each) => isWorded(each) && !scrim(each));
    const spread = content.reduce((all, each) => join(all, each.box), null);
    return spread && !scrim({ box: spread }) && usable.every((control) => inside.includes(control));
  });
}

function markDialog(root) {
  const dialog = dialogIn(root);
  if (!dialog) return;
  Object.assign(dialog, { kind: "dialog", clickable: false });
  const prune = (node) => {
    if (node === dialog || !node.children) return;
    node.children = node.children.filter((child) => !child.disabled);
    node.children.forEach(prune);
  };
  prune(root);
}

function read(clip) {
  [frames, covered] = [[], []];
  const html = document.documentElement;
  const view = cut([0, 0, innerWidth, innerHeight], clip || [0, 0, innerWidth, innerHeight]);
  const root = { kind: "page", box: view || [0, 0, 0, 0], children: [] };
  if (html && view) {
    const clips = { flow: view, absolute: view, fixed: view };
    root.children = readChildren(html, getComputedStyle(html), clips);
    const page = document.scrollingElement || html;
    root.scrollable = page.scrollHeight > innerHeight + 1 || page.scrollWidth > innerWidth + 1;
    markDialog(root);
  }
  // Deferred scripts, which may move everything, run after parsing and before that event.
  const unready = performance.getEntriesByType("navigation")[0]?.domContentLoadedEventEnd === 0;
  const arriving = document.readyState === "loading" || (document.readyState === "interactive" && unready);
  if (arriving) root.children.push({ kind: "progress", box: root.box });
  // A page laid out wider than a phone is shown shrunk.
  root.scale = window === window.top ? visualViewport.scale : 1;
  return JSON.stringify(root, (key, value) => (key === "el" || key === "raw" ? undefined : value));
}
