"""The registry: a typed function, sync or async, becomes an action with a Pydantic schema."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, PydanticUserError, ValidationError, create_model

from dejatap.actions.call import CommitKind
from dejatap.actions.watch import Watch
from dejatap.errors import ActionError, InputError
from dejatap.screen import Element

# Words that a model's reply already uses for something else.
RESERVED_NAMES = frozenset({"done", "fail", "ask", "person", "look"})
# Built in since users' programs were first written, so an action of theirs takes its place.
YIELDING_NAMES = frozenset({"set_value", "drag", "double_tap", "pinch", "clipboard", "open_link"})
RESERVED_ARGUMENTS = frozenset({"do", "commit", "choose", "compose", "returned"})
Function = TypeVar("Function", bound=Callable[..., Any])
_JSON_NAMES = {str: "text", int: "integer", float: "number", bool: "true|false"}


@dataclass(frozen=True)
class Action:
    """A parameter typed `Watch` gets the device, and one typed `Element` the target."""

    function: Callable[..., Any]
    description: str
    commit: CommitKind | None = None
    secret: bool = False
    """What it returns is a secret."""

    @property
    def name(self) -> str:
        return self.function.__name__.rstrip("_")

    @cached_property
    def _parameters(self) -> dict[str, tuple[Any, Any]]:
        hints = get_type_hints(self.function, include_extras=True)
        found = {}
        for name, parameter in inspect.signature(self.function).parameters.items():
            variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
            if variadic or name not in hints or name in RESERVED_ARGUMENTS:
                raise InputError(
                    f"The action {self.name} cannot take the parameter {name}.",
                    fix="Give each parameter a type, and a name other than "
                    f"{', '.join(sorted(RESERVED_ARGUMENTS))}.",
                )
            default = ... if parameter.default is parameter.empty else parameter.default
            found[name] = (hints[name], default)
        return found

    def _parameter_typed(self, *kinds: object) -> str | None:
        return next((name for name, (kind, _) in self._parameters.items() if kind in kinds), None)

    @property
    def touches_device(self) -> bool:
        return self._parameter_typed(Watch) is not None

    @property
    def takes_target(self) -> bool:
        return self._parameter_typed(Element, Element | None) is not None

    @property
    def target_name(self) -> str | None:
        return self._parameter_typed(Element, Element | None)

    @property
    def parameters(self) -> list[str]:
        """Those that a caller gives, in order."""
        return [name for name, (kind, _) in self._parameters.items() if kind is not Watch]

    @property
    def needs_target(self) -> bool:
        return self._parameter_typed(Element) is not None

    @cached_property
    def schema(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: field
            for name, field in self._parameters.items()
            if field[0] not in (Watch, Element, Element | None)
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)

    def checked(self, args: Mapping[str, Any]) -> BaseModel:
        try:
            return self.schema.model_validate(args)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise ActionError(f"{self.name}: {where}: {first['msg']}.") from None

    def usage(self) -> str:
        """One line for a prompt."""
        parts = [f"element{'' if self.needs_target else '?'}"] if self.takes_target else []
        for name, field in self.schema.model_fields.items():
            kind = _type_text(field.annotation)
            optional = "" if field.is_required() else "?"
            parts.append(f"{name}{optional}" + ("" if kind == "text" else f": {kind}"))
        return f"{self.name}({', '.join(parts)}) {self.description}".strip()

    def __call__(self, watch: Watch, target: Element | None, args: Mapping[str, Any]) -> Any:
        given = dict(self.checked(args))
        if name := self._parameter_typed(Watch):
            given[name] = watch
        if name := self._parameter_typed(Element, Element | None):
            given[name] = target
        return self.function(**given)


def _type_text(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "|".join(map(str, get_args(kind)))
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        inner = (f"{name}: {_type_text(f.annotation)}" for name, f in kind.model_fields.items())
        return "{" + ", ".join(inner) + "}"
    if get_origin(kind) is list:
        return f"[{_type_text(get_args(kind)[0])}]"
    return _JSON_NAMES.get(kind) or getattr(kind, "__name__", str(kind))


class Registry:
    def __init__(self, actions: Iterable[Action] = ()) -> None:
        self._actions = {action.name: action for action in actions}

    def action(
        self, description: str, *, commit: CommitKind | None = None, secret: bool = False
    ) -> Callable[[Function], Function]:
        if not isinstance(description, str):
            raise InputError("An action needs a description.", fix='Write @agent.action("…").')
        if commit not in (None, *get_args(CommitKind)):
            kinds = ", ".join(get_args(CommitKind))
            raise InputError(f"{commit!r} is no kind of commit.", fix=f"Use one of {kinds}.")

        def register(function: Function) -> Function:
            action = Action(function, description, commit, secret)
            taken = action.name in self and action.name not in YIELDING_NAMES
            if taken or action.name in RESERVED_NAMES:
                raise InputError(f"The name {action.name} is taken.", fix="Rename the function.")
            try:
                action.usage()
            except PydanticUserError as error:
                raise InputError(f"The action {action.name}: {error.message}") from None
            self._actions[action.name] = action
            return function

        return register

    def get(self, name: str) -> Action | None:
        return self._actions.get(name)

    def without(self, names: Collection[str]) -> "Registry":
        if unknown := [name for name in names if name not in self]:
            raise InputError(
                f"There is no action {unknown[0]} to exclude.",
                fix=f"The actions are {', '.join(self._actions)}.",
            )
        return Registry(action for action in self if action.name not in names)

    def __contains__(self, name: object) -> bool:
        return name in self._actions

    def __iter__(self) -> Iterator[Action]:
        return iter(self._actions.values())
