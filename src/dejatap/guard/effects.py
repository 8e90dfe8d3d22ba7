"""What a step would do: commit, change something, or nothing that matters."""

import json
from typing import Any

from dejatap.actions.call import Call, CommitKind
from dejatap.guard import basket, controls, message
from dejatap.guard.controls import Effect
from dejatap.guard.money import amounts, bare_amount
from dejatap.guard.page import WORDS, Page, is_wordy, line_text, page_of
from dejatap.guard.terms import Commit
from dejatap.language.text import plain, quotations
from dejatap.screen import Element, Screen

TAPS = frozenset({"tap", "long_press", "tap_at"})
ON_SCREEN = TAPS | {"type", "set", "set_value", "scroll", "scroll_to", "press", "swipe", "read"}
BUILT_IN = ON_SCREEN | {"open_app", "close_app", "wait"}
LEAVING_KEYS = frozenset({"back", "home"})
_ENTER_KEYS = frozenset({"enter", "numpad_enter", "dpad_center", "return", "send", "go", "66"})

# As much as a person reads before saying yes at a prompt.
SHOWN_LINES, SHOWN_CHARACTERS = 10, 200


def commit_of(call: Call, screen: Screen, element: Element | None) -> Commit | None:
    """The commit that this step is, by code's judgment or else by the call's own word."""
    call = call.as_plain_gesture()
    if call.action not in BUILT_IN:
        return _custom(call, call.commit) if call.commit else None
    page = page_of(screen)
    element = touched(call, screen, element)
    effect = _effect(call, page, element) or (Effect(call.commit) if call.commit else None)
    if effect is None:
        return None
    control = _control(call, element)
    return Commit(
        kind=effect.kind,
        control=control,
        stage=effect.stage,
        guessed=effect.guessed,
        page=screen.signature,
        **_facts(effect.kind, page, element, control),
    )


def harmless(call: Call, screen: Screen, element: Element | None) -> bool:
    """Whether the step only looks or moves about, so that a probe or a recovery may take it."""
    if call.action not in BUILT_IN or commit_of(call, screen, element):
        return False
    element = touched(call, screen, element)
    match call.action:
        case "tap" | "tap_at":
            return not call.args.get("long") and _only_navigates(page_of(screen), element)
        case "press":
            return key_of(call) in LEAVING_KEYS
        case "swipe":
            # Sideways, it may dismiss a row or move a slider.
            return not _is_sideways(call, screen)
        case "scroll":
            return element is None or element.role != "slider"
        case other:
            return other not in ("type", "set", "set_value", "long_press")


def opens_checkout(call: Call, screen: Screen, element: Element | None) -> bool:
    """A "Buy now" that is no commit only leads to the page where the order would be placed."""
    said = controls.captions(element) if element and call.action == "tap" else []
    buys = any(WORDS.says("buy", caption) for caption in said)
    return buys and commit_of(call, screen, element) is None


def touched(call: Call, screen: Screen, element: Element | None) -> Element | None:
    """The element that the step lands on, also where it names only a point or a key."""
    if call.action == "tap_at":
        return screen.at(*_point(call, screen, "x", "y"))
    if call.action in ("press", "type"):
        return element or screen.focused
    return element


def key_of(call: Call) -> str:
    return str(call.args.get("key", "")).lower().removeprefix("keycode_")


def _effect(call: Call, page: Page, element: Element | None) -> Effect | None:
    screen = page.screen
    if _is_enter(call, screen):
        if element is None and call.action == "press":
            fields = [field for field in page.fields if field.value]
        else:
            fields = [screen.focused] if screen.focused else page.fields
        effects = (controls.of_enter(page, field) for field in fields)
        return next(filter(None, effects), None) if fields else controls.of_unknown(page, 0)
    match call.action:
        case "tap" | "long_press" | "tap_at" | "set_value" if element:
            return controls.of_tap(page, element) or controls.of_sliding(
                page, element.bounds.centre[1]
            )
        case "tap_at":
            return controls.of_unknown(page, _point(call, screen, "x", "y")[1])
        case "type":
            return controls.of_typing(page, element)
        case "set" if element:
            switch = screen.switch_of(element)
            if switch is None:
                return controls.of_tap(page, element)
            turns_on = call.args.get("on") and not switch.checked
            return controls.of_switching_on(page, switch) if turns_on else None
        case "swipe" if _is_sideways(call, screen):
            return controls.of_sliding(page, _point(call, screen, "x1", "y1")[1])
        case "scroll" if element and call.args.get("direction") in ("left", "right"):
            return controls.of_sliding(page, element.bounds.centre[1])
    return None


