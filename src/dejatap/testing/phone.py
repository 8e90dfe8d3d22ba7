"""What the `phone` fixture gives a test."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import pytest

from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.agent import ordering
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import turn_on
from dejatap.errors import InputError
from dejatap.runs.events import Acting, Ended, Event, Learned, Recalled, Reviewed, Started
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.screen import Screen
from dejatap.testing import checks
from dejatap.testing.failing import plainly
from dejatap.testing.folder import SkillFolder

_CHINESE = re.compile("[一-鿿]")
_WITHOUT_A_MODEL = "With no model, use expect(shows=…), expect(absent=…) or expect(count=…, of=…)."


class Phone:
    def __init__(self, runner: Runner, skills: SkillFolder, replay_only: bool) -> None:
        self.runs: list[str] = []
        """The ids of this test's runs."""
        self._runner = runner
        self._skills = skills
        self._replay_only = replay_only
        self._secrets: dict[str, None] = {}
        self._opened: dict[str, None] = {}
        self._front = ""
        """The app that the last run ended in."""

    def run(
        self,
        task: str,
        *,
        key: str | None = None,
        allow: Iterable[str] = (),
        max_spend: float | Decimal | None = None,
        only_apps: Iterable[str] = (),
        secrets: Iterable[str] = (),
    ) -> Result:
        """Carry out the task. The test fails unless it ends done."""
        __tracebackhide__ = True
        self._secrets |= dict.fromkeys(ordering.names(secrets))
        if self._replay_only and self._front:
            # The task may open the app again, and so hide that it has crashed since the last one.
            self._await([])
        with plainly():
            order = ordering.order_of(
                task,
                key=key,
                allow=allow,
                max_spend=max_spend,
                only_apps=only_apps,
                secrets=self._secrets,
                replay_only=self._replay_only,
            )
            result = self._carry_out(order)
        if result.status != "done":
            pytest.fail(f"“{result.task}” {result.status}: {result.reason}")
        return result

    def expect(
        self,
        statement: str | None = None,
        *,
        shows: str | None = None,
        absent: str | None = None,
        count: int | None = None,
        of: str | None = None,
    ) -> None:
        """Wait until all of this holds on the screen. Only a statement needs a reasoner."""
        __tracebackhide__ = True
        with plainly():
            wanted = checks.checks_of(shows, absent, count, of)
            if not (wanted or (statement and statement.strip())):
                raise InputError("There is nothing to expect.", fix=_WITHOUT_A_MODEL)
        self._await(wanted)
        if statement:
            task = f"确认{statement}" if _is_chinese(statement) else f"check that {statement}"
            with plainly():
                result = self._carry_out(
                    Order(task=task, extent="review", secrets=tuple(self._secrets))
                )
            if result.status != "done":
                advice = "" if self._runner.settings.model else _WITHOUT_A_MODEL
                self._fail(f"Expected: {statement}. {result.reason} {advice}", self.screen)

    @property
    def screen(self) -> Screen:
        """The screen now, for assertions of your own."""
        with plainly():
            return self._watch().still()

    def put_away(self) -> None:
        """Close the apps that this test opened, so that the next starts them afresh."""
        device = self._runner.device()
        if self._opened:
            with turn_on(device, "a test"):
                for app in self._opened:
                    device.close_app(app)

    def _watch(self) -> Watch:
        secrets = Secrets.from_environment(self._secrets)
        return Watch(self._runner.device(), secrets, self._runner.settings.patience)

    def _await(self, wanted: Sequence[checks.Check]) -> None:
        __tracebackhide__ = True
        wanted = [*([checks.in_front(self._front)] if self._front else []), *wanted]

        def wrong(screen: Screen) -> str:
            return " ".join(dict.fromkeys(filter(None, (check(screen) for check in wanted))))

        with plainly():
            watch = self._watch()
            # Also on the screen at rest: a page in passing lacks any text.
            watch.until(lambda now: not wrong(now) and not wrong(watch.still()), watch.patience)
        if problem := wrong(watch.screen):
            self._fail(problem, watch.screen)

    def _fail(self, problem: str, screen: Screen) -> None:
        __tracebackhide__ = True
        pytest.fail(f"{problem.strip()}\n\n{screen.render().text}")

    def _carry_out(self, order: Order) -> Result:
        result = self._runner.run(order, Control(listeners=[self._hear]))
        journal = self._runner.archive.open(result.run)
        reviewed = journal.last(Reviewed) if journal.run in self.runs else None
        self._front = journal.screen(reviewed.screen).app if reviewed and reviewed.screen else ""
        return result

    def _hear(self, journal: Journal, event: Event) -> None:
        match event:
            case Started() if journal.run not in self.runs:
                self.runs.append(journal.run)
            case Acting(call=call) if call.action == "open_app":
                self._opened[str(call.args["app"])] = None
            case Ended() if not self._replay_only:
                followed = {each.skill for each in journal.all(Recalled) if each.version}
                self._skills.save(followed | {each.skill for each in journal.all(Learned)})


def _is_chinese(statement: str) -> bool:
    return bool(_CHINESE.match(statement.strip()))
