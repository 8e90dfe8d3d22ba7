// Lessons, preferences, and each app's map as a tree of its screens.

import { get, remove } from "../api.js";
import { button, choose, empty, fill, h, problems, quotes } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { action, t } from "../words.js";

const entry = ({ text, task, app_name, run }, forget) =>
  h(
    "li.lesson.beside",
    {},
    h(
      "",
      {},
      h("p", {}, text),
      h(
        "small.muted.row",
        {},
        app_name,
        task && (run ? h("a", { href: `#runs/${run}` }, task) : h("span", {}, task)),
      ),
    ),
    forget,
  );

function tree({ screens, ways }, pages, signal) {
  const numbers = new Map();
  const leaving = (screen) => ways.filter((way) => way.start === screen);

  // A screen is drawn out where it is first met; other ways to it only name it.
  function branch(screen, way) {
    const met = numbers.has(screen);
    if (!met) numbers.set(screen, numbers.size + 1);
    const { title, picture } = pages[screen] ?? {};
    // With no title of its own, a screen goes by what is tapped to reach it.
    const called =
      title ||
      /「(.+)」/.exec(
        ways.find(({ end, action }) => end === screen && action.includes("「"))?.action,
      )?.[1];
    const words = called || t("map.screen", { n: numbers.get(screen) });
    const name = h(met ? "span.place.met" : "span.place", {}, words);
    const onward = met ? [] : leaving(screen).map((next) => branch(next.end, next));
    const label = h(
      ".stop",
      {},
      !met && picture && thumbnail(picture, words, signal),
      h(".row", {}, name, way && h("span.muted", {}, action(way.action))),
    );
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

function appMap(map, forget, signal) {
  const drawn = h("", {}, map.screens > 0 && tree(map, [], signal));
  // The map is whole without its pictures.
  get(`/memory/maps/${encodeURIComponent(map.app)}`, null, signal).then(
    (pages) => fill(drawn, map.screens > 0 && tree(map, pages, signal)),
    () => {},
  );
  const size = t("map.size", { ...map, ways: map.ways.length });
  return h(
    "section.card.stack",
    {},
    h(".beside", {}, h("", {}, h("h3", {}, map.app_name), h("small.muted", {}, size)), forget),
    drawn,
    map.popups.length > 0 && h("", {}, h("small.muted", {}, t("map.popups")), quotes(map.popups)),
  );
}

export async function memoryPage(signal) {
  const [node, trouble] = [h(".stack.narrow"), problems()];

  function forget(kind, id, text) {
    const work = async () => {
      if (!(await choose(t("forget.it"), text, [["yes", t("forget")]]))) return;
      await remove(`/memory/${kind}/${encodeURIComponent(id)}`);
      await load();
    };
    return h(
      ".controls",
      {},
      button("", () => trouble.attempt(work), t("forget")),
    );
  }

  function listed(kind, entries) {
    const lines = entries.map((each) => entry(each, forget(kind, each.id, each.text)));
    const nothing = empty(t(`no.${kind}`), t(`no.${kind}.about`));
    return [h("h2", {}, t(kind)), lines.length ? h("ul.card.entries", {}, lines) : nothing];
  }

  async function load() {
    const { lessons, preferences, maps } = await get("/memory", null, signal);
    const drawn = maps.map((map) => appMap(map, forget("maps", map.app, map.app_name), signal));
    return fill(
      node,
      h(".page-head", {}, h("h1", {}, t("memory"))),
      trouble.node,
      listed("lessons", lessons),
      listed("preferences", preferences),
      h("h2", {}, t("maps")),
      maps.length ? h(".maps", {}, drawn) : empty(t("no.maps"), t("no.maps.about")),
    );
  }

  return load();
}
