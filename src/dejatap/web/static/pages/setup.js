// Getting ready: a model, a phone, an address for alerts, and the doctor's findings.

import { get, post, put, remove } from "../api.js";
import { button, field, fill, form, h, icon, kept, problems, select } from "../dom.js";
import { language, phoneName, t } from "../words.js";
import { chosen } from "./phone.js";

const OTHER = "other";
const MARKS = { true: ["done", "check"], false: ["failed", "cross"], null: ["stopped", "dash"] };
// How each service's own address or key becomes an Apprise URL. Apprise reads some as they are.
const SERVICES = {
  ntfy: (topic) => `ntfys://${topic.replace(/^https:\/\//, "")}`,
  bark: (key) =>
    `barks://${key.includes("/") ? key.replace(/^https:\/\//, "") : `api.day.app/${key}`}`,
  serverchan: (key) => `schan://${key}`,
  wecom: (url) => url,
  webhook: (url) => url.replace(/^http/, "json"),
  apprise: (url) => url,
};

const secret = () => h("input", { type: "password", autocomplete: "off" });
const section = (title, ...children) => h("section.card.stack", {}, h("h2", {}, title), children);

function findings(checks) {
  const line = ({ name, ok, detail, fix }) =>
    h(
      "li",
      {},
      h(
        `span.mark.${MARKS[ok][0]}`,
        {},
        icon(MARKS[ok][1]),
        h("span.spoken", {}, t(`check.${ok}`)),
      ),
      h("", {}, h("b", {}, name), h("span.muted", {}, detail), !ok && fix && h("p", {}, fix)),
    );
  return h("ul.checks", {}, checks.map(line));
}

// Work that takes seconds says so, and then says how it went.
function slow(trouble) {
  const node = h(".stack.tight", { role: "status" });
  const attempt = (work) =>
    trouble.attempt(async () => {
      fill(node, h("p.muted", {}, t("working")));
      fill(node, await work().finally(() => fill(node)));
    });
  return { node, attempt };
}

function model(setup) {
  const [trouble, now] = [problems(), h(".row.spread")];
  const outcome = slow(trouble);
  const [prefix, ...rest] = (setup.model ?? "").split(":");
  const known = setup.providers.find(({ name }) => name === prefix);
  const choices = [...setup.providers.map(({ name }) => name), OTHER];
  const usual = language === "zh" ? "dashscope" : "openai";
  const provider = select(
    {},
    choices.map((name) => [name, t(`provider.${name}`)]),
    known?.name ?? (setup.model ? OTHER : usual),
  );
  const name = h("input", {
    required: true,
    spellcheck: "false",
    value: known ? rest.join(":") : setup.model,
  });
  const address = h("input", {
    type: "url",
    value: setup.address === known?.url ? "" : setup.address,
  });
  const key = secret();
  for (const [part, control] of Object.entries({ provider, name, address }))
    kept(control, `model.${part}`);

  function show() {
    const url = setup.providers.find(({ name }) => name === provider.value)?.url;
    [address.placeholder, address.required] = [url ?? "https://…/v1", !url];
    key.placeholder = setup.has_key ? t("key.kept") : "";
    const forget = () => outcome.attempt(() => remove("/setup/model").then(changed));
    fill(
      now,
      h("p", {}, setup.model ? t("model.is", setup) : t("rules.about")),
      setup.model && h(".controls", {}, button("", forget, t("model.forget"))),
    );
  }

  async function changed() {
    setup = await get("/setup");
    dispatchEvent(new CustomEvent("setup", { detail: setup }));
    show();
  }

  async function test() {
    const given = { provider: provider.value, name: name.value, base_url: address.value };
    const { saved, checks } = await put("/setup/model", { ...given, key: key.value });
    if (saved) key.value = "";
    await changed();
    return [h("b", {}, t(saved ? "model.saved" : "model.unsaved")), findings(checks)];
  }

  // The browser's own complaint must not stand beside the last trial's findings.
  for (const each of [name, address]) each.addEventListener("invalid", () => fill(outcome.node));
  // An address that was typed for one provider must not get another's key.
  provider.addEventListener("input", () => {
    address.value = "";
    address.dispatchEvent(new Event("input"));
    show();
  });
  show();
  return section(
    t("model"),
    now,
    form(
      ".stack.tight",
      () => outcome.attempt(test),
      h(".fields", {}, field(t("provider"), provider), field(t("model.name"), name)),
      h(".fields", {}, field(t("model.address"), address), field(t("key"), key)),
      h(".row", {}, h("button.primary", {}, t("model.test")), h("small.muted", {}, t("key.about"))),
    ),
    trouble.node,
    outcome.node,
  );
}

