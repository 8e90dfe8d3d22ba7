"""An action as it was decided, in a form that outlives the screen that it was decided on."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from dejatap.screen import Bounds, Element, Locator, Screen

CommitKind = Literal["pay", "send", "delete", "install", "grant"]
Does = Literal["safe", "changes"] | CommitKind
"""What a model or a person may say that a control does."""
Verdict = Literal["success", "progress", "wrong", "no_change"]


class Target(BaseModel):
    model_config = ConfigDict(frozen=True)

    locator: Locator
    label: str
    bounds: Bounds
    cls: str
    digest: str

    @classmethod
    def of(cls, screen: Screen, element: Element) -> "Target":
        return cls(
            locator=screen.locator(element),
            label=element.label,
            bounds=element.bounds,
            cls=element.cls,
            digest=screen.digest,
        )

    @classmethod
    def named(cls, text: str) -> "Target":
        """What will say this text, on a screen that has not been seen yet."""
        nowhere = Bounds(0, 0, 0, 0)
        return cls(locator=Locator(text=text), label=text, bounds=nowhere, cls="", digest="")

    @property
    def is_ahead(self) -> bool:
        """It was not picked from a screen of this run, and is aimed when its step is due."""
        return not self.digest

    def find(self, screen: Screen) -> Element | None:
        # On the very screen that it was picked from, even one of two twins is certain.
        if screen.digest == self.digest:
            same = [
                element
                for element in screen.elements
                if (element.bounds, element.cls, element.label)
                == (self.bounds, self.cls, self.label)
            ]
            if same:
                return max(same, key=lambda element: element.clickable)
        return screen.find(self.locator)


class Call(BaseModel):
    """One action with its arguments. A secret in them is still its placeholder."""

    model_config = ConfigDict(frozen=True)

    action: str
    args: dict[str, JsonValue] = {}
    target: Target | None = None
    commit: CommitKind | None = None
    """What the reasoner or the skill says. The guard may know better."""
    choose: str = ""
    """The judgment that picked the target, such as "the cheapest under 200"."""
    compose: str = ""
    """The judgment that wrote the text, such as "a friendly reply to the post"."""

    def as_plain_gesture(self) -> "Call":
        """A drag may commit what a swipe would, and a double tap what a tap would."""
        plain = {"drag": "swipe", "double_tap": "tap_at"}.get(self.action)
        return self.model_copy(update={"action": plain}) if plain else self

    def describe(self) -> str:
        words = [self.action]
        # A list's label is all of its rows, which says nothing.
        if self.target and self.action not in ("scroll", "scroll_to"):
            words.append(f"「{self.target.label[:40] or self.target.locator.describe()}」")
        words += [
            f'"{value}"' if name in ("text", "value") else f"{name}={value}"
            for name, value in self.args.items()
        ]
        return " ".join(words)
