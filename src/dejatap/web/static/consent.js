// What a run may do without asking, its limits, and where its alerts go.

import { field, fill, h, kept } from "./dom.js";
import { t } from "./words.js";

const COMMITS = ["pay", "send", "delete", "install", "grant"];

const names = (input) =>
  input.value
    .split(/[,，]/)
    .map((name) => name.trim())
    .filter(Boolean);

export const consentTags = ({ allow, max_spend, only_apps, notify }) => [
  allow.map((kind) => h("span.tag.failed", {}, t(`commit.${kind}`))),
  max_spend !== null && h("span.tag", {}, `${t("spend")} ${max_spend}`),
  only_apps.length > 0 && h("span.tag", {}, t("apps.only", { apps: only_apps.join(", ") })),
  notify.length > 0 && h("span.tag", {}, t("alerts.on")),
];

export function consent(place, setup, withSecrets = true) {
  const controls = {};
  const input = (name, attributes) =>
    (controls[name] = kept(h("input", attributes), `${place}.${name}`));
  const boxes = (kind, values, checked) =>
    values.map((value) => input(`${kind}.${value}`, { type: "checkbox", value, checked }));
  const [allow, notify] = [
    boxes("allow", COMMITS),
    boxes("notify", Object.keys(setup.alerts), true),
  ];
  const spend = input("spend", { type: "number", min: 0, step: "any" });
  const [apps, secrets] = [input("apps"), input("secrets", { placeholder: "SHOP_PASSWORD" })];
  const ticked = (boxes) => boxes.filter((box) => box.checked).map((box) => box.value);
  const read = () => ({
    allow: ticked(allow),
    max_spend: spend.value || null,
    only_apps: names(apps),
    secrets: names(secrets),
    notify: ticked(notify),
  });

  // What is set shows even while the rest is folded away.
  const reminder = h("span.row");
  const remind = () => fill(reminder, consentTags(read()));
  const group = (legend, ...children) => h("fieldset.row", {}, h("legend", {}, legend), children);
  const node = h(
    "details",
    { oninput: remind },
    h("summary", {}, t("limits"), remind()),
    group(
      t("allow"),
      allow.map((box) => h("label.tick", {}, box, t(`commit.${box.value}`))),
    ),
    h(
      ".fields",
      {},
      field(t("spend"), spend),
      field(t("apps"), apps),
      withSecrets && field(t("secrets"), secrets),
    ),
    withSecrets && h("small.muted", {}, t("secrets.about")),
    group(
      t("alerts.to"),
      notify.map((box) => h("label.tick", {}, box, box.value)),
      !notify.length && h("a", { href: "#setup" }, t("alerts.add")),
    ),
  );
  spend.addEventListener("invalid", () => (node.open = true));

  function copyTo(other) {
    for (const [name, control] of Object.entries(controls)) {
      const value = control.type === "checkbox" ? control.checked : control.value;
      sessionStorage.setItem(`draft.${other}.${name}`, JSON.stringify(value));
    }
  }
  return { node, read, copyTo };
}
