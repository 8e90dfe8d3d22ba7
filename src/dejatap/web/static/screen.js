// The phone's live picture, which takes clicks, drags and keys.

import { repeat, request } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./words.js";

// Between captures. Each one costs the phone some of the time that a run could use.
const REST_MILLISECONDS = 400;
const LONG_PRESS_MILLISECONDS = 500;
// In thousandths of the screen.
const SLOP = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  PageDown: { do: "swipe", x1: 500, y1: 700, x2: 500, y2: 300 },
  PageUp: { do: "swipe", x1: 500, y1: 300, x2: 500, y2: 700 },
  Escape: { do: "press", key: "back" },
  Backspace: { do: "press", key: "delete" },
};
// A wheel sends many events for one turn, and goes on after the hand has left it.
const WHEEL_MILLISECONDS = 400;

const within = (value) => Math.max(0, Math.min(1000, Math.round(value)));

export function liveScreen(device, signal, send) {
  const picture = h("img", { alt: t("screen"), draggable: "false", hidden: true });
  const veil = h(".veil", {}, t("screen.connecting"));
  const finger = h(".finger");
  let [at, pressed, wheeled, typing] = [{ x: 500, y: 500 }, null, -Infinity, false];

  function moveTo(x, y) {
    at = { x: within(x), y: within(y) };
    Object.assign(finger.style, { left: `${at.x / 10}%`, top: `${at.y / 10}%` });
    return at;
  }

  function pointAt(event) {
    const box = node.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    return moveTo((1000 * x) / box.width, (1000 * y) / box.height);
  }

  function touch(input) {
    finger.animate({ opacity: [1, 0], scale: [0.6, 1.8] }, 450);
    send(input);
  }

  function onpointerdown(event) {
    if (event.button !== 0 || picture.hidden) return;
    node.setPointerCapture(event.pointerId);
    pressed = { from: pointAt(event), when: event.timeStamp };
  }

  function onpointerup(event) {
    if (!pressed) return;
    const [{ from, when }, to] = [pressed, pointAt(event)];
    const long = event.timeStamp - when > LONG_PRESS_MILLISECONDS;
    pressed = null;
    if (Math.hypot(to.x - from.x, to.y - from.y) <= SLOP) {
      touch({ do: long ? "long_press" : "tap", ...from });
    } else touch({ do: "swipe", x1: from.x, y1: from.y, x2: to.x, y2: to.y });
  }

  function onkeydown(event) {
    const [arrow, stride] = [ARROWS[event.key], event.shiftKey ? 100 : 20];
    const letter = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey;
    if (letter) send({ do: "type", text: event.key, append: true });
    else if (event.key === "Enter" && typing) send({ do: "press", key: "enter" });
    else if (arrow) moveTo(at.x + arrow[0] * stride, at.y + arrow[1] * stride);
    else if (event.key === "Enter") touch({ do: event.shiftKey ? "long_press" : "tap", ...at });
    else if (KEYS[event.key]) send(KEYS[event.key]);
    else return;
    typing = letter || (typing && event.key === "Backspace");
    event.preventDefault();
  }

  function onwheel(event) {
    // Until the screen has been clicked, the wheel is for the page.
    if (document.activeElement !== node) return;
    event.preventDefault();
    const rested = event.timeStamp - wheeled > WHEEL_MILLISECONDS;
    wheeled = event.timeStamp;
    if (rested && event.deltaY) send(KEYS[event.deltaY > 0 ? "PageDown" : "PageUp"]);
  }

  function cover(text) {
    [picture.hidden, veil.hidden] = [Boolean(text), !text];
    fill(veil, text);
  }

  async function refresh() {
    try {
      const response = await request("/screen", { query: { device }, signal });
      if (response.status === 204) return cover(t("screen.hidden"));
      const old = picture.src;
      picture.src = URL.createObjectURL(await response.blob());
      URL.revokeObjectURL(old);
      await picture.decode();
      node.style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
      node.classList.toggle("wide", picture.naturalWidth > picture.naturalHeight);
      return cover("");
    } catch (error) {
      return cover(`${error.message} ${error.fix ?? ""}`);
    }
  }

  const handlers = { onpointerdown, onpointerup, onkeydown, onwheel };
  const about = { role: "application", tabindex: 0, "aria-label": t("screen.keys") };
  const node = h(".screen", { ...handlers, ...about }, picture, veil, finger);
  moveTo(500, 500);
  repeat(REST_MILLISECONDS, signal, refresh);
  return node;
}
