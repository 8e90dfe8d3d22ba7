// Stored screens: small, loaded as they come into sight, and large on a click.

import { local } from "./api.js";
import { button, h, icon } from "./dom.js";
import { t } from "./words.js";

function enlarge(src, alt) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog.enlarged",
    { "aria-label": alt, onclick: close, onclose: () => dialog.remove() },
    h("img", { src, alt }),
    button("", close, icon("cross"), t("close")),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function thumbnail(path, alt, signal, size = "") {
  const picture = h("img", { alt: "" });
  const node = button(`.thumbnail${size}`, () => enlarge(picture.src, alt), picture);
  node.setAttribute("aria-label", alt);
  const seen = (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.disconnect();
    // Its run may have been pruned since.
    local(path, signal).then(
      (src) => (picture.src = src),
      () => (node.hidden = true),
    );
  };
  const sight = new IntersectionObserver(seen, { rootMargin: "200%" });
  sight.observe(node);
  return node;
}
