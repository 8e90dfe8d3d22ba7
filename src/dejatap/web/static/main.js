// The frame around the pages, and which page the address names.

import { fill, h, icon, problems } from "./dom.js";
import { memoryPage } from "./pages/memory.js";
import { phonePage } from "./pages/phone.js";
import { runPage, runsPage } from "./pages/runs.js";
import { skillPage, skillsPage } from "./pages/skills.js";
import { language, speak, t } from "./words.js";

const SECTIONS = {
  phone: [phonePage],
  runs: [runsPage, runPage],
  skills: [skillsPage, skillPage],
  memory: [memoryPage],
};
const root = document.documentElement;
const main = document.querySelector("main");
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
}

function frame(section) {
  const tab = (name) =>
    h("a", { href: `#${name}`, "aria-current": name === section && "page" }, icon(name), t(name));
  const other = { onclick: switchLanguage, lang: t("other.locale") };
  fill(
    document.querySelector(".top"),
    h(".brand", {}, h("img", { src: "/static/icon.svg", alt: "" }), "dejatap"),
    h("nav", { "aria-label": t("sections") }, Object.keys(SECTIONS).map(tab)),
    h("button.quiet", other, t("other.language")),
    h("button.quiet", { onclick: switchTheme, "aria-label": t("theme") }, icon("theme")),
  );
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [named, name] = location.hash.slice(1).split("/");
  const section = Object.hasOwn(SECTIONS, named) ? named : "phone";
  const page = SECTIONS[section].at(name === undefined ? 0 : -1);
  document.title = `${t(section)} · dejatap`;
  frame(section);
  let content;
  try {
    content = await page(signal, decodeURIComponent(name ?? ""));
  } catch (error) {
    const trouble = problems();
    trouble.show(error);
    content = [h("h1", {}, t(section)), trouble.node];
  }
  if (!signal.aborted) fill(main, content);
}

if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");
addEventListener("hashchange", async () => {
  await show();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
show();
