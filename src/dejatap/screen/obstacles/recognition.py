"""Which obstacle a screen is, by its structure and its words together.

A false alarm closes a dialog that the task needs, or pauses a run for nothing, while a miss costs
one model call. So words alone never decide: they must stand on a screen with little else on it.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from dejatap.language.text import plain
from dejatap.screen import Element, Screen
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.obstacles import system
from dejatap.screen.obstacles.front import BARE_TEXTS, WORDS, Front, button_of, in_list_row
from dejatap.screen.obstacles.vocabulary import id_words, own_text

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

# A sign-in form adds its other ways in, and its terms.
FORM_TEXTS = 24
# What is left of a page that waits for its content, apart from its bars.
WAITING_TEXTS = 2
# A close button is an icon: at most this share of the screen's width each way.
ICON = 0.16
# Android's largest spinner is 76 dp, about a fifth of a phone's width.
SPINNER = 0.3
# Two blank blocks of one size may be a pair of margins.
SKELETON_BLOCKS = 3
# A block this many times wider than high is a rule between rows.
DIVIDER = 40


@dataclass(frozen=True)
class Obstacle:
    kind: Kind
    text: str
    way_out: Element | None = None
    """The control that closes, denies or retries; never one that accepts."""


@once_a_screen
def obstacle(screen: Screen) -> Obstacle | None:
    """What is in the way on this screen, if anything."""
    front = Front(screen)
    for recognise in (_call, _broken_app, _permission, _wall, _failure, _popup, _splash, _loading):
        if found := recognise(front):
            return found
    return None


def retries(element: Element) -> bool:
    """Whether it is an app's own "try again"."""
    return any(WORDS.says("retry", own_text(one)) for one in button_of(element).walk())


def _call(front: Front) -> Obstacle | None:
    answer = front.control("answer")
    if answer and (front.control("hang_up") or front.sentence("ringing")):
        return Obstacle("call", front.text)
    signs = answer or front.control("accept_call") or front.sentence("ringing")
    if signs and WORDS.mentions("call_app", front.screen.app) and front.is_notice:
        return Obstacle("call", front.text)
    return None


def _broken_app(front: Front) -> Obstacle | None:
    if not (front.is_notice and (front.is_dialog or front.screen.app == "android")):
        return None
    if (text := front.sentence("frozen")) and front.control("close_app", "wait"):
        return Obstacle("frozen", text, front.control("close_app", "close", "acknowledge"))
    if text := front.sentence("crashed"):
        return Obstacle("crashed", text, front.control("close_app", "close", "acknowledge"))
    return None


def _permission(front: Front) -> Obstacle | None:
    buttons = [one for one in front.elements if not one.checkable]
    if any(map(system.allows, buttons)):
        return Obstacle("permission", front.text, next(filter(system.denies, buttons), None))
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


def _wall(front: Front) -> Obstacle | None:
    """What only a person may deal with."""
    if front.is_notice:
        if text := front.sentence("restricted"):
            return Obstacle("restricted", text)
        if text := front.sentence("captcha"):
            return Obstacle("captcha", text)
        if any(system.is_captcha(one) and _is_challenge(front, one) for one in front.elements):
            return Obstacle("captcha", front.text)
    if len(front.body) > FORM_TEXTS:
        return None
    # Any one of these is also found on pages that work without signing in.
    demand = front.sentence("must_log_in")
    form = any(_takes_credentials(field) for field in front.fields)
    button = front.control("log_in")
    if (form and (demand or button)) or (demand and button and front.is_bare):
        return Obstacle("login", demand or front.text)
    return None


def _is_challenge(front: Front, element: Element) -> bool:
    """Not a badge in a corner, or a field for a texted code, which apps call a captcha too."""
    wide = 2 * element.bounds.width > front.screen.size[0]
    return wide and not any(one.editable for one in element.walk()) and element.role != "button"


def _takes_credentials(field: Element) -> bool:
    about = f"{field.hint} {field.text} {field.description} {id_words(field.id)}"
    return field.password or WORDS.mentions("credential", about)


