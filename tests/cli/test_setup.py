import io
import sys

from dejatap.reasoning.models.providers import Endpoint as Named
from dejatap.settings import Settings
from tests.support.endpoint import Endpoint, Error
from tests.support.inbox import inbox


def key_for(model):
    return Named.named(model, Settings.load(model=model)).key


def test_the_questions_save_a_model_whose_key_goes_to_no_other_server(cli, phone, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with Endpoint(lambda request: request.user) as endpoint, inbox() as heard:
        answers = ["other", "tiny", endpoint.url, "sk-saved", heard.url, "me"]
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(answers) + "\n"))
        ran = cli("setup")
    assert ran.returncode == 0 and f"Ready: {phone.address}" in ran.stdout
    assert (Settings().model, Settings().base_url, len(heard)) == ("tiny", endpoint.url, 1)
    assert (key_for("tiny"), key_for("openai:gpt-5")) == ("sk-saved", "")
    if sys.platform != "win32":
        assert (Settings().home / "settings.json").stat().st_mode & 0o077 == 0


def test_a_refused_key_saves_nothing_and_is_not_repeated(cli, monkeypatch):
    with Endpoint(lambda request: Error(401, f"Incorrect API key {request.key}")) as endpoint:
        monkeypatch.setattr(sys, "stdin", io.StringIO("sk-wrong\n"))
        ran = cli("setup", "--model", "tiny", "--base-url", endpoint.url)
    assert (ran.returncode, Settings().model) == (2, None)
    assert "refused the key" in ran.stdout and "sk-wrong" not in ran.stdout
