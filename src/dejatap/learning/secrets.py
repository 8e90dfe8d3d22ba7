"""Keeping passwords and PINs out of a skill."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from dejatap.actions.call import Call, Target
from dejatap.actions.secrets import Secrets
from dejatap.actions.sensitive import kind_typed
from dejatap.actions.watch import names_in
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
            if kind := _kind_of_secret(draft):
                args = {**draft.call.args, "text": placeholder(kind, draft.text())}
                call = draft.call.model_copy(update={"args": args, "compose": ""})
                draft = replace(draft, call=call)
            kept.append(draft)
    secrets = Secrets({names_in(name)[0]: value for value, name in found.items()})
    return [_redacted(draft, secrets) for draft in kept], found


def _redacted(draft: Draft, secrets: Secrets) -> Draft:
    """A field with no mask shows its secret, which a locator or a sign would take up."""
    before, after = map(secrets.redact_screen, (draft.before, draft.after))
    if before is draft.before and after is draft.after:
        return draft
    call, element = draft.call, draft.element
    again = [one for one in before.elements if element and one.order == element.order]
    if call.target and again:
        call = call.model_copy(update={"target": Target.of(before, again[0])})
    return replace(draft, call=call, before=before, after=after)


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


def _kind_of_secret(draft: Draft) -> str:
    text = draft.text()
    if draft.action != "type" or not text.strip() or SECRET.fullmatch(text):
        return ""
    if draft.element:
        return kind_typed(text, draft.element, draft.before)
    is_pin = text.isdecimal() and _asks_for_pin(draft)
    return "PASSWORD" if is_pin else kind_typed(text, draft.after.focused, draft.after)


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
