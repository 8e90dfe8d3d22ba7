"""What the routes work on: the phones on offer, the runs and the memory."""

import threading
from contextlib import ExitStack, suppress
from functools import partial

from dejatap.actions.secrets import Secrets
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.devices import Attached, list_devices
from dejatap.errors import DeviceLost, InputError, SetupError
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.settings import Settings
from dejatap.web import shapes
from dejatap.web.following import is_running, question_of
from dejatap.web.phone import Phone
from dejatap.web.problems import Conflict, Missing

VIRTUAL = "sim"


class Console:
    """With a device in its settings it offers that alone; else adb's phones and the virtual one."""

    def __init__(self, settings: Settings) -> None:
        self.closing = threading.Event()
        self._settings = settings
        self._phones: dict[str, Phone] = {}
        self._lock = threading.Lock()
        self._runner = Runner(settings)
        with ExitStack() as opened:
            opened.callback(self._runner.close)
            self.archive, self.memory = self._runner.archive, self._runner.memory
            if settings.device:
                phone = Phone(Runner(settings), settings.device)
                opened.callback(phone.close)
                self._phones[phone.device().name] = phone
            opened.pop_all()

    def _offered(self) -> list[Attached]:
        if self._settings.device:
            return [Attached(name, "device", "") for name in self._phones]
        attached = []
        with suppress(SetupError, DeviceLost):
            attached = list_devices(self._settings)
        return [*attached, Attached(VIRTUAL, "device", "")]

    def devices(self) -> list[shapes.Device]:
        return [self._about(each) for each in self._offered()]

    def _about(self, attached: Attached) -> shapes.Device:
        phone = self._phones.get(attached.serial)
        run = next((run for run, _ in self.archive.latest_on(attached.serial, 1)), None)
        return shapes.Device(
            name=attached.serial,
            model=attached.model,
            state=attached.state,
            run=run,
            busy=bool(phone and phone.job) or bool(run and self.archive.is_held(run)),
            teaching=phone.showing.task if phone and phone.showing else None,
        )

    def phone(self, name: str | None) -> Phone:
        """Only one that is on offer: a request cannot make this process connect elsewhere."""
        if name in self._phones:
            return self._phones[name]
        names = [each.serial for each in self._offered()]
        fix = f"Give one of these as the device: {', '.join(names)}."
        if not name:
            real = [each for each in names if each != VIRTUAL or self._settings.device]
            if len(real) != 1:
                raise InputError("It is not clear which phone is meant.", fix=fix)
            name = real[0]
        if name not in names:
            raise Missing(f"This console has no phone {name}.", fix=fix)
        with self._lock:
            if name not in self._phones:
                settings = self._settings.model_copy(update={"device": name})
                self._phones[name] = Phone(Runner(settings), name)
            return self._phones[name]

    def journal(self, run: str) -> Journal:
        try:
            return self.archive.open(run)
        except InputError as error:
            raise Missing(error.message, fix="It may have been pruned.") from None

    def start(self, order: Order, device: str | None) -> str:
        phone = self.phone(device)
        task = Secrets.from_environment(order.secrets).redact(order.task.strip())
        with phone.lock:
            first = self.archive.keyed(order.model_copy(update={"task": task}))
            if first and (is_running(self.archive, first) or first.is_over or question_of(first)):
                return first.run
            return phone.start(partial(phone.runner.run, order))

    def resume(self, run: str, reply: shapes.Reply) -> None:
        journal = self.journal(run)
        if reply.approve is False and reply.answer is None:
            _check_question(journal, reply)
            return self.halt(run, for_good=True)
        phone = self.phone(journal.device)
        with phone.lock:
            journal.refresh()
            _check_question(journal, reply)
            work = partial(phone.runner.resume, run, approve=reply.approve, answer=reply.answer)
            if not journal.is_over:
                phone.start(work)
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
            for phone in self._phones.values():
                opened.callback(phone.close)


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
