"""MiniWoB++ through the browser device, judged by the pages' own reward, with no time limit.

    python -m benchmarks.miniwob explore --home DIR --base-url URL [--tasks ...] [--seeds ...]
    python -m benchmarks.miniwob replay --home DIR [--tasks ...] [--episodes 50] [--first 1000]

An episode has a tab of its own and is under way when the run starts. The agent is given the
utterance as its task and sees neither the utterance bar nor the reward: a finished episode shows
the same words whether it went right or wrong, and stays finished when the page is loaded again.
Each replayed episode starts from a copy of DIR's memory, so that none learns from another.
Several processes may explore into one DIR at once.
"""

import argparse
import json
import shutil
import sys
import tempfile
import threading
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

from filelock import FileLock

from dejatap.actions.call import CommitKind
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.devices import Driver, open_device
from dejatap.errors import DejatapError, SetupError
from dejatap.runs.result import Result
from dejatap.settings import Settings

# The seeds to explore: one, or up to five where a task's layout or verb varies.
TASKS = {
    "login-user": (0,),
    "login-user-popup": (0, 1),
    "enter-text": (0,),
    "click-button": (4,),
    "multi-layouts": (0, 1, 2, 3, 10),
    "multi-orderings": (0,),
    "social-media": (0,),
    "search-engine": (0,),
    "choose-list": (0,),
    "email-inbox-forward-nl": (0,),
    "click-tab-2": (0,),
    "phone-book": (0, 3, 5),
}
# These teach versions of one skill, so they are never explored at the same time.
WORDED_AS = {"login-user-popup": "login-user", "multi-orderings": "multi-layouts"}
FIRST_UNSEEN = 1000
SITE = "127.0.0.1"
PAGE = "/miniwob/episode.html"
MEMORY = "memory.sqlite"
OUTCOMES = ("solved", "stopped", "wrong", "failed")
VIEWPORT = "160x210"
LOAD_SECONDS = 60
ENDED = '<p id="ended" style="background: white; margin: 0; padding: 40px 8px">Episode ended</p>'
INSTRUCTIONS = (
    "The page is already open. Once it has taken the task's last step it shows only"
    ' "Episode ended", and it never says more than that.'
)


@dataclass
class Episode:
    task: str
    seed: int
    utterance: str = ""
    reward: float | None = None
    begun: threading.Event = field(default_factory=threading.Event)


class Pages(ThreadingHTTPServer):
    """The package's files on loopback, with the episode that is under way at `url`."""

    def __init__(self) -> None:
        package = find_spec("miniwob")
        if package is None or package.origin is None:
            raise SetupError("The MiniWoB++ pages are missing.", fix='pip install ".[bench]"')
        self.folder = Path(package.origin).parent / "html"
        self.episode: Episode | None = None
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(self.folder)))
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    @property
    def url(self) -> str:
        return f"http://{SITE}:{self.server_port}{PAGE}"

    def begin(self, task: str, seed: int, browser: Driver) -> Episode:
        """In a new tab. A seed always makes the same page, so a run may load it again."""
        browser.close_app(SITE)
        self.episode = Episode(task, seed)
        browser.open_app(self.url)
        if not self.episode.begun.wait(LOAD_SECONDS):
            raise SetupError(f"{task} did not start.")
        return self.episode


class _Handler(SimpleHTTPRequestHandler):
    server: Pages

    def do_GET(self) -> None:
        episode = self.server.episode
        if urlsplit(self.path).path != PAGE:
            return super().do_GET()
        if episode is None or episode.reward is not None:
            return self._reply(ENDED)
        page = (self.server.folder / "miniwob" / f"{episode.task}.html").read_text(encoding="utf-8")
        facts = json.dumps({"seed": episode.seed, "report": PAGE, "ended": ENDED})
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        return self._reply(f"{page}<script>const EPISODE = {facts};\n{script}</script>")

    def do_POST(self) -> None:
        episode = self.server.episode
        assert episode
        facts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        episode.utterance = facts.get("utterance", episode.utterance)
        if episode.reward is None:
            episode.reward = facts.get("reward")
        episode.begun.set()
        self._reply("")

    def _reply(self, html: str) -> None:
        body = html.encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def outcome_of(reward: float | None, result: Result) -> str:
    """Part of the reward is wrong, and so is a claim of done that the page does not bear out."""
    if reward is not None:
        return "solved" if round(reward, 6) == 1 else "wrong"
    if result.status == "done":
        return "wrong"
    return "stopped" if "model" in result.reason.lower() else "failed"


class OnBrowser(Runner):
    """Starting a browser costs more than an episode does, so runners share one."""

    def __init__(self, settings: Settings, browser: Driver) -> None:
        super().__init__(settings)
        self._browser = browser

    def device(self, resuming: str | None = None) -> Driver:
        return self._browser


