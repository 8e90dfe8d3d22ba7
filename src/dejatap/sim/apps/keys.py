"""What each Android key code does."""

from string import ascii_lowercase, digits

from dejatap.sim.apps.system import LAUNCHER, System
from dejatap.sim.ui.view import Field

HOME, BACK, UP, DOWN, LEFT, RIGHT, POWER, A, TAB, ENTER, DELETE = (
    3,
    4,
    19,
    20,
    21,
    22,
    26,
    29,
    61,
    66,
    67,
)
MENU, SEARCH, ESCAPE, FORWARD_DELETE, MOVE_HOME, MOVE_END = 82, 84, 111, 112, 122, 123
NUMPAD_ENTER, SLEEP, WAKE_UP = 160, 223, 224
CHARACTERS = {
    **dict(enumerate(digits, 7)),
    **dict(enumerate(ascii_lowercase, A)),
    55: ",",
    56: ".",
    62: " ",
}
SOFT_KEYS = {"Enter": ENTER, "Delete": DELETE, "Space": 62} | {
    char: code for code, char in CHARACTERS.items()
}


def responsive(system: System) -> bool:
    return system.awake and (bool(system.top.package) or not system.front.frozen)


def focused(system: System) -> Field | None:
    return system.top.focus if responsive(system) and not system.top.loading else None


def pass_keyguard(system: System) -> None:
    if system.top.name == "keyguard" and not system.top.lasting:
        system.close("keyguard")


def press(system: System, code: int, ctrl: bool) -> None:
    if code in (POWER, SLEEP, WAKE_UP):
        system.awake = not system.awake if code == POWER else code == WAKE_UP
    elif code == HOME and system.awake and not system.covers:
        _home(system)
    elif not responsive(system):
        return
    elif code == MENU:
        pass_keyguard(system)
    elif code in (BACK, ESCAPE):
        _back(system, escape=code == ESCAPE)
    elif field := focused(system):
        _edit(field, code, ctrl)


def _home(system: System) -> None:
    system.go_home()
    system.apps[LAUNCHER].go_home()


def _back(system: System, escape: bool) -> None:
    typing = system.keyboard and system.top.focus is not None
    system.keyboard = False
    if system.top.shape != "full" if escape else not typing:
        system.back()


def _edit(field: Field, code: int, ctrl: bool) -> None:
    start, end = 0, len(field.value)
    moves = {LEFT: field.cursor - 1, RIGHT: field.cursor + 1}
    moves |= {MOVE_HOME: start, UP: start, MOVE_END: end, DOWN: end}
    if ctrl:
        field.all_selected |= code == A
    elif code in moves:
        field.move(moves[code])
    elif code in (DELETE, FORWARD_DELETE):
        field.erase(forward=code == FORWARD_DELETE)
    elif code in (ENTER, NUMPAD_ENTER) and field.multiline:
        field.insert("\n")
    elif code in (ENTER, NUMPAD_ENTER, SEARCH) and field.enter:
        field.enter()
    elif code == TAB and field.multiline:
        field.insert("\t")
    elif code in CHARACTERS:
        field.insert(CHARACTERS[code])
