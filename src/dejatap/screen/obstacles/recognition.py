"""Which obstacle a screen is, by its structure and its words together.

A false alarm closes a dialog that the task needs, or pauses a run for nothing, while a miss costs
one model call. So words alone never decide: they must stand on a screen with little else on it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from dejatap.screen import Element, Screen
from dejatap.screen.obstacles.vocabulary import Vocabulary, id_words, plain

Kind = Literal[
    "loading",
    "popup",
    "permission",
    "error",
    "offline",
    "frozen",
    "crashed",
    "call",
    "captcha",
    "login",
    "restricted",
]

WORDS = Vocabulary(__package__)

# A notice has a heading, a few sentences and its buttons. Pages of content have more.
NOTICE_TEXTS = 12
# A sign-in form adds its other ways in, and its terms.
FORM_TEXTS = 24
# What is left of a page that waits for its content, apart from its bars.
WAITING_TEXTS = 2
# Anything longer is prose about the matter, not a notice of it.
SENTENCE_CHARACTERS = 160
# The share of the height that a title bar with its tabs, or a bottom bar, may take.
TOP_BAR, BOTTOM_BAR = 0.17, 0.1
# A close button is an icon: at most this share of the screen's width each way.
ICON = 0.16


@dataclass(frozen=True)
class Obstacle:
    kind: Kind
    text: str
    way_out: Element | None = None
    """The control that closes, denies or retries; never one that accepts."""


def obstacle(screen: Screen) -> Obstacle | None:
    """What is in the way on this screen, if anything."""
    front = _Front(screen)
    for recognise in (_call, _broken_app, _permission, _wall, _failure, _popup, _splash, _loading):
        if found := recognise(front):
            return found
    return None


class _Front:
    """What faces the user: the dialog if there is one, else the page."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.is_dialog = screen.dialog is not None
        inside = set(screen.dialog.walk()) if screen.dialog else None
        self.elements = [one for one in screen.elements if inside is None or one in inside]
        self.worded = [one for one in self.elements if not one.editable and plain(_own(one))]
        self.fields = [one for one in self.elements if one.editable]

    @cached_property
    def body(self) -> list[Element]:
        """The texts between the bars, which stay when a page has no content."""
        if self.is_dialog:
            return self.worded
        height = self.screen.size[1]
        return [
            one
            for one in self.worded
            if TOP_BAR * height < one.bounds.centre[1] < (1 - BOTTOM_BAR) * height
        ]

    @cached_property
    def is_notice(self) -> bool:
        return len(self.body) <= NOTICE_TEXTS and (self.is_dialog or not self._is_list())

    def _is_list(self) -> bool:
        return sum(_in_list_row(one) for one in self.body) * 2 > len(self.body)

    @property
    def text(self) -> str:
        return " ".join(dict.fromkeys(_own(one) for one in self.body))[:SENTENCE_CHARACTERS]

    def sentence(self, name: str) -> str:
        """The first short text that mentions a phrase of the list."""
        texts = (_own(one) for one in self.body)
        return next(
            (t for t in texts if len(t) <= SENTENCE_CHARACTERS and WORDS.mentions(name, t)), ""
        )

    def control(self, *names: str) -> Element | None:
        """The control that says a phrase of the earliest list that has one."""
        for name in names:
            saying = [one for one in self.worded if one.enabled and WORDS.says(name, _own(one))]
            if saying:
                return _button(max(saying, key=lambda one: _button(one).clickable))
        return None

    def closer(self) -> Element | None:
        return self.control("later", "close") or self.close_icon() or self.control("cancel")

    def close_icon(self) -> Element | None:
        for one in self.elements:
            if not plain(one.label) and WORDS.mentions("close_id", id_words(one.id)):
                return _button(one)
        return None


def _own(element: Element) -> str:
    return element.text if plain(element.text) else element.description


def _button(element: Element) -> Element:
    """The element, or the tappable wrapper that says nothing else."""
    around: Element | None = element
    while around and around.label == element.label:
        if around.clickable:
            return around
        around = around.parent
    return element


def _in_list_row(element: Element) -> bool:
    row = element
    while row.parent:
        if row.parent.role == "list" and "ScrollView" not in row.parent.cls:
            return sum(other.cls == row.cls for other in row.parent.children) > 1
        row = row.parent
    return False


def _call(front: _Front) -> Obstacle | None:
    answer = front.control("answer")
    if answer and (front.control("hang_up") or front.sentence("ringing")):
        return Obstacle("call", front.text)
    if WORDS.mentions("call_app", front.screen.app) and (answer or front.sentence("ringing")):
        return Obstacle("call", front.text)
    return None


def _broken_app(front: _Front) -> Obstacle | None:
    if not (front.is_notice and (front.is_dialog or front.screen.app == "android")):
        return None
    if (text := front.sentence("frozen")) and front.control("close_app", "wait"):
        return Obstacle("frozen", text, front.control("close_app", "close", "acknowledge"))
    if text := front.sentence("crashed"):
        return Obstacle("crashed", text, front.control("close_app", "close", "acknowledge"))
    return None


