import runpy
from pathlib import Path

import pytest

from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, done, open_app, tap, type_

EXAMPLES = Path(__file__).parents[1] / "examples"


def typed_answer():
    scroll = {"do": "scroll_to", "text": "About phone"}
    answer = done({"model": "DT-1", "android_version": 14})
    return Scripted(open_app("Settings"), scroll, tap("About phone"), answer, shows="DT-1")


def own_action():
    wish = {"do": "wish", "person": "Ann"}
    search = [type_("雨伞"), tap('"搜索"')]
    return Scripted(wish, open_app("好物"), tap("搜你想要"), search, shows="雨伞")


PRINTS = {
    "replay": (None, "保温杯: done, explored=0 replayed="),
    "typed_answer": (typed_answer, "Phone(model='DT-1', android_version=14)"),
    "own_action": (own_action, "done ['雨伞']"),
    "approval": (None, "done ['我到了'"),
    "live_steps": (None, "done ['Wi-Fi"),
}


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_the_example_does_what_it_says(example, monkeypatch, capsys):
    script, printed = PRINTS[example.stem]
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    with Endpoint(script and script()) as endpoint:
        if script:
            monkeypatch.setenv("DEJATAP_MODEL", "scripted")
            monkeypatch.setenv("DEJATAP_BASE_URL", endpoint.url)
        runpy.run_path(str(example))
    assert printed in capsys.readouterr().out
