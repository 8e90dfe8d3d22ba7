// What happened in a run, line by line.

import { link } from "./api.js";
import { button, fill, h, icon } from "./dom.js";
import { action, knows, seconds, t } from "./words.js";

const skillLink = (name) => h("a", { href: `#skills/${encodeURIComponent(name)}` }, name);

function enlarge(src, alt) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { "aria-label": alt, onclick: close, onclose: () => dialog.remove() },
    h("img", { src, alt }),
    button("", close, icon("cross"), t("close")),
  );
  document.body.append(dialog);
  dialog.showModal();
}

function thumbnail(run, number) {
  const [src, alt] = [link(`/runs/${run}/pictures/${number}`), t("step.picture", { n: number })];
  return button(".thumbnail", () => enlarge(src, alt), h("img", { src, alt, loading: "lazy" }));
}

function stepLine(run, { step, commit, pictured }) {
  const failed = ["wrong", "no_change"].includes(step.verdict);
  return [
    h("span.number", {}, step.number),
    h(
      ".what",
      {},
      h("span.action", {}, action(step.action)),
      h(
        ".row",
        {},
        h(`span.tag.${step.source}`, {}, t(`source.${step.source}`)),
        commit && h("span.tag.failed", {}, t(`commit.${commit}`)),
        failed && h("span.tag.paused", {}, t(`verdict.${step.verdict}`)),
        step.seconds > 0 && h("small.muted", {}, seconds(step.seconds)),
        [step.thought, step.cause].map((text) => text && h("small.muted", {}, text)),
      ),
    ),
    pictured && thumbnail(run, step.number),
  ];
}

export function timeline(run) {
  const node = h("ol.timeline", { "aria-label": t("steps"), tabindex: 0 });
  const steps = new Map();

  function add(event) {
    const atEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 1;
    if (event.step) {
      const { number } = event.step;
      if (!steps.has(number)) steps.set(number, node.appendChild(h("li.step")));
      fill(steps.get(number), stepLine(run, event));
    } else if (knows(`event.${event.kind}`)) {
      const text = ["learned", "recalled"].includes(event.kind)
        ? skillLink(event.text)
        : event.text;
      node.append(h("li.remark", {}, h("span", {}, h("b", {}, t(`event.${event.kind}`)), text)));
    }
    if (atEnd) node.scrollTop = node.scrollHeight;
  }
  return { node, add };
}
