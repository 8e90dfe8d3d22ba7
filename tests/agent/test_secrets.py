"""A secret reaches the phone and nothing else."""

import io
import json
import os
import zlib

import pytest
from PIL import Image

from benchmarks.chores import SHOP
from dejatap.errors import SetupError
from dejatap.runs.export import trajectory_json
from dejatap.runs.report import report_html
from dejatap.settings import Settings
from dejatap.sim.apps.shop import PASSWORD
from tests.support.learned import archive
from tests.support.scripted import Scripted, open_app, tap, type_

TASK = "在好物用账号 ming 登录"


@pytest.fixture(autouse=True)
def _password(monkeypatch):
    monkeypatch.setenv("PW", PASSWORD)


def logging_in(*before_typing, secret="{secret:PW}"):
    return Scripted(
        *(open_app("好物"), tap('"我的"'), tap('"登录"'), tap("显示密码"), *before_typing),
        *(type_("ming", into="手机号"), type_(secret, into='^field.*"密码"'), tap('button "登录"')),
        shows="你好，ming",
    )


def stored():
    """Every byte in the home folder, and every stored screen unpacked."""
    files = [path.read_bytes() for path in Settings().home.rglob("*") if path.is_file()]
    with archive() as runs:
        blobs = [zlib.decompress(data) for (data,) in runs.database.run("select data from blobs")]
    assert blobs
    return b"".join(files + blobs)


def sent(script):
    return json.dumps([request.body for request in script.requests])


def test_a_login_is_learned_and_replayed_with_its_secret_in_no_request_and_no_byte(
    phone, agent_with, capfd
):
    script = logging_in()
    agent = agent_with(script)
    for replayed in (False, True):
        phone.reset()
        result = agent.run(TASK, secrets=["PW"], hint=f"The password is {PASSWORD}.")
        assert (result.status, result.model_calls == 0) == ("done", replayed)
        assert phone.state()["apps"][SHOP]["fields"]["password"] == PASSWORD
        with archive() as runs:
            journal = runs.open(result.run)
            shared = report_html(journal, masked=False) + trajectory_json(journal, masked=False)
        assert PASSWORD not in shared + result.model_dump_json() + "".join(capfd.readouterr())
    assert "{secret:PW}" in sent(script) and PASSWORD not in sent(script)
    assert PASSWORD.encode() not in stored()


def test_the_field_is_blank_in_the_stored_screenshot(phone, agent_with):
    result = agent_with(logging_in()).run(TASK, secrets=["PW"])
    with archive() as runs:
        journal = runs.open(result.run)
        last = journal.steps[-1]
        screen = journal.screen(last.acting.before)
        picture = Image.open(io.BytesIO(journal.kept(last.picture))).convert("L")
    scale = picture.width / screen.size[0]

    def contrast(text):
        box = next(each.bounds for each in screen.elements if each.value == text)
        inside = (box.left + 12, box.top + 12, box.right - 12, box.bottom - 12)
        darkest, lightest = picture.crop([round(n * scale) for n in inside]).getextrema()
        return lightest - darkest

    assert contrast("{secret:PW}") < 30 < 100 < contrast("ming")


def test_a_paused_runs_checkpoints_hold_no_secret(phone, agent_with):
    script = logging_in()
    script.moves.insert(-1, {"do": "ask", "text": "Shall I?"})
    agent = agent_with(script)
    paused = agent.run(TASK, secrets=["PW"])
    assert paused.status == "paused" and PASSWORD.encode() not in stored()
    assert agent.resume(paused.run, answer=f"Yes, with {PASSWORD}.").status == "done"
    assert PASSWORD not in sent(script) and PASSWORD.encode() not in stored()


def test_a_toast_that_echoes_a_secret_is_redacted_and_not_pictured(phone, agent_with, monkeypatch):
    monkeypatch.setenv("PW", "请输入商品名称")
    script = Scripted(open_app("好物"), tap("搜你想要"), tap('"搜索"'), shows="大家都在看")
    agent_with(script, vision="always").run("打开好物的搜索页", secrets=["PW"])
    before, after = script.requests[3:5]
    assert "toast: {secret:PW}" in after.user and (len(before.pictures), after.pictures) == (1, [])
    assert "请输入商品名称".encode() not in stored()


@pytest.mark.parametrize("error", [ValueError, SetupError])
def test_an_error_that_quotes_a_secret_is_redacted(agent_with, error):
    script = Scripted({"do": "unlock", "code": "{secret:PW}"})
    agent = agent_with(script, max_failures=1)

    @agent.action("Unlock the safe")
    def unlock(code: str) -> None:
        raise error(f"{code} is wrong")

    try:
        said = agent.run("Unlock the safe", secrets=["PW"]).history[0].cause
    except SetupError as raised:
        said = str(raised)
    assert "{secret:PW} is wrong" in said
    assert PASSWORD not in sent(script) and PASSWORD.encode() not in stored()


@pytest.mark.parametrize("paused", [False, True], ids=["at one go", "over a pause"])
def test_an_actions_secret_result_is_typed_and_never_shown(phone, agent_with, paused):
    script = logging_in({"do": "look_up"}, secret="{secret:look_up}")
    script.moves[-1:-1] = [{"do": "ask", "text": "Shall I?"}] * paused
    agent = agent_with(script)

    @agent.action("Look up the password", secret=True)
    def look_up() -> str:
        return PASSWORD

    result = agent.run(TASK)
    result = agent.resume(result.run, answer="yes") if paused else result
    assert result.status == "done" and phone.state()["apps"][SHOP]["logged_in"]
    assert PASSWORD not in sent(script) and PASSWORD.encode() not in stored()


def test_a_password_in_the_task_is_kept_nowhere(phone, agent_with, tmp_path):
    result = agent_with().run('open 集市, tap 搜索闲置, type "Hunter2x" into password')
    assert "{secret:PASSWORD}" in result.task
    files = [path for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert files and not any(b"Hunter2x" in path.read_bytes() for path in files)
    stores = [path for path in files if path.suffix in (".db", ".sqlite")]
    assert os.name == "nt" or {path.stat().st_mode & 0o077 for path in stores} == {0}


@pytest.mark.parametrize("stubborn", [False, True], ids=["replayed", "by a model"])
def test_a_wrong_password_is_sent_once(phone, agent_with, monkeypatch, stubborn):
    form = type_("ming", into="手机号"), type_("{secret:PW}", into='^field.*"密码"')
    way = open_app("好物"), tap('"我的"'), tap('"登录"')
    moves = [*form, tap('button "登录"')] * (1 + stubborn)
    agent = agent_with(Scripted(*way, *moves, shows="你好，ming"))
    if not stubborn:
        assert agent.run(TASK, secrets=["PW"]).status == "done"
        phone.reset()
        agent = agent_with()
    monkeypatch.setenv("PW", "wrong-one")
    result = agent.run(TASK, secrets=["PW"])
    assert result.status == "failed" and result.reason.count("账号或密码错误") == 1
    with archive() as runs:
        targets = [record.acting.call.target for record in runs.open(result.run).steps]
    assert [each.locator.id for each in targets if each].count("login_button") == 1
