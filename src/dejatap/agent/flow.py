"""LangGraph graphs whose nodes are plain functions from a typed state to the next node's name."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar, get_args, get_type_hints

from pydantic import BaseModel

from dejatap.agent.run import Run
from dejatap.errors import SetupError

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.graph import StateGraph
    from langgraph.pregel import Pregel

State = TypeVar("State", bound=BaseModel)
FORMAT = 1
# The run's own limits end it long before LangGraph's count of nodes does.
MOST_NODES = 10**7


class Stored(TypedDict):
    """Plain JSON, so that a checkpoint does not depend on where a class lives."""

    format: int
    entry: str
    """The node to start at."""
    state: dict[str, Any]


class Flow(Generic[State]):
    """A node's return type lists where it may lead, `end` included."""

    def __init__(self, kind: type[State], *nodes: Callable[[State, Run], str]) -> None:
        self._kind = kind
        self._nodes = nodes

    def graph(self) -> "StateGraph[Stored, Run, Stored, Stored]":
        from langgraph.graph import END, START, StateGraph

        graph = StateGraph(Stored, context_schema=Run)
        for node in self._nodes:
            ways = [END if to == "end" else to for to in get_args(get_type_hints(node)["return"])]
            graph.add_node(node.__name__, self._as_node(node), destinations=tuple(ways))
        names = [node.__name__ for node in self._nodes]
        return graph.add_conditional_edges(START, lambda stored: stored["entry"], names)

    def _as_node(self, node: Callable[[State, Run], str]) -> Any:
        from langgraph.graph import END
        from langgraph.types import Command

        def step(stored: Stored, runtime: Any) -> Any:
            state = self._load(stored)
            to = node(state, runtime.context)
            return Command(goto=END if to == "end" else to, update={"state": _plain(state)})

        return step

    def _start(self, state: State, entry: str | None = None) -> Stored:
        return Stored(format=FORMAT, entry=entry or self._nodes[0].__name__, state=_plain(state))

    def _load(self, stored: Any) -> State:
        if stored["format"] > FORMAT:
            raise SetupError("This run was begun by a newer dejatap.", fix="Upgrade dejatap.")
        return self._kind.model_validate(stored["state"])

    @cached_property
    def _inner(self) -> "Pregel[Any, Any, Any, Any]":
        return self.graph().compile()

    def __call__(self, state: State, run: Run) -> State:
        """Run it inside a node of another flow, whose checkpointer it shares."""
        return self._load(self._inner.invoke(self._start(state), context=run))

    def compile(self, checkpointer: "BaseCheckpointSaver[Any]") -> Callable[..., State]:
        """A function that runs it from a state, or goes on from the run's last checkpoint."""
        graph = self.graph().compile(checkpointer)

        def carry_on(state: State, run: Run, entry: str | None = None) -> State:
            config: Any = {
                "configurable": {"thread_id": run.journal.run},
                "recursion_limit": MOST_NODES,
            }
            given = None if checkpointer.get_tuple(config) else self._start(state, entry)
            return self._load(graph.invoke(given, config, context=run, durability="sync"))

        return carry_on


def _plain(state: BaseModel) -> dict[str, Any]:
    return state.model_dump(mode="json", exclude_defaults=True)
