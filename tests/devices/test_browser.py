import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dejatap.devices import open_device
from dejatap.errors import ActionError, DeviceLost, InputError, SetupError
from dejatap.screen import Locator, pixels
from dejatap.settings import Settings

LOG = "<p id=log></p><script>const say = text => log.textContent = text</script>"


class Site(ThreadingHTTPServer):
    """It is two sites: 127.0.0.1 and localhost."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.pages = {}

    def add(self, html, host="127.0.0.1"):
        path = f"/{len(self.pages)}"
        self.pages[path] = html
        return f"http://{host}:{self.server_port}{path}"


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html>{self.server.pages.get(self.path, '')}".encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture(scope="module")
def browser(site):
    with closing(open_device(f"browser:{site.add('Start')}", Settings())) as device:
        yield device


@pytest.fixture
def show(site, browser):
    def show(html):
        mark = f"page{len(site.pages)}"
        browser.open_app(site.add(f"<p id=mark style='position:fixed;right:0'>{mark}</p>{html}"))
        return until(browser, lambda s: s.shows(mark) and "ProgressBar" not in s.xml)

    yield show
    if browser.read().dialog:
        browser.press("back")


def until(device, holds):
    deadline = time.monotonic() + 30
    while not holds(screen := device.read()):
        assert time.monotonic() < deadline, screen.render().text
        time.sleep(0.02)
    return screen


def showing(device, text):
    return until(device, lambda screen: screen.shows(text, fields=True))


def control(screen, name):
    return next((e for e in screen.elements if e.tappable and name in (e.label, e.id)), None)


def tap(device, name):
    screen = until(device, lambda screen: control(screen, name))
    device.tap(screen.tap_point(control(screen, name)))


def test_controls_have_their_roles_names_and_states(show):
    screen = show("""
        <label>Name <input value=Ann></label> <input placeholder=Town>
        <div><span>Year:</span><input></div> <input type=password aria-label=Code value=hunter2>
        <label><input type=checkbox checked hidden> Remember me</label>
        <button disabled>Pay</button> <a href=/x><img alt=Home width=30 height=30></a>
        <div role=switch aria-checked=false>Dark</div> <p>Total <b>5</b> &lt;"yuan"&gt;</p>
        <button><i class="fa fa-trash" style="display:block;padding:9px"></i></button>""")
    text = screen.render().text
    for line in (
        'field "Name" = "Ann"',
        'field "Town"',
        'field "Year"',
        'field "Code" filled password',
        'checkbox "Remember me" checked',
        'button "Pay" disabled',
        'button "Home"',
        'switch "Dark" off',
        'button "trash"',
    ):
        assert line in text
    assert 'Total 5 <"yuan">' in screen.texts()
    assert "hunter2" not in screen.xml
    assert screen.app == "127.0.0.1"


def test_a_listener_or_a_cursor_makes_a_control_and_a_delegate_is_none(show):
    screen = show("""
        <div id=app style="height:700px"><div id=a>Listens</div><div>Plain</div>
        <div style="cursor:pointer"><b>Points</b></div></div>
        <script>for (const el of [a, app]) el.addEventListener("click", () => {})</script>""")
    assert [e.label for e in screen.elements if e.tappable] == ["Listens", "Points"]


def test_only_what_a_person_can_see_is_on_the_screen(show):
    screen = show("""
        <p hidden>one</p><p style="visibility:hidden">two</p><p style="opacity:0">three</p>
        <p style="height:0;overflow:hidden">four</p><details><summary>More</summary>five</details>
        <div style="position:relative">six<button>seven</button>
          <div style="position:absolute;inset:0;background:white">Cover</div></div>
        <div style="position:relative">Card<a href=/x style="position:absolute;inset:0"></a></div>
        <p style="margin-top:3000px">eight</p>""")
    assert screen.texts()[1:] == ["More", "Cover", "Card"]


def test_a_half_covered_button_is_tapped_where_it_is_free(show, browser):
    show(f"""<button style="width:300px;height:60px" onclick="say('hit')">Go</button>{LOG}
        <div style="position:absolute;left:0;top:0;width:220px;height:80px;background:red">""")
    tap(browser, "Go")
    assert showing(browser, "hit")


@pytest.mark.parametrize(
    "overlay",
    [
        "<dialog id=d>Sure?<button>Yes</button></dialog><script>d.showModal()</script>",
        """<div style="position:fixed;inset:0;background:rgba(0,0,0,.5)"></div>
        <div style="position:fixed;top:40%;left:40%;background:white">Sure?<button>Yes</button>""",
    ],
)
def test_a_modal_overlay_is_a_dialog_and_hides_the_page(show, browser, overlay):
    show(
        f"<button>Under</button><button onclick='document.body.append("
        f"document.createRange().createContextualFragment(t.innerHTML))'>Open</button>"
        f"<template id=t>{overlay}</template>"
    )
    tap(browser, "Open")
    screen = until(browser, lambda screen: screen.dialog)
    assert screen.texts() == ["Sure?", "Yes"]


def test_a_list_has_rows_and_a_swipe_scrolls_it_without_a_click(show, browser):
    rows = "".join(f"<li style='height:50px'>Item {n} <button>Add</button>" for n in range(30))
    screen = show(f"""<ul style="height:300px;overflow:auto" >{rows}</ul>{LOG}
        <script>document.onclick = () => say("clicked")</script>""")
    add = screen.find(Locator(text="Add", row="Item 2"))
    assert screen.row_of(add).title == "Item 2"
    x, y = screen.scroller(add).bounds.centre
    browser.swipe((x, y + 100), (x, y - 100))
    screen = showing(browser, "Item 8")
    assert not screen.shows("Item 0") and not screen.shows("clicked")


def test_frames_of_other_sites_and_shadow_roots_are_read_and_used(show, browser, site):
    inner = site.add(
        f"""<input id=card oninput="say('got ' + value)">{LOG}
        <select id=size onchange="say('size ' + value)"><option>S<option>M</select>""",
        "localhost",
    )
    show(f"""<iframe src={inner} style="margin:90px;border:9px solid"></iframe>{LOG}
        <div><template shadowrootmode=open><button onclick="say('shade')"><slot></slot></button>
        </template>Slotted</div>""")
    tap(browser, "Slotted")
    showing(browser, "shade")
    tap(browser, "card")
    browser.type("42", until(browser, lambda screen: screen.focused).focused)
    showing(browser, "got 42")
    tap(browser, "size")
    tap(browser, "M")
    assert showing(browser, "size M").app == "127.0.0.1"


def test_a_select_shows_its_options_as_a_dialog_that_scrolls(show, browser):
    options = "".join(f"<option>No {n}" for n in range(20))
    show(f"<select id=s onchange=\"say('chose ' + value)\">{options}</select>{LOG}")
    tap(browser, "s")
    screen = browser.read()
    assert screen.dialog and screen.shows("No 1") and not screen.shows("No 19")
    browser.swipe((640, 700), (640, 100))
    tap(browser, "No 19")
    assert showing(browser, "chose No 19").dialog is None


def test_a_confirm_waits_for_its_answer_as_a_dialog(show, browser):
    show(f"<button onclick=\"say('said ' + confirm('Delete it?'))\">Ask</button>{LOG}")
    for button, said in (("Cancel", "said false"), ("OK", "said true")):
        tap(browser, "Ask")
        screen = until(browser, lambda screen: screen.dialog)
        assert (screen.app, screen.texts()) == ("127.0.0.1", ["Delete it?", "Cancel", "OK"])
        assert browser.screenshot() is None
        tap(browser, button)
        showing(browser, said)


def test_a_question_that_has_not_been_read_is_not_answered(show, browser):
    show("<button onclick=\"confirm('Delete it?')\">Ask</button>")
    tap(browser, "Ask")
    with pytest.raises(ActionError, match="nothing was sent"):
        browser.press("enter")
    assert browser.read().shows("Delete it?")


def test_a_prompt_takes_text_and_an_alert_follows(show, browser):
    show("<button onclick=\"alert('Hello ' + prompt('Who?', 'nobody'))\">Ask</button>")
    tap(browser, "Ask")
    browser.type("张三", until(browser, lambda screen: screen.focused).focused)
    tap(browser, "OK")
    assert showing(browser, "Hello 张三").dialog


@pytest.mark.parametrize(
    ("field", "held"),
    [
        ("<textarea id=f>old</textarea>", "a\n'<b>😀 好!?"),
        ("<input id=f value=old>", "a '<b>😀 好!?"),
        ("<div id=f contenteditable>old</div>", "a\n'<b>😀 好!?"),
    ],
)
def test_typing_replaces_or_appends_and_submits_nothing(show, browser, field, held):
    show(f"<form onsubmit=\"say('sent'); return false\">{field}</form>{LOG}")
    tap(browser, "f")
    browser.type("a\n'<b>😀 好!", None)
    browser.type("?", None, append=True)
    screen = browser.read()
    assert screen.focused.value == held and not screen.shows("sent")
    browser.type("", None)
    assert browser.read().focused.value == ""


def test_typing_with_no_field_in_focus_is_refused(show, browser):
    show("<input>")
    with pytest.raises(ActionError, match="nothing was typed"):
        browser.type("x", None)


def test_a_new_tab_comes_to_the_front_and_back_returns(show, browser, site):
    show(f"<a target=_blank href={site.add('Elsewhere', 'localhost')}>Away</a>")
    tap(browser, "Away")
    assert showing(browser, "Elsewhere").app == "localhost"
    browser.open_app("127.0.0.1")
    showing(browser, "Away")
    browser.press("recents")
    tap(browser, "localhost")
    showing(browser, "Elsewhere")
    browser.press("back")
    assert showing(browser, "Away").app == "127.0.0.1"


def test_an_opened_page_has_loaded_by_the_first_reading(browser, site):
    browser.open_app(site.add("<script>onload = () => document.body.append('Ready')</script>"))
    assert browser.read().shows("Ready")


def test_a_closed_site_opens_again_at_its_start(show, browser):
    show("Deep inside")
    browser.close_app("127.0.0.1")
    assert browser.read().app == ""
    browser.open_app("127.0.0.1")
    assert showing(browser, "Start")


def test_an_app_is_a_site_and_nothing_else(browser):
    assert browser.find_app("https://www.Shop.invalid/cart").package == "shop.invalid"
    assert browser.find_app("Shop").package == "shop.invalid"
    for name in ("Settings", "file:///notes.txt", "javascript:void(0)", "chrome://version", ""):
        with pytest.raises(ActionError, match="names no site"):
            browser.find_app(name)


def test_a_site_that_is_down_is_named_in_the_error(browser):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ActionError, match=r"127.0.0.1.* did not open: .*REFUSED"):
            browser.open_app(f"127.0.0.1:{deaf.getsockname()[1]}")
        assert showing(browser, "ERR_CONNECTION_REFUSED").app == "127.0.0.1"


def test_any_thread_may_use_it(show, browser):
    screen = show("Hello")
    with ThreadPoolExecutor(2) as pool:
        picture, again = pool.submit(browser.screenshot), pool.submit(browser.read)
    assert pixels.size(picture.result()) == screen.size == (1280, 800)
    assert again.result().digest == screen.digest


def test_a_phone_sized_browser_keeps_its_profile(site, tmp_path):
    url = site.add("""<body style="margin:600px 0 0 700px"><button
        onclick="localStorage.kept = textContent = 'Kept'" id=b>Keep</button>
        <script>b.textContent = localStorage.kept || "Keep"</script>""")
    settings = Settings(browser_viewport="phone", browser_profile=tmp_path / "profile")
    with closing(open_device(f"browser:{url}", settings)) as device:
        tap(device, "Keep")
        assert showing(device, "Kept").size == pixels.size(device.screenshot()) == (412, 915)
        with pytest.raises(SetupError, match="using the profile"):
            open_device(f"browser:{url}", settings)
    with closing(open_device(f"browser:{url}", settings)) as again:
        assert showing(again, "Kept") and again.address == device.address


def test_a_wrong_set_up_names_its_fix(monkeypatch, tmp_path, site):
    spec = f"browser:{site.add('')}"
    with pytest.raises(InputError, match="no web address"):
        open_device("browser:", Settings())
    with pytest.raises(InputError, match="browser_viewport"):
        Settings.load(browser_viewport="huge")
    with pytest.raises(SetupError, match="DEJATAP_BROWSER_PATH"):
        open_device(spec, Settings(browser_path=str(tmp_path / "none")))
    monkeypatch.setattr("dejatap.devices.find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"\[browser\]"):
        open_device(spec, Settings())


def test_a_page_that_hangs_is_an_error_and_can_be_closed(site):
    url = site.add("<button onclick='while (true) {}'>Hang</button>")
    with closing(open_device(f"browser:{url}", Settings(phone_timeout=8))) as device:
        with pytest.raises(DeviceLost, match="did not answer"):
            tap(device, "Hang")
        device.close_app("127.0.0.1")
        device.open_app("127.0.0.1")
        assert showing(device, "Hang")
