"""App maps: an app's screens, the safe ways between them, and its known pop-ups."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Seen
from dejatap.errors import InputError
from dejatap.memory.controls import Controls
from dejatap.memory.pages import Pages
from dejatap.memory.shelf import Entry, Record, Shelf, digest, now
from dejatap.screen import Element, Locator, Screen, Signature, fold

# For each app; what was taken longest ago goes first.
MOST = {"way": 200, "popup": 40}
# Dialogs of one app share a layout, so a pop-up is known by its words too: this share of them.
SAME_WORDS = 0.6

MOST_ROUTES = 12

_UNTRIMMED = ("untrimmed-maps",)


@dataclass(frozen=True)
class Way:
    start: Signature
    call: Call
    end: Signature


@dataclass(frozen=True)
class Popup:
    page: Signature
    words: frozenset[str]
    way_out: Locator


@dataclass(frozen=True)
class AppMap:
    app: str
    ways: tuple[Way, ...]
    popups: tuple[Popup, ...]

    @property
    def screens(self) -> list[Signature]:
        screens: list[Signature] = []
        for page in (page for way in self.ways for page in (way.start, way.end)):
            if not any(page.same_page(known) for known in screens):
                screens.append(page)
        return screens


class Maps:
    def __init__(self, shelf: Shelf, controls: Controls) -> None:
        self._shelf = shelf
        self._controls = controls
        self.pages = Pages(shelf)

    def note(self, steps: Sequence[Seen]) -> None:
        entries = [entry for step in steps if (entry := _entry(step)) and self._was_safe(step)]
        self._shelf.put(entries + [(_UNTRIMMED, at[1], {"app": r["app"]}) for at, _, r in entries])
        self.pages.note(steps)

    def add_popup(self, screen: Screen, closer: str) -> str:
        """A pop-up that a person points out, by the label or id of what closes it."""
        element = screen.find(Locator(text=closer)) or screen.find(Locator(id=closer))
        gone = screen.rewrite(lambda text: "")
        step = element and Seen(_tap(screen, element), screen, gone, source="dismissal")
        if not (step and _entry(step) and self._settle(step.call, screen, element)):
            raise InputError(
                f"That screen has no harmless control {closer!r}.",
                fix="See its labels with `dejatap screen FILE`.",
            )
        self.note([step])
        return screen.app

    def popup(self, screen: Screen) -> Element | None:
        """What dismisses this screen's pop-up, if it is a known one."""
        known = self.get(screen.app)
        words = _words(screen)
        for popup in known.popups if known else ():
            alike = len(popup.words & words) >= SAME_WORDS * len(popup.words | words)
            # A pop-up may come up over any page; a full-screen one is a page of its own.
            if alike and ((screen.dialog and words) or popup.page.same_page(screen.signature)):
                element = screen.find(popup.way_out)
                if element and self._is_safe(_tap(screen, element), screen, element):
                    return element
        return None

    def way(self, screen: Screen, to: Signature) -> Call | None:
        """The next step on the shortest known way there."""
        known = self.get(screen.app)
        if not known or screen.signature.same_page(to):
            return None
        onward, unused = _leaving(screen.signature, known.ways)
        paths = deque((call, way.end) for way in onward if (call := self._here(way.call, screen)))
        while paths:
            first, page = paths.popleft()
            if page.same_page(to):
                return first
            onward, unused = _leaving(page, unused)
            paths.extend((first, way.end) for way in onward)
        return None

    def routes(self, screen: Screen) -> list[list[Call]]:
        """The shortest known way to each page that is several taps from here, nearest first."""
        known = self.get(screen.app)
        taps = [way for way in known.ways if way.call.target] if known else []
        onward, unused = _leaving(screen.signature, taps)
        paths = deque(([call], way.end) for way in onward if (call := self._here(way.call, screen)))
        reached = [screen.signature]
        routes: list[list[Call]] = []
        while paths and len(routes) < MOST_ROUTES:
            calls, page = paths.popleft()
            if any(map(page.same_page, reached)):
                continue
            reached.append(page)
            routes += [calls] * (len(calls) > 1)
            onward, unused = _leaving(page, unused)
            paths.extend(([*calls, _ahead(way.call)], way.end) for way in onward)
        return routes

    def _here(self, call: Call, screen: Screen) -> Call | None:
        """The call as it can be made on this screen, judged afresh."""
        if not call.target:
            return call
        element = call.target.find(screen)
        tap = _tap(screen, element) if element else None
        return tap if tap and self._is_safe(tap, screen, element, opens=True) else None

    def _was_safe(self, step: Seen) -> bool:
        element = step.call.target.find(step.before) if step.call.target else None
        return self._is_safe(step.call, step.before, element, opens=not step.dismissal)

    def _is_safe(
        self, call: Call, screen: Screen, element: Element | None, opens: bool = False
    ) -> bool:
        # Imported here: matching a task needs none of the guard's word lists.
        from dejatap.guard import Safe, Unknown, classify

        risk = classify(call, screen, element, opens=opens)
        if isinstance(risk, Unknown):
            return self._controls.get(risk.key, screen) == "safe"
        return isinstance(risk, Safe)

    def _settle(self, call: Call, screen: Screen, element: Element | None) -> bool:
        """A person's word holds for a control that code does not know."""
        from dejatap.guard import Unknown, classify

        if isinstance(risk := classify(call, screen, element), Unknown):
            self._controls.add(risk.key, risk.control, screen, "safe", "person")
        return self._is_safe(call, screen, element)

    def get(self, app: str) -> AppMap | None:
        records = self._shelf.read(("maps", digest(app))).values()
        return _map(app, records) if records else None

    def all(self) -> list[AppMap]:
        records = [record for _, _, record in self._shelf.under(("maps",))]
        apps = sorted({record["app"] for record in records})
        return [_map(app, [r for r in records if r["app"] == app]) for app in apps]

    def forget(self, app: str) -> None:
        entries = self._shelf.under(("maps", digest(app)))
        if not (entries or self.pages.of(app)):
            raise InputError(f"There is no map of {app!r}.", fix="See `dejatap memory list`.")
        self.pages.forget(app)
        self._shelf.drop((place, key) for place, key, _ in entries)

    def trim(self) -> None:
        for label in self._shelf.read(_UNTRIMMED):
            self._shelf.drop([(_UNTRIMMED, label)])
            entries = sorted(self._shelf.under(("maps", label)), key=lambda e: -e[2]["at"])
            for kind, most in MOST.items():
                alike = [(at, key) for at, key, record in entries if record["kind"] == kind]
                self._shelf.drop(alike[most:])


