// The console's own words. The server translates its messages itself.

const preferred = localStorage.getItem("language") ?? navigator.language;
export let language;
let words;

export async function speak(wanted) {
  language = wanted.startsWith("zh") ? "zh" : "en";
  words = await (await fetch(`/static/words/${language}.json`)).json();
  document.documentElement.lang = words.locale;
}

export const t = (key, values = {}) =>
  (words[key] ?? key).replace(/\{(\w+)\}/g, (whole, name) => (name in values ? values[name] : whole));

export const knows = (key) => key in words;

export const seconds = (amount) => t("seconds", { n: amount.toFixed(amount < 100 ? 1 : 0) });

export const moment = (iso, timeZone) =>
  new Date(iso).toLocaleString(words.locale, {
    timeZone,
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });

export const phoneName = (name) => (name === "sim" ? t("virtual") : name);

// A step is described as its action's name and then its target.
export function action(text) {
  const [name] = text.split(" ", 1);
  const rest = text.slice(name.length).replace(/^ \w+=(\S+)$/, " $1");
  return knows(`do.${name}`) ? t(`do.${name}`) + rest : text;
}

await speak(preferred);
