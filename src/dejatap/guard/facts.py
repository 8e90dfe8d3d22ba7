"""What the screen says that a commit would do."""

import json
from typing import Any

from dejatap.actions.call import Call, CommitKind
from dejatap.guard import basket, message, money
from dejatap.guard.closings import case_above
from dejatap.guard.controls import Control
from dejatap.guard.gestures import key_of
from dejatap.guard.money import amounts, bare_amount
from dejatap.guard.page import WORDS, Page, is_wordy, line_text
from dejatap.guard.signs import Effect
from dejatap.guard.terms import Commit
from dejatap.language.text import plain, quotations
from dejatap.screen import Element

# As much as a person reads before saying yes at a prompt.
SHOWN_LINES, SHOWN_CHARACTERS = 10, 200


def of(effect: Effect, call: Call, page: Page, control: Control | None) -> Commit:
    name = name_of(call, control)
    known = _facts(effect.kind, page, control.element if control else None, name)
    signature = page.screen.signature
    return Commit(kind=effect.kind, control=name, stage=effect.stage, page=signature, **known)


def lines(page: Page) -> tuple[str, ...]:
    return _brief([line_text(line) for line in page.lines])


def name_of(call: Call, control: Control | None) -> str:
    if call.action == "press":
        return key_of(call)
    if control is None:
        return call.describe()
    element = control.element
    if element.editable:
        return f"{call.action} {element.id}".strip()
    said = " ".join(control.captions)[:SHOWN_CHARACTERS]
    return said or element.id or f"the unlabelled control at {element.bounds.centre}"


def _facts(kind: CommitKind, page: Page, element: Element | None, control: str) -> dict[str, Any]:
    if kind == "pay":
        items = basket.items(page)
        payees = message.named_recipients(page)
        recipient = ", ".join(payees)
        names = [item.name for item in items]
        texts = [line_text(line) for line in page.lines]
        telling = [text for text in texts if amounts(text) or WORDS.mentions("checkout", text)]
        sums = [text for text in telling if WORDS.mentions("total", text)]
        amount = basket.charge(page, control, element)
        written = [one for text in (control, *texts) for one in money.found_in(text)]
        written = [one for one in written if money.value(one) == amount]
        return {
            **_object(sorted(names) or payees),
            "amount": amount if all(map(money.is_clear, written)) else None,
            "currency": money.currency(written[0]) if written else "",
            "recipient": recipient,
            "items": tuple(map(str, items)),
            "shown": _brief(
                [recipient, *map(str, items), *sums, *telling, *(() if items else texts)]
            ),
        }
    if kind == "send":
        people = message.named_recipients(page) or [message.chat_partner(page)]
        recipient = ", ".join(people)
        about, draft = recipient or message.post(page), message.draft(page)
        asked = _prose(page) if page.screen.dialog else []
        return {
            **_object([about] if page.fields and not recipient else people),
            "recipient": recipient,
            "message": draft,
            "shown": _brief([about, draft, *asked]),
        }
    if kind == "delete" and element and (case := case_above(Control(page, element))):
        listed = [piece.text for piece in case if piece.element.tappable]
        named = _object(quotations(case[0].text) or listed)
        return named | {"shown": _brief([piece.text for piece in case])}
    subject = _object(_subjects(kind, page, element))
    return subject | {"shown": _brief([subject["object"], *_prose(page)])}


def _object(names: list[str]) -> dict[str, Any]:
    return {"object": ", ".join(names), "parts": tuple(filter(None, names))}


def _subjects(kind: CommitKind, page: Page, element: Element | None) -> list[str]:
    """What is deleted, installed or granted."""
    screen = page.screen
    if screen.dialog:
        prose = _prose(page)
        quoted = [name for text in prose for name in quotations(text)]
        return quoted if kind == "delete" else prose[:1]
    if element and (row := screen.row_of(element)) and plain(row.title) != plain(element.label):
        return [row.title]
    ticked = [screen.row_of(one) for one in page.elements if one.checkable and one.checked]
    if titles := [row.title for row in ticked if row]:
        return titles
    return [" ".join(_prose(page)[:2])] if kind == "grant" else []


def _prose(page: Page) -> list[str]:
    return [p.text for p in page.pieces if is_wordy(p.text) and p.element.role != "button"]


def _brief(lines: list[str]) -> tuple[str, ...]:
    return tuple(text[:SHOWN_CHARACTERS] for text in dict.fromkeys(lines) if text)[:SHOWN_LINES]


def of_own_action(call: Call, kind: CommitKind) -> Commit:
    """A caller's own action is judged by its arguments, as the screen says nothing of it."""
    args = {name: given for name, given in call.args.items() if name != "returned"}
    written = json.dumps(args, ensure_ascii=False, sort_keys=True)
    sums = [str(args[name]) for name in ("amount", "total", "price") if name in args]
    amount = next(iter(amounts(sums[0])), bare_amount(sums[0])) if sums else None
    return Commit(
        kind=kind,
        control=call.action,
        **_object([f"{call.action} {written}"]),
        amount=amount if kind == "pay" else None,
        shown=_brief([call.describe()]),
    )
