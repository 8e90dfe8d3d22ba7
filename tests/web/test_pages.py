import pytest
from playwright.sync_api import expect

from tests.support.console import BUY, WIFI, click, give, press, shop, status, switches
from tests.support.endpoint import Endpoint
from tests.support.finger import Finger
from tests.support.rig import until
from tests.support.scripted import Scripted, open_app, tap, type_

MARKUP = "<img src=x onerror=document.title=1><b>bold</b>"
SKILL = """\
format: 1
name: a/page
says: ["show me the {page} settings"]
slots: {page: {}}
steps:
  - open_app: Settings
  - tap: {text: "{page}"}
done_when:
  - shows: Battery Saver
"""


def test_a_task_is_run_watched_and_charted(console, page, phone):
    page.goto(console.link)
    expect(page.locator(".screen img")).to_be_visible()
    give(page, WIFI)
    status(page).to_have_text("Done")
    expect(page.locator(".step")).to_have_count(3)
    assert switches(phone)["Wi-Fi"]
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("link", name=WIFI).click()
    expect(page.locator(".chart a")).to_have_count(1)
    press(page, "中文")
    status(page).to_have_text("已完成")


@pytest.mark.parametrize(("choice", "orders"), [("Approve", 1), ("Deny", 0)])
@pytest.mark.usefixtures("unwatched")
def test_a_commit_waits_for_the_person(console, page, phone, choice, orders):
    page.goto(console.link)
    give(page, BUY)
    expect(page.locator(".question")).to_contain_text("提交订单")
    page.keyboard.press("Enter")
    assert shop(phone)["orders"] == []
    press(page, choice)
    status(page).to_have_text("Done" if orders else "Stopped")
    assert len(shop(phone)["orders"]) == orders


@pytest.mark.usefixtures("unwatched")
def test_a_question_is_answered(console_with, page):
    heard = []
    script = Scripted(
        {"do": "ask", "text": "Which app?"},
        lambda request: heard.append(request.user) or open_app("Settings"),
        shows="Network",
    )
    page.goto(console_with(script).link)
    give(page, "Open it")
    page.get_by_role("textbox", name="Your answer").fill("the one with the cog")
    press(page, "Send")
    status(page).to_have_text("Done")
    assert "the one with the cog" in heard[0]


@pytest.mark.usefixtures("unwatched")
def test_a_reload_in_mid_run_loses_and_repeats_nothing(held, page):
    page.goto(held.link)
    give(page, "Show the network settings")
    expect(page.locator(".step")).to_have_count(1)
    page.reload()
    status(page).to_have_text("Running")
    expect(page.locator(".step")).to_have_count(1)
    held.go.set()
    status(page).to_have_text("Done")
    assert len(held.get("/runs").json()) == 1


def test_a_click_on_a_busy_phone_pauses_the_run_and_taps_nothing(held, page, phone):
    held.start("Show the network settings")
    held.thinking.wait()
    before = phone.inputs()
    page.goto(held.link)
    with page.expect_request("**/pause"):
        page.locator(".screen img").click()
    with page.expect_response("**/api/devices"):
        pass
    held.go.set()
    status(page).to_have_text("Paused")
    assert phone.inputs() == before
    page.locator(".screen").press("Escape")
    until(lambda: phone.state()["front"] != "com.android.settings")


def test_taking_over_teaches_a_skill(console, page, phone):
    page.goto(console.link)
    page.get_by_label("What should the phone do?").fill("Let me see the battery")
    press(page, "Show it how")
    expect(page.locator(".teaching")).to_be_visible()
    twin = Finger()
    click(page, twin, "Settings")
    click(page, twin, "Battery")
    press(page, "Save as a skill")
    status(page).to_have_text("Done")
    with page.expect_response("**/api/inputs?*"):
        press(page, "Home")
    again = console.run("Let me see the battery")
    assert (again["status"], again["steps"]["explored"]) == ("done", 0)
    assert phone.state()["front"] == "com.android.settings"


@pytest.mark.usefixtures("unwatched")
def test_a_skill_is_written_mended_run_and_retired(console, page):
    page.goto(f"{console.link}#skills/")
    editor, broken = page.locator("textarea.code"), SKILL.replace("- tap:", "- tapp:")
    editor.fill(SKILL)
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_contain_text("show me the")
    editor.fill(broken)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("line 7")
    expect(editor).to_have_value(broken)
    assert "tapp" in editor.evaluate("e => e.value.slice(e.selectionStart, e.selectionEnd)")
    assert "tapp" not in console.get("/skills/a%2Fpage").json()["yaml"]
    editor.fill(SKILL.replace("Battery Saver", "Battery percentage"))
    press(page, "Save")
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    page.get_by_label("page", exact=True).fill("Battery")
    press(page, "Run")
    status(page).to_have_text("Done")
    page.get_by_role("link", name="a/page").first.click()
    press(page, "Retire")
    expect(page.get_by_text("Retired")).to_be_visible()
    assert console.get("/skills").json()[0]["retired"]


@pytest.mark.usefixtures("unwatched")
def test_markup_on_a_screen_stays_text(console_with, page):
    moves = open_app("Notes"), tap("New note"), type_(MARKUP, "Title"), tap("onerror")
    page.goto(console_with(Scripted(*moves, {"do": "ask", "text": MARKUP})).link)
    give(page, f"Note {MARKUP}")
    expect(page.locator(".question p")).to_have_text(MARKUP)
    expect(page.locator(".action").last).to_contain_text("Tap 「<img src=x")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_without_the_token_the_page_says_where_to_find_it(console, page):
    assert page.goto(console.origin).status == 401
    expect(page.get_by_role("heading", level=1)).to_have_text("This console needs its token")


def test_a_page_of_another_origin_cannot_touch_the_phone(console, browser, phone):
    with Endpoint(None) as elsewhere, browser.new_page() as page:
        page.goto(elsewhere.root)
        url = f"{console.origin}/api/inputs?token={console.token}"
        page.set_content(f'<form method="post" action="{url}"><button>Go</button></form>')
        with page.expect_response(url) as answer:
            page.get_by_role("button").click()
        assert answer.value.status == 403
    assert phone.inputs() == []
