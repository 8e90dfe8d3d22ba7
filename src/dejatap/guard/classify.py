"""A step's risk. Safe needs evidence, and whatever has none is unknown."""

import hashlib
import re
from dataclasses import replace

from dejatap.actions.call import Call
from dejatap.guard import facts, message, places, signs
from dejatap.guard.controls import Control
from dejatap.guard.gestures import BUILT_IN, Gesture, gesture_of
from dejatap.guard.page import WORDS, Page, page_of
from dejatap.guard.places import Place
from dejatap.guard.signs import Effect
from dejatap.guard.terms import Changes, Commit, Risk, Safe, Unknown
from dejatap.language.text import plain
from dejatap.screen import Element, Screen
from dejatap.screen.obstacles import obstacle, system

# What is known of a step, the place that it is in, or nothing at all.
_Finding = Safe | Changes | Effect | Place | None
_GRAVE = ("pay", "grant", "install")
_FAILURES = ("error", "offline", "frozen", "crashed")


def classify(
    call: Call, screen: Screen, element: Element | None, *, opens: bool = False, wary: bool = False
) -> Risk:
    """`opens`: the step was seen to open a page before. `wary`: its goal has yet to pay or send."""
    drags, call = call.action == "drag", call.as_plain_gesture()
    if call.action not in BUILT_IN:
        return facts.of_own_action(call, call.commit) if call.commit else Changes()
    page, gesture = page_of(screen), gesture_of(call, screen, element)
    control = Control(page, gesture.element) if gesture.element else None
    found = _find(call, gesture, page, control)
    if call.commit and not isinstance(found, Effect):
        found = Effect(found.kind if found is places.PAYMENT and found.kind else call.commit)
    if isinstance(found, Effect):
        return _commit(found, call, page, control)
    if isinstance(found, Safe | Changes):
        # Where a swipe only scrolls, a drag carries something along.
        return Changes() if drags else found
    if found is None and wary:
        is_main = control is not None and control.is_main and control.is_last
        found = places.BLIND if screen.drawn else places.PLANNED if is_main else None
    if found is None and gesture.kind in ("tap", "hold"):
        found = places.of_blind(page, gesture.y)
    acts = control is not None and _says_that_it_acts(control)
    light = control and not (acts or control.is_button or control.stands_out or screen.drawn)
    if found is None and opens and light:
        return Safe()
    return _unknown(found, call, gesture, page, acts)


def commit_of(call: Call, screen: Screen, element: Element | None) -> Commit | None:
    """The commit that code or the call's own word knows this step to be."""
    risk = classify(call, screen, element)
    return risk if isinstance(risk, Commit) else None


def is_safe(call: Call, screen: Screen, element: Element | None, opens: bool = False) -> bool:
    return isinstance(classify(call, screen, element, opens=opens), Safe)


def harmless(call: Call, screen: Screen, element: Element | None) -> bool:
    """Nothing suggests that it changes anything. That shapes a skill, and clears no step."""
    match classify(call, screen, element):
        case Unknown(place=place, acts=acts):
            return not (place or acts)
        case risk:
            return isinstance(risk, Safe)


def _find(call: Call, gesture: Gesture, page: Page, control: Control | None) -> _Finding:
    match gesture.kind:
        case "tap" | "hold" if control:
            found = _tap(control)
            return Changes() if gesture.kind == "hold" and isinstance(found, Safe) else found
        case "tap" | "hold":
            return places.of_point(page, gesture.y)
        case "switch" if control:
            return _switch(control, on=bool(call.args.get("on")))
        case "value" if control:
            # A slider-button acts at its end, and a button that is taken for a select is tapped.
            found = _tap(control)
            acts = isinstance(found, Effect) or (isinstance(found, Place) and control.is_main)
            return found if acts or control.element.checkable else Changes(repeatable=True)
        case "sideways":
            return _sideways(page, control, gesture.y)
        case "enter":
            return _enter(page, gesture.element)
        case "type":
            field = gesture.element
            alone = field is None or field.password or len(page.fields) == 1
            if alone and signs.asks_for_code(page):
                return Effect("pay", "code")
            place = places.of_typing(page, field, str(call.args.get("text")))
            return place or Changes(repeatable=not call.args.get("append"))
        case "key":
            return Changes()
    return Safe()


def _tap(control: Control) -> _Finding:
    page, element = control.page, control.element
    if element.editable:
        return Safe()
    if element.checkable and not control.is_button:
        return _switch(control, on=True, repeatable=False)
    # What OCR reads may raise a risk, and never lower one.
    trusted = element.origin == "tree"
    if trusted and (control.says("retreat") or system.denies(control.body)):
        return Safe()
    if element.role == "tab":
        return Safe()
    if effect := signs.by_words(control) or signs.of_sliding(page, element.bounds.centre[1]):
        return effect
    place = places.of_tap(control)
    known = _by_caption(control, place) if trusted else None
    found = known or signs.by_id(control) or _by_shape(control, place) or place
    if found is None and not (control.captions or control.body.tappable):
        return places.of_point(page, element.bounds.centre[1])
    if found is None and (switch := page.screen.switch_of(element)) and not control.stands_out:
        return _switch(Control(page, switch), on=True, repeatable=False)
    return found or _as_row(control)


