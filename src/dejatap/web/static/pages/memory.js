// Lessons, and each app's map as a tree of its screens.

import { get } from "../api.js";
import { empty, h } from "../dom.js";
import { action, t } from "../words.js";

const lesson = ({ text, task, app, run }) =>
  h(
    "li.lesson",
    {},
    h("p", {}, text),
    h(
      "small.muted.row",
      {},
      app,
      task && (run ? h("a", { href: `#runs/${run}` }, task) : h("span", {}, task)),
    ),
  );

function tree({ screens, ways }) {
  const numbers = new Map();
  const leaving = (screen) => ways.filter((way) => way.start === screen);

  // A screen is drawn out where it is first met; other ways to it only name it.
  function branch(screen, way) {
    const met = numbers.has(screen);
    if (!met) numbers.set(screen, numbers.size + 1);
    const name = h(
      met ? "span.place.met" : "span.place",
      {},
      t("map.screen", { n: numbers.get(screen) }),
    );
    const onward = met ? [] : leaving(screen).map((next) => branch(next.end, next));
    const label = h(".row", {}, name, way && h("span.muted", {}, action(way.action)));
    return h("li", {}, label, onward.length > 0 && h("ul", {}, onward));
  }

  const arrivals = (screen) => ways.filter((way) => way.end === screen).length;
  const starts = [...Array(screens).keys()].sort((one, other) => arrivals(one) - arrivals(other));
  return h(
    "ul.tree",
    {},
    starts.map((screen) => !numbers.has(screen) && branch(screen)),
  );
}

const appMap = (map) =>
  h(
    "section.card.stack",
    {},
    h(
      "",
      {},
      h("h3", {}, map.app),
      h("small.muted", {}, t("map.size", { ...map, ways: map.ways.length })),
    ),
    map.screens > 0 && tree(map),
    map.popups.length > 0 &&
      h(
        "",
        {},
        h("small.muted", {}, t("map.popups")),
        h(
          "ul.quotes",
          {},
          map.popups.map((text) => h("li", {}, text)),
        ),
      ),
  );

export async function memoryPage(signal) {
  const { lessons, maps } = await get("/memory", null, signal);
  return h(
    ".stack.narrow",
    {},
    h(".page-head", {}, h("h1", {}, t("memory"))),
    h("h2", {}, t("lessons")),
    lessons.length
      ? h("ul.card.entries", {}, lessons.map(lesson))
      : empty(t("no.lessons"), t("no.lessons.about")),
    h("h2", {}, t("maps")),
    maps.length ? h(".maps", {}, maps.map(appMap)) : empty(t("no.maps"), t("no.maps.about")),
  );
}
