"""What the `phone` fixture gives a test."""

import os
import re
import warnings
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pytest
from PIL import Image

from dejatap.actions.builtin import open_app
from dejatap.actions.secrets import Secrets, mask_personal
from dejatap.actions.watch import Watch
from dejatap.agent import ordering
from dejatap.agent.programs import trace_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import turn_on
from dejatap.devices import scene_of
from dejatap.errors import ActionError, DejatapError, InputError, ModelError, NeedsModel
from dejatap.runs.events import Acted, Acting, Ended, Event, Learned, Recalled, Reviewed, Started
from dejatap.runs.journal import Journal
from dejatap.runs.masking import masked_picture
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.screen import Screen, pixels
from dejatap.skills.replay.seeing import is_launcher
from dejatap.testing import checks, sentences
from dejatap.testing.checks import Words
from dejatap.testing.failing import for_pytest, plainly
from dejatap.testing.folder import SkillFolder

# A time-out this long was meant as milliseconds, and would hold a suite up for hours.
TOO_LONG = 1000
_CHINESE = re.compile("[一-鿿]")
_WITHOUT_A_MODEL = "With no model, use expect(shows=…), expect(absent=…) or expect(count=…, of=…)."
_NO_PROGRAM = (
    "The built-in rules cannot confirm it, and it has no program: run it once with"
    f" --dejatap-model. {_WITHOUT_A_MODEL}"
)


@runtime_checkable
class _Scene(Protocol):
    """The part of setting a scene that a browser can do too."""

    def clear(self, package: str) -> None: ...

    def open_link(self, url: str, package: str = "") -> None: ...

    def put_back(self) -> None: ...