def _by_caption(control: Control, place: Place | None) -> Safe | Changes | None:
    """Captions that are known to commit nothing, which saves a question."""
    page, firm = control.page, place is not None and place.firm
    found = obstacle(page.screen)
    reports = page.mentions("outcome") or (found is not None and found.kind in _FAILURES)
    if place and place.kind in _GRAVE and control.says("affirm", "moves_on") and not reports:
        # "OK" and "Done" name no deed, so they are no evidence against their place.
        return None
    if found and found.way_out and found.way_out.holds(control.element) and not firm:
        return Safe()
    if control.says("leads_on", "to_checkout", "known_symbol"):
        return Safe()
    if control.says("delete", "clear") and signs.only_takes_out(control):
        return Changes()
    if control.says("add") and not (firm and control.is_priced and not control.says("to_cart")):
        return Changes()
    if firm:
        return None
    if control.says("opens_checkout"):
        # With a way to pay in sight, the checkout may be this very page.
        return None if page.names_a_way_to_pay else Changes(repeatable=True)
    if control.says("acknowledge") and page.screen.dialog and len(page.controls) == 1:
        return Safe()
    return Changes() if control.says("change", "moves_on") else None


def _by_shape(control: Control, place: Place | None) -> Safe | Changes | None:
    if control.is_back_arrow or control.is_tab:
        return Safe()
    if WORDS.mentions("launcher_app", control.page.screen.app) and not control.page.screen.dialog:
        return Safe()
    if place is None and (control.is_key or control.body.role == "slider"):
        return Changes()
    if control.body.cls.endswith("Spinner"):
        return Safe()
    # A list's last row stands at the foot by chance, and its icon does what the others' do.
    closes = not control.row and (control.is_main or (control.at_foot and control.ends_line))
    if control.captions or (place and closes):
        return None
    if control.has_id("change_id"):
        return Changes()
    return Safe() if control.has_id("known_id") else None


def _as_row(control: Control) -> Safe | None:
    """A row of data opens a page. A title with its summary may as well be a command."""
    page = control.page
    of_data = control.is_item and control.row is not None and len(control.row.texts) > 2
    plain_page = not (page.screen.dialog or page.asks_for_payment)
    return Safe() if of_data and plain_page and not _says_that_it_acts(control) else None


def _says_that_it_acts(control: Control) -> bool:
    return control.says("acts", "affirm", "agree", "clear", "buy") or (
        not control.is_item and (control.has_id("change_id") or not control.captions)
    )


def _switch(control: Control, on: bool, repeatable: bool = True) -> _Finding:
    page, switch = control.page, control.element
    grants = on and not (switch.checked or system.denies(switch) or control.says("retreat"))
    if grants and (found := signs.of_switching_on(page, switch) or places.of_switch(page, switch)):
        return found
    return Changes(repeatable)


def _sideways(page: Page, control: Control | None, y: int) -> _Finding:
    element = control.element if control else None
    if found := signs.of_sliding(page, y) or places.of_sideways_swipe(page, element, y):
        return found
    if element and element.role == "slider":
        return Changes()
    return Safe() if element and page.screen.scroller(element) else None


def _enter(page: Page, focused: Element | None) -> _Finding:
    fields = [focused] if focused else [field for field in page.fields if field.value]
    if fields and all(message.is_search(field) for field in fields):
        return Changes()
    if signs.asks_for_code(page):
        return Effect("pay")
    if page.asks_for_payment and not (fields and all(map(message.is_note, fields))):
        return places.PAYMENT
    if any(message.takes_message(page, field) for field in fields):
        return Effect("send")
    if fields and all(Control(page, field).in_title_bar for field in fields):
        return Changes()
    return places.of_enter(page, fields) if fields else places.of_point(page, 0)


def _commit(effect: Effect, call: Call, page: Page, control: Control | None) -> Commit:
    # Money that leaves is a payment, whatever the verb.
    place = places.of_tap(control) if control and not control.element.editable else None
    takes_money = place is not None and place.kind == "pay" and (place.firm or page.takes_a_sum)
    if effect.kind == "send" and (takes_money or call.commit == "pay"):
        effect = Effect("pay")
    if effect.stage == "act" and signs.is_confirmation(page):
        effect = replace(effect, stage="confirm")
    return facts.of(effect, call, page, control)


def _unknown(place: Place | None, call: Call, gesture: Gesture, page: Page, acts: bool) -> Unknown:
    control = Control(page, gesture.element) if gesture.element else None
    screen, name = page.screen, facts.name_of(call, control)
    said = control.captions if control and gesture.kind in ("tap", "hold") else []
    where: object = control.body.bounds.left if control and not (said or control.ids) else None
    if control is None and call.action == "tap_at":
        where = tuple(round(float(str(call.args[axis])), -2) for axis in "xy")
    asked = [piece.text for piece in page.pieces if not piece.element.editable] * bool(
        screen.dialog
    )
    # Amounts and counts change from run to run, and the control stays the same.
    # So does the number of a wheel's notches that show.
    words = [*dict.fromkeys(re.sub(r"\d[\d.,]*", "0", plain(text)) for text in (*said, *asked))]
    way = (gesture.kind, call.args.get("direction"), place and place.name)
    identity = repr((screen.app, way, control and control.ids, where, words))
    presumed = None
    if place and place.kind:
        presumed = _commit(Effect(place.kind), call, page, control)
        presumed = presumed.model_copy(update={"guessed": gesture.kind == "tap" and not said})
    key = hashlib.sha256(identity.encode()).hexdigest()[:12]
    return Unknown(name, key, place, presumed, acts, facts.lines(page))
