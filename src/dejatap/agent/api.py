"""`Agent`: the way in from Python."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from pydantic import TypeAdapter

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.call import CommitKind
from dejatap.actions.registry import Function
from dejatap.agent import looping, ordering
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.devices.own import OwnDevice
from dejatap.devices.protocol import Device
from dejatap.errors import InputError
from dejatap.runs.events import Acted, Asked, Event
from dejatap.runs.journal import Journal
from dejatap.runs.result import Result, Step, step_of
from dejatap.settings import Settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel
    from langchain_core.vectorstores import VectorStore
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore


class Options(TypedDict, total=False):
    """What one run may be given. docs/python.md describes each."""

    output: Any
    key: str | None
    allow: Iterable[str]
    max_spend: float | Decimal | None
    only_apps: Iterable[str]
    secrets: Iterable[str]
    notify: Iterable[str]
    hint: str
    first: Iterable[Mapping[str, Any]]
    single_action: bool
    rest: tuple[float, float] | None
    times: int | None


class Agent:
    """Carries out tasks on one device. Other keywords are settings, such as `max_steps`."""

    def __init__(
        self,
        device: str | Device | None = None,
        model: "str | BaseChatModel | None" = None,
        *,
        home: str | Path | None = None,
        instructions: str = "",
        exclude: Iterable[str] = (),
        on_step: Callable[[Step], object] | None = None,
        ask: Callable[[str], bool | str] | None = None,
        checkpointer: "BaseCheckpointSaver[Any] | None" = None,
        store: "BaseStore | str | None" = None,
        embeddings: "Embeddings | None" = None,
        vector_store: "VectorStore | None" = None,
        **settings: Any,
    ) -> None:
        if unknown := sorted(set(settings) - set(Settings.model_fields)):
            raise InputError(f"Agent has no setting {unknown[0]}.", fix="See docs/settings.md.")
        named = model if isinstance(model, str) else None
        if isinstance(store, str):
            settings, store = settings | {"store": store}, None
        own = None if device is None or isinstance(device, str) else OwnDevice(device)
        self._instructions = instructions
        self._on_step = on_step
        self._ask = ask
        self._runner = Runner(
            Settings.load(device=own.name if own else device, model=named, home=home, **settings),
            None if isinstance(model, str) else model,
            BUILTIN.without([*ordering.names(exclude), *(own.impossible if own else ())]),
            checkpointer,
            device=own,
            store=store,
            embeddings=embeddings,
            vector_store=vector_store,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Put back what was changed on the device, and let it go."""
        self._runner.close()

    def action(
        self, description: str, *, commit: CommitKind | None = None, secret: bool = False
    ) -> Callable[[Function], Function]:
        """Make a typed function, sync or async, an action that the model may take."""
        return self._runner.actions.action(description, commit=commit, secret=secret)

    def run(self, task: str, **options: Unpack[Options]) -> Result:
        return self._run(task, options, self._control())

    async def arun(self, task: str, **options: Unpack[Options]) -> Result:
        """Cancelling it stops the run before its next action and frees the phone."""
        return await self._in_thread(lambda control: self._run(task, options, control))

    def resume(
        self,
        run: str,
        *,
        approve: bool | None = None,
        answer: str | None = None,
        done: bool = False,
        output: Any = None,
    ) -> Result:
        return _typed(self._runner.resume(run, self._control(), approve, answer, done=done), output)

    async def aresume(
        self,
        run: str,
        *,
        approve: bool | None = None,
        answer: str | None = None,
        done: bool = False,
        output: Any = None,
    ) -> Result:
        result = await self._in_thread(
            lambda control: self._runner.resume(run, control, approve, answer, done=done)
        )
        return _typed(result, output)

    def _run(self, task: str, options: Options, control: Control) -> Result:
        given: dict[str, Any] = dict(options)
        output, rest, times = (given.pop(name, None) for name in ("output", "rest", "times"))
        order = ordering.order_of(
            task,
            instructions=self._instructions,
            answer_schema=None if output is None else TypeAdapter(output).json_schema(),
            extent="action" if given.pop("single_action", False) else "task",
            first=ordering.calls_of(given.pop("first", ()), self._runner.actions),
            **given,
        )
        order = looping.as_loop(order, rest, times, always=times is not None)
        return _typed(self._runner.run(order, control), output)

    def _control(self) -> Control:
        ask = self._ask

        def person(asked: Asked) -> bool | str:
            assert ask
            said = ask("\n".join([asked.text, *asked.shown]))
            # Only True approves: a callback that returns "no" must not pay.
            return said is True if asked.wants == "approval" else said

        return Control(listeners=[self._report], person=person if ask else None)

    def _report(self, journal: Journal, event: Event) -> None:
        if self._on_step and isinstance(event, Acted):
            self._on_step(step_of(journal.steps[event.step - 1].acting, event))

    async def _in_thread(self, work: Callable[[Control], Result]) -> Result:
        loop = asyncio.get_running_loop()

        async def wait(awaitable: Awaitable[Any]) -> Any:
            return await awaitable

        control = self._control()
        control.wait_for = lambda each: asyncio.run_coroutine_threadsafe(wait(each), loop).result()
        running = asyncio.ensure_future(asyncio.to_thread(work, control))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            control.stop.set()
            await asyncio.wait([running])
            raise


def _typed(result: Result, output: Any) -> Result:
    if output is None or result.status != "done":
        return result
    return result.model_copy(update={"answer": TypeAdapter(output).validate_python(result.answer)})
