"""Entering text, and making sure that it arrived."""

import re
from decimal import Decimal

from dejatap.actions import scrolling
from dejatap.actions.watch import Watch
from dejatap.errors import ActionError, WrongText
from dejatap.screen import Element, Screen, compare, fold

_DIGITS = frozenset("0123456789")
_WHOLE = r"(?P<whole>0|[1-9][0-9]{0,2}(?:[ ,.'][0-9]{3})+|[1-9][0-9]*)(?:[.,](?P<part>[0-9]{1,2}))?"
_NUMBER = re.compile(f"-?{_WHOLE}")
_FIGURE = re.compile(rf"[^\d+]{{0,5}}{_WHOLE}\D{{0,5}}")
_DECIMAL = re.compile(r"(?<![\d.])\d+\.\d\d?(?![\d.])")
_DIALLING = re.compile(r"\(?\+(\d{1,3})")
_SCHEME = re.compile(r"^https?://(?:www\.)?|/$")


def enter(watch: Watch, text: str, target: Element | None, append: bool) -> None:
    field = target if target and target.editable and target.focused else watch.screen.focused
    if target and field is not target:
        field = _focus(watch, target)
    if field is None and _entered_on_pad(watch, text):
        return
    if not (watch.screen.drawn or any(each.editable for each in watch.screen.elements)):
        # An editor that makes its field with the first character has nothing to clear.
        append = True
    before = watch.screen
    if _typed(watch, text, field, append):
        return
    if field and text and _went_astray(text, field, before, watch.screen):
        raise WrongText("Another field took the focus, and the text went there.")
    # Characters were lost, or the field only seemed to have the focus.
    old, field = field, _again(watch.screen, field)
    field = field and _focus(watch, field)
    if append and old and not (field and _unchanged(old, field)):
        gone = field and _may_be_hint(old) and _gave_way(old, field, text)
        text, append = text if gone else old.value + text, False
    if _typed(watch, text, field, append):
        return
    held = _again(watch.screen, field)
    # What two ways of clearing leave as it was is the hint of a field that was empty already.
    if not (held and old and not text and _may_be_hint(held) and _unchanged(old, held)):
        raise WrongText(f"The field holds {held.value if held else ''!r} after typing twice.")


def _went_astray(text: str, field: Element, before: Screen, now: Screen) -> bool:
    other, own = now.focused, _again(now, field)
    was = _again(before, other)
    if not (other and own and was) or other is own or not _unchanged(field, own):
        return False
    return holds(other.value, text) and not _unchanged(was, other)


def _may_be_hint(field: Element) -> bool:
    """An empty field gives its hint as its text, and not every dump says what its hint is."""
    return bool(field.text) and not field.hint


def _unchanged(old: Element, now: Element) -> bool:
    return now.value == old.value


def _gave_way(old: Element, now: Element, text: str) -> bool:
    """Whether typing after the old text put it away, as happens only to a hint."""
    return len(now.value) <= len(text) and not now.value.startswith(old.value)


def _entered_on_pad(watch: Watch, text: str) -> bool:
    """A PIN pad has keys and no field. Its keys may move after each tap."""
    digits = watch.secrets.reveal(text)
    if not (digits.isdecimal() and _keys(watch.screen)):
        return False
    watch.secrets_typed |= digits != text
    for digit in digits:
        if not (keys := _keys(watch.screen)):
            raise ActionError("The number pad went away before all digits were entered.")
        watch.send(watch.device.tap, scrolling.reach(watch, keys[digit]))
    return True


def _keys(screen: Screen) -> dict[str, Element]:
    keys = {each.words: each for each in screen.elements if each.words in _DIGITS}
    return keys if len(keys) == len(_DIGITS) else {}


def _focus(watch: Watch, target: Element) -> Element | None:
    """Tap it, and give the field that took the focus: a search bar may open a page with one."""
    before = watch.screen
    watch.send(watch.device.tap, scrolling.reach(watch, target))

    def moved(screen: Screen) -> bool:
        field = screen.focused
        if field is None:
            return False
        return _same(field, target) or not (before.focused and _same(field, before.focused))

    if watch.until(moved):
        field, own = watch.screen.focused, _again(watch.screen, target)
        beside = own and own is not field and target.editable and _again(before, field)
        # A page that has just opened may give the focus to a field of its own choice.
        return _focus(watch, own) if own and beside and not before.focused else field
    if watch.screen.focused:
        raise ActionError("Another field kept the focus, so nothing was typed.")
    return _again(watch.screen, target) if target.editable else None


def _typed(watch: Watch, text: str, field: Element | None, append: bool) -> bool:
    before = watch.screen
    value = watch.secrets.reveal(text)
    watch.secrets_typed |= value != text
    watch.send(watch.device.type, value, field, append)
    if field is None:
        return True
    wanted = (field.value if append else "") + text

    def arrived(screen: Screen) -> bool:
        now = _again(screen, field)
        if now is None or (field.password and (now.text or not field.hint)):
            return True
        if holds(now.value, wanted):
            return True
        if text and append and _may_be_hint(field) and not _unchanged(field, now):
            if holds(now.value, text):
                return True
        elif not (text or append) and _may_be_hint(now) and now.value not in field.value:
            return True
        # Some fields turn what is typed into a chip, or move on by themselves when they are full.
        chip = screen.shows(wanted) and not before.shows(wanted) and not now.value
        return chip or (not now.value and compare(before, screen).kind in ("page", "app"))

    return watch.until(arrived)


def _again(screen: Screen, field: Element | None) -> Element | None:
    if field is None:
        return None
    fields = [each for each in screen.elements if each.editable and _same(each, field)]
    return max(fields, key=lambda each: (each.focused, each.bounds == field.bounds), default=None)


def _same(one: Element, other: Element) -> bool:
    """The same field, though the keyboard may have moved it and its text may have changed."""
    if one.id and other.id and one.id != other.id:
        return False
    return one.bounds.contains(*other.bounds.centre) or _path(one) == _path(other)


def _path(element: Element) -> list[int]:
    parent = element.parent
    return [*_path(parent), parent.children.index(element)] if parent else []


def holds(shown: str, meant: str) -> bool:
    """Whether a field shows this value. It may add spaces, a prefix, a unit or ".00"."""
    shown, meant = fold(shown), fold(meant)
    number, figure = _NUMBER.fullmatch(meant), _FIGURE.fullmatch(shown)
    if number and figure and (number["part"] or figure["part"]):
        return _value(figure) == _value(number) and ("-" in shown) == ("-" in meant)
    if number and figure:
        return _gist(figure["whole"]) == _gist(meant) and ("-" in shown) == ("-" in meant)
    if (code := _DIALLING.match(shown)) and not meant.startswith("+"):
        rest = _gist(shown)
        national = {rest[digits:] for digits in range(len(code[1]) + 1)}
        return bool(national & {_gist(meant), _gist(meant).removeprefix("0")})
    if meant and _SCHEME.sub("", shown) == meant:
        return True
    # In 1.5 kg the point is no formatting.
    return _gist(shown) == _gist(meant) and all(part in shown for part in _DECIMAL.findall(meant))


def _value(found: re.Match[str]) -> Decimal:
    return Decimal(f"{_gist(found['whole'])}.{found['part'] or 0}")


def _gist(text: str) -> str:
    """Letters and digits only: fields add spaces and dashes, and dumps show an emoji as dots."""
    gist = re.sub(r"[\W_]|[\U00010000-\U0010ffff]", "", fold(text))
    return gist or ("." if text.strip() else "")
