"""One purchase on the virtual phone, by a scripted model, as a report and as an export."""

import base64
import io
import json
import re
from contextlib import closing

import pytest
from lxml import html
from PIL import Image, ImageStat

from dejatap import Agent
from dejatap.actions.call import Call, Target
from dejatap.errors import InputError
from dejatap.learning import steps_of_recording
from dejatap.runs import events as e
from dejatap.runs.archive import Archive
from dejatap.runs.export import export_folder, trajectory_json
from dejatap.runs.order import Order
from dejatap.runs.report import report_html
from dejatap.screen import Screen
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from dejatap.sim.options import Latency
from dejatap.sim.recording import Recording
from tests.support.adb import adb_environment
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, open_app, press, tap, type_

TASK = "在好物买一顶帐篷"
NUMBER, STREET = "13800138000", "示例路"
MARKUP = "<script>alert(1)</script><img src=x>"


def purchase():
    return Scripted(
        {"thought": "The task names 好物.", "actions": open_app("好物")},
        type_("帐篷", into="搜你想要"),
        press("enter"),
        *(tap("帐篷.*已售"), tap("立即购买"), tap("提交订单"), tap("确认支付")),
        shows="支付成功",
    )


@pytest.fixture(scope="module")
def bought(_rig, tmp_path_factory):
    home = tmp_path_factory.mktemp("bought")
    with pytest.MonkeyPatch.context() as patch, Endpoint(purchase()) as model:
        for name, value in adb_environment(_rig.port).items():
            patch.setenv(name, value)
        _rig.phone.control("come_back")
        _rig.reset()
        with Agent(_rig.phone.address, "scripted", base_url=model.url, home=home) as agent:
            result = agent.run(TASK, allow=["pay"])
    assert result.status == "done", result.reason
    with closing(Archive(Settings.load(home=home))) as archive:
        journal = archive.open(result.run)
        journal.home = home
        yield journal


@pytest.fixture
def archive():
    with closing(Archive(Settings.load())) as archive:
        yield archive


def screen_of(*texts, app="com.example.app"):
    nodes = "".join(
        f'<node package="{app}" class="android.widget.Button" clickable="true" enabled="true"'
        f' text="{text.replace("<", "&lt;")}" bounds="[0,{200 * n}][1000,{200 * n + 150}]"/>'
        for n, text in enumerate(texts, 1)
    )
    return Screen.parse(
        f'<hierarchy><node package="{app}" class="android.widget.FrameLayout" enabled="true"'
        f' bounds="[0,0][1000,2000]">{nodes}</node></hierarchy>'
    )


def add_step(journal, call, before, after, source="explored", thought=""):
    n, keep = len(journal.steps) + 1, journal.keep_screen
    journal.append(
        e.Acting(
            step=n,
            goal=0,
            attempt=1,
            call=call,
            source=source,
            before=keep(before),
            thought=thought,
        ),
        e.Acted(step=n, after=keep(after), verdict="success", change="page"),
    )


def tap_first(screen):
    return Call(action="tap", target=Target.of(screen, screen.at(500, 250)))


def picture_of(page, step):
    (url,) = html.fromstring(page).xpath(f"//*[@id='step-{step}']//img/@src")
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def test_a_report_gives_the_outcome_first_and_then_each_step(bought):
    page = html.fromstring(report_html(bought))
    outcome, *_ = page.xpath("//section")
    assert "Done" in outcome.text_content() and "支付成功" in outcome.text_content()
    steps = page.find_class("step")
    assert len(steps) == 7 and all(step.xpath(".//img") for step in steps)
    assert [bool(step.find_class("mark")) for step in steps] == [0, 1, 0, 1, 1, 1, 1]
    told = steps[0].text_content()
    assert "The task names 好物." in told and "explored" in told and "success" in told
    assert re.search(r"\d s, [\d,]+ tokens", told)
    assert "commit: pay" in steps[5].text_content()
    assert all(url.startswith(("data:", "#")) for url in page.xpath("//@src | //@href"))


