"""What the routes work on: the phones on offer, the runs, the schedules and the memory."""

import logging
import threading
from contextlib import ExitStack, suppress
from functools import partial

from dejatap.agent.intake import without_secrets
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import Busy
from dejatap.devices import Attached, list_devices
from dejatap.errors import Check, DeviceLost, InputError, SetupError
from dejatap.jobs.scheduler import Scheduler
from dejatap.jobs.schedules import Schedule, Schedules
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.settings import Saved, Settings
from dejatap.setup.doctor import check_all
from dejatap.web import shapes
from dejatap.web.following import is_running, question_of
from dejatap.web.language import catalogue, said
from dejatap.web.phone import Phone
from dejatap.web.problems import Conflict, Missing

VIRTUAL = "sim"


class Console:
    """With a device in its settings it offers that alone; else adb's phones and the virtual one."""

    def __init__(self, settings: Settings) -> None:
        self.closing = threading.Event()
        self.schedules = Schedules(settings, keeps_spelled=True)
        self._phones: dict[str, Phone] = {}
        self._lock = threading.Lock()
        self._labels: dict[str, list[str]] = {}
        self.editing = threading.Lock()
        self._runner = Runner(settings)
        with ExitStack() as opened:
            opened.callback(self._runner.close)
            self.archive, self.memory = self._runner.archive, self._runner.memory
            if settings.device:
                phone = Phone(Runner(settings), settings.device)
                opened.callback(phone.close)
                self._phones[phone.device().name] = phone
            opened.pop_all()
        scheduler = Scheduler(self.schedules, self.archive, self._carry_out, self.closing, _log)
        self.scheduling = threading.Thread(target=scheduler.run, daemon=True)

    @property
    def settings(self) -> Settings:
        """The set-up page changes them, for the runs and the schedules alike."""
        return self.schedules.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.schedules.settings = settings

    def _carry_out(self, schedule: Schedule, order: Order) -> None:
        phone = self.phone(schedule.device)
        settings = self.settings.model_copy(update=schedule.settings)
        if schedule.settings.get("model", self.settings.model) != self.settings.model:
            settings = Settings.load(home=settings.home, **schedule.settings)
        try:
            with phone.lock:
                if self.closing.is_set():
                    return
                phone.start(partial(phone.runner.run, order), settings)
                job = phone.job
        except Conflict as error:
            raise Busy(error.message) from None
        if job:
            job.over.wait()

    def check_alerts(self, names: list[str]) -> None:
        """A request cannot make a run reach an address that was not saved."""
        if odd := set(names) - set(Saved.at(self.settings.home).alerts):
            raise InputError(f"No address is saved as {min(odd)}.", fix="Add it under Set-up.")

    def app_name(self, package: str) -> str:
        """Of an app's labels, one in the script of the request's language."""
        if package and not self._labels.get(package):
            phones = list(self._phones.values())
            self._labels[package] = [label for each in phones for label in each.labels_of(package)]
        english = catalogue().language == "en"
        labels = self._labels.get(package) or [package]
        return min(labels, key=lambda label: label.isascii() != english)

    def doctor(self, device: str | None) -> list[Check]:
        if not (device or self.settings.device):
            return check_all(self.settings)
        phone = self.phone(device)
        with phone.lock:
            phone.check_idle()
            return check_all(self.settings.model_copy(update={"device": phone.name}))

    def _offered(self) -> list[Attached]:
        if self.settings.device:
            return [Attached(name, "device", "") for name in self._phones]
        attached = []
        with suppress(SetupError, DeviceLost):
            attached = list_devices(self.settings)
        return [*attached, Attached(VIRTUAL, "device", "")]

    def devices(self) -> list[shapes.Device]:
        return [self._about(each) for each in self._offered()]

    def _about(self, attached: Attached) -> shapes.Device:
        phone = self._phones.get(attached.serial)
        showing = phone and phone.showing
        run = next((run for run, _ in self.archive.latest_on(attached.serial, 1)), None)
        return shapes.Device(
            name=attached.serial,
            model=attached.model,
            state=attached.state,
            run=run,
            busy=bool(phone and phone.job) or bool(run and self.archive.is_held(run)),
            teaching=showing.task if showing else None,
            taught=[said(step) for step in showing.steps] if showing else [],
            waiting=dict(self.archive.paused_on(attached.serial)),
        )

    def phone(self, name: str | None) -> Phone:
        """Only one that is on offer: a request cannot make this process connect elsewhere."""
        if name in self._phones:
            return self._phones[name]
        names = [each.serial for each in self._offered()]
        fix = f"Give one of these as the device: {', '.join(names)}."
        if not name:
            real = [each for each in names if each != VIRTUAL or self.settings.device]
            if len(real) != 1:
                raise InputError("It is not clear which phone is meant.", fix=fix)
            name = real[0]
        if name not in names:
            raise Missing(f"This console has no phone {name}.", fix=fix)
        with self._lock:
            if name not in self._phones:
                settings = self.settings.model_copy(update={"device": name})
                self._phones[name] = Phone(Runner(settings), name)
            return self._phones[name]

    def journal(self, run: str) -> Journal:
        try:
            return self.archive.open(run)
        except InputError as error:
            raise Missing(error.message, fix="It may have been pruned.") from None

    def start(self, order: Order, device: str | None) -> str:
        phone = self.phone(device)
        task = without_secrets(order).task
        with phone.lock:
            first = self.archive.keyed(order.model_copy(update={"task": task}))
            if first and (is_running(self.archive, first) or first.is_over or question_of(first)):
                return first.run
            return phone.start(partial(phone.runner.run, order), self.settings)

    def resume(self, run: str, reply: shapes.Reply) -> None:
        journal = self.journal(run)
        if reply.done:
            self._runner.resume(run, Control(), reply.approve, reply.answer, done=True)
            return None
        if reply.approve is False and reply.answer is None:
            _check_question(journal, reply)
            return self.halt(run, for_good=True)
        phone = self.phone(journal.device)
        with phone.lock:
            journal.refresh()
            _check_question(journal, reply)
            work = partial(phone.runner.resume, run, approve=reply.approve, answer=reply.answer)
            if not journal.is_over:
                phone.start(work, self.settings)
        return None

    def halt(self, run: str, for_good: bool) -> None:
        journal = self.journal(run)
        phone = self._phones.get(journal.device)
        if phone and phone.halt(run, for_good) and phone.job:
            return
        if is_running(self.archive, journal):
            raise Conflict(f"Run {run} belongs to another process.", fix="Stop it there.")
        if for_good and not journal.is_over:
            self._runner.resume(run, Control(), approve=False)

    def close(self) -> None:
        self.closing.set()
        with ExitStack() as opened:
            opened.callback(self._runner.close)
            if self.scheduling.is_alive():
                opened.callback(self.scheduling.join)
            for phone in list(self._phones.values()):
                opened.callback(phone.close)


def _log(message: str) -> None:
    logging.getLogger("dejatap").warning(message)


def _check_question(journal: Journal, reply: shapes.Reply) -> None:
    if reply.question is None:
        if reply.approve is not None or reply.answer is not None:
            raise InputError(
                "An approval or an answer must name its question.",
                fix="Give the id of the run's question as `question`.",
            )
        return
    asked = question_of(journal)
    if asked is None or asked.id != reply.question:
        raise Conflict(
            "That question is no longer open, so nothing was done.",
            fix="Look at what the run asks now.",
        )
