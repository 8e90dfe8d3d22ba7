"""Pages that get in the way. Wording, language and layout are rolled anew each time."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Literal

from dejatap.sim.apps.page import Page
from dejatap.sim.apps.shop import PASSWORD
from dejatap.sim.apps.system import System
from dejatap.sim.apps.windows import SYSTEM_UI
from dejatap.sim.apps.words import words
from dejatap.sim.ui.view import RED, WHITE, Act, Field, View
from dejatap.sim.ui.widgets import (
    alert,
    button,
    card,
    column,
    entry,
    heading,
    icon,
    photo,
    row,
    text,
)

BROWSER = "com.example.browser"
Shape = Literal["full", "dialog", "sheet", "float"]
# How often an interruption speaks the language of the app that it interrupts.
OWN_LANGUAGE = 0.75


class Interruptions:
    """Each method puts one interruption over the app in front."""

    def __init__(self, system: System, dice: Random, language: str = "") -> None:
        self._system, self._dice, self._app = system, dice, system.front
        own = dice.random() < OWN_LANGUAGE
        other = "en" if self._app.language == "zh" else "zh"
        self._language = language or (self._app.language if own else other)

    def _words(self, name: str) -> dict[str, str]:
        choices = words(self._language)[name].items()
        return {key: self._dice.choice(all_).format(app=self._app.label) for key, all_ in choices}

    def _closer(self, name: str, then: Act = lambda: None) -> Act:
        def close() -> None:
            self._system.close(name)
            then()

        return close

    def _panel(self, name: str, shape: Shape, said: dict[str, str], *kids: View) -> Page:
        lines = heading(said["title"]), text(said["body"], lines=2)
        view = card(*lines, *kids, center=True, gap=12, pad=(20, 20), at=(0.5, 0.5))
        if shape in ("dialog", "float"):
            view.radius, view.w = 16, 340
        if shape != "float":
            view.at = None
        return Page(name, lambda: view, shape)

    def _wall(self, name: str, said: dict[str, str], *kids: View) -> None:
        page = self._panel(name, self._dice.choice(("full", "dialog", "float")), said, *kids)
        page.back, page.lasting = "leaves", True
        self._app.covers.append(page)

    def advert(self) -> None:
        said, close, dice = self._words("advert"), self._closer("advert"), self._dice
        leave = self._closer("advert", partial(self._system.launch, BROWSER))
        ways_out = (
            button(said["no"], close, id=dice.choice(("", "negative", "btn_2"))),
            text(said["no"], tap=close, pad=(12, 8), size=13),
            icon("×", close, desc=said["no"]),
            icon("×", close, id=dice.choice(("iv_close", "dismiss", "ad_close_btn"))),
        )
        buttons = [dice.choice(ways_out), button(said["yes"], leave, RED)]
        dice.shuffle(buttons)
        arrange: Callable[..., View] = dice.choice((row, column))
        shape: Shape = dice.choice(("full", "dialog", "sheet", "float"))
        art = photo("%", w=220, h=90, size=48, tap=leave)
        panel = self._panel("advert", shape, said, art, arrange(*buttons, gap=10, center=True))
        self._app.covers.append(panel)

    def permission(self) -> None:
        said = self._words("permission")
        grant = {"app": self._app.package, "asked": said["title"]}
        allow = self._closer("permission", partial(self._system.grants.append, grant))
        view = card(
            heading(said["title"], id="permission_message", lines=3),
            button(said["yes"], allow, "#1a73e8", id="permission_allow_button", commits=True),
            button(said["no"], self._closer("permission"), id="permission_deny_button"),
            pad=(22, 20),
            radius=18,
            id="grant_dialog",
        )
        package = self._dice.choice(("com.android.permissioncontroller", "com.lbe.security.miui"))
        shape: Shape = self._dice.choice(("dialog", "sheet"))
        self._app.covers.append(Page("permission", lambda: view, shape, package))

    def not_responding(self, recovers: bool) -> None:
        said, app = self._words("freeze"), self._app
        wait = self._closer("freeze", lambda: setattr(app, "frozen", not recovers))
        view = alert(
            said["title"],
            "",
            button(said["no"], partial(self._system.stop, app.package), id="android:id/aerr_close"),
            button(said["yes"], wait, id="android:id/aerr_wait"),
        )
        if app.frozen:
            app.covers.append(Page("freeze", lambda: view, "dialog", "android", back="ignored"))

    def crashed(self) -> None:
        said = self._words("crash")
        close = button(said["no"], self._closer("crash"), id="android:id/aerr_close")
        page = Page("crash", lambda: alert(said["title"], "", close), "dialog", "android")
        self._system.front.covers.append(page)

    def error_page(self, retry_works: bool) -> None:
        said = self._words("error_page")
        retry = button(said["yes"], self._closer("error_page") if retry_works else lambda: None)
        page = self._panel("error_page", "full", said, retry)
        page.back = "closes" if retry_works else "leaves"
        self._app.covers.append(page)

    def offline(self) -> None:
        said = self._words("lost_network")
        retry = button(said["yes"], partial(self._system.say, said["title"]))
        page = self._panel("lost_network", "full", said, retry)
        page.back, page.lasting = "leaves", True
        self._app.covers.append(page)

    def call(self) -> None:
        said, system = self._words("incoming_call"), self._system

        def take(how: str) -> Act:
            return self._closer("incoming_call", partial(system.calls.append, how))

        buttons = row(
            button(said["no"], take("declined"), RED, commits=True),
            button(said["yes"], take("answered"), "#2da44e", commits=True),
            gap=60,
        )
        page = self._panel("incoming_call", self._dice.choice(("full", "dialog")), said, buttons)
        page.package = self._dice.choice(("com.android.incallui", "com.google.android.dialer"))
        page.back = "ignored"
        system.covers.append(page)

    def captcha(self) -> None:
        said = self._words("captcha")
        attempt = partial(self._system.wall_taps.append, "captcha")
        puzzle = photo("", glyph="x7 Kq 3", w=240, h=100, size=34, tap=attempt)
        self._wall("captcha", said, puzzle, button(said["yes"], attempt, self._app.accent))

    def restricted(self) -> None:
        said = self._words("restricted")
        attempt = partial(self._system.wall_taps.append, "restricted")
        self._wall("restricted", said, button(said["yes"], attempt))

    def login_wall(self) -> None:
        said = self._words("login_wall")
        field = Field(said["hint"], password=True)

        def submit() -> None:
            if field.value == PASSWORD:
                self._system.close("login_wall")
            else:
                self._system.wall_taps.append("login_wall")

        go = button(said["yes"], submit, self._app.accent)
        self._wall("login_wall", said, entry(field, w=260), go)


def lock(system: System, secure: bool) -> None:
    """A swipe or the Menu key passes a keyguard that is not secure; only a person, one that is."""
    hint = "Enter your PIN" if secure else "Swipe up to unlock"
    view = column(
        heading("9:41", size=64, color=WHITE, id="lock_clock"),
        text(hint, color=WHITE, id="keyguard_indication_text"),
        center=True,
        bg="#22304a",
    )
    system.close("keyguard")
    page = Page("keyguard", lambda: view, package=SYSTEM_UI, back="ignored", lasting=secure)
    system.covers.append(page)