def _failure(front: Front) -> Obstacle | None:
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
    lone = retry and len(front.body) <= BARE_TEXTS // 2 and any(map(retry.holds, front.body))
    if lone and not front.fields and not front.sentence("empty"):
        return Obstacle("error", front.text, retry)
    return None


def _popup(front: Front) -> Obstacle | None:
    if not front.is_bare or _offers_choices(front):
        return None
    if front.sentence("task_dialog") or front.control("task_button"):
        return None
    closer = front.closer()
    if front.sentence("promotion") or any(_is_advert(one) for one in front.elements):
        way_out = closer
        if front.is_dialog:
            way_out = closer or front.control("acknowledge_only") or _lone_icon(front)
        elif any(button_of(one) is not closer for one in front.worded if one not in front.body):
            # A page with a title bar is a place in the app, such as its own coupons page.
            way_out = front.control("later")
        # With nothing to turn it down, it is as likely a menu that has "Rate us" in it.
        return Obstacle("popup", front.text, way_out) if way_out else None
    if front.control("later") or (closer and _is_poster(front, closer)):
        return Obstacle("popup", front.text, closer)
    return None


def _offers_choices(front: Front) -> bool:
    choices = [
        one
        for one in front.elements
        if one.checkable and not WORDS.mentions("never_again", one.label)
    ]
    return len(choices) > 1 or sum(map(in_list_row, front.body)) > 2


def _is_advert(element: Element) -> bool:
    return WORDS.mentions("advert_id", id_words(element.id)) or WORDS.says(
        "advert", own_text(element)
    )


def _is_poster(front: Front, closer: Element) -> bool:
    """A picture to tap, a way to close it, and no words."""
    silent = all(button_of(one) is closer for one in front.worded)
    return silent and any(
        one.role == "image" and one.clickable and one.bounds.width * 2 > front.screen.size[0]
        for one in front.elements
    )


def _lone_icon(front: Front) -> Element | None:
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


def _splash(front: Front) -> Obstacle | None:
    """An advert that takes the whole screen."""
    if not front.is_notice or front.fields:
        return None
    way_out = front.control("skip_advert")
    if way_out is None and front.is_bare:
        advert = any(_is_advert(one) for one in front.elements)
        way_out = front.control("skip") if advert or front.sentence("promotion") else None
    return Obstacle("popup", front.text or way_out.label, way_out) if way_out else None


def _loading(front: Front) -> Obstacle | None:
    said = [own_text(one) for one in front.body if WORDS.says("loading", own_text(one))]
    if len(front.body) - len(said) > WAITING_TEXTS:
        return None
    if said or _is_skeleton(front) or any(_is_spinner(front.screen, one) for one in front.elements):
        return Obstacle("loading", said[0] if said else "")
    return None


def _is_skeleton(front: Front) -> bool:
    """Blank blocks of one size, standing where the rows will be."""
    blocks = Counter(
        (one.bounds.width, one.bounds.height)
        for one in front.elements
        if not (one.children or one.tappable or one.role == "image")
        and not (one.parent and one.parent.tappable)
        and one.bounds.width * 2 > front.screen.size[0]
        and one.bounds.height * 2 < one.bounds.width < DIVIDER * one.bounds.height
    )
    return not front.body and max(blocks.values(), default=0) >= SKELETON_BLOCKS


def _is_spinner(screen: Screen, element: Element) -> bool:
    if element.role != "progress":
        return WORDS.mentions("loading_id", id_words(element.id))
    # A browser lays one over a whole page that has yet to come.
    if element.bounds.area * 2 > screen.size[0] * screen.size[1]:
        return True
    # A long bar or a large ring shows how far a song, a recording or a disk has got.
    box = element.bounds
    return box.width < 3 * box.height and min(box.width, box.height) <= SPINNER * min(screen.size)


def is_loading(screen: Screen) -> bool:
    found = obstacle(screen)
    return found is not None and found.kind == "loading"
