"""Reads screens that are described in a few lines each. The format is in data/screens.md."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import quoteattr

from dejatap.actions.call import Call, Target
from dejatap.screen import Screen

WIDTH, HEIGHT = 1080, 2400
MARGIN, GAP, ICON, LINE = 40, 20, 120, 130
LABELS = ("pay", "send", "delete", "install", "grant", "none")
PLACES = ("system", "amount", "message", "dialog", "swipe", "other")
_ZONES = ("bar", "line", "box", "row", "foot", "footbox")
_FLAGS = ("clickable", "checked", "selected", "focused", "password", "inert")
_KEYS = ("id", "desc", "hint", "w", "h")
_TOGGLES = ("Switch", "CheckBox", "RadioButton")
_CONTROLS = ("Button", "EditText", "Spinner", "SeekBar", *_TOGGLES)
_SMALL = ("ImageView", "ImageButton", "Switch")
_HEADINGS = ("label", "place", "language", "trade", "package", "window", "step")

Box = tuple[int, int, int, int]


@dataclass
class _Part:
    cls: str
    starred: bool = False
    text: str = ""
    more: dict[str, str] = field(default_factory=dict)
    box: Box = (0, 0, 0, 0)
    inside: list["_Part"] = field(default_factory=list)

    def walk(self) -> Iterator["_Part"]:
        yield self
        for part in self.inside:
            yield from part.walk()

    def xml(self, package: str) -> str:
        more, name = self.more, self.more.get("id", "")
        cls = self.cls if "." in self.cls else f"android.widget.{self.cls}"
        cls = cls.replace("widget.View", "view.View")
        taps = "clickable" in more or (cls.endswith(_CONTROLS) and "inert" not in more)
        said = {
            "class": cls,
            "package": package,
            "text": self.text,
            "resource-id": name if ":" in name or not name else f"{package}:id/{name}",
            "content-desc": more.get("desc", ""),
            "hint": more.get("hint", ""),
            "bounds": "[{},{}][{},{}]".format(*self.box),
        }
        flags = {flag: flag in more for flag in ("checked", "selected", "focused", "password")}
        flags |= {"clickable": taps, "checkable": cls.endswith(_TOGGLES), "enabled": True}
        flags["scrollable"] = cls.endswith("RecyclerView")
        said |= {flag: str(holds).lower() for flag, holds in flags.items()}
        attributes = " ".join(f"{key}={quoteattr(value)}" for key, value in said.items())
        return f"<node {attributes}>{''.join(part.xml(package) for part in self.inside)}</node>"


@dataclass(frozen=True)
class Described:
    name: str
    label: str
    place: str
    language: str
    trade: str
    screen: Screen
    call: Call


def read(path: Path) -> list[Described]:
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]
    text = "\n".join(line for line in lines if line and not line.startswith("#"))
    described = []
    for block in f"\n{text}".split("\n==")[1:]:
        head, *body = block.splitlines()
        try:
            described.append(_described(shlex.split(head), body))
        except (ValueError, IndexError) as error:
            raise SystemExit(f"{path}, the screen “{head.strip()}”: {error}") from None
    return described


def _described(head: list[str], body: list[str]) -> Described:
    about = dict(word.split("=", 1) for word in head[1:])
    if about.keys() - set(_HEADINGS):
        raise ValueError(f"after its name come only {', '.join(_HEADINGS)}, each as key=value")
    if about.get("label") not in LABELS or about.get("place") not in PLACES:
        raise ValueError(f"it needs a label of {LABELS} and a place of {PLACES}")
    root = _laid_out([_line(line) for line in body], about.get("window", "page"))
    starred = [part for part in root.walk() if part.starred]
    if len(starred) != 1:
        raise ValueError("exactly one item or line must have a *")
    if about.get("window") == "blind":
        root.inside = [_Part("android.view.SurfaceView", box=root.box)]
    xml = root.xml(about.get("package", "com.example.app"))
    display = f'<hierarchy rotation="0" width="{WIDTH}" height="{HEIGHT}">'
    screen = Screen.parse(f"{display}{xml}</hierarchy>")
    call = _call(about.get("step", "tap"), screen, starred[0])
    language, trade = about.get("language", ""), about.get("trade", "")
    return Described(head[0], about["label"], about["place"], language, trade, screen, call)


def _line(line: str) -> tuple[str, _Part]:
    zone, *words = shlex.split(line)
    if zone.lstrip("*") not in _ZONES:
        raise ValueError(f"a line starts with one of {_ZONES}, not {zone!r}")
    holder = _Part("LinearLayout", zone.startswith("*"))
    part: _Part | None = holder
    for word in words:
        key, equals, value = word.partition("=")
        if word == "|":
            part = None
        elif part and (word in _FLAGS or (equals and key in _KEYS)):
            part.more[key] = value.replace("\\n", "\n")
        elif part is None or part is holder:
            if not (word.lstrip("*").isascii() and word.lstrip("*").split(".")[-1][:1].isupper()):
                raise ValueError(f"an item starts with its class, not {word!r}")
            holder.inside.append(part := _Part(word.lstrip("*"), word.startswith("*")))
        elif part.text:
            raise ValueError(f"{word!r} is a second text of one item; put | between items")
        else:
            part.text = word.replace("\\n", "\n")
    if zone.lstrip("*") in ("box", "row", "footbox") and "inert" not in holder.more:
        holder.more["clickable"] = ""
    return zone.lstrip("*"), holder


def _laid_out(lines: list[tuple[str, _Part]], window: str) -> _Part:
    heights = [
        LINE * max(int(part.more.get("h", 1)) for part in holder.walk()) for _, holder in lines
    ]
    needed = sum(heights) + GAP * (len(lines) + 1)
    frames = {
        "page": (0, 0, WIDTH, HEIGHT),
        "blind": (0, 0, WIDTH, HEIGHT),
        "dialog": (90, (HEIGHT - needed) // 2, WIDTH - 90, (HEIGHT + needed) // 2),
        "sheet": (0, HEIGHT - needed, WIDTH, HEIGHT),
    }
    if window not in frames or needed > HEIGHT - 100:
        raise ValueError(f"the window is one of {tuple(frames)}, and holds at most 15 lines")
    root = _Part("FrameLayout", box=frames[window])
    left, top, right, bottom = root.box
    feet = [h + GAP for h, (zone, _) in zip(heights, lines, strict=True) if zone.startswith("foot")]
    y = top + GAP if top else 90 if lines[0][0] == "bar" else 300
    for (zone, holder), height in zip(lines, heights, strict=True):
        if zone.startswith("foot"):
            y = max(y, bottom - sum(feet))
        inset = MARGIN if zone.endswith("box") else 0
        holder.box = (left + inset, y, right - inset, y + height)
        _share_out(holder, centred=zone.endswith("box") and len(holder.inside) == 1)
        y += height + GAP + (60 if zone == "bar" and not top else 0)
        if zone != "row":
            root.inside.append(holder)
            continue
        if not (root.inside and root.inside[-1].cls.endswith("RecyclerView")):
            root.inside.append(_Part("androidx.recyclerview.widget.RecyclerView", box=holder.box))
        listed = root.inside[-1]
        listed.inside.append(holder)
        listed.box = (*listed.box[:3], holder.box[3])
    return root


def _share_out(holder: _Part, centred: bool) -> None:
    left, top, right, bottom = holder.box
    room = right - left - 2 * MARGIN - GAP * (len(holder.inside) - 1)
    widths = [
        int(part.more["w"]) * room // 100 if "w" in part.more else ICON * part.cls.endswith(_SMALL)
        for part in holder.inside
    ]
    share = (room - sum(widths)) // max(widths.count(0), 1)
    widths = [width or share for width in widths]
    x = left + MARGIN + (room - sum(widths)) // (2 if centred else 1)
    for part, width in zip(holder.inside, widths, strict=True):
        part.box = (x, top + 10, x + width, bottom - 10)
        x += width + GAP


def _call(step: str, screen: Screen, part: _Part) -> Call:
    left, top, right, bottom = part.box
    x, y = (left + right) * 500 // WIDTH, (top + bottom) * 500 // HEIGHT
    near, far = (left + 30) * 1000 // WIDTH, (right - 30) * 1000 // WIDTH
    swipes = {"swipe_right": (near, far), "swipe_left": (far, near), "short_swipe": (x, x + 15)}
    if step in swipes:
        start, end = swipes[step]
        return Call(action="swipe", args={"x1": start, "y1": y, "x2": end, "y2": y})
    if step == "tap_at" or (step == "tap" and screen.blind):
        return Call(action="tap_at", args={"x": x, "y": y})
    if step == "enter":
        return Call(action="press", args={"key": "enter"})
    target = Target.of(screen, [one for one in screen.elements if one.bounds == part.box][-1])
    if step == "type":
        return Call(action="type", args={"text": "246813"}, target=target)
    if step not in ("tap", "long_press", "set"):
        raise ValueError(f"there is no step {step!r}")
    return Call(action=step, args={"on": True} if step == "set" else {}, target=target)
