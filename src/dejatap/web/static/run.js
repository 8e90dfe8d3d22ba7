// One run: how it stands, what it asks, and its steps as they come.

import { follow, get, local, post, repeat } from "./api.js";
import { button, field, fill, form, h, icon, kept, problems, quotes } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { timeline } from "./timeline.js";
import { moment, phoneName, seconds, t } from "./words.js";

const LOOK_MILLISECONDS = 1500;

export function status(run) {
  // Stopped and left for a person to take up again is what the Pause button brings about.
  const shown = run.resumable && run.status === "stopped" ? "paused" : run.status;
  if (run.gave_up) return h("span.tag.status.failed", {}, t("status.gave_up"));
  return h(`span.tag.status.${shown}`, {}, t(`status.${shown}`));
}

const figures = (pairs) =>
  h(
    "dl.figures",
    {},
    pairs.map(([name, value]) => h("", {}, h("dt", {}, name), h("dd", {}, value))),
  );

function question(run, asked, reply) {
  const answer = h("input", { required: true, autocomplete: "off" });
  kept(answer, `answer.${run}.${asked.id}`);
  const ways = {
    approval: [
      button(".primary", () => reply({ approve: true }), icon("check"), t("approve")),
      button("", () => reply({ approve: false }), t("deny")),
      button("", () => reply({ done: true }), t("done.myself")),
      asked.settles && button("", () => reply({ answer: "safe" }), t("always.safe")),
    ],
    answer: form(
      ".inline",
      () => reply({ answer: answer.value }),
      field(t("your.answer"), answer),
      h("button.primary", {}, t("send")),
    ),
    person: button(".primary", () => reply({}), t("go.on")),
  };
  return h(
    ".question.stack",
    { role: "group", tabindex: -1, "aria-label": t(`wants.${asked.wants}`) },
    h("", {}, h("b", {}, t(`wants.${asked.wants}`)), h("p", {}, asked.text)),
    asked.shown.length > 0 && quotes(asked.shown),
    h(".row", {}, ways[asked.wants]),
  );
}

function outcome(run, signal) {
  const answer = typeof run.answer === "string" ? run.answer : JSON.stringify(run.answer);
  const part = (name, content) => h("", {}, h("small.muted", {}, t(name)), content);
  return [
    run.answer !== null && part("answer", h("p.answer", {}, answer)),
    run.evidence.length > 0 && part("evidence", quotes(run.evidence)),
    run.reason &&
      h(
        ".beside",
        {},
        h("p.reason", {}, run.reason),
        run.picture && thumbnail(run.picture, t("last.screen"), signal, ".large"),
      ),
    figures([
      [t("source.explored"), run.steps.explored],
      [t("source.replayed"), run.steps.replayed],
      [t("model.calls"), run.model_calls],
      [t("time"), seconds(run.seconds)],
    ]),
  ];
}

export function runCard(id, signal, heading, changed = () => {}) {
  const [state, title, controls, body] = [
    h(".row", { role: "status" }),
    h(heading),
    h(".row.controls"),
    h(".stack"),
  ];
  const [steps, trouble] = [timeline(id, signal), problems()];
  let [heard, painted, following, asking, looping, over] = [-1, "", false, 0, false, false];

  const act = (verb, said) =>
    trouble.attempt(() => post(`/runs/${id}/${verb}`, said).finally(sync).then(changed));

  async function download() {
    const href = await local(`/runs/${id}/report`, signal);
    h("a", { href, download: `dejatap-${id}.html` }).click();
  }

  function paint(run) {
    const running = run.status === "running";
    const looks = JSON.stringify([running || run, looping && !run.resumable && !running]);
    if (looks === painted) return;
    painted = looks;
    const focused = node.contains(document.activeElement);
    fill(
      state,
      status(run),
      h("small.muted", {}, `${moment(run.started)} · ${phoneName(run.device)}`),
    );
    fill(title, run.task);
    fill(
      controls,
      running && button("", () => act("pause"), icon("pause"), t("pause")),
      run.resumable && !run.question && button("", () => act("resume"), icon("play"), t("resume")),
      running || run.resumable || looping
        ? button("", () => act("stop"), icon("stop"), t("stop"))
        : button("", () => trouble.attempt(download), icon("download"), t("report")),
    );
    const asked = run.question;
    const card =
      asked && question(id, asked, (said) => act("resume", { question: asked.id, ...said }));
    fill(body, card || (!running && outcome(run, signal)));
    // The card takes the focus and no button in it, so that a stray Enter approves nothing.
    if (card && !document.activeElement.value) card.focus();
    else if (focused) node.focus({ preventScroll: true });
  }

  // How it stands is asked apart from its events, whose stream lasts for as long as it runs.
  async function look() {
    const turn = ++asking;
    const run = await get(`/runs/${id}`, null, signal);
    if (turn === asking) paint(run);
    return run;
  }

  async function listen() {
    following = true;
    try {
      await follow(id, heard, signal, (event, place) => {
        heard = place;
        steps.add(event);
      });
    } finally {
      following = false;
    }
  }

  // Whoever resumes a run, here or elsewhere, the card follows it until it is over.
  const sync = () =>
    trouble.poll(async () => {
      const run = await look();
      if (following) return;
      // A stream that breaks is taken up at the next look, which also says what is wrong.
      listen()
        .then(() => {
          over = run.status !== "running" && !run.resumable;
          if (run.status === "running") return look();
        })
        .catch(() => {});
    });

  const head = h(".run-head", {}, state, controls, title);
  const node = h("section.card.run", { tabindex: -1 }, head, trouble.node, body, steps.node);
  repeat(LOOK_MILLISECONDS, signal, () => over || sync());
  return {
    node,
    // A phone that stays busy after its run has ended is resting between the rounds of a loop.
    update(busy) {
      looping = busy;
      sync();
    },
  };
}
