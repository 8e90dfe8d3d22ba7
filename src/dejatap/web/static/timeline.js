// What happened in a run, line by line.

import { fill, h } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { action, knows, seconds, t } from "./words.js";

const skillLink = (name) => h("a", { href: `#skills/${encodeURIComponent(name)}` }, name);

function stepLine({ text, step, commit }, picture) {
  const failed = ["wrong", "no_change"].includes(step.verdict);
  return [
    h("span.number", {}, step.number),
    h(
      ".what",
      {},
      h("span.action", {}, action(text)),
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
    picture,
  ];
}

export function timeline(run, signal) {
  const node = h("ol.timeline", { "aria-label": t("steps"), tabindex: 0 });
  const [steps, pictures] = [new Map(), new Map()];

  function add(event) {
    const atEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 1;
    if (event.step) {
      const { number } = event.step;
      if (!steps.has(number)) steps.set(number, node.appendChild(h("li.step")));
      if (event.pictured && !pictures.has(number)) {
        const alt = t("step.picture", { n: number });
        pictures.set(number, thumbnail(`/runs/${run}/pictures/${number}`, alt, signal));
      }
      fill(steps.get(number), stepLine(event, pictures.get(number)));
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
