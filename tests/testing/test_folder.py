"""What a suite keeps beside its skills, to be committed."""

import base64
from contextlib import closing
from datetime import datetime
from io import BytesIO

import pytest
from langgraph.store.memory import InMemoryStore
from PIL import Image

from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Taken
from dejatap.agent.runner import Runner
from dejatap.devices.own import OwnDevice
from dejatap.errors import InputError
from dejatap.memory import Memory
from dejatap.screen import Node, Screen
from dejatap.settings import Settings
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace
from dejatap.testing.folder import SkillFolder
from dejatap.testing.phone import Phone
from tests.agent.test_unknown_controls import Till
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, tap

MAIL, NUMBER, PASSWORD = "ann@example.com", "13812345678", "hunter-two"


def test_a_kept_trace_holds_no_personal_detail_in_its_texts_or_its_pictures(tmp_path):
    parts = [
        Node("button", MAIL, bounds=(0, 0, 100, 20)),
        Node("text", "Contacts", bounds=(0, 40, 100, 60)),
        Node("field", bounds=(0, 70, 100, 90), state=["password"]),
    ]
    screen = Screen.from_nodes(Node("group", bounds=(0, 0, 100, 100), children=parts), (100, 100))
    button, _, field = (Target.of(screen, each) for each in screen.elements[-3:])
    Image.new("RGB", screen.size, "white").save(picture := BytesIO(), "PNG")
    calls = [
        Call(action="tap", target=button, choose=f"the one of {MAIL}"),
        Call(action="tap", target=Target.named(NUMBER)),
        Call(action="type", target=field, args={"text": PASSWORD}),
    ]
    trace = Trace(
        task=f"write to {MAIL}",
        values={"who": MAIL},
        clock=datetime(2025, 1, 1),
        steps=[Taken(call, toast=f"Calling {NUMBER}", returned=[MAIL]) for call in calls],
        dumps=[screen.xml] * 4,
        pictures=[base64.b64encode(picture.getvalue()).decode(), "", "", ""],
        answer={"to": NUMBER},
        evidence=[MAIL],
    )
    memory = Memory(InMemoryStore())
    folder = SkillFolder(tmp_path, memory)
    skill = Skill(format=2, name="write", says=["write"], program="def run():\n    rows()\n")
    memory.traces.add(memory.skills.save(skill, written=True), trace, [2])
    folder.save({"write"})
    text = (tmp_path / "traces" / "write.traces.json").read_text("utf-8")
    assert "Contacts" in text and [each for each in (MAIL, NUMBER, PASSWORD) if each in text] == []
    SkillFolder(tmp_path, later := Memory(InMemoryStore()))
    kept = Image.open(BytesIO(later.traces.of("write")[0].picture(0)))
    assert kept.getpixel((50, 10)) != kept.getpixel((50, 50)) == (255, 255, 255)


def test_a_control_that_the_model_settled_needs_none_in_ci(tmp_path):
    def run(replay_only, **model):
        till, settings = Till("Tasse 5 €", "Nehmen"), Settings(patience=0.1, **model)
        with closing(Runner(settings, device=OwnDevice(till), store=InMemoryStore())) as runner:
            Phone(runner, SkillFolder(tmp_path, runner.memory), replay_only).run("Nimm die Tasse")
        return till.taps

    with Endpoint(Scripted(tap("Nehmen"), shows="Vielen Dank")) as model:
        run(False, model="m", base_url=model.url)
    assert run(True) == 1
    (tmp_path / "controls.json").write_text('{"controls": [{}]}', encoding="utf-8")
    with pytest.raises(InputError, match=r"controls\.json holds no controls"):
        run(True)
    (tmp_path / "controls.json").unlink()
    with pytest.raises(pytest.fail.Exception, match="paused"):
        run(True)
