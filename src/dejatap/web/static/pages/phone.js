// The phone: its screen, a task to give it, and its latest run.

import { get, post, repeat, starter } from "../api.js";
import { consent } from "../consent.js";
import { button, choose, empty, fill, form, h, icon, kept, problems, write } from "../dom.js";
import { runCard } from "../run.js";
import { liveScreen } from "../screen.js";
import { action, knows, phoneName, t } from "../words.js";

const DEVICES_MILLISECONDS = 1500;

export function chosen(devices) {
  const remembered = devices.find(({ name }) => name === sessionStorage.getItem("device"));
  return remembered ?? devices.find(({ state }) => state === "device") ?? devices[0];
}

function picker(devices, device) {
  const label = ({ name, model, state }) =>
    [
      phoneName(name),
      model,
      state !== "device" && (knows(`state.${state}`) ? t(`state.${state}`) : state),
    ]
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

// Whether to start, where a run on that phone still waits for its person.
export async function despiteWaiting(device) {
  const [task] = Object.values(device.waiting);
  return !task || choose(t("waits"), t("waits.about", { task }), [["yes", t("start.anyway")]]);
}

function withoutModel(task, examples) {
  const example = (text) => button(".example", () => write(task, text), text);
  return h(
    ".note",
    {},
    h("span", {}, t("rules.about"), " ", h("a", { href: "#setup" }, t("rules.setup"))),
    h(".row", {}, examples.map(example)),
  );
}

function composer(attempt, device, setup) {
  const [start, options, query] = [starter(), consent("run", setup), { device: device().name }];
  const onkeydown = (event) => {
    // An input method takes Enter to mean that its candidate is chosen.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229)
      return;
    event.preventDefault();
    node.requestSubmit();
  };
  const kind = device().name === "sim" ? "virtual" : "real";
  const examples = [t(`example.${kind}.1`), t(`example.${kind}.2`)];
  const placeholder = setup.model ? t(`example.${kind}.model`) : examples[0];
  const task = h("textarea", { id: "task", rows: 2, required: true, placeholder, onkeydown });
  kept(task, "task");
  const give = (work) =>
    task.reportValidity() &&
    attempt(async () => {
      if (await work(task.value)) write(task, "");
    });
  const schedule = (query) => {
    options.copyTo("schedule");
    location.hash = `schedules?${new URLSearchParams({ task: task.value, ...query })}`;
  };

  async function run(text) {
    const offer = await post("/schedules/offer", { task: text });
    const ways = [
      ["schedule", t("offer.schedule")],
      ["once", t("offer.once")],
    ];
    const way = offer ? await choose(t("offer"), t("offer.about", offer), ways) : "once";
    if (way === "schedule") schedule({ cron: offer.cron });
    if (way !== "once") return way;
    return (await despiteWaiting(device())) && start({ task: text, ...query, ...options.read() });
  }

  const teach = async (text) =>
    (await despiteWaiting(device())) && post("/teaching", { task: text }, query).then(() => true);
  const node = form(
    ".card.stack.composer",
    () => give(run),
    h("h1", {}, h("label", { for: "task" }, t("task"))),
    task,
    !setup.model && withoutModel(task, examples),
    h(
      ".row",
      {},
      h("button.primary", {}, icon("play"), t("run")),
      button("", () => give(teach), t("teach")),
      button("", () => schedule({}), t("schedule.it")),
    ),
    options.node,
  );
  return node;
}

function teaching(task, steps, attempt, query) {
  const end = (how) => () => attempt(() => post(`/teaching/${how}`, null, query));
  return h(
    "section.card.stack.teaching",
    {},
    h(".row", {}, h("span.tag.status.running", {}, t("teaching"))),
    h("h1", {}, task),
    h("p.muted", {}, t("teaching.how")),
    steps,
    h(
      ".row",
      {},
      button(".primary", end("save"), t("save.skill")),
      button("", end("undo"), icon("undo"), t("undo")),
      button("", end("cancel"), t("cancel")),
    ),
  );
}

const taught = (text, n) =>
  h("li", {}, h("span.number", {}, n + 1), h("span.action", {}, action(text)));

const waiting = ([run, task]) =>
  h("a.note.waiting", { href: `#runs/${run}` }, h("b", {}, t("waits")), task);

export async function phonePage(signal, { setup }) {
  let devices = await get("/devices", null, signal);
  let device = chosen(devices);
  const query = { device: device.name };
  const [trouble, handTrouble] = [problems(), problems()];
  const [pick, hint, top, latest] = [h(".pick"), h("small.muted.hint"), h(""), h(".latest")];
  const attempt = (work) => trouble.attempt(() => work().then(look));
  const compose = composer(attempt, () => device, setup);
  const [steps, others] = [h("ol.timeline", { "aria-label": t("steps") }), h(".stack")];
  let [shown, card, leaveRun, inputs, asked] = [{}, null, null, Promise.resolve(), 0];

  function paint() {
    const offered = JSON.stringify(devices.map(({ name, state }) => [name, state]));
    if (offered !== shown.offered) fill(pick, picker(devices, device));
    if (device.teaching !== shown.teaching) {
      fill(top, device.teaching ? teaching(device.teaching, steps, attempt, query) : compose);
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
    fill(steps, device.taught.map(taught));
    const left = Object.entries(device.waiting).filter(
      ([run]) => run !== device.run || latest.hidden,
    );
    if (`${left}` !== shown.left) fill(others, left.map(waiting));
    node.classList.toggle("watching", Boolean(device.run) && !device.teaching);
    fill(hint, t(device.busy ? "hint.busy" : "hint.free"));
    shown = { ...device, offered, left: `${left}` };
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
    if (!device.busy)
      return post("/inputs", input, query)
        .then(() => (device.teaching ? look() : null))
        .then(() => true);
    await post(`/runs/${device.run}/pause`);
    return look();
  }

  const send = (input) => (inputs = inputs.then(() => deliver(input)).catch(handTrouble.show));

  const screen = liveScreen(device.name, signal, send);
  const larger = () => node.classList.toggle("larger");
  const node = h(
    ".phone-page",
    {},
    h(".stack.ordering", {}, top, trouble.node, others),
    latest,
    h(
      "section.handset",
      { "aria-label": t("screen") },
      pick,
      h(".glass", {}, screen, button(".quiet.zoom", larger, t("screen.size"))),
      h(".hands", {}, keys(send), handTrouble.node, hint),
    ),
  );
  paint();
  repeat(DEVICES_MILLISECONDS, signal, () => trouble.poll(look));
  return node;
}
