// The phone: its screen, a task to give it, and its latest run.

import { get, post, repeat, starter } from "../api.js";
import { button, empty, field, fill, form, h, icon, problems } from "../dom.js";
import { runCard } from "../run.js";
import { liveScreen } from "../screen.js";
import { t } from "../words.js";

const DEVICES_MILLISECONDS = 1500;
const COMMITS = ["pay", "send", "delete", "install", "grant"];

export function chosen(devices) {
  const remembered = devices.find(({ name }) => name === sessionStorage.getItem("device"));
  return remembered ?? devices.find(({ state }) => state === "device") ?? devices[0];
}

function picker(devices, device) {
  const label = ({ name, model, state }) =>
    [name === "sim" ? t("virtual") : name, model, state !== "device" && state]
      .filter(Boolean)
      .join(" · ");
  const option = (each) =>
    h("option", { value: each.name, selected: each.name === device.name }, label(each));
  const onchange = (event) => {
    sessionStorage.setItem("device", event.target.value);
    dispatchEvent(new Event("hashchange"));
  };
  return h("select", { "aria-label": t("phone"), onchange }, devices.map(option));
}

function keys(send) {
  const text = h("input", {
    "aria-label": t("type"),
    placeholder: t("type"),
    autocomplete: "off",
    spellcheck: "false",
    required: true,
  });
  const key = (name) =>
    button("", () => send({ do: "press", key: name }), icon(name), t(`key.${name}`));
  const type = async () => {
    if (await send({ do: "type", text: text.value })) text.value = "";
  };
  return [
    h(".keys", {}, ["back", "home", "enter"].map(key)),
    form(".inline", type, text, h("button", {}, t("do.type"))),
  ];
}

function limits() {
  const boxes = COMMITS.map((kind) => h("input", { type: "checkbox", value: kind }));
  const spend = h("input", { type: "number", min: 0, step: "any" });
  const [apps, secrets] = [h("input"), h("input", { placeholder: "SHOP_PASSWORD" })];
  const names = (input) =>
    input.value
      .split(/[,，]/)
      .map((name) => name.trim())
      .filter(Boolean);
  const allowed = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const reminder = h("span.row");
  const onchange = () =>
    fill(
      reminder,
      allowed().map((kind) => h("span.tag.failed", {}, t(`commit.${kind}`))),
    );
  const node = h(
    "details",
    { onchange },
    h("summary", {}, t("limits"), reminder),
    h(
      "fieldset.row",
      {},
      h("legend", {}, t("allow")),
      boxes.map((box) => h("label.tick", {}, box, t(`commit.${box.value}`))),
    ),
    h(
      ".fields",
      {},
      field(t("spend"), spend),
      field(t("apps"), apps),
      field(t("secrets"), secrets),
    ),
  );
  const read = () => ({
    allow: allowed(),
    max_spend: spend.value || null,
    only_apps: names(apps),
    secrets: names(secrets),
  });
  return { node, read };
}

function composer(attempt, query) {
  const [start, options] = [starter(), limits()];
  const onkeydown = (event) => {
    // An input method takes Enter to mean that its candidate is chosen.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229)
      return;
    event.preventDefault();
    node.requestSubmit();
  };
  const about = { id: "task", rows: 2, required: true, placeholder: t("task.example") };
  const task = h("textarea", { ...about, onkeydown });
  const give = (work) =>
    task.reportValidity() &&
    attempt(async () => {
      await work(task.value);
      task.value = "";
    });
  const teach = () => give((text) => post("/teaching", { task: text }, query));
  const node = form(
    ".card.stack.composer",
    () => give((text) => start({ task: text, ...query, ...options.read() })),
    h("h1", {}, h("label", { for: "task" }, t("task"))),
    task,
    h(".row", {}, h("button.primary", {}, icon("play"), t("run")), button("", teach, t("teach"))),
    options.node,
  );
  return node;
}

function teaching(task, attempt, query) {
  const end = (how) => () => attempt(() => post(`/teaching/${how}`, null, query));
  return h(
    "section.card.stack.teaching",
    {},
    h(".row", {}, h("span.tag.status.running", {}, t("teaching"))),
    h("h1", {}, task),
    h("p.muted", {}, t("teaching.how")),
    h(
      ".row",
      {},
      button(".primary", end("save"), t("save.skill")),
      button("", end("cancel"), t("cancel")),
    ),
  );
}

export async function phonePage(signal) {
  let devices = await get("/devices", null, signal);
  let device = chosen(devices);
  const query = { device: device.name };
  const [trouble, handTrouble] = [problems(), problems()];
  const [pick, hint, top, latest] = [h(""), h("small.muted.hint"), h(""), h(".latest")];
  const attempt = (work) => trouble.attempt(() => work().then(look));
  const compose = composer(attempt, query);
  let [shown, card, leaveRun, inputs, asked] = [{}, null, null, Promise.resolve(), 0];

  function paint() {
    const offered = JSON.stringify(devices.map(({ name, state }) => [name, state]));
    if (offered !== shown.offered) fill(pick, picker(devices, device));
    if (device.teaching !== shown.teaching) {
      fill(top, device.teaching ? teaching(device.teaching, attempt, query) : compose);
    }
    if (device.run !== shown.run) {
      leaveRun?.abort();
      leaveRun = new AbortController();
      card =
        device.run && runCard(device.run, AbortSignal.any([signal, leaveRun.signal]), "h2", look);
      fill(latest, card?.node ?? empty(t("no.run"), t("no.run.about")));
    }
    if (device.busy !== shown.busy || device.run !== shown.run) card?.update(device.busy);
    latest.hidden = Boolean(device.teaching);
    fill(hint, t(device.busy ? "hint.busy" : "hint.free"));
    shown = { ...device, offered };
  }

  async function look() {
    const turn = ++asked;
    const listed = await get("/devices", null, signal);
    if (turn !== asked) return;
    devices = listed;
    device = devices.find(({ name }) => name === query.device) ?? device;
    paint();
  }

  // A touch on a busy phone only pauses its run: the screen that it was aimed at may be gone.
  async function deliver(input) {
    handTrouble.clear();
    if (device.busy) await look();
    if (!device.busy) return post("/inputs", input, query).then(() => true);
    await post(`/runs/${device.run}/pause`);
    return look();
  }

  const send = (input) => (inputs = inputs.then(() => deliver(input)).catch(handTrouble.show));

  paint();
  repeat(DEVICES_MILLISECONDS, signal, () => look().catch(trouble.show));
  const handset = [pick, liveScreen(device.name, signal, send), keys(send), handTrouble.node, hint];
  return h(
    ".phone-page",
    {},
    h(".stack", {}, top, trouble.node, latest),
    h("section.handset", { "aria-label": t("screen") }, handset),
  );
}
