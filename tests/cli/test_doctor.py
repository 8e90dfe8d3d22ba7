"""`dejatap doctor`, on the virtual phone and a scripted endpoint."""

import base64
import json
import re
from pathlib import Path

import pytest

from tests.support.endpoint import Endpoint, Error, sound


def findings(ran):
    return {check["name"]: check for check in json.loads(ran.stdout)["checks"]}


@pytest.fixture
def endpoint(monkeypatch):
    with Endpoint(sound) as endpoint:
        monkeypatch.setenv("DEJATAP_BASE_URL", endpoint.url)
        yield endpoint


@pytest.fixture
def doctor(cli, phone):
    return lambda *words: cli("doctor", "--device", phone.address, *words)


@pytest.mark.usefixtures("sqlite_only")
def test_a_sound_set_up_passes_every_check_and_names_no_user(
    doctor, endpoint, monkeypatch, tmp_path
):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    ran = doctor("--model", "scripted", "--json")
    found = findings(ran)
    assert ran.returncode == 0 and {"dejatap", "python", "system"} < set(json.loads(ran.stdout))
    assert [name for name, check in found.items() if not check["ok"]] == ["channel portal"]
    assert {"adb", "Unicode input", "screenshot", "model has enough context"} < set(found)
    assert found["store"]["detail"] == f"0 skills in {Path('~/home')}"


def test_each_failure_is_printed_with_its_fix(doctor, phone, endpoint):
    phone.reset(profile="injection_blocked,no_uiautomator2")
    endpoint.script = lambda request: Error(401, "Incorrect API key")
    ran = doctor("--model", "scripted")
    fixes = dict(re.findall(r"^FAIL  ([^:]+):.*\n {6}(.*)", ran.stdout, re.M))
    assert ran.returncode == 2 and list(fixes) == ["input", "Unicode input", "model is reachable"]
    assert "Security settings" in fixes["input"] and "API_KEY" in fixes["model is reachable"]


@pytest.mark.usefixtures("sqlite_only")
def test_a_home_that_is_a_file_fails_the_store_alone(doctor, tmp_path):
    (tmp_path / "home").touch()
    found = findings(doctor("--json"))
    assert [name for name, check in found.items() if check["ok"] is False] == ["store"]
    assert "DEJATAP_HOME" in found["store"]["fix"]


@pytest.mark.parametrize(
    "url",
    [
        "http://me:hunter2@HOST/v1",
        "http://HOST/v1?token=hunter2&next=http://x",
        "me:hunter2@HOST/v1",
        "http://me:hunter2?/#@HOST/v1",
    ],
)
def test_no_secret_is_shown_though_the_server_repeats_it(cli, phone, endpoint, monkeypatch, url):
    monkeypatch.setenv("DEJATAP_BASE_URL", url.replace("HOST", endpoint.root.partition("//")[2]))
    monkeypatch.setenv("DEJATAP_API_KEY", "sk-demo-key")
    endpoint.script = lambda r: Error(401, f"{r.path} {r.headers['authorization']}")
    ran = cli("doctor", "--device", "adb://me:hunter2@phone", "--model", "scripted", "--json")
    assert findings(ran)["model is reachable"]["ok"] is False
    for secret in ("hunter2", "sk-demo-key", base64.b64encode(b"me:hunter2").decode()):
        assert secret not in ran.stdout + ran.stderr


def test_a_model_that_only_decides_steps_passes_and_is_told_what_it_lacks(doctor, endpoint):
    endpoint.script = lambda request: 'do(action="Back")'
    ran = doctor("--model", "autoglm-phone", "--json")
    found = findings(ran)
    assert ran.returncode == 0 and found["model decides a step"]["ok"]
    assert "DEJATAP_REVIEWER_MODEL" in found["model follows the format"]["fix"]