function phones(devices, setup) {
  const [trouble, listed] = [problems(), h(".row")];
  const outcome = slow(trouble);
  const tag = ({ name, model, state }) =>
    h(
      `span.tag.status.${state === "device" ? "done" : "paused"}`,
      {},
      [phoneName(name), model].join(" "),
    );
  const look = async () => void fill(listed, (await get("/devices")).map(tag));
  const howto = (kind, count) =>
    h(
      "ol.howto",
      {},
      Array.from({ length: count }, (_, n) => h("li", {}, t(`${kind}.${n + 1}`))),
    );
  const place = (name, placeholder) => kept(h("input", { required: true, placeholder }), name);
  const [pairAt, connectAt] = [
    place("pair", "192.168.1.20:37099"),
    place("connect", "192.168.1.20:41235"),
  ];
  const code = h("input", { required: true, inputmode: "numeric", autocomplete: "off" });
  const reach = (body, done) =>
    outcome.attempt(() =>
      post("/setup/wifi", body)
        .then(look)
        .then(() => h("b", {}, t(done))),
    );
  const none = devices.every(({ name }) => name === "sim") && !setup.device;
  return section(
    t("phone"),
    h(
      ".row.spread",
      {},
      fill(listed, devices.map(tag)),
      h(
        ".controls",
        {},
        button("", () => outcome.attempt(look), t("look.again")),
      ),
    ),
    setup.device && h("small.muted", {}, t("device.fixed")),
    h("details.stack", { open: none }, h("summary", {}, t("usb")), howto("usb", 4)),
    h(
      "details.stack",
      {},
      h("summary", {}, t("wifi")),
      howto("wifi", 3),
      form(
        ".inline",
        () => reach({ address: pairAt.value, code: code.value }, "paired"),
        field(t("pair.address"), pairAt),
        field(t("pair.code"), code),
        h("button", {}, t("pair")),
      ),
      form(
        ".inline",
        () => reach({ address: connectAt.value }, "connected"),
        field(t("connect.address"), connectAt),
        h("button", {}, t("connect")),
      ),
    ),
    trouble.node,
    outcome.node,
  );
}

function alerts(setup) {
  const [trouble, listed] = [problems(), h("ul.stack.tight")];
  const outcome = slow(trouble);
  const service = select(
    {},
    Object.keys(SERVICES).map((name) => [name, t(`service.${name}`)]),
  );
  const name = kept(
    h("input", { required: true, value: t("alerts.me"), maxlength: 40 }),
    "alert.name",
  );
  const [url, hint] = [
    h("input", { required: true, autocomplete: "off", spellcheck: "false" }),
    h("small.muted"),
  ];
  const explain = () => fill(hint, t(`service.${service.value}.about`));
  kept(service, "alert.service").addEventListener("input", explain);

  function show({ alerts }) {
    const line = ([name, scheme]) => {
      const drop = () =>
        outcome.attempt(() => remove(`/setup/alerts/${encodeURIComponent(name)}`).then(look));
      const about = h(".row", {}, h("b", {}, name), h("span.tag", {}, scheme));
      return h("li.row.spread", {}, about, h(".controls", {}, button("", drop, t("remove"))));
    };
    fill(listed, Object.entries(alerts).map(line));
  }

  const look = () => get("/setup").then(show);

  async function add() {
    await put("/setup/language", { language });
    await post("/setup/alerts", {
      name: name.value,
      url: SERVICES[service.value](url.value.trim()),
    });
    url.value = "";
    await look();
    return h("b", {}, t("alerts.saved"));
  }

  show(setup);
  return section(
    t("alerts"),
    h("p", {}, t("alerts.about")),
    listed,
    form(
      ".stack.tight",
      () => outcome.attempt(add),
      h(".fields", {}, field(t("service"), service), field(t("alerts.name"), name)),
      field(t("alerts.address"), url),
      explain(),
      h(".row", {}, h("button", {}, t("alerts.test"))),
    ),
    trouble.node,
    outcome.node,
  );
}

function doctor() {
  const trouble = problems();
  const outcome = slow(trouble);
  const check = async () => {
    const { name } = chosen(await get("/devices"));
    // With no real phone, the finding that matters is why there is none.
    return findings(await post("/setup/doctor", null, name === "sim" ? null : { device: name }));
  };
  const start = h(
    ".controls",
    {},
    button("", () => outcome.attempt(check), t("doctor.run")),
  );
  return section(
    t("doctor"),
    h(".row.spread", {}, h("p", {}, t("doctor.about")), start),
    trouble.node,
    outcome.node,
  );
}

export async function setupPage(signal, { setup }) {
  const devices = await get("/devices", null, signal);
  const head = h(".page-head", {}, h("h1", {}, t("setup")));
  return h(
    ".stack.narrow",
    {},
    head,
    model(setup),
    phones(devices, setup),
    alerts(setup),
    doctor(),
  );
}