def test_personal_details_are_masked_in_words_and_screenshots_unless_asked_for(bought, tmp_path):
    masked, whole = report_html(bought), report_html(bought, masked=False)
    export_folder(bought, tmp_path / "masked")
    files = "".join(path.read_text("utf-8") for path in (tmp_path / "masked").iterdir())
    assert "[phone]" in files and "[address]" in files
    assert not re.search(f"{NUMBER}|{STREET}", masked + files)
    assert NUMBER in trajectory_json(bought, masked=False)

    checkout = bought.screen(bought.steps[5].acting.before)
    bounds = next(each.bounds for each in checkout.elements if NUMBER in each.text)

    def contrast(picture):
        box = [edge * picture.width // checkout.size[0] for edge in bounds]
        return ImageStat.Stat(picture.crop(box).convert("L")).stddev[0]

    # A slow capture shows the checkout one step early.
    assert all(contrast(picture_of(masked, step)) < 8 for step in (5, 6))
    assert any(contrast(picture_of(whole, step)) > 20 for step in (5, 6))


def test_no_password_card_or_id_number_is_in_a_report_or_an_export(archive, tmp_path):
    password, card, id_number = "Hunter2x", "4242 4242 4242 4242", "110101199003077758"
    # As an earlier release stored it: with the task and the screens in the clear.
    journal = archive.begin(Order(task=f"pay with {card}, password {password}"), "phone")
    screen = screen_of(f"ID {id_number}", card.replace(" ", "-"), password.upper())
    add_step(journal, Call(action="type", args={"text": password}), screen, screen, thought=card)
    add_step(journal, tap_first(screen), screen, screen)
    export_folder(journal, tmp_path / "out")
    files = [path.read_text("utf-8") for path in (tmp_path / "out").iterdir()]
    for text in (report_html(journal), trajectory_json(journal), "".join(files)):
        assert "[id]" in text and not re.search(f"(?i){password}|4242.?4242|{id_number}", text)


def test_a_screenshot_with_no_tree_is_blurred_when_masked(archive):
    journal, blind = archive.begin(Order(task="play"), "phone"), screen_of()
    add_step(journal, Call(action="tap_at", args={"x": 500, "y": 500}), blind, blind)
    stripes, stored = Image.new("L", (1000, 2000)), io.BytesIO()
    for top in range(0, 2000, 40):
        stripes.paste(255, (0, top, 1000, top + 20))
    stripes.save(stored, "PNG")
    journal.append(e.Pictured(step=1, picture=journal.keep(stored.getvalue())))
    masked, whole = (picture_of(report_html(journal, masked), 1) for masked in (True, False))
    assert ImageStat.Stat(masked).stddev[0] < 15 < 90 < ImageStat.Stat(whole).stddev[0]


def test_a_step_with_no_screenshot_is_drawn_and_markup_stays_text(archive):
    journal, screen = archive.begin(Order(task=MARKUP), "phone"), screen_of(MARKUP, "Next")
    add_step(journal, tap_first(screen), screen, screen, "replayed", MARKUP)
    journal.append(e.Ended(status="failed", reason=MARKUP, answer={"a": MARKUP}))
    page = html.fromstring(report_html(journal))
    assert not page.xpath("//script | //img")
    assert [shape.text for shape in page.find_class("step")[0].find_class("shape")] == [
        MARKUP,
        "Next",
    ]


def test_a_number_is_masked_before_its_label_is_cut_short(archive):
    screen = screen_of(f"{'x' * 30} {NUMBER}", "Next")
    journal = archive.begin(Order(task="call"), "phone")
    add_step(journal, tap_first(screen), screen, screen)
    assert NUMBER[:7] not in report_html(journal) + trajectory_json(journal)


def test_recoveries_and_lessons_stand_where_they_happened(archive):
    journal, screen = archive.begin(Order(task="two things"), "phone"), screen_of("Next", "Back")
    journal.append(e.Planned(goals=["one", "two"]), e.Trying(goal=0, text="one", attempt=1))
    add_step(journal, tap_first(screen), screen, screen)
    journal.append(
        e.Reflected(wrong="w", cause="c", instead="i", lesson="Scroll first."),
        e.Recovering(level=2, cause="It left the app."),
    )
    add_step(journal, tap_first(screen), screen, screen, "healed")
    text = html.fromstring(report_html(journal)).body.text_content()
    order = "not reached.*Step 1.*Scroll first.*restart the app.*It left the app.*Step 2.*healed"
    assert re.search(order, text, re.S)


def test_a_pruned_run_still_reports_how_it_ended(archive, tmp_path):
    journal, screen = archive.begin(Order(task="old", key="k"), "phone"), screen_of("Next", "Back")
    journal.append(e.Started(device="phone", reasoner="rules"))
    add_step(journal, tap_first(screen), screen, screen)
    journal.append(e.Ended(status="done", evidence=["Saved"]))
    archive.prune(keep=0, days=0)
    pruned = archive.open(journal.run)
    assert re.search("Saved.*have been pruned", report_html(pruned), re.S)
    assert "no episode" in export_folder(pruned, tmp_path / "out")[0]


@pytest.mark.usefixtures("sqlite_only")
def test_an_export_plays_on_the_virtual_phone_and_teaches(bought, phone, dejatap, tmp_path):
    folder = tmp_path / "episode"
    exported = dejatap(
        "runs", "export", bought.run, "--output", folder, DEJATAP_HOME=str(bought.home)
    )
    trajectory = json.loads(exported.stdout)
    assert (trajectory["format"], len(trajectory["trajectory"])) == (1, 7)
    last = trajectory["trajectory"][-1]
    assert last["action"]["commit"] == "pay" and "确认支付" in last["action"]["target"]["label"]

    assert dejatap("teach", TASK, "--recording", folder).returncode == 0
    with VirtualPhone(recording=folder) as played, Agent(played.address) as agent:
        result = agent.run(TASK, allow=["pay"])
        assert (result.status, result.steps.explored) == ("done", 0), result.reason
        assert played.state()["finished"]


def test_an_episode_goes_from_one_app_to_another_by_the_launcher(archive, tmp_path):
    first, second = screen_of("Copy", "More", app="com.one"), screen_of("A", "B", app="com.two")
    journal = archive.begin(Order(task="copy and paste"), "phone")
    add_step(journal, tap_first(first), first, first)
    add_step(journal, Call(action="open_app", args={"app": "com.two"}), first, second)
    add_step(journal, Call(action="scroll"), second, second)
    add_step(journal, Call(action="press", args={"key": "menu"}), second, second)
    journal.append(e.Ended(status="done"))
    assert export_folder(journal, tmp_path / "out") == ["Step 4 will not play: press key=menu."]
    assert len(steps_of_recording(tmp_path / "out")) == 4

    played = Recording(tmp_path / "out", Latency())
    played.tap(500, 250)
    played.key(3)
    played.launch("com.two")
    played.swipe(500, 1500, 500, 500, 100)
    assert played.state()["finished"]


def test_an_export_overwrites_nothing(bought, tmp_path):
    (tmp_path / "0.xml").write_text("mine", "utf-8")
    with pytest.raises(InputError, match="not empty"):
        export_folder(bought, tmp_path)
    assert (tmp_path / "0.xml").read_text("utf-8") == "mine"


@pytest.mark.usefixtures("sqlite_only")
def test_the_command_writes_a_report_and_prints_where(bought, dejatap, tmp_path):
    written = dejatap("runs", "report", bought.run, DEJATAP_HOME=str(bought.home))
    assert "支付成功" in (tmp_path / written.stdout.strip()).read_text("utf-8")
