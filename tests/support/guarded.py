"""A run on the virtual phone in which the guard rules on every tap."""

from decimal import Decimal

from dejatap.actions.call import Call
from dejatap.guard import Go, Ledger, Policy, Wanted, rule
from dejatap.screen import Screen, compare
from dejatap.sim.dumps import server_dump
from tests.support.finger import Finger

TAP = Call(action="tap")


def screen_of(finger):
    return Screen.parse(server_dump(finger.phone.frame()))


def named(screen, label):
    """The element with that text, description or id."""
    found = [one for one in screen.elements if label in (one.text, one.description, one.id)]
    assert found, f"{label!r} is not among {screen.texts()}"
    return max(found, key=lambda one: one.clickable)


class Guarded:
    def __init__(self, app, task, allow=(), max_spend=None, values=None, **options):
        self.finger = Finger(**options).open(app)
        self.task, self.values = task, values or {}
        self.policy = Policy(frozenset(allow), max_spend and Decimal(max_spend))
        self.picked, self.typed, self.sent, self.approved = [], [], [], set()
        self.spent, self.committed_on = Decimal(0), None

    @property
    def screen(self):
        return screen_of(self.finger)

    def ruling(self, label, call=TAP):
        screen = self.screen
        moved = self.committed_on and compare(self.committed_on, screen).kind in ("page", "dialog")
        wanted = Wanted(self.task, self.values, self.picked, self.typed)
        ledger = Ledger(self.sent, bool(moved), self.approved, self.spent)
        return rule(call, screen, label and named(screen, label), self.policy, wanted, ledger)

    def approve(self, label):
        self.approved.add(self.ruling(label).commit.fingerprint)
        return self

    def tap(self, *labels):
        """Taps each in turn, where the guard must let it go."""
        for label in labels:
            screen, ruling = self.screen, self.ruling(label)
            assert isinstance(ruling, Go), f"{label}: {ruling}"
            element = named(screen, label)
            row = screen.row_of(element)
            self.picked += [element.label, *(row.texts if row else ())]
            self.committed_on = screen if ruling.commit else None
            if ruling.commit:
                self.sent.append(ruling.commit)
                self.approved.discard(ruling.commit.fingerprint)
                self.spent += ruling.cost
            self.finger.touch(element)
        return self

    def write(self, text):
        self.typed.append(text)
        self.finger.write(text)
        return self

    def back(self, times=1):
        for _ in range(times):
            self.finger.key(4)
        self.committed_on = None
        return self
