// The frame around the pages, and which page the address names.

import { get, put } from "./api.js";
import { button, fill, h, icon, problems } from "./dom.js";
import { memoryPage } from "./pages/memory.js";
import { phonePage } from "./pages/phone.js";
import { runPage, runsPage } from "./pages/runs.js";
import { schedulesPage } from "./pages/schedules.js";
import { setupPage } from "./pages/setup.js";
import { skillPage, skillsPage } from "./pages/skills.js";
import { language, speak, t } from "./words.js";

const SECTIONS = {
  phone: [phonePage],
  runs: [runsPage, runPage],
  schedules: [schedulesPage],
  skills: [skillsPage, skillPage],
  memory: [memoryPage],
  setup: [setupPage],
};
const root = document.documentElement;
const main = document.querySelector("main");
const model = h("a.tag.model", { href: "#setup", hidden: true });
let leaving = new AbortController();

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

async function switchLanguage() {
  await speak(language === "zh" ? "en" : "zh");
  localStorage.setItem("language", language);
  await show();
  document.querySelector(".top button").focus();
  // Alerts are sent when no page is open, so the server must know. The page works without.
  await put("/setup/language", { language }).catch(() => {});
}

function showModel({ detail: setup }) {
  model.hidden = false;
  model.classList.toggle("paused", !setup.model);
  fill(model, h("span", {}, setup.model ?? t("no.model")));
}

function frame(section) {
  const tab = (name) =>
    h("a", { href: `#${name}`, "aria-current": name === section && "page" }, icon(name), t(name));
  const other = { onclick: switchLanguage, lang: t("other.locale") };
  fill(
    document.querySelector(".top"),
    h(".brand", {}, h("img", { src: "/static/icon.svg", alt: "" }), "dejatap"),
    h("nav", { "aria-label": t("sections") }, Object.keys(SECTIONS).map(tab)),
    model,
    h("button.quiet", other, t("other.language")),
    h("button.quiet", { onclick: switchTheme, "aria-label": t("theme") }, icon("theme")),
  );
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, query] = location.hash.slice(1).split("?");
  const [named, name] = path.split("/");
  const section = Object.hasOwn(SECTIONS, named) ? named : "phone";
  const page = SECTIONS[section].at(name === undefined ? 0 : -1);
  document.title = `${t(section)} · dejatap`;
  frame(section);
  let content;
  try {
    const setup = await get("/setup", null, signal);
    showModel({ detail: setup });
    const given = { name: decodeURIComponent(name ?? ""), query: new URLSearchParams(query) };
    content = await page(signal, { ...given, setup });
  } catch (error) {
    const trouble = problems();
    trouble.show(error);
    content = h(
      ".stack",
      {},
      h("h1", {}, t(section)),
      trouble.node,
      h(".row", {}, button("", show, t("retry"))),
    );
  }
  if (!signal.aborted) fill(main, content);
}

if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");
addEventListener("setup", showModel);
addEventListener("hashchange", async () => {
  await show();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
show();