def play(episode: Episode, browser: Driver, home: Path, **settings: Any) -> tuple[str, Result]:
    order = order_of(
        episode.utterance, instructions=INSTRUCTIONS, allow=get_args(CommitKind), only_apps=[SITE]
    )
    with closing(OnBrowser(Settings.load(home=home, **settings), browser)) as runner:
        result = runner.run(order, Control())
    outcome = outcome_of(episode.reward, result)
    steps = f"{result.steps.replayed} replayed, {result.steps.explored} explored"
    print(
        f"{episode.task} {episode.seed}: {outcome} (reward {episode.reward}, {result.status},"
        f" {steps}, {result.model_calls} calls) {episode.utterance} {result.reason}",
        file=sys.stderr,
    )
    return outcome, result


def explore(pages: Pages, browser: Driver, given: argparse.Namespace) -> dict[str, Counter[str]]:
    tally: dict[str, Counter[str]] = {task: Counter() for task in given.tasks}
    model = {"model": given.model, "base_url": given.base_url, "model_timeout": given.model_timeout}
    given.home.mkdir(parents=True, exist_ok=True)
    for task in given.tasks:
        with FileLock(given.home / f"{WORDED_AS.get(task, task)}.lock"):
            for seed in given.seeds or TASKS[task]:
                episode = pages.begin(task, seed, browser)
                _count(tally[task], *play(episode, browser, given.home, **model))
    return tally


def replay(pages: Pages, browser: Driver, given: argparse.Namespace) -> dict[str, Counter[str]]:
    settings = Settings.load()
    if settings.model or settings.planner_model or settings.reviewer_model or settings.base_url:
        raise SetupError("A replay is measured with no model.", fix="Unset the model's settings.")
    if not (given.home / MEMORY).is_file():
        raise SetupError(f"There is no memory in {given.home}.", fix="Run explore first.")
    tally: dict[str, Counter[str]] = {task: Counter() for task in given.tasks}
    for task in given.tasks:
        for seed in range(given.first, given.first + given.episodes):
            with tempfile.TemporaryDirectory() as scratch:
                for file in given.home.glob(f"{MEMORY}*"):
                    shutil.copy(file, scratch)
                episode = pages.begin(task, seed, browser)
                _count(tally[task], *play(episode, browser, Path(scratch), screenshots="never"))
    return tally


def _count(tally: Counter[str], outcome: str, result: Result) -> None:
    tally[outcome] += 1
    tally["by a skill alone"] += outcome == "solved" and not result.steps.explored
    tally["model calls"] += result.model_calls


def table(tally: dict[str, Counter[str]]) -> str:
    """`stopped` is for want of a model; `failed` gave up otherwise, with the episode still open."""
    columns = (*OUTCOMES, "by a skill alone", "model calls")
    whole = sum(tally.values(), Counter())
    plain = sum((counts for task, counts in tally.items() if not task.endswith("-nl")), Counter())
    rows = [("task", *columns), ("---",) * (len(columns) + 1)]
    rows += [(task, *(str(counts[c]) for c in columns)) for task, counts in tally.items()]
    rows.append(("all", *(str(whole[column]) for column in columns)))

    def share(counts: Counter[str], outcome: str) -> str:
        return f"{counts[outcome] / max(1, sum(counts[each] for each in OUTCOMES)):.1%}"

    summary = f"Solved, without -nl: {share(plain, 'solved')}. Wrong: {share(whole, 'wrong')}."
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", summary])


def _explored_seed(text: str) -> int:
    if not 0 <= int(text) < FIRST_UNSEEN:
        raise argparse.ArgumentTypeError(f"seeds from {FIRST_UNSEEN} on are kept for replay")
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    modes = parser.add_subparsers(required=True)
    exploring, replaying = modes.add_parser("explore"), modes.add_parser("replay")
    for mode, run in ((exploring, explore), (replaying, replay)):
        mode.set_defaults(run=run)
        mode.add_argument("--home", type=Path, required=True)
        mode.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS), metavar="TASK")
    exploring.add_argument("--base-url", required=True)
    exploring.add_argument("--model", default="relay")
    exploring.add_argument("--model-timeout", type=float, default=1800)
    exploring.add_argument("--seeds", nargs="+", type=_explored_seed)
    replaying.add_argument("--episodes", type=int, default=50)
    replaying.add_argument("--first", type=int, default=FIRST_UNSEEN, help="the first seed")
    given = parser.parse_args(arguments)
    try:
        settings = Settings.load(browser_viewport=VIEWPORT)
        with (
            Pages() as pages,
            closing(open_device(f"browser:{pages.url}", settings)) as browser,
        ):
            print(table(given.run(pages, browser, given)))
    except DejatapError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
