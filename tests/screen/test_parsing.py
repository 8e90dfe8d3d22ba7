import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.errors import InputError
from dejatap.screen import Screen
from tests.support.screen_trees import (
    FULL,
    alert,
    button,
    dump,
    keyboard,
    label,
    menu,
    node,
    page,
    status_bar,
)

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
XML = "<?xml version='1.0' encoding='UTF-8' ?>\r\n" + dump(label("打卡签到", FULL))


def saying(raw):
    return Screen.parse(dump(label("@", FULL)).replace("@", raw))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"]
)
def test_a_dump_is_read_however_it_was_saved(encoding):
    saved = (XML + "UI hierchary dumped to: /dev/tty\r\n").encode(encoding)
    assert Screen.parse(saved).texts() == ["打卡签到"]


@pytest.mark.parametrize(
    ("raw", "text"),
    [("&#55357;&#56842;", "😊"), ("a&#55357;", "a."), ("a\x00&#27;b", "a..b"), ("R&D", "R&D")],
)
def test_what_xml_forbids_is_mended(raw, text):
    assert saying(raw).texts() == [text]


def test_appium_names_tags_after_classes():
    source = (
        '<hierarchy><a.ActionBar$Tab text="Home" bounds="[0,0][9,9]"></a.ActionBar$Tab></hierarchy>'
    )
    assert Screen.parse(source).texts() == ["Home"]


def test_entities_are_never_expanded_or_fetched(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("hidden", encoding="utf-8")
    declared = f'<!DOCTYPE h [<!ENTITY a "boom"><!ENTITY b SYSTEM "{private.as_uri()}">]>'
    screen = Screen.parse(declared + dump(label("@", FULL)).replace("@", "&a;&b;"))
    assert screen.texts() == ["&a;&b;"]


def nested(levels):
    return dump('<node text="x" bounds="[0,0][99,99]">' * levels + "</node>" * levels)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "not a screen dump"),
        ("<html></html>", "not a screen dump"),
        (b"\x89PNG\x00\xff", "not a screen dump"),
        (XML[:-20], "cut off"),
        ("<hierarchy><node></hierarchy>", "not valid XML"),
        (nested(501), "500 levels"),
        (nested(20_000), "500 levels"),
        (XML + " " * 21_000_000, "20 MB"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(source, cause):
    with pytest.raises(InputError, match=cause) as raised:
        Screen.parse(source)
    assert raised.value.fix


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        Screen.load(tmp_path / "absent.xml")


def test_the_deepest_dump_allowed_can_be_used():
    screen = Screen.parse(nested(500))
    assert screen.find(screen.locator(screen.at(5, 5)))
    assert Screen.parse(screen.xml).render().text == screen.render().text


@quick
@given(st.text())
def test_any_text_survives_being_written_and_read(text):
    screen = menu("Tea").rewrite(lambda _: text)
    assert Screen.parse(screen.xml).digest == screen.digest


@quick
@given(st.integers(0, len(XML)), st.text('<>&"/#;[],-0 x', max_size=5))
def test_a_damaged_dump_is_read_or_refused_cleanly(at, damage):
    with contextlib.suppress(InputError):
        assert Screen.parse(XML[:at] + damage + XML[at + 1 :]).render().text.startswith("app")


def test_the_status_bar_and_keyboard_are_not_the_app():
    app = node("FrameLayout", FULL, label("Hello", (0, 200, 500, 300)))
    one = Screen.parse(dump(keyboard(), status_bar("9:41"), app))
    other = Screen.parse(dump(app, status_bar("9:42")))
    assert (one.app, one.texts(), one.keyboard.top) == ("com.shop", ["Hello"], 1500)
    assert one.digest == other.digest


def test_size_and_rotation_come_from_each_reading():
    screen = Screen.parse(dump(label("x", (0, 0, 2400, 1080))).replace('on="0"', 'on="1"'))
    assert (screen.size, screen.rotation) == ((2400, 1080), 1)


def test_a_dialog_hides_the_page_whatever_the_order_of_windows():
    app = node("FrameLayout", FULL, button("Pay", (0, 2200, 1080, 2400)))
    for windows in ([app, alert("Sure?")], [alert("Sure?"), app]):
        screen = Screen.parse(dump(*windows))
        assert screen.dialog and screen.texts() == ["Sure?", "OK"]


def test_a_sheet_inside_the_window_hides_the_page():
    under = node("FrameLayout", FULL, button("Pay", (0, 300, 1080, 400)))
    screen = page(under, node("View", FULL, clickable=True), alert("Coupon"))
    assert screen.dialog and screen.texts() == ["Coupon", "OK"]


def test_a_clickable_page_does_not_hide_its_own_toolbar():
    body = node("FrameLayout", FULL, button("Pay", (0, 300, 1080, 400)), clickable=True)
    screen = page(button("Back", (0, 0, 200, 200)), body)
    assert screen.dialog is None and screen.texts() == ["Back", "Pay"]


@pytest.mark.parametrize("xml", ['<hierarchy rotation="0" />', dump(node("SurfaceView", FULL))])
def test_two_blind_screens_are_not_the_same_page(xml):
    screen = Screen.parse(xml)
    assert screen.blind and not screen.signature.same_page(screen.signature)


def test_an_open_drawer_hides_the_page_whichever_comes_first():
    drawer = node("FrameLayout", (0, 0, 800, 2400), button("Inbox", (0, 300, 800, 400)))
    body = node("FrameLayout", (0, 80, 1080, 2400), button("Pay", (0, 300, 1080, 400)))
    for children in ([drawer, body], [body, drawer]):
        assert page(node("DrawerLayout", FULL, *children)).texts() == ["Inbox"]


def test_a_window_on_another_display_is_no_part_of_the_screen():
    screen = Screen.parse(
        '<hierarchy><node package="cast" text="Film" bounds="[0,0][3840,2160]" display-id="2"/>'
        '<node package="app" text="Cart" bounds="[0,0][1080,2400]" display-id="0"/></hierarchy>'
    )
    assert (screen.app, screen.size, screen.texts()) == ("app", (1080, 2400), ["Cart"])
