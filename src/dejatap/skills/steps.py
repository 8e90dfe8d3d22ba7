"""The steps of a skill and its signs of completion, spelled as they are in a skill's file."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from dejatap.actions.builtin import Thousandths
from dejatap.actions.call import CommitKind
from dejatap.actions.scrolling import Direction
from dejatap.screen import Locator, Signature
from dejatap.screen.pixels import Patch

Effect = Literal["none", "state", "content", "scroll", "dialog", "page", "app"]
Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(pattern=r"^[^\W\d]\w*$")]
Count = Annotated[str, Field(pattern=r"^([1-9][0-9]{0,5}|\{\w+\})$")]


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, serialize_by_alias=True
    )

    shorthand: ClassVar[str] = ""
    """The field that a bare text stands for: `type: hello` is `type: {text: hello}`."""
    literal: ClassVar[frozenset[str]] = frozenset()
    """Fields whose text holds no slots."""

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, given: Any) -> Any:
        return {cls.shorthand: given} if cls.shorthand and isinstance(given, str) else given

    def map_text(self, change: Callable[[str], str]) -> Self:
        """A copy in which every text that may hold a slot has gone through `change`."""
        return self.model_copy(
            update={
                name: _mapped(value, change) for name, value in self if name not in self.literal
            }
        )

    def texts(self) -> list[str]:
        seen: list[str] = []

        def note(text: str) -> str:
            seen.append(text)
            return text

        self.map_text(note)
        return seen


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case Part() | Locator():
            return value.map_text(change)
        case list():
            return [_mapped(item, change) for item in value]
        case dict():
            return {name: _mapped(item, change) for name, item in value.items()}
    return value


class OneOf(Part):
    """A part that is named by exactly one of several keys."""

    kinds: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        given = [name for name in self.kinds if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"has both {given[0]} and {given[1]}; start each with its own dash")
        if not given:
            raise ValueError(f"needs one of {', '.join(self.kinds)}")
        if getattr(self, given[0]) == Locator():
            raise ValueError(f"{given[0]} needs at least one of id, text, desc, role and row")
        return self

    @property
    def kind(self) -> str:
        return next(name for name in self.kinds if getattr(self, name) is not None)


class Type(Part):
    shorthand = "text"
    text: str
    into: Locator | None = None
    append: bool = False


class ScrollTo(Part):
    shorthand = "text"
    text: Text
    direction: Direction = "down"


class TapAt(Part):
    x: Thousandths
    y: Thousandths
    long: bool = False
    picture: Patch | None = None


class Swipe(Part):
    x1: Thousandths
    y1: Thousandths
    x2: Thousandths
    y2: Thousandths


class Choose(Part):
    """Picks a row of a list, by judgment or by its place, and taps it or a control in it."""

    shorthand = "question"
    literal = frozenset({"name"})
    question: str = ""
    nth: Count | None = None
    tap: Locator | None = None
    name: Name = Field("chosen", alias="as")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.question) == bool(self.nth):
            raise ValueError("needs either a question or nth")
        return self


class Question(Part):
    shorthand = "question"
    literal = frozenset({"name"})
    question: Text
    name: Name = Field("answer", alias="as")


class ForEach(Part):
    """Repeats steps over a list's rows, each row's title standing in for `{row}`."""

    literal = frozenset({"name"})
    count: Count | None = None
    name: Name = Field("row", alias="as")
    steps: list["Step"] = Field(min_length=1)

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        if any(step.for_each or step.do for step in self.steps):
            raise ValueError("cannot hold another for_each, or a do")
        return self


class OwnAction(Part):
    """An action that the caller registered."""

    shorthand = "action"
    literal = frozenset({"action", "name"})
    action: Text
    args: dict[str, JsonValue] = {}
    target: Locator | None = None
    name: Name | None = Field(None, alias="as")


class Step(OneOf):
    kinds = (
        *("open_app", "close_app", "tap", "long_press", "type", "set_on", "set_off", "press"),
        *("scroll", "scroll_to", "swipe", "tap_at", "wait", "hide_keyboard", "enter_pin"),
        *("choose", "compose", "read", "for_each", "call", "do"),
    )
    literal = frozenset({"commit", "seek", "effect", "press"})

    open_app: Text | None = None
    close_app: Text | None = None
    tap: Locator | None = None
    long_press: Locator | None = None
    type: Type | None = None
    set_on: Locator | None = None
    set_off: Locator | None = None
    press: Text | None = None
    scroll: Direction | None = None
    scroll_to: ScrollTo | None = None
    swipe: Swipe | None = None
    tap_at: TapAt | None = None
    wait: bool | None = None
    hide_keyboard: bool | None = None
    enter_pin: Annotated[str, Field(pattern=r"^\{secret:\w+\}$")] | None = None
    choose: Choose | None = None
    compose: Question | None = None
    read: Question | None = None
    for_each: ForEach | None = None
    call: OwnAction | None = None
    do: Text | None = None

    commit: CommitKind | None = None
    once: bool = False
    """No commit, yet not to be skipped or done twice, such as adding to a cart."""
    seek: Direction | None = None
    """The way to scroll until the target shows."""
    pages: Literal["next"] | Locator | None = None
    """Where else to look: on a pager's next pages, or under this tab and those beside it."""
    opens: bool = False
    """It opens its row's menu, which the next step needs only if the row lacks its target."""
    within: Locator | None = None
    """The list to scroll or take rows from, where it is not the main one."""
    optional: bool = False
    """Passed over when it does not fit."""
    picks: str = ""
    """The choice that it makes, which must show for the step to be skipped."""
    needs: list[Text] = []
    """Whose page this must be, such as the name over a chat."""
    effect: Effect | None = None
    """What the step changed when it was learned."""
    page: Signature | None = None
    """The page that it was taken on."""

    @model_validator(mode="before")
    @classmethod
    def _bare_word(cls, given: Any) -> Any:
        return {given: True} if given in ("wait", "hide_keyboard") else given

    @property
    def target(self) -> Locator | None:
        """The element that the step acts on, where it names one."""
        if self.type:
            return self.type.into
        if self.call:
            return self.call.target
        return self.tap or self.long_press or self.set_on or self.set_off

    @property
    def gives(self) -> str | None:
        """The name under which later steps find what this one chose, wrote or read."""
        giver = self.choose or self.compose or self.read or self.for_each or self.call
        return giver.name if giver else None

    @property
    def final(self) -> bool:
        """Whether taking it twice does something twice."""
        return bool(self.commit or self.once)

    def walk(self) -> Iterator["Step"]:
        yield self
        if self.for_each:
            yield from self.for_each.steps

    def describe(self) -> str:
        words = [self.kind]
        match getattr(self, self.kind):
            case str(text) | Type(text=text) | ScrollTo(text=text):
                words.append(text)
            case Choose(nth=str(nth)):
                words.append(f"row {nth}")
            case Choose(question=text) | Question(question=text) | OwnAction(action=text):
                words.append(text)
            case ForEach(count=count, steps=steps):
                words.append(f"of {count or 'all'} rows: {'; '.join(s.describe() for s in steps)}")
            case TapAt(x=x, y=y):
                words.append(f"({x}, {y})")
        if self.target:
            words.append(("in " if len(words) > 1 else "") + self.target.describe())
        if self.needs:
            words.append(f"on the page of {', '.join(self.needs)}")
        if self.pages:
            words.append("(going through the pages or tabs until it shows)")
        if self.commit:
            words.append(f"[{self.commit}]")
        return " ".join(words)


class Sign(OneOf):
    """One thing that is true of the screen once the task is done."""

    kinds = ("shows", "lacks", "holds", "is_on", "is_off", "gone", "app", "page", "picture", "rows")
    literal = frozenset({"rows"})

    shows: Text | None = None
    lacks: Text | None = None
    holds: Text | None = None
    is_on: Locator | None = None
    is_off: Locator | None = None
    gone: Locator | None = None
    app: Text | None = None
    page: Signature | None = None
    picture: Patch | None = None
    rows: Literal["some"] | None = None
    whole: bool = False
    """What `shows` is a text or a clause by itself, with no other words before it."""

    def describe(self) -> str:
        match getattr(self, self.kind):
            case str(text):
                return f"{self.kind} {text}"
            case Locator() as locator:
                return f"{self.kind} {locator.describe()}"
        return f"the {self.kind} is as it was learned"


ForEach.model_rebuild()
