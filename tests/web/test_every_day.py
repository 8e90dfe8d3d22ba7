"""What a person meets who lives in the console."""

import re
import threading
import time

import pytest
from playwright.sync_api import expect

from dejatap.memory import Memory
from dejatap.runs.events import Ended, Started
from dejatap.runs.order import Order
from dejatap.settings import Settings
from dejatap.sim.apps.shop import PASSWORD
from tests.support.console import BUY, WIFI, click, give, press, shop, status
from tests.support.endpoint import Error
from tests.support.finger import Finger
from tests.support.learned import archive

pytestmark = pytest.mark.usefixtures("unwatched")
SKILL = """\
format: 1
name: page
says: ["open Settings, tap {page}"]
slots: {page: {}}
steps:
  - open_app: Settings
  - tap: {text: "{page}"}
done_when:
  - shows: Battery Saver
"""
# A secret's slot as learning writes it.
LOGIN = """\
format: 1
name: login
says: [登录好物]
slots: {PW: {secret: true}}
steps:
  - open_app: 好物
  - tap: {text: 我的}
  - tap: {text: 登录}
  - type: {text: ming, into: {id: account_input}}
  - type: {text: "{PW}", into: {id: password_input}}
  - tap: {id: login_button}
done_when:
  - shows: 你好，ming
"""


def save(page, text):
    page.locator("textarea.code").fill(text)
    press(page, "Save")


def alert(page):
    return expect(page.locator(".problem:visible"))


@pytest.fixture
def skill_page(console_with, page):
    page.console = console = console_with(patience=1)
    console.post("/skills", json={"yaml": SKILL}).raise_for_status()
    page.goto(f"{console.link}#skills/page")
    return page


def test_an_edit_runs_as_written_or_fails_by_its_step_and_can_be_taken_back(skill_page):
    page = skill_page
    save(page, SKILL.replace('text: "{page}"', "text: Nowhere").replace("open Settings,", "go,"))
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    page.get_by_label("page", exact=True).fill("Battery")
    press(page, "Run")
    status(page).to_have_text("Failed")
    expect(page.locator(".reason")).to_contain_text("Nowhere")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_contain_text("go,")
    press(page, "Compare")
    expect(page.locator("del").last).to_contain_text("Nowhere")
    press(page, "Use this one")
    expect(page.get_by_role("heading", level=1)).to_contain_text("open Settings,")
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill("a page?")
    press(page, "Save the name")
    expect(page).to_have_url(re.compile("#skills/a%20page%3F$"))
    expect(page.get_by_text("Tap “page”")).to_be_visible()


def test_a_save_makes_a_version_or_is_refused_and_never_overwrites(skill_page):
    page, console = skill_page, skill_page.console
    for version, words in enumerate(["show {page}", "show a page"], 2):
        save(page, SKILL.replace("open Settings, tap {page}", words))
        expect(page.get_by_text(f"Saved as version {version}.")).to_be_visible()
    save(page, SKILL.replace("open_app: Settings", "press: entre"))
    alert(page).to_contain_text("has no key entre")
    expect(page.locator(".gutter .failed")).to_have_text("6")
    console.post("/skills", json={"yaml": SKILL.replace("Saver", "level")})
    save(page, SKILL.replace("Saver", "use"))
    alert(page).to_contain_text("Version 4 has come into use")
    page.goto(f"{console.link}#skills/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Write a skill")
    save(page, SKILL)
    alert(page).to_contain_text("There is a skill page already")
    said = [console.get(f"/skills/page?version={n}").json()["says"][0] for n in (1, 2, 3)]
    assert said == ["open Settings, tap {page}", "show {page}", "show a page"]
    assert len(console.get("/skills/page").json()["versions"]) == 4


def test_what_is_typed_outlasts_a_reload_a_language_and_another_page(skill_page):
    page = skill_page
    page.locator("textarea.code").fill(f"{SKILL}# mine")
    page.get_by_role("link", name="Phone").click()
    page.get_by_label("What should the phone do?").fill("half a thought")
    page.get_by_text("Permissions and limits").click()
    page.get_by_label("Spend at most").fill("20")
    page.reload()
    press(page, "中文")
    expect(page.get_by_label("要让手机做什么？")).to_have_value("half a thought")
    expect(page.locator("summary")).to_contain_text("消费上限 20")
    page.go_back()
    expect(page.locator("textarea.code")).to_have_value(f"{SKILL}# mine")


def test_a_retired_skill_stays_so_and_a_wrong_memory_is_forgotten(console, page, phone):
    name = console.run(WIFI)["skill"]
    page.goto(f"{console.link}#skills/{name}")
    expect(page.get_by_text("Open the app “Settings”")).to_be_visible()
    expect(page.locator(".timeline .thumbnail")).to_have_count(3)
    press(page, "Retire")
    expect(page.get_by_text("Retired")).to_be_visible()
    for _ in range(2):
        phone.reset()
        assert console.run(WIFI)["steps"]["replayed"] == 0
    with Memory.open(Settings()) as memory:
        memory.lessons.add("Always shout.", written=True)
        memory.preferences.add("I like noise")
        page.get_by_role("link", name="Memory").click()
        expect(page.locator(".place")).to_have_text(["Settings", "Network"])
        expect(page.locator(".tree .thumbnail")).to_have_count(2)
        for left in (1, 0):
            page.get_by_role("button", name="Forget").first.click()
            page.get_by_role("dialog").get_by_role("button", name="Forget").click()
            expect(page.locator(".lesson")).to_have_count(left)
        assert memory.lessons.all() == memory.preferences.all() == []


