"""Keeps a run inside the apps that it was given."""

from collections.abc import Collection

from dejatap.actions.call import Call
from dejatap.guard.gestures import LEAVING_KEYS, ON_SCREEN, TAPS, gesture_of, key_of
from dejatap.guard.page import WORDS
from dejatap.guard.terms import Refuse
from dejatap.screen import Element, Screen, fold
from dejatap.screen.obstacles import obstacle


def refusal(
    call: Call, screen: Screen, element: Element | None, apps: Collection[str]
) -> Refuse | None:
    allowed = {fold(app) for app in apps}
    if not allowed:
        return None
    confined = f"This run may use only {', '.join(sorted(apps))}"
    if call.action in ("open_app", "close_app") or (
        call.action == "open_link" and "app" in call.args
    ):
        app = str(call.args.get("app", ""))
        return None if fold(app) in allowed else Refuse(f"{confined}, not {app}.")
    if call.action not in ON_SCREEN or fold(screen.app) in allowed:
        return None
    if call.action == "press" and key_of(call) in LEAVING_KEYS:
        return None
    element = gesture_of(call, screen, element).element
    if WORDS.says("system_dialog_app", screen.app) or _gets_out_of_the_way(screen, element):
        return None
    if WORDS.mentions("launcher_app", screen.app):
        if call.action in ("scroll", "scroll_to", "swipe"):
            return None
        if call.action in TAPS and element and _is_icon_of(element, allowed):
            return None
        return Refuse(f"{confined}. Open it with open_app.")
    return Refuse(f"{confined}, and {screen.app or 'an unknown app'} is in front.")


def _gets_out_of_the_way(screen: Screen, element: Element | None) -> bool:
    """Makers show the system's dialogs from packages of their own."""
    found = obstacle(screen)
    return bool(
        found
        and found.kind in ("permission", "frozen", "crashed")
        and found.way_out
        and element in set(found.way_out.walk())
    )


def _is_icon_of(icon: Element, allowed: Collection[str]) -> bool:
    label = fold(icon.label)
    return label in allowed or any(label == app.rpartition(".")[2] for app in allowed)