def _is_enter(call: Call, screen: Screen) -> bool:
    if call.action == "tap_at" and (keys := screen.keyboard):
        # Keyboards put their action key in the bottom right corner.
        x, y = _point(call, screen, "x", "y")
        return x > keys.left + 0.75 * keys.width and y > keys.top + 0.6 * keys.height
    return call.action == "press" and key_of(call) in _ENTER_KEYS


def _point(call: Call, screen: Screen, *names: str) -> tuple[int, int]:
    x, y = (
        min(round(float(str(call.args.get(name, 0))) * side / 1000), side - 1)
        for name, side in zip(names, screen.size, strict=True)
    )
    return x, y


def _is_sideways(call: Call, screen: Screen) -> bool:
    (x1, y1), (x2, y2) = _point(call, screen, "x1", "y1"), _point(call, screen, "x2", "y2")
    return abs(x2 - x1) > abs(y2 - y1)


def _only_navigates(page: Page, element: Element | None) -> bool:
    if element is None or element.role == "slider":
        return False
    if element.role != "tab" and page.screen.switch_of(element):
        return False
    said, ids = controls.captions(element), controls.identifiers(element)
    if any(WORDS.says("retreat", caption) for caption in said):
        return True
    if any(WORDS.mentions("change_id", words) for words in ids):
        return False
    if not said:
        known = any(WORDS.mentions("known_id", words) for words in ids)
        return known or element.editable or controls.is_back_arrow(page, element)
    acts = ("change", "add", "affirm", "agree", "clear", "buy")
    return not any(WORDS.says(name, caption) for name in acts for caption in said)


def _control(call: Call, element: Element | None) -> str:
    if call.action == "press":
        return key_of(call)
    if element is None:
        return call.describe()
    if element.editable:
        return f"{call.action} {element.id}".strip()
    said = " ".join(controls.captions(element))[:SHOWN_CHARACTERS]
    return said or element.id or f"the unlabelled control at {element.bounds.centre}"


def _facts(kind: CommitKind, page: Page, element: Element | None, control: str) -> dict[str, Any]:
    if kind == "pay":
        items = basket.items(page)
        recipient = ", ".join(message.named_recipients(page))
        names = [item.name for item in items]
        lines = [line_text(line) for line in page.lines]
        telling = [text for text in lines if amounts(text) or WORDS.mentions("checkout", text)]
        sums = [text for text in telling if WORDS.mentions("total", text)]
        return {
            "object": ", ".join(sorted(names)) or recipient,
            "amount": basket.charge(page, control),
            "recipient": recipient,
            "items": tuple(map(str, items)),
            "shown": _brief([recipient, *map(str, items), *sums, *telling]),
        }
    if kind == "send":
        recipient = ", ".join(message.named_recipients(page)) or message.chat_partner(page)
        about, draft = recipient or message.post(page), message.draft(page)
        asked = _prose(page) if page.screen.dialog else []
        return {
            "object": about if page.fields else recipient,
            "recipient": recipient,
            "message": draft,
            "shown": _brief([about, draft, *asked]),
        }
    subject = _subject(kind, page, element)
    return {"object": subject, "shown": _brief([subject, *_prose(page)])}


def _subject(kind: CommitKind, page: Page, element: Element | None) -> str:
    """What is deleted, installed or granted."""
    screen = page.screen
    if screen.dialog:
        prose = _prose(page)
        if kind == "delete":
            return ", ".join(name for text in prose for name in quotations(text))
        return prose[0] if prose else ""
    if element and (row := screen.row_of(element)) and plain(row.title) != plain(element.label):
        return row.title
    ticked = [screen.row_of(one) for one in page.elements if one.checkable and one.checked]
    if titles := [row.title for row in ticked if row]:
        return ", ".join(titles)
    if kind == "grant":
        return " ".join(_prose(page)[:2])
    return ""


def _prose(page: Page) -> list[str]:
    return [p.text for p in page.pieces if is_wordy(p.text) and p.element.role != "button"]


def _brief(lines: list[str]) -> tuple[str, ...]:
    return tuple(text[:SHOWN_CHARACTERS] for text in dict.fromkeys(lines) if text)[:SHOWN_LINES]


def _custom(call: Call, kind: CommitKind) -> Commit:
    """A caller's own action is judged by its arguments, as the screen says nothing of it."""
    args = {name: given for name, given in call.args.items() if name != "returned"}
    written = json.dumps(args, ensure_ascii=False, sort_keys=True)
    sums = [str(args[name]) for name in ("amount", "total", "price") if name in args]
    amount = next(iter(amounts(sums[0])), bare_amount(sums[0])) if sums else None
    return Commit(
        kind=kind,
        control=call.action,
        object=f"{call.action} {written}",
        amount=amount if kind == "pay" else None,
        shown=_brief([call.describe()]),
    )
