// Runs before a page's own scripts: nothing can be asked later about who listens for a tap.
const TAPS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|touchend)$/;
const listening = new WeakSet();
const addEventListener = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (type, ...rest) {
  if (this instanceof Element && TAPS.test(String(type))) listening.add(this);
  return addEventListener.call(this, type, ...rest);
};

const listens = (el) => listening.has(el) || !!(el.onclick || el.onmousedown || el.onmouseup);
