"""Keeping passwords and PINs out of a skill."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from dejatap.actions.call import Call
from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, Unsafe
from dejatap.skills.slots import SECRET

SHORTEST_PIN = 4


def without_secrets(drafts: list[Draft], task: str) -> tuple[list[Draft], dict[str, str]]:
    """The steps with placeholders, and the placeholder for each secret that was in the clear."""
    unread = sum(draft.action == "tap_at" and draft.before.drawn for draft in drafts)
    if unread >= SHORTEST_PIN and LEARNING.mentions("pin", task):
        raise Unsafe("the pictures of its targets may be the digits of a PIN")
    found: dict[str, str] = {}

    def placeholder(kind: str, secret: str) -> str:
        others = sum(kind in name for name in found.values())
        return found.setdefault(secret, f"{{secret:{kind}{others + 1 if others else ''}}}")

    kept = []
    for run in _entries(drafts):
        if _is_key_of_pad(run[0]) and _is_pin(run):
            digits = _entered(run)
            commit = next((key.commit for key in run if key.commit), None)
            call = Call(
                action="enter_pin", args={"text": placeholder("PIN", digits)}, commit=commit
            )
            kept.append(Draft(call, run[0].before, run[-1].after))
            continue
        for draft in run:
            if _is_password(draft):
                args = {**draft.call.args, "text": placeholder("PASSWORD", draft.text())}
                call = draft.call.model_copy(update={"args": args, "compose": ""})
                draft = replace(draft, call=call)
            kept.append(draft)
    return kept, found


def _entries(drafts: list[Draft]) -> Iterator[list[Draft]]:
    """Each step alone, but the taps on a pad together, from its first digit to its last."""
    at = 0
    while at < len(drafts):
        end = at
        for place in range(at, len(drafts) if _is_key_of_pad(drafts[at]) else at):
            draft = drafts[place]
            if _is_key_of_pad(draft):
                end = place
            elif not (_has_pad(draft) and draft.effect in ("none", "state", "content")):
                break
        yield drafts[at : end + 1]
        at = end + 1


def _entered(keys: list[Draft]) -> str:
    digits = ""
    for key in keys:
        digits = digits + (key.name or "?") if _is_key_of_pad(key) else digits[:-1]
    return digits


def _is_password(draft: Draft) -> bool:
    if draft.action != "type" or not draft.text() or SECRET.fullmatch(draft.text()):
        return False
    fields = (draft.element, draft.after.focused if draft.element is None else None)
    return any(field and field.password for field in fields) or (
        draft.element is None and draft.text().isdecimal() and _asks_for_pin(draft)
    )


def _is_key_of_pad(draft: Draft) -> bool:
    if draft.action == "tap_at" or (draft.action == "tap" and not draft.name):
        return _asks_for_pin(draft)
    if draft.action != "tap" or not (len(draft.name) == 1 and draft.name.isdecimal()):
        return False
    return _has_pad(draft)


def _has_pad(draft: Draft) -> bool:
    return {element.words for element in draft.before.elements}.issuperset("0123456789")


def _is_pin(keys: list[Draft]) -> bool:
    """A dialler or a calculator shows what is entered, and a PIN pad does not."""
    if len(keys) < SHORTEST_PIN:
        return bool(keys[0].name) and _asks_for_pin(keys[0])
    # What follows a correction or a calculator's operator is echoed in any case.
    digits = takewhile(_is_key_of_pad, reversed(keys[:-1]))
    entered = "".join(key.name for key in digits)[::-1]
    texts = keys[-1].before.texts(fields=True)
    echoed = any(entered in "".join(filter(str.isdecimal, text)) for text in texts)
    return _asks_for_pin(keys[0]) or not echoed


def _asks_for_pin(draft: Draft) -> bool:
    return any(
        e.password or LEARNING.mentions("pin", e.words) or (e.words and not e.words.strip("•● "))
        for e in draft.before.elements
    )
