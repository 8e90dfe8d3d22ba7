"""What every app can do: start, open and close pages, and tell its true state."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from dejatap.sim.apps.page import Page
from dejatap.sim.apps.system import System
from dejatap.sim.display import Installed
from dejatap.sim.ui.view import Act, Field, View
from dejatap.sim.ui.widgets import alert, bar, button, heading, icon

T = TypeVar("T")

# Longer than one uiautomator2 call to an instant phone (60 ms), so that a reader meets it.
BRIEF_LOAD = 0.08


class App:
    package: str
    label: str
    english_label = ""
    activity = ".MainActivity"
    accent = "#1a73e8"
    language = "zh"
    german_label = ""
    preinstalled = False
    scheme = ""
    skeleton = False
    """A loading page shows grey blocks, with no spinner and no word."""

    def __init__(self, system: System, version: int) -> None:
        self.system, self.version = system, version
        self.pages: list[Page] = []
        self.covers: list[Page] = []
        self.fields: dict[str, Field] = {}
        self.running = self.frozen = False
        self.defects: set[str] = set()
        """Mistakes of its programmers, for a tester's suite to find."""
        self.install()

    def install(self) -> None:
        """Set up the data that outlives a restart and an update."""

    def home(self) -> None:
        """Open the first page."""
        raise NotImplementedError

    def follow(self, url: str) -> None:
        """Open the page that a link of its scheme names."""

    def truth(self) -> dict[str, Any]:
        return {}

    def resource(self, name: str) -> str:
        return f"{self.package}:id/{name}"

    def listing(self) -> Installed:
        version = f"{self.version}.0.0"
        return Installed(
            self.package,
            self.label,
            self.activity,
            version,
            self.english_label,
            self.preinstalled,
            self.german_label,
            scheme=self.scheme,
        )

    def by_version(self, first: T, second: T) -> T:
        return first if self.version == 1 else second

    def start(self) -> None:
        if not self.running:
            self.running = True
            self.home()

    def stop(self) -> None:
        self.running = self.frozen = False
        self.pages.clear()
        self.covers[:] = [page for page in self.covers if page.lasting]

    def open(
        self,
        name: str,
        build: Callable[[], View],
        *,
        loads: bool = False,
        instead: Collection[str] = (),
        **traits: Any,
    ) -> None:
        """Show a page, in place of any on top that are named in `instead`."""
        if not self.running:
            return
        system, page = self.system, Page(name, build, **traits)
        delay = system.page_delay if self.pages else system.launch_delay
        while self.pages and self.pages[-1].name in instead:
            self.pages.pop()
        self.pages.append(page)
        system.keyboard = page.focus is not None
        system.transition(delay / 2)
        if page.shape == "full":
            page.loading = True
            wait = max(delay, BRIEF_LOAD * loads, system.slowed("slow_loading"))
            system.later(wait, lambda: setattr(page, "loading", False))

    def back(self) -> None:
        self.system.keyboard = False
        self.system.transition(self.system.page_delay / 2)
        if len(self.pages) > 1:
            self.pages.pop()
        else:
            self.system.stop(self.package)

    def go_home(self) -> None:
        del self.pages[1:]

    def effect(self, show: Act) -> None:
        """Show the outcome of something that the app's server has already taken."""
        self.system.later(self.system.slowed("slow_send"), show)

    def field(self, name: str, hint: str = "", value: str = "", **traits: Any) -> Field:
        self.fields[name] = Field(hint, value, cursor=len(value), **traits)
        return self.fields[name]

    def back_arrow(self) -> View:
        desc = "返回" if self.language == "zh" else "Navigate up"
        return icon("back", self.back, desc=desc, id="back")

    def title_bar(self, title: str, *more: View | None) -> View:
        return bar(self.back_arrow(), heading(title, grow=1, lines=1, id="title"), *more)

    def ask(self, question: str, detail: str, yes: str, act: Act) -> None:
        def agree() -> None:
            self.back()
            act()

        no = "取消" if self.language == "zh" else "Cancel"
        buttons = (
            button(no, self.back, id="android:id/button2"),
            button(yes, agree, self.accent, id="android:id/button1", commits=True),
        )
        self.open("confirm", lambda: alert(question, detail, *buttons), shape="dialog")

    def state(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "running": self.running,
            "page": self.pages[-1].name if self.pages else None,
            "fields": {name: field.value for name, field in self.fields.items()},
            **self.truth(),
        }
