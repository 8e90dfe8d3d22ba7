"""A run's first moves, made before LangGraph has loaded.

That takes about as long as an app takes to open, so a replay opens its app first. These are the
graphs' own nodes, and none needs a checkpoint, since taking them again does no harm.
"""

import threading
from collections.abc import Callable
from functools import cached_property
from importlib import import_module

from dejatap.agent import master, worker
from dejatap.agent.run import Run
from dejatap.agent.state import Supervision, Work
from dejatap.runs.archive import Archive
from dejatap.runs.events import Started


class Opening:
    """Called as the Master's graph is, which it hands the run to."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    @cached_property
    def _graph(self) -> Callable[[Supervision, Run, str | None], Supervision]:
        return master.MASTER.compile(self._archive.checkpointer)

    def __call__(self, state: Supervision, run: Run) -> Supervision:
        entry = None
        just_begun = len(run.journal.events) == len(run.journal.all(Started)) == 1
        if just_begun and run.order.extent == "task" and not run.order.first:
            state = state.model_copy()
            entry = _open(state, run)
        return self._graph(state, run, entry)


def _open(state: Supervision, run: Run) -> str:
    """Gives the Master's node that comes next."""
    master.prepare(state, run)
    if master.recall(state, run) == "plan":
        return "plan"
    master.assign(state, run)
    if state.work and state.work.skills:
        _open_app(state.work, run)
    return "work"


def _open_app(work: Work, run: Run) -> None:
    skill = run.skill(work.skills[0])
    worker.observe(work, run)
    if not skill.steps[0].open_app or run.watch.screen.app == skill.app:
        return
    if worker.decide(work, run) != "guard" or work.queue[0].call.action != "open_app":
        return
    if worker.guard(work, run) != "act":
        return
    loading = threading.Thread(target=import_module, args=["langgraph.graph"], daemon=True)
    loading.start()
    if worker.act(work, run) == "check":
        worker.check(work, run)
    loading.join()
