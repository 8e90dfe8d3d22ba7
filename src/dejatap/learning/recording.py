"""The steps of a recorded episode: a folder with `episode.json` and a dump for each screen."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, JsonValue, ValidationError, model_validator

from dejatap.actions.builtin import to_thousandths
from dejatap.actions.call import Call, Target
from dejatap.actions.scrolling import OPPOSITE, Direction, stroke
from dejatap.actions.taken import Seen
from dejatap.errors import InputError
from dejatap.screen import Bounds, Element, Screen
from dejatap.settings import read_text

FIX = "A recording is a folder with episode.json and its screens; see docs/skills.md."
# As far as a person's finger goes, in shares of the area that it starts in.
_SWIPE_SHARE = 0.3


class _Action(BaseModel):
    type: Literal["tap", "long_press", "type", "swipe", "enter", "home", "back", "stop"]
    x: float | None = None
    y: float | None = None
    bounds: tuple[int, int, int, int] | None = None
    text: str | None = None
    direction: Direction | None = None
    """The way that the finger goes."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        point = ("x", "y")
        needs = {"tap": point, "long_press": point, "type": ("text",), "swipe": ("direction",)}
        for name in needs.get(self.type, ()):
            if getattr(self, name) is None:
                raise ValueError(f"a {self.type} needs {name}")
        return self


class _Step(BaseModel):
    screen: str
    action: _Action


class _Episode(BaseModel):
    done: bool = True
    steps: list[_Step]


def steps_of_recording(folder: str | Path) -> list[Seen]:
    folder = Path(folder)
    path = folder / "episode.json"
    if not path.is_file():
        raise InputError(f"{folder} has no episode.json.", fix=FIX)
    try:
        episode = _Episode.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: {where}{': ' if where else ''}{problem}.", fix=FIX) from None
    kinds = [step.action.type for step in episode.steps]
    if len(kinds) < 2 or kinds[-1] != "stop" or "stop" in kinds[:-1]:
        raise InputError(f"{path} needs at least one action, and a stop as its last step.", fix=FIX)
    if not episode.done:
        raise InputError(
            f"{path} says that its task was not done, so it has nothing to teach.",
            fix="Record the task to its end.",
        )
    screens = [_screen(folder, step.screen) for step in episode.steps]
    # Each recorded action moved the task on, whether or not the tree shows it.
    return [
        Seen(_call(step.action, before), before, after, verdict="progress")
        for step, before, after in zip(episode.steps, screens, screens[1:], strict=False)
    ]


def _screen(folder: Path, name: str) -> Screen:
    if "\0" in name or not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"The screen {name!r} lies outside {folder}.", fix=FIX)
    return Screen.load(folder / name)


def _call(action: _Action, screen: Screen) -> Call:
    if action.type == "type":
        return Call(action="type", args={"text": action.text})
    if action.type == "swipe":
        return _swipe(action, screen)
    if action.x is None or action.y is None or action.type not in ("tap", "long_press"):
        return Call(action="press", args={"key": action.type})
    if element := _tapped(screen, action.x, action.y, action.bounds):
        return Call(action=action.type, target=Target.of(screen, element))
    x, y = to_thousandths(screen, action.x, action.y)
    return Call(action="tap_at", args={"x": x, "y": y, "long": action.type == "long_press"})


def _tapped(
    screen: Screen, x: float, y: float, bounds: tuple[int, int, int, int] | None
) -> Element | None:
    """The element under the finger that can be found again, and tapped where the finger was."""
    under = sorted(
        (e for e in screen.elements if e.bounds.contains(x, y)), key=lambda e: e.bounds.area
    )
    for element in filter(None, (screen.at(x, y), *under)):
        point = screen.tap_point(element)
        if point is None or (bounds and not Bounds(*bounds).contains(*point)):
            continue
        if screen.find(screen.locator(element)) is not None:
            return element
    return None


def _swipe(action: _Action, screen: Screen) -> Call:
    assert action.direction is not None
    area = Bounds(*action.bounds) if action.bounds else Bounds(0, 0, *screen.size)
    x, y = area.centre
    way = OPPOSITE[action.direction]
    lists = [
        e for e in screen.elements if e.scrollable and area.contains(*stroke(screen, way, e)[0])
    ]
    if scroller := min(lists, key=lambda e: abs(e.bounds.area - area.area), default=None):
        args: dict[str, JsonValue] = {"direction": way}
        return Call(action="scroll", args=args, target=Target.of(screen, scroller))
    dx = {"right": 1, "left": -1}.get(action.direction, 0) * area.width * _SWIPE_SHARE
    dy = {"down": 1, "up": -1}.get(action.direction, 0) * area.height * _SWIPE_SHARE
    ends = (*to_thousandths(screen, x - dx, y - dy), *to_thousandths(screen, x + dx, y + dy))
    return Call(action="swipe", args=dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True)))