class Phone:
    def __init__(self, runner: Runner, skills: SkillFolder, replay_only: bool) -> None:
        self.runs: list[str] = []
        """The ids of this test's runs."""
        self.log: list[dict[str, Any]] = []
        """What the test did, for the suite's report."""
        self.serial = runner.device().address
        """As adb knows the phone."""
        self._runner = runner
        self._toasts: list[str] = []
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
        options = {"key": key, "allow": allow, "max_spend": max_spend, "only_apps": only_apps}
        with plainly():
            order = ordering.order_of(task, **self._options(secrets, **options))
        return self._see_done(order)

    def run_skill(
        self, name: str, slots: Mapping[str, object] | None = None, **options: Any
    ) -> Result:
        """Follow that skill with these values. It takes the options of `run`."""
        __tracebackhide__ = True
        values = {slot: str(value) for slot, value in (slots or {}).items()}
        with plainly():
            versions = self._skills.named(name)
            order = ordering.order_for_skill(versions, values, **self._options(**options))
        return self._see_done(order)

    def expect(
        self,
        statement: str | None = None,
        *,
        shows: Words | None = None,
        absent: Words | None = None,
        count: int | None = None,
        of: Words | None = None,
        id: Words | None = None,
        value: Words | None = None,
        enabled: bool | None = None,
        checked: bool | None = None,
        selected: bool | None = None,
        toast: Words | None = None,
        timeout: float | None = None,
    ) -> None:
        """Wait until all of this holds on the screen. Only a new statement needs a reasoner."""
        __tracebackhide__ = True
        elements = checks.Elements(of, id, count, value, enabled, checked, selected)
        given = {"shows": shows, "absent": absent, "toast": toast, **vars(elements)}
        said = [f"{name}={each!r}" for name, each in given.items() if each is not None]
        self._note("Expect", ", ".join(map(str, filter(None, [statement, *said]))))
        with plainly():
            if not isinstance(statement, str | None):
                raise InputError(f"{statement!r} is no sentence.", fix="Give it as shows=….")
            if not (timeout is None or (isinstance(timeout, int | float) and timeout < TOO_LONG)):
                raise InputError(
                    f"timeout cannot be {timeout!r}.", fix=f"Give seconds, under {TOO_LONG}."
                )
            wanted = checks.checks_of(shows, absent, toast, elements, self._heard)
            if not (wanted or (statement and statement.strip())):
                raise InputError("There is nothing to expect.", fix=_WITHOUT_A_MODEL)
        self._await(wanted, timeout)
        if statement:
            self._confirm(self._watch().secrets.redact(statement.strip()), timeout)

    def install(self, apk: str | os.PathLike[str]) -> None:
        """Install the APK, over the app's present version if there is one."""
        with self._setting("Install", apk):
            scene_of(self._runner.device()).install(Path(apk))

    def clear(self, app: str) -> None:
        """Stop the app, and drop its data and permissions."""
        with self._setting("Clear", app):
            self._scene.clear(self._package(app))

    def stop(self, app: str) -> None:
        with self._setting("Stop", app):
            self._runner.device().close_app(self._package(app))

    def launch(self, app: str) -> None:
        with self._setting("Launch", app):
            self._opened[self._package(app)] = None
            open_app(self._watch(), app)

    def open_link(self, url: str, app: str | None = None) -> None:
        """Open a deep link, in that app or in whichever takes it."""
        with self._setting("Open", url):
            watch, package = self._watch(), self._package(app) if app else ""
            before = watch.screen
            watch.send(self._scene.open_link, url, package)
            watch.changed_from(before)
            landed = watch.still().app
            if watch.device.app_labels(package or landed):
                self._opened[package or landed] = None
            # A crash leaves the home screen, where a permission's dialog would not.
            self._front = package if landed == package or is_launcher(landed) else ""

    def set_permissions(self, app: str, permissions: Mapping[str, bool]) -> None:
        """Grant or revoke each, such as `{"CAMERA": True}`."""
        with self._setting("Permit", f"{app} {dict(permissions)}"):
            for name, granted in permissions.items():
                if not isinstance(granted, bool):
                    raise InputError(f"{name} cannot be {granted!r}.", fix="Give True or False.")
                scene_of(self._runner.device()).permit(self._package(app), name, granted)

    def rotate(self, way: str) -> None:
        """Turn the display until the test ends."""
        front = self._front
        with self._setting("Rotate", way):
            watch = self._watch()
            before = watch.screen.rotation
            watch.send(scene_of(watch.device).rotate, way)
            # An app may refuse to turn, which is for the test to judge.
            watch.until(lambda now: now.rotation != before)
        self._front = front

    def screenshot(self, path: str | os.PathLike[str]) -> Path:
        """Save the display with secrets blanked, in the format of the file's ending."""
        with plainly():
            watch, file = self._watch(), Path(path)
            if (picture := watch.screenshot(watch.still())) is None:
                raise ActionError("This screen does not allow a screenshot.")
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                Image.open(BytesIO(picture)).convert("RGB").save(file)
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot write {file}: {error}.", fix="Name a .png.") from None
        self._note("Screenshot", file, picture=self.picture())
        return file

    def picture(self) -> str:
        """The display for a report: WebP in base64, with secrets and personal details blanked."""
        with suppress(DejatapError):
            watch = self._watch()
            if picture := watch.screenshot(screen := watch.still()):
                masked = masked_picture(picture, screen, mask_personal)
                return b64encode(pixels.to_webp(masked)).decode()
        return ""

    @property
    def screen(self) -> Screen:
        """The screen now, for assertions of your own."""
        with plainly():
            return self._watch().still()

    def put_away(self) -> None:
        """Close the apps that this test opened, so that the next starts them afresh."""
        device = self._runner.device()
        with turn_on(device, "a test"):
            try:
                for app in self._opened:
                    device.close_app(app)
            finally:
                self._scene.put_back()

    @property
    def _scene(self) -> _Scene:
        device = self._runner.device()
        return device if isinstance(device, _Scene) else scene_of(device)

    @contextmanager
    def _setting(self, kind: str, what: object) -> Iterator[None]:
        self._note(kind, what)
        self._front = ""
        self._forget_toasts()
        with plainly(), turn_on(self._runner.device(), "a test"):
            yield

    def _package(self, app: str) -> str:
        return self._runner.device().find_app(app).package

    def _note(self, kind: str, what: object, **more: Any) -> None:
        self.log.append({"kind": kind, "text": self._watch().secrets.redact(str(what)), **more})

    def _heard(self) -> list[str]:
        self._toasts += filter(None, [self._watch().toast()])
        return self._toasts

    def _forget_toasts(self) -> None:
        """The phone keeps one until it is asked, even from an earlier test."""
        with plainly():
            self._heard().clear()

    def _options(self, secrets: Iterable[str] = (), **options: Any) -> dict[str, Any]:
        if isinstance(secrets, Mapping):
            raise InputError(
                "secrets takes names, not values.",
                fix='Write secrets=["PASSWORD"], and set PASSWORD in the environment or in .env.',
            )
        names = self._secrets | dict.fromkeys(ordering.names(secrets))
        Secrets.from_environment(names)
        self._secrets = names
        return options | {"secrets": names, "replay_only": self._replay_only}

    def _see_done(self, order: Order) -> Result:
        __tracebackhide__ = True
        if self._replay_only and self._front:
            # The task may open the app again, and so hide that it has crashed since the last one.
            self._await([])
        self._forget_toasts()
        with plainly():
            result = self._carry_out(order)
        if result.status != "done":
            said = f" The app said “{self._toasts[-1]}”." if self._toasts else ""
            pytest.fail(f"“{result.task}” {result.status}: {for_pytest(result.reason)}{said}")
        return result

    def _confirm(self, sentence: str, timeout: float | None) -> None:
        """By its program. Where there is none, or it may be out of date, by the Reviewer."""
        __tracebackhide__ = True
        learns = bool(self._runner.settings.model) and not self._replay_only
        with plainly():
            program = self._skills.check(sentences.name_of(sentence))
            clock = self._runner.device().now().replace(tzinfo=None)
        if program:
            problem, screen = self._problem([sentences.check_of(program, clock)], timeout)
            if not problem:
                return
            if not learns:
                self._fail(f"Expected: {sentence}. {problem}", screen)
        task = f"确认{sentence}" if _is_chinese(sentence) else f"check that {sentence}"
        with plainly():
            order = Order(task=task, extent="review", secrets=tuple(self._secrets))
            result = self._carry_out(order)
        if result.status != "done":
            by_rules = not self._runner.settings.model
            self._fail(
                f"Expected: {sentence}. {_NO_PROGRAM if by_rules else result.reason}", self.screen
            )
        if program:
            self.log[-1]["healed"] = ["The check's program failed, and the sentence still holds."]
        if learns:
            self._write_check(sentence, result.run)

    def _write_check(self, sentence: str, run: str) -> None:
        trace = trace_of(self._runner.archive.open(run), None)
        trace = trace.model_copy(update={"steps": [], "dumps": trace.dumps[-1:]})
        with plainly():
            try:
                program = sentences.written(sentence, trace, self._runner.reasoner.write)
            except (ModelError, NeedsModel) as error:
                program = error.message
            if isinstance(program, str):
                warnings.warn(f"“{sentence}” still needs a model. {program}", stacklevel=4)
            else:
                self._note("Changed", self._skills.save_check(program, trace))

    def _watch(self) -> Watch:
        secrets = Secrets.from_environment(self._secrets)
        return Watch(self._runner.device(), secrets, self._runner.settings.patience)

    def _await(self, wanted: Sequence[checks.Check], timeout: float | None = None) -> None:
        __tracebackhide__ = True
        problem, screen = self._problem(wanted, timeout)
        if problem:
            self._fail(problem, screen)

    def _problem(self, wanted: Sequence[checks.Check], timeout: float | None) -> tuple[str, Screen]:
        wanted = [*([checks.in_front(self._front)] if self._front else []), *wanted]

        def wrong(screen: Screen) -> str:
            return " ".join(dict.fromkeys(filter(None, (check(screen) for check in wanted))))

        with plainly():
            watch = self._watch()
            # Also on the screen at rest: a page in passing lacks any text.
            seconds = watch.patience if timeout is None else timeout
            watch.until(lambda now: not wrong(now) and not wrong(watch.still()), seconds)
            return wrong(watch.screen), watch.screen

    def _fail(self, problem: str, screen: Screen) -> None:
        __tracebackhide__ = True
        pytest.fail(f"{problem.strip()}\n\n{screen.render().text}")

    def _carry_out(self, order: Order) -> Result:
        place = len(self.log)
        result = self._runner.run(order, Control(listeners=[self._hear]))
        healed = [step.action for step in result.history if step.source == "healed"]
        entry = {"kind": "Run", "text": result.task, "run": result.run, "healed": healed}
        self.log.insert(place, entry)
        journal = self._runner.archive.open(result.run)
        reviewed = journal.last(Reviewed) if journal.run in self.runs else None
        self._front = journal.screen(reviewed.screen).app if reviewed and reviewed.screen else ""
        return result

    def _hear(self, journal: Journal, event: Event) -> None:
        match event:
            case Started() if journal.run not in self.runs:
                self.runs.append(journal.run)
            case Acting(call=call) if call.action in ("open_app", "open_link"):
                self._opened[str(call.args["app"]).partition("/")[0]] = None
            case Acted(toast=toast) if toast:
                self._toasts.append(toast)
            case Ended() if not self._replay_only:
                followed = {each.skill for each in journal.all(Recalled) if each.version}
                for diff in self._skills.save(followed | {e.skill for e in journal.all(Learned)}):
                    self._note("Changed", diff)


def _is_chinese(statement: str) -> bool:
    return bool(_CHINESE.match(statement.strip()))
