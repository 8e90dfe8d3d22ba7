"""Qwen3-VL's and AutoGLM's formats, with scripted replies."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.call import Call
from dejatap.actions.taken import Taken
from dejatap.errors import ModelError, SetupError
from dejatap.reasoning.models import Model, Unusable
from dejatap.reasoning.phone_models import PhoneModel, autoglm, format_for, qwen
from dejatap.reasoning.protocol import Goal, Situation, Usage
from dejatap.screen import Screen
from dejatap.settings import Settings
from tests.support.endpoint import Endpoint, Error, in_turn, like_ollama

SCREEN = Screen.parse(
    """<hierarchy rotation="0">
<node package="app" class="android.widget.FrameLayout" bounds="[0,0][1080,2400]">
 <node package="app" class="android.view.SurfaceView" clickable="true" bounds="[0,0][1080,900]"/>
 <node package="app" class="android.widget.ListView" scrollable="true" bounds="[0,900][1080,2000]">
  <node package="app" class="android.widget.TextView" text="Row" bounds="[0,900][1080,1100]"/>
 </node>
 <node package="app" class="android.widget.Button" text="Next" clickable="true"
  bounds="[400,2100][700,2220]"/>
</node></hierarchy>"""
)
BACK = 'do(action="Back")'


def tool(**arguments):
    call = json.dumps({"name": "mobile_use", "arguments": arguments})
    return f"Thought: It is there.\nAction: Tap Next.\n<tool_call>\n{call}\n</tool_call>"


@pytest.fixture(scope="module")
def picture():
    data = io.BytesIO()
    Image.new("RGB", (540, 1200), "white").save(data, "PNG")
    return data.getvalue()


@pytest.fixture
def endpoint():
    with Endpoint(None) as endpoint:
        yield endpoint


@pytest.fixture
def decide(endpoint, picture):
    def decide(format, *replies, question=False, script=None, **situation):
        endpoint.script = script or in_turn(*replies)
        model = Model("scripted", Settings(base_url=endpoint.url), Usage())
        situation = {"screenshot": lambda: picture} | situation
        goal = Goal(text="Go on", question=question)
        return PhoneModel(model, format).decide(
            Situation("Go on", goal, SCREEN, BUILTIN, **situation)
        )

    return decide


@pytest.mark.parametrize(
    ("name", "options", "format"),
    [
        ("vllm:Qwen/Qwen3-VL-4B-Instruct", {}, "qwen3-vl"),
        ("ollama:qwen3-vl:4b", {"model_format": "dejatap"}, None),
        ("ollama:qwen3-vl:4b", {"vision": "never"}, None),
        ("ZhipuAI/AutoGLM-Phone-9B", {}, "autoglm"),
        ("mine", {"model_format": "autoglm"}, "autoglm"),
        ("dashscope:qwen3-max", {}, None),
    ],
)
def test_the_format_follows_the_setting_or_the_name(name, options, format):
    assert format_for(Settings(**options), name) == format


@pytest.mark.parametrize(
    ("format", "reply"),
    [
        ("qwen3-vl", tool(action="click", coordinate=[500, 900])),
        ("autoglm", '<think>do(action="Back")?</think><answer>do(action="Tap", element=[500,900])'),
        ("autoglm", 'It is there (low). do(action="Tap", element=[500, 900])</answer>'),
    ],
)
def test_a_point_in_thousandths_becomes_the_element_under_it(decide, endpoint, format, reply):
    (call,) = decide(format, reply).calls
    assert (call.action, call.target.label, call.commit) == ("tap", "Next", None)
    (request,) = endpoint.requests
    assert (len(request.pictures), request.schema, request.tools) == (1, None, [])


def test_a_point_on_a_canvas_stays_a_point(decide):
    (call,) = decide("qwen3-vl", tool(action="long_press", coordinate=[999, 100])).calls
    assert call == Call(action="tap_at", args={"x": 1000, "y": 100, "long": True})


@pytest.mark.parametrize(
    "point", [[540, 2160], [-1, 5], [0.5, 0.9], [500], "here", [True, 5], None]
)
def test_a_point_off_the_grid_is_refused(decide, point):
    with pytest.raises(ModelError, match="point"):
        decide("qwen3-vl", tool(action="click", coordinate=point))


@pytest.mark.parametrize(
    ("reply", "action", "args"),
    [
        (
            'do(action="Type", text="他说"好"了)\nC:\\new")',
            "type",
            {"text": '他说"好"了)\nC:\\new'},
        ),
        ('do(action="Launch", app="好物")', "open_app", {"app": "好物"}),
        ('do(action="Swipe", start=[500,800], end=[510,400])', "scroll", {"direction": "down"}),
        (
            'do(action="Swipe", start=[900,200], end=[100,200])',
            "swipe",
            {"x1": 900, "y1": 200, "x2": 100, "y2": 200},
        ),
        ('do(action="Wait", duration="2 seconds")', "wait", {}),
        (tool(action="system_button", button="Enter"), "press", {"key": "enter"}),
        (tool(action="system_button", button="Menu"), "press", {"key": "recents"}),
        (tool(action="type", text="帐篷"), "type", {"text": "帐篷"}),
    ],
)
def test_each_action_becomes_a_call(decide, reply, action, args):
    format = "qwen3-vl" if "mobile_use" in reply else "autoglm"
    assert decide(format, reply).calls == [Call(action=action, args=args)]


@pytest.mark.parametrize(
    "reply",
    [
        'do(action="Type", text="他说(好)',
        'do(action="Tap", element=[1,2])\ndo(action="Home")',
        'do(action="Tap", element=[__import__("os")])',
        'do(action="Type", text="a", element=[1,2], message="b")',
        '<think>finish(message="done")',
        "I have finished.",
    ],
)
def test_a_broken_call_is_asked_for_again(decide, reply):
    assert decide("autoglm", reply, BACK).calls[0].args == {"key": "back"}


@pytest.mark.parametrize(("message", "kind"), [("将删除记录", "delete"), ("重要操作", "pay")])
def test_a_sensitive_tap_is_a_commit(decide, message, kind):
    reply = f'do(action="Tap", element=[500,900], message="{message}")'
    assert decide("autoglm", reply).calls[0].commit == kind


@pytest.mark.parametrize(
    ("format", "reply", "kind"),
    [
        ("autoglm", 'do(action="Take_over", message="请登录")', "person"),
        ("autoglm", 'do(action="Interact")', "ask"),
        ("autoglm", 'finish(message="好了")', "done"),
        ("qwen3-vl", tool(action="terminate", status="failure"), "fail"),
        ("qwen3-vl", tool(action="terminate", status="success"), "done"),
    ],
)
def test_endings_keep_their_meaning(decide, format, reply, kind):
    ending = decide(format, reply).ending
    assert (ending.kind, ending.answer) == (kind, None)


def test_a_question_ends_only_with_an_answer_of_the_wanted_shape(decide):
    replies = [tool(action="terminate", status="success"), tool(action="answer", text="14")]
    assert decide("qwen3-vl", *replies, question=True).ending.answer == "14"
    assert decide("qwen3-vl", *replies, answer_schema={"type": "integer"}).ending.answer == 14


def test_a_model_gets_its_own_words_back_as_history(decide, endpoint):
    first = decide("autoglm", f"<think>走错了</think>{BACK}")
    decide("autoglm", BACK, history=[Taken(first.calls[0], reply=first.reply)])
    roles = [role for role, _ in endpoint.requests[1].turns]
    assert roles == ["system", "user", "assistant", "user"]
    assert f"<think>走错了</think><answer>{BACK}</answer>" in endpoint.requests[1].text


def test_autoglm_is_asked_as_its_own_client_asks(decide, endpoint, monkeypatch):
    decide("autoglm", BACK)
    monkeypatch.setenv("DEJATAP_MODEL_PARAMETERS", '{"top_p": 0.5, "max_tokens": null}')
    decide("autoglm", BACK)
    names = ("temperature", "top_p", "frequency_penalty", "max_tokens")
    sent = [[each.body.get(name, "none") for name in names] for each in endpoint.requests]
    assert sent == [[0, 0.85, 0.2, 3000], [0, 0.5, 0.2, "none"]]
    assert [part["type"] for part in endpoint.requests[0].turns[-1][1]] == ["image_url", "text"]


@pytest.mark.parametrize(("message", "note"), [("True", "帐篷卖199元"), ("199元", "199元")])
def test_autoglms_bare_note_keeps_what_it_saw(decide, message, note):
    reply = f'<think>帐篷卖199元</think>do(action="Note", message="{message}")'
    assert decide("autoglm", reply).notes == [note]


def test_the_words_beside_a_call_that_ollama_took_out_are_kept(decide):
    replies = (
        tool(action="click", coordinate=[500, 900]),
        tool(action="terminate", status="failure"),
    )
    ollama = like_ollama(in_turn(*replies))
    tap = decide("qwen3-vl", script=ollama)
    assert (tap.thought, tap.reply) == ("It is there.", "Tap Next.")
    assert decide("qwen3-vl", script=ollama).ending.text == "It is there."


def test_a_model_is_never_asked_for_points_without_a_picture(decide, endpoint):
    assert decide("autoglm", BACK, screenshot=lambda: None).ending.kind == "person"
    with pytest.raises(SetupError, match="screenshots"):
        decide("autoglm", Error(400, "No image input"), BACK)
    assert len(endpoint.requests) == 1


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from([BACK, 'do(action="Tap", element=[5,9])', tool(action="wait")]), st.data())
def test_a_damaged_reply_gives_one_decision_or_a_reason(reply, data):
    at = data.draw(st.integers(0, len(reply)))
    damaged = reply[:at] + data.draw(st.text("[]{}()\"',.-=e9 ", max_size=4)) + reply[at + 1 :]
    for format in (qwen, autoglm):
        with suppress(Unusable):
            decision = format.decision(damaged, SCREEN)
            assert bool(decision.calls) != bool(decision.ending)
