"""The next step towards one instruction."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Taken
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Ending
from dejatap.reasoning.rules import finding
from dejatap.reasoning.rules.instructions import USE_A_MODEL, Instruction
from dejatap.reasoning.rules.progress import KEYS, SWITCHING, took_effect, typed
from dejatap.screen import Element, Screen
from dejatap.screen.text import same_text

# Pop-ups may undo a step once or twice. A step that is due yet again is not working.
MOST_REPEATS = 3


@dataclass(frozen=True)
class Move:
    due: Instruction
    screen: Screen
    since: Sequence[Taken]
    """The steps since the last instruction was completed."""
    first: bool
    warning: str

    def next(self) -> Call | Ending:
        call = self._call() or self._look_further()
        if call is None:
            return Ending("fail", f"Cannot {self.due}: the screen shows no such thing.")
        same = [step for step in self.since if step.call.describe() == call.describe()]
        just_failed = same and same[-1] is self.since[-1] and not took_effect(same[-1])
        if just_failed or len(same) >= MOST_REPEATS:
            return Ending("fail", f"Cannot {self.due}: {same[-1].detail or 'nothing changed'}")
        return call

    def _call(self) -> Call | None:
        due, screen = self.due, self.screen
        match due.kind:
            case "open" | "open_or_on":
                return self._open()
            case "tap" | "long_press":
                return self._on(due.kind, finding.control(screen, due.name))
            case "switch_on" | "switch_off":
                return self._switch()
            case "type":
                return self._on("type", finding.field(screen, due.name), text=due.text)
            case "search":
                return self._search()
            case "cart":
                return self._cart()
            case "scroll":
                return Call(action="scroll", args={"direction": due.direction})
        return Call(action="press", args={"key": due.kind}) if due.kind in KEYS else None

    def _open(self) -> Call | None:
        """At the start of a task the name is most likely an app's, and later on a label."""
        if self.due.kind in SWITCHING and (switch := self._switch()):
            return switch
        app = finding.bare(self.due.name)
        # An app that the phone lacks leaves no step, only a warning that names it.
        lacking = repr(app) in self.warning
        launch = Call(action="open_app", args={"app": app})
        if self.first and not lacking:
            return launch
        if tap := self._on("tap", finding.control(self.screen, self.due.name)):
            return tap
        if lacking:
            raise NeedsModel(f"{self.warning} Nothing on the screen says {app}.", fix=USE_A_MODEL)
        return None if self._may_scroll() else launch

    def _switch(self) -> Call | None:
        label = finding.switch_label(self.screen, self.due.name)
        if label is None and self.due.kind != "open_or_on" and not self._tried("tap"):
            return self._on("tap", finding.way_to(self.screen, self.due.name))
        return self._on("set", label, on=SWITCHING[self.due.kind])

    def _search(self) -> Call | None:
        screen, query = self.screen, self.due.text
        filled = [e for e in screen.elements if e.editable and same_text(e.value, query)]
        if filled and typed(self.due, self.since):
            last = self.since[-1]
            dead = last.call.action == "tap" and not took_effect(last)
            button = None if dead else finding.submit_button(screen, filled[0])
            return self._on("tap", button) or Call(action="press", args={"key": "enter"})
        entry = finding.search_entry(screen)
        if not (entry and entry.editable) and self._tried("tap"):
            entry = screen.focused or entry
        if entry and entry.editable:
            return self._on("type", entry, text=query)
        return self._on("tap", entry)

    def _cart(self) -> Call | None:
        button = finding.cart_button(self.screen, self.due.text)
        if button is None and self.due.text and not self._tried("tap"):
            # The item's own page usually has a button that says so.
            return self._on("tap", finding.control(self.screen, self.due.text))
        if button is None and (not self.due.text or self.screen.shows(self.due.text)):
            raise NeedsModel("No one control here plainly adds it to the cart.", fix=USE_A_MODEL)
        return self._on("tap", button)

    def _look_further(self) -> Call | None:
        if self._may_scroll():
            args: dict[str, JsonValue] = {"text": self._sought()}
            if self.due.direction != "down":
                args["direction"] = self.due.direction
            return Call(action="scroll_to", args=args)
        # The page may not have arrived yet.
        return None if self._tried("wait") or self._tried("scroll_to") else Call(action="wait")

    def _sought(self) -> str:
        return self.due.text if self.due.kind in ("show", "cart") else finding.bare(self.due.name)

    def _may_scroll(self) -> bool:
        if self._tried("scroll_to") or not self._sought() or self.screen.shows(self._sought()):
            return False
        return self.screen.scroller() is not None

    def _tried(self, action: str) -> bool:
        return any(step.call.action == action for step in self.since)

    def _on(self, action: str, element: Element | None, **args: JsonValue) -> Call | None:
        if element is None:
            return None
        return Call(action=action, args=args, target=Target.of(self.screen, element))
