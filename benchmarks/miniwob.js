// Added to each task page, after `const EPISODE = {seed, report}`. It starts the one episode, keeps
// the utterance and the reward from the agent, and tells both to the harness.
window.addEventListener("load", () => {
  function report(facts) {
    // Synchronous, so that the harness knows the reward before the agent can see the end.
    const request = new XMLHttpRequest();
    request.open("POST", EPISODE.report, false);
    request.send(JSON.stringify(facts));
  }

  const style = document.head.appendChild(document.createElement("style"));
  style.textContent = `
    #query, #query * { visibility: hidden; }
    #reward-display, #click-canvas, #sync-task-cover { display: none !important; }`;

  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.countdownTimer = () => {};
  Math.seedrandom(EPISODE.seed);
  core.startEpisodeReal();
  // The page calls this when an episode has ended, to offer the next.
  core.startEpisode = () => {
    report({ reward: WOB_RAW_REWARD_GLOBAL });
    style.textContent += "body > :not(#ended) { display: none !important; }";
    document.body.insertAdjacentHTML("beforeend", EPISODE.ended);
  };
  report({ utterance: document.getElementById("query").textContent.replace(/\s+/g, " ").trim() });
});