def _map(app: str, records: Iterable[Record]) -> AppMap:
    newest = sorted(records, key=lambda record: -record["at"])
    ways = [
        Way(Signature(**r["start"]), Call(**r["call"]), Signature(**r["end"]))
        for r in newest
        if r["kind"] == "way"
    ]
    popups = [
        Popup(Signature(**r["page"]), frozenset(r["words"]), Locator(**r["way_out"]))
        for r in newest
        if r["kind"] == "popup"
    ]
    return AppMap(app, tuple(ways), tuple(popups))


def _entry(step: Seen) -> Entry | None:
    before, call = step.before, step.call
    if not before.app or before.drawn or step.verdict == "no_change":
        return None
    element = call.target.find(before) if call.target else None
    back = call.action == "press" and call.args.get("key") == "back"
    if not (back or (call.action == "tap" and element)):
        return None
    start, end = (s.signature.model_dump(mode="json") for s in (before, step.after))
    if step.dismissal:
        if not call.target or step.verdict == "wrong" or _words(step.after) == _words(before):
            return None
        way_out = call.target.locator.model_dump(mode="json", exclude_defaults=True)
        record: Record = {"kind": "popup", "page": start, "words": sorted(_words(before))}
        key = digest(record["words"], call.target.label)
        record["way_out"] = way_out
    else:
        moved = not step.after.blind and not before.signature.same_page(step.after.signature)
        if not moved or step.after.app != before.app or call.choose:
            return None
        stored = call.model_dump(mode="json", exclude_defaults=True)
        record, key = (
            {"kind": "way", "start": start, "call": stored, "end": end},
            digest(start, end),
        )
    return ("maps", digest(before.app)), key, record | {"app": before.app, "at": now()}


def _words(screen: Screen) -> frozenset[str]:
    """What the topmost layer says, apart from its amounts and countdowns."""
    elements = screen.dialog.walk() if screen.dialog else screen.elements
    texts = (e.text or e.description for e in elements if e.package == screen.app)
    return frozenset(digest(re.sub(r"[\d.]+", "0", fold(text)))[:6] for text in texts if text)


def _leaving(page: Signature, ways: Sequence[Way]) -> tuple[list[Way], list[Way]]:
    """The ways that start on the page, and the others."""
    split: tuple[list[Way], list[Way]] = ([], [])
    for way in ways:
        split[not way.start.same_page(page)].append(way)
    return split


def _ahead(call: Call) -> Call:
    assert call.target
    return call.model_copy(update={"target": call.target.model_copy(update={"digest": ""})})


def _tap(screen: Screen, element: Element) -> Call:
    return Call(action="tap", target=Target.of(screen, element))