def test_a_login_runs_from_its_page_and_a_wrong_password_is_named(
    console_with, page, phone, monkeypatch
):
    console = console_with(patience=1, max_failures=1, screenshots="explored")
    name = console.post("/skills", json={"yaml": LOGIN}).json()["name"]
    monkeypatch.setenv("PW", "wrong-one")
    for typed, ending in [(PASSWORD, "Done"), ("", "Gave up")]:
        phone.reset()
        page.goto(f"{console.link}#skills/{name}")
        page.get_by_label("The secret PW").fill(typed)
        page.get_by_label("Only as written").uncheck()
        press(page, "Run")
        status(page).to_have_text(ending)
    expect(page.locator(".reason")).to_contain_text("The app said: “账号或密码错误”")
    expect(page.get_by_role("button", name="The last screen")).to_be_visible()


def test_a_run_that_gives_up_on_a_sub_page_says_where_and_its_report_is_a_file(console_with, page):
    console = console_with(patience=1, max_failures=1)
    page.goto(console.link)
    give(page, "Open Settings, tap Battery, tap Hotspot")
    status(page).to_have_text("Gave up")
    expect(page.locator(".reason")).to_contain_text("It ended on the page “Battery”")
    with page.expect_download() as download:
        press(page, "Report")
    assert "Hotspot" in download.value.path().read_text("utf-8")
    assert console.token not in download.value.url + page.content()


def test_an_approval_is_not_lost_and_its_card_follows_the_run_beside_the_screen(
    console, page, phone
):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(console.link)
    give(page, BUY)
    expect(page.locator(".question")).to_be_in_viewport()
    expect(page.locator(".screen")).to_be_in_viewport(ratio=0.9)
    page.context.set_offline(True)
    alert(page).not_to_have_count(0)
    page.context.set_offline(False)
    alert(page).to_have_count(0)
    give(page, WIFI)
    expect(page.get_by_role("dialog")).to_contain_text("A run is waiting for you")
    press(page, "Cancel")
    expect(page.get_by_label("What should the phone do?")).to_have_value(WIFI)
    # Approved from elsewhere, so that the page hears of it only by following the run.
    run = console.get(f"/runs/{console.get('/runs').json()[0]['run']}").json()
    page.goto(f"{console.link}#runs/{run['run']}")
    status(page).to_have_text("Paused")
    reply = {"question": run["question"]["id"], "approve": True}
    console.post(f"/runs/{run['run']}/resume", json=reply).raise_for_status()
    status(page).to_have_text("Done")
    assert len(shop(phone)["orders"]) == 1


def test_stop_does_not_wait_for_a_model_and_a_resumed_run_can_be_paused(console_with, page):
    released = threading.Event()
    console = console_with(lambda request: released.wait() and Error(500))
    try:
        page.goto(console.link)
        give(page, "Do something clever")
        press(page, "Pause")
        press(page, "Resume")
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        press(page, "Stop")
        status(page).to_have_text("Stopped")
    finally:
        released.set()


def test_yesterdays_failed_runs_are_found_and_still_there_on_back(console, page):
    with archive() as runs:
        for task, ending, days in [("a", "failed", 1), ("b", "done", 1), ("c", "failed", 0)]:
            journal = runs.begin(Order(task=task), "sim")
            journal.append(Started(device="sim", reasoner="rules"), Ended(status=ending))
            started = [time.time() - days * 86400, journal.run]
            runs.database.run("update runs set started = ? where id = ?", started)
    page.goto(f"{console.link}#runs")
    page.get_by_label("Outcome").select_option("Failed or stopped")
    page.get_by_label("Day", exact=True).select_option("Yesterday")
    expect(page.locator(".lead")).to_have_text(["a"])
    page.locator(".lead").click()
    status(page).to_have_text("Failed")
    page.go_back()
    expect(page.locator(".lead")).to_have_text(["a"])


def test_teaching_shows_its_steps_and_takes_undo_the_wheel_and_keys(console, page, phone):
    page.unroute_all()
    page.goto(console.link)
    page.get_by_label("What should the phone do?").fill("Search for hi")
    press(page, "Show it how")
    steps, twin = expect(page.locator(".teaching .action")), Finger()
    expect(page.locator(".teaching")).to_be_visible()
    click(page, Finger(), "Settings")
    page.mouse.wheel(0, 300)
    steps.to_have_text(["Tap 「Settings」", "Scroll down"])
    page.keyboard.press("x")
    alert(page).to_contain_text("No field on the phone has the focus")
    for left in (1, 0):
        press(page, "Undo a step")
        steps.to_have_count(left)
    for label in ("好物", "search_bar"):
        click(page, twin, label)
    page.keyboard.type("hix")
    page.keyboard.press("Backspace")
    expect(page.locator(".teaching .action").last).to_contain_text('"hi"')