def _permission(front: _Front) -> Obstacle | None:
    by_system = WORDS.mentions("permission_app", front.screen.app)
    if not (front.is_notice and (front.is_dialog or by_system)):
        return None
    allow = front.control("allow")
    # Radio buttons that allow and deny are the settings page that a task went to.
    if allow is None or allow.role == "radio":
        return None
    deny = front.control("deny", "later", "cancel")
    if deny and (by_system or front.sentence("permission") or front.control("deny")):
        return Obstacle("permission", front.sentence("permission") or front.text, deny)
    return None


def _wall(front: _Front) -> Obstacle | None:
    """What only a person may deal with."""
    if front.is_notice:
        if text := front.sentence("restricted"):
            return Obstacle("restricted", text)
        if text := front.sentence("captcha"):
            return Obstacle("captcha", text)
    if len(front.body) > FORM_TEXTS or not front.control("log_in"):
        return None
    if any(_takes_credentials(field) for field in front.fields):
        return Obstacle("login", front.sentence("must_log_in") or front.text)
    if front.is_notice and (text := front.sentence("must_log_in")):
        return Obstacle("login", text)
    return None


def _takes_credentials(field: Element) -> bool:
    about = f"{field.hint} {field.text} {field.description} {id_words(field.id)}"
    return field.password or WORDS.mentions("credential", about)


def _failure(front: _Front) -> Obstacle | None:
    if not front.is_notice:
        return None
    retry = front.control("retry")
    way_out = retry or (
        front.control("close", "acknowledge", "cancel") if front.is_dialog else None
    )
    if text := front.sentence("offline"):
        return Obstacle("offline", text, way_out)
    if text := front.sentence("error"):
        return Obstacle("error", text, way_out)
    if retry and (text := front.sentence("trouble")):
        return Obstacle("error", text, retry)
    return None


def _popup(front: _Front) -> Obstacle | None:
    if not (front.is_dialog and front.is_notice) or _asks_for_input(front):
        return None
    if front.sentence("task_dialog") or front.control("task_button"):
        return None
    closer = front.closer()
    if front.sentence("promotion") or any(_is_advert(one) for one in front.elements):
        way_out = closer or front.control("acknowledge_only") or _lone_icon(front)
        # With nothing to turn it down, it is as likely a menu that has "Rate us" in it.
        return Obstacle("popup", front.text, way_out) if way_out else None
    if front.control("later") or (closer and _is_poster(front, closer)):
        return Obstacle("popup", front.text, closer)
    return None


def _asks_for_input(front: _Front) -> bool:
    choices = [
        one
        for one in front.elements
        if one.checkable and not WORDS.mentions("never_again", one.label)
    ]
    return bool(front.fields) or len(choices) > 1 or sum(map(_in_list_row, front.body)) > 2


def _is_advert(element: Element) -> bool:
    return WORDS.mentions("advert_id", id_words(element.id)) or WORDS.says("advert", _own(element))


def _is_poster(front: _Front, closer: Element) -> bool:
    """A picture to tap, a way to close it, and no words."""
    silent = all(_button(one) is closer for one in front.worded)
    return silent and any(
        one.role == "image" and one.clickable and one.bounds.width * 2 > front.screen.size[0]
        for one in front.elements
    )


def _lone_icon(front: _Front) -> Element | None:
    side = ICON * front.screen.size[0]
    icons = [
        one
        for one in front.elements
        if one.clickable
        and not one.checkable
        and not plain(one.label)
        and max(one.bounds.width, one.bounds.height) <= side
    ]
    return icons[0] if len(icons) == 1 else None


def _splash(front: _Front) -> Obstacle | None:
    """An advert that takes the whole screen."""
    if not front.is_notice or front.fields:
        return None
    way_out = front.control("skip_advert")
    if way_out is None and len(front.worded) <= NOTICE_TEXTS // 2:
        advert = any(_is_advert(one) for one in front.elements)
        way_out = front.control("skip") if advert or front.sentence("promotion") else None
    return Obstacle("popup", front.text or way_out.label, way_out) if way_out else None


def _loading(front: _Front) -> Obstacle | None:
    said = [_own(one) for one in front.body if WORDS.says("loading", _own(one))]
    if len(front.body) - len(said) > WAITING_TEXTS:
        return None
    if said or any(_is_spinner(one) for one in front.elements):
        return Obstacle("loading", said[0] if said else "")
    return None


def _is_spinner(element: Element) -> bool:
    # A long thin bar shows how far a song, a lesson or a disk has got.
    round_enough = element.bounds.width < 3 * element.bounds.height
    return (element.role == "progress" and round_enough) or WORDS.mentions(
        "loading_id", id_words(element.id)
    )
