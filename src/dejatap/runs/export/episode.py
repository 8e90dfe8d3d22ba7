"""A run's steps as an episode: each screen, and the one gesture that led to the next."""

import re
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree

from dejatap.actions.builtin import to_pixels
from dejatap.actions.call import Call
from dejatap.actions.scrolling import OPPOSITE
from dejatap.runs import events as e
from dejatap.runs.masking import Shareable
from dejatap.screen import Bounds, Element, Screen, fold

FORMAT = 1
_LAUNCHER = re.compile(r"launcher|\.home$")
_KEYS = ("enter", "home", "back")
_NO_INPUT = ("wait", "read")
# How far from a tap by coordinate another still counts as the same, as a share of the width.
_FINGER = 0.05
Action = dict[str, Any]
Move = tuple[Screen, Action]


@dataclass
class Episode:
    description: dict[str, Any] = field(default_factory=dict)
    screens: dict[str, str] = field(default_factory=dict)
    """XML by file name."""
    gaps: list[str] = field(default_factory=list)


def episode_of(run: Shareable) -> Episode:
    if not run.last_screen:
        return Episode(gaps=["The run kept no screen, so there is no episode."])
    episode, moves = Episode(), list[Move]()
    actings = {event.step: event for event in run.events if isinstance(event, e.Acting)}
    for acted in run.events:
        if not isinstance(acted, e.Acted) or acted.verdict == "no_change":
            continue
        acting = actings[acted.step]
        before, after = run.screen(acting.before), run.screen(acted.after)
        if acting.call.action == "open_app":
            moves += _opening(before, after.app, run.result.task, moves)
        elif acting.call.action == "close_app":
            moves += _going_home(before, moves) if before.app != after.app else []
        elif acted.change != "none" or acting.call.action not in ("set", "scroll_to"):
            found = _moves(acting.call, before, after)
            moves += found
            unplayable = not found or acting.call.action == "long_press"
            if unplayable and acting.call.action not in _NO_INPUT:
                episode.gaps.append(f"Step {acted.step} will not play: {acting.call.describe()}.")
    moves.append((run.screen(run.last_screen), {"type": "stop"}))
    episode.screens = {f"{n}.xml": screen.xml for n, (screen, _) in enumerate(moves)}
    apps = [screen.app for screen, _ in moves if not _LAUNCHER.search(screen.app)]
    episode.description = {
        "format": FORMAT,
        "task": run.result.task,
        "app": max(apps, key=apps.count, default=""),
        "done": run.result.status == "done",
        "driven_by": "dejatap",
        "source": f"run {run.result.run}",
        "steps": [{"screen": f"{n}.xml", "action": action} for n, (_, action) in enumerate(moves)],
    }
    return episode


def _moves(call: Call, before: Screen, after: Screen) -> list[Move]:
    target, args = call.target.find(before) if call.target else None, call.args
    match call.action:
        case "tap" | "long_press" if target:
            return [(before, _tap(before, target) | {"type": call.action})]
        case "set" if target:
            switch = before.switch_of(target)
            return [(before, _tap(before, switch if switch and switch.clickable else target))]
        case "type":
            return _typing(str(args["text"]), target, before, after)
        case "press" if args["key"] in _KEYS:
            return [(before, {"type": args["key"]})]
        case "scroll" | "scroll_to":
            area = before.scroller(target) or target
            finger = {str(way): back for way, back in OPPOSITE.items()}
            direction = finger[str(args.get("direction", "down"))]
            return [(before, _swipe(direction, area.bounds if area else _whole(before)))]
        case "tap_at" | "swipe":
            return [(before, _by_coordinate(call, before))]
    return []


def _tap(screen: Screen, element: Element) -> Action:
    x, y = screen.tap_point(element) or element.bounds.centre
    return {"type": "tap", "x": x, "y": y, "bounds": list(element.bounds)}


def _swipe(direction: str, area: Bounds) -> Action:
    return {"type": "swipe", "direction": direction, "bounds": list(area)}


def _whole(screen: Screen) -> Bounds:
    return Bounds(0, 0, *screen.size)


def _by_coordinate(call: Call, screen: Screen) -> Action:
    at = {name: int(value) for name, value in call.args.items() if isinstance(value, int | float)}
    if call.action == "swipe":
        dx, dy = (at["x2"] - at["x1"]) * screen.size[0], (at["y2"] - at["y1"]) * screen.size[1]
        sideways, upright = "right" if dx > 0 else "left", "down" if dy > 0 else "up"
        return _swipe(sideways if abs(dx) > abs(dy) else upright, _whole(screen))
    (x, y), reach = to_pixels(screen, at["x"], at["y"]), round(screen.size[0] * _FINGER)
    bounds = [x - reach, y - reach, x + reach, y + reach]
    return {"type": "long_press" if at.get("long") else "tap", "x": x, "y": y, "bounds": bounds}


def _typing(text: str, target: Element | None, before: Screen, after: Screen) -> list[Move]:
    """One step tapped the field and typed, and the screen between the two was not kept."""
    typed = {"type": "type", "text": text}
    if target is None or (target.editable and target.focused):
        return [(before, typed)]
    if target.editable or after.focused is None:
        between = _focused(before, target, target.text)
    else:
        between = _focused(after, after.focused, after.focused.hint)
    return [(before, _tap(before, target)), (between, typed)]


def _focused(screen: Screen, field: Element, text: str) -> Screen:
    root = etree.fromstring(screen.xml.encode())
    place = ("[{},{}][{},{}]".format(*field.bounds), field.cls)
    for node in root.iter("node"):
        is_it = (node.get("bounds"), node.get("class")) == place
        node.set("focused", str(is_it).lower())
        if is_it:
            node.set("text", text)
    return Screen.parse(etree.tostring(root))


def _going_home(screen: Screen, moves: list[Move]) -> list[Move]:
    return [(screen, {"type": "home"})] if moves and moves[-1][1]["type"] != "home" else []


def _opening(before: Screen, app: str, task: str, moves: list[Move]) -> list[Move]:
    """An episode opens an app by its icon, where a run opens it by name from anywhere."""
    if before.app == app:
        return []
    at_home = bool(_LAUNCHER.search(before.app))
    opened = {screen.app for screen, _ in moves if not _LAUNCHER.search(screen.app)} - {app}
    icons = _named_icons(before, task)[len(opened) :] if at_home else []
    if icons:
        return [(before, _tap(before, icons[0]))]
    if not moves:
        return []
    launcher = _launcher_with(app, before.size)
    way_home = [] if at_home else _going_home(before, moves)
    return [*way_home, (launcher, _tap(launcher, launcher.elements[-1]))]


def _named_icons(screen: Screen, task: str) -> list[Element]:
    """In the order in which the task names them."""
    task = fold(task)
    named = {fold(each.label): each for each in screen.elements if each.tappable and each.label}
    labels = [label for label in named if label in task]
    whole = [one for one in labels if not any(one != other and one in other for other in labels)]
    return [named[label] for label in sorted(whole, key=task.index)]


def _launcher_with(app: str, size: tuple[int, int]) -> Screen:
    width, height = size
    node = '<node package="com.android.launcher3" enabled="true" class="android.widget.'
    return Screen.parse(
        f'<hierarchy rotation="0">{node}FrameLayout" bounds="[0,0][{width},{height}]">'
        f'{node}TextView" text={quoteattr(app)} clickable="true"'
        f' bounds="[0,{height // 3}][{width},{height // 2}]"/></node></hierarchy>'
    )
