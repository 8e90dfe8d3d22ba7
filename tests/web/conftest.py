import threading
from contextlib import ExitStack

import pytest

from dejatap.settings import Settings
from tests.support.console import chromium, serving
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, done, open_app, screen_of, tap


@pytest.fixture
def console_with(phone):
    """Serves a console for the phone: with a scripted model if a script is given."""
    with ExitStack() as opened:

        def serve(script=None, **given):
            settings = {"device": phone.address, "patience": 4} | given
            if script:
                url = opened.enter_context(Endpoint(script)).url
                settings |= {"model": "scripted", "base_url": url}
            return opened.enter_context(serving(Settings.load(**settings)))

        yield serve


@pytest.fixture
def console(console_with):
    return console_with()


@pytest.fixture
def held(console_with):
    """A console whose model opens Settings, and thinks about Network until `go` is set."""
    thinking, go = threading.Event(), threading.Event()

    def think(request):
        thinking.set()
        go.wait()
        return tap("Network")

    def again(request):
        """A pause drops the answer that was being waited for."""
        return done() if "Hotspot" in screen_of(request) else tap("Network")

    console = console_with(Scripted(open_app("Settings"), think, again, shows="Hotspot"))
    console.thinking, console.go = thinking, go
    yield console
    go.set()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def unwatched(page):
    """Capturing the live screen is most of what an open page costs."""
    page.route("**/api/screen?*", lambda route: None)
    yield
    page.unroute_all(behavior="ignoreErrors")


@pytest.fixture
def page(browser):
    """A tab that must meet no script error, break no policy and load nothing from elsewhere."""
    page = browser.new_page(
        locale="en", reduced_motion="reduce", viewport={"width": 1280, "height": 900}
    )
    page.set_default_timeout(60_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []
