"""LangGraph graphs, each drawn as a table from a node to the ways out of it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar

from pydantic import BaseModel

from dejatap.agent.run import Run
from dejatap.agent.state import FORMAT, upgraded

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.graph import StateGraph
    from langgraph.pregel import Pregel

State = TypeVar("State", bound=BaseModel)
Node = Callable[[State, Run], State]
Ways = Mapping[str, Callable[[State], object] | None]
"""Where a node may lead, `end` included. The first whose test holds, or is `ELSE`, is taken."""
ELSE = None
# The run's own limits end it long before LangGraph's count of nodes does.
MOST_NODES = 10**7


class Stored(TypedDict):
    """Plain JSON, so that a checkpoint does not depend on where a class lives."""

    format: int
    entry: str
    """The node to start at."""
    state: dict[str, Any]


class Graph(Generic[State]):
    """It starts at its first node. Checkpoints hold the nodes' names, so those never change."""

    def __init__(self, kind: type[State], nodes: Mapping[Node[State], Ways[State]]) -> None:
        self._kind = kind
        self._nodes = {node.__name__: (node, ways) for node, ways in nodes.items()}
        self._first = next(iter(self._nodes))

    def _step(self, name: str, state: State, run: Run) -> tuple[str, State]:
        node, ways = self._nodes[name]
        state = node(state, run)
        return next(to for to, holds in ways.items() if holds is ELSE or holds(state)), state

    def walk(
        self, state: State, run: Run, may_enter: Callable[[str, State], object]
    ) -> tuple[str, State]:
        """Its first nodes with no checkpoint, which is for those that may be taken twice."""
        name = self._first
        while name != "end" and may_enter(name, state):
            name, state = self._step(name, state, run)
        return name, state

    def __call__(self, state: State, run: Run) -> State:
        """Run it inside a node of another graph, whose checkpointer it shares."""
        return self._load(self._inner.invoke(_stored(state) | {"entry": self._first}, context=run))

    def compile(self, checkpointer: "BaseCheckpointSaver[Any]") -> Callable[..., State]:
        """A function that runs it from a state, or goes on from the run's last checkpoint."""
        graph = self._drawn().compile(checkpointer)

        def carry_on(state: State, run: Run, entry: str | None = None) -> State:
            config: Any = {
                "configurable": {"thread_id": run.journal.run},
                "recursion_limit": MOST_NODES,
            }
            start = _stored(state) | {"entry": entry or self._first}
            given: Any = None if checkpointer.get_tuple(config) else start
            return self._load(graph.invoke(given, config, context=run, durability="sync"))

        return carry_on

    @cached_property
    def _inner(self) -> "Pregel[Any, Any, Any, Any]":
        return self._drawn().compile()

    def _drawn(self) -> "StateGraph[Stored, Run, Stored, Stored]":
        from langgraph.graph import END, START, StateGraph
        from langgraph.types import Command

        def as_node(name: str) -> Any:
            def step(stored: Stored, runtime: Any) -> Any:
                to, state = self._step(name, self._load(stored), runtime.context)
                return Command(goto=END if to == "end" else to, update=_stored(state))

            return step

        graph = StateGraph(Stored, context_schema=Run)
        for name, (_, ways) in self._nodes.items():
            leads_to = tuple(END if to == "end" else to for to in ways)
            graph.add_node(name, as_node(name), destinations=leads_to)
        return graph.add_conditional_edges(START, lambda stored: stored["entry"], list(self._nodes))

    def _load(self, stored: Any) -> State:
        return self._kind.model_validate(upgraded(stored["state"], stored["format"]))


def _stored(state: BaseModel) -> dict[str, Any]:
    return {"format": FORMAT, "state": state.model_dump(mode="json", exclude_defaults=True)}
