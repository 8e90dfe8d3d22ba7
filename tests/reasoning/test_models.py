"""The model layer, through the real LangChain clients, against a scripted endpoint."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel
from pydantic import BaseModel, Field

from dejatap.errors import InputError, ModelError, ModelUnreachable, SetupError
from dejatap.reasoning import replies
from dejatap.reasoning.chat import Chat
from dejatap.reasoning.checks import check_model
from dejatap.reasoning.models import Model, Prompt, Unusable, estimate_tokens
from dejatap.reasoning.models.providers import PROVIDERS
from dejatap.reasoning.models.shapes import read_reply, schema_of
from dejatap.reasoning.protocol import Usage, Written
from dejatap.settings import Settings
from tests.support.endpoint import (
    HANG_UP,
    Endpoint,
    Error,
    Reply,
    in_turn,
    like_dashscope,
    like_ollama,
    sound,
)
from tests.support.socks import socks_proxy


class Step(BaseModel):
    tap: int | None = None
    text: str = Field("", description="What to type")


class Said(BaseModel):
    """What the tests ask for."""

    verdict: Literal["success", "no_change"] | None = None
    title: str = ""
    actions: list[Step] = []


GOOD = '{"actions": [{"tap": 1}]}'
WANTED = Said(actions=[Step(tap=1)])
KEY = "sk-made-up-for-tests"
EVERY_PROVIDER = pytest.mark.parametrize("provider", PROVIDERS)
EVERY_CLIENT = pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for provider in PROVIDERS.values():
        for name in (*provider.variables, f"{provider.name.upper()}_BASE_URL"):
            monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("dejatap.reasoning.models.link.sleep", waited.append)
    return waited


@pytest.fixture
def endpoint():
    with Endpoint(in_turn(GOOD)) as endpoint:
        yield endpoint


@pytest.fixture
def told():
    return []


@pytest.fixture
def connect(endpoint, told):
    def connect(*replies, provider="openai", script=None, **options):
        endpoint.script = script or in_turn(*replies)
        url = endpoint.root if provider in ("anthropic", "gemini") else endpoint.url
        options = {"base_url": url, "api_key": KEY} | options
        return Model(f"{provider}:scripted:8b", Settings(**options), Usage(), told.append)

    return connect


def ask(model, pictures=()):
    def prompt(budget):
        return Prompt("Reply in JSON.", "字" * (budget // 2), pictures)

    return model.ask(prompt, Said, lambda said: said)


@pytest.mark.parametrize(
    "reply",
    [
        f'<think>maybe {{"actions": [{{"tap": 2}}]}}</think>\n```json\n{GOOD}\n```',
        f'maybe {{"actions": [{{"tap": 2}}]}} or {{"act</think>{GOOD}',
        f"{GOOD}</answer>",
        f"<|begin_of_box|>{GOOD}<|end_of_box|>",
        f"Sure {{as asked}}, here it is: {GOOD} Hope that helps!",
        f'Not {{"actions": []}} but\n```\n{GOOD}\n```',
        f"[{GOOD}]",
        f'<tool_call>{{"name": "reply", "arguments": {GOOD}}}</tool_call>',
        "{'actions': [{'tap': 1,},], 'verdict': None}",
        "{actions: [{tap: 1}]}",
        '{"Action": {"TAP": "1"}, "title": null}',
        '{"actoins": [{"tap": 1}]}',
    ],
)
def test_a_wrapped_or_misspelled_reply_is_used_with_no_further_call(connect, endpoint, reply):
    assert ask(connect(reply)) == WANTED
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        '{"actions": [{"text": "他说"好"了"}]}',
        '{"title": "他说""好"}',
        '{"title": "a"} and b"}',
        '{"title": "a"}, "actions": [{"tap": 2}]}',
        '{"actions": [{"tap": 2}, {"text": "hel',
        '{"thought": {"actions": [{"tap": 2}]}, "actions": [',
        '<think>so {"actions": [{"tap": 2}]}',
        '{"actions": [{"tap": 2}]} {"actions": [{"tap": 3}]}',
        '{"actions": [{"tap": 2, "tap": 3}]}',
        '{"title": "\\ud83d"}',
        '{"title":' * 5000,
        Reply('{"actions": [{"tap": 2}]}', cut=True),
        Reply(arguments='{"actions": [{"text": "hel'),
    ],
    ids=lambda reply: str(reply)[:30],
)
def test_a_fragment_or_a_doubtful_reply_is_asked_for_again(connect, endpoint, reply):
    assert ask(connect(reply, GOOD)) == WANTED
    assert "could not be used" in endpoint.requests[1].user


@pytest.mark.parametrize(
    "reply",
    [
        {"actions": '[{"tap": 1}]'},
        {"actions": "\n[{'tap': 1},]\n"},
        {"actions": '{"tap": 1}'},
        {"actions": ['{"tap": 1}']},
        {"name": "reply", "arguments": GOOD},
        json.dumps(GOOD),
        Reply(arguments={"actions": '[{"tap": 1}]'}),
    ],
    ids=str,
)
def test_json_that_was_encoded_twice_is_used_with_no_further_call(connect, endpoint, reply):
    assert ask(connect(reply)) == WANTED
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("actions", ['[{"tap": 2}, {"tap"', '[{"tap": 2}] [{"tap": 3}]', "tap 2"])
def test_a_string_that_is_not_whole_json_is_named_as_the_fault(connect, endpoint, actions):
    assert ask(connect({"actions": actions}, GOOD)) == WANTED
    assert "a string stands where a JSON object is wanted" in endpoint.requests[1].user


def test_text_that_looks_like_json_stays_text():
    said = {"notes": ["[1]"], "actions": json.dumps([{"do": "type", "text": '{"a": [1]}'}])}
    read = read_reply(json.dumps(said), replies.DecisionReply)
    assert (read.notes, read.actions[0]["text"]) == (["[1]"], '{"a": [1]}')


def test_an_answer_is_decoded_only_where_its_schema_wants_no_string():
    assert replies.checked_answer("[1, 2]", {"type": "array"}) == [1, 2]
    assert replies.checked_answer("[1, 2]", {"type": "string"}) == "[1, 2]"


def test_a_raw_line_break_in_a_string_is_kept(connect):
    assert ask(connect('{"title": "one\ntwo", "verdict": "No Change"}')) == Said(
        title="one\ntwo", verdict="no_change"
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.text() | st.sampled_from(["</think>", "<think>", "```", '"}', "\\", "'", "{"])),
    st.sampled_from(["%s", "<think>{x</think>```json\n%s\n```", "So: %s</answer>"]),
    st.data(),
)
def test_any_text_survives_reading_and_no_cut_reply_is_completed(pieces, wrapping, data):
    said = Said(title="".join(pieces), actions=[Step(tap=1)])
    whole = json.dumps(said.model_dump(), ensure_ascii=False)
    assert read_reply(wrapping % whole, Said) == said
    with pytest.raises(Unusable):
        read_reply(whole[: data.draw(st.integers(0, len(whole) - 1))], Said)


@pytest.mark.parametrize(("reply", "cause"), [("", "empty"), ("[{'tap': 'tap'}]", "no JSON")])
def test_replies_that_never_fit_end_with_the_cause(connect, endpoint, reply, cause):
    model = connect(reply)
    with pytest.raises(ModelError, match=cause):
        ask(model)
    assert model.usage.calls == len({request.user for request in endpoint.requests}) == 3


def test_the_callers_objection_goes_back_to_the_model(connect, endpoint):
    def use(said):
        if said.actions[0].tap != 1:
            raise Unusable("There is no element 9.")
        return "tapped"

    model = connect({"actions": [{"tap": 9}]}, GOOD)
    assert model.ask(lambda _: Prompt("", "Go"), Said, use) == "tapped"
    assert "There is no element 9" in endpoint.requests[1].user


@EVERY_PROVIDER
def test_each_provider_gets_its_key_a_shape_and_pictures(connect, endpoint, monkeypatch, provider):
    for name in PROVIDERS[provider].variables[:1]:
        monkeypatch.setenv(name, KEY)
    model = connect(Reply(GOOD, usage=(70, 9)), provider=provider, api_key=None)
    assert ask(model, [b"\xff\xd8\xff\xe0 a picture"]) == WANTED
    (request,) = endpoint.requests
    assert request.key == (KEY if PROVIDERS[provider].variables else "none")
    assert "scripted:8b" in (request.body.get("model") or request.path)
    assert request.schema or request.tools
    assert (request.system, len(request.pictures)) == ("Reply in JSON.", 1)
    assert model.usage == Usage(1, 70, 9)


@pytest.mark.parametrize("provider", ["anthropic", "deepseek", "dashscope"])
def test_a_tool_call_is_read_and_never_forced(connect, endpoint, provider):
    assert ask(connect(Reply(arguments=json.loads(GOOD)), provider=provider)) == WANTED
    assert "tool_choice" not in endpoint.requests[0].body


def test_the_schema_holds_only_the_shape(connect, endpoint):
    ask(connect(GOOD))
    schema = endpoint.requests[0].schema
    assert schema["properties"]["title"] == {"type": "string"}
    assert schema["properties"]["actions"]["items"]["properties"]["tap"] == {"type": "integer"}
    assert not re.search(r"description|default|\$ref", json.dumps(schema))


@pytest.mark.parametrize(
    ("shape", "said"),
    [
        (replies.DecisionReply, {"actions": [{"do": "tap", "element": 7}]}),
        (replies.DecisionReply, {"candidates": [{"action": {"do": "back"}}]}),
        (replies.ReviewReply, {"probe": [{"do": "scroll", "direction": "down"}]}),
        *(
            (replies.AnswerReply, {"answer": answer})
            for answer in ("sunny", 1.5, True, [["a", 1]], [{"tags": ["a"]}], {"price": 3})
        ),
    ],
    ids=str,
)
def test_ollamas_grammar_allows_any_value_where_any_is_meant(connect, shape, said):
    model = connect(script=like_ollama(in_turn(said)), provider="ollama")
    assert model.ask(lambda _: Prompt("", "Go"), shape, lambda reply: reply) == shape(**said)
    assert model.usage.calls == 1


def test_a_model_of_the_responses_api_gets_its_schema_there(endpoint):
    endpoint.script = in_turn(Reply('{"title": "x"}', cut=True), GOOD)
    assert ask(Model("openai:gpt-5-codex", Settings(base_url=endpoint.url), Usage())) == WANTED
    sent = [(request.protocol, request.schema) for request in endpoint.requests]
    assert sent == [("responses", schema_of(Said))] * 2


@EVERY_PROVIDER
def test_only_anthropic_is_told_what_to_cache(connect, endpoint, provider):
    ask(connect(GOOD, provider=provider))
    assert endpoint.requests[0].cached == ("Reply in JSON." if provider == "anthropic" else "")


def test_anthropic_has_room_to_think_before_its_reply(connect):
    model = connect(Reply(GOOD, thinking=12_000), provider="anthropic")
    assert (ask(model), model.usage.calls) == (WANTED, 1)


@pytest.mark.parametrize("finish", ["insufficient_system_resource", "aborted"])
def test_a_reply_that_deepseek_broke_off_is_not_used(connect, finish):
    draft = Reply('Perhaps {"actions": [{"tap": 2}]}, but', finish=finish)
    assert ask(connect(draft, GOOD, provider="deepseek")) == WANTED


def test_a_refusal_points_to_the_setting_that_adds_parameters(connect, tmp_path):
    qwen3 = {"script": like_dashscope(in_turn(GOOD)), "provider": "dashscope"}
    with pytest.raises(SetupError, match="enable_thinking") as raised:
        ask(connect(**qwen3))
    assert "DEJATAP_MODEL_PARAMETERS" in raised.value.fix
    line = 'DEJATAP_MODEL_PARAMETERS={"enable_thinking": false}'
    (tmp_path / ".env").write_text(line, encoding="utf-8")
    assert ask(connect(**qwen3)) == WANTED


@EVERY_PROVIDER
def test_parameters_join_each_request_and_leave_the_rest(connect, endpoint, monkeypatch, provider):
    given = {"max_tokens": 50, "generationConfig": {"seed": 3}}
    monkeypatch.setenv("DEJATAP_MODEL_PARAMETERS", json.dumps(given))
    model = connect(GOOD, provider=provider)
    ask(model)
    model.ask_text(lambda _: Prompt("", "Hello"), str)
    bodies = [request.body for request in endpoint.requests]
    assert [(b["max_tokens"], b["generationConfig"]["seed"]) for b in bodies] == [(50, 3)] * 2
    assert endpoint.requests[0].schema or endpoint.requests[0].tools


def test_each_model_gets_its_own_parameters(endpoint):
    endpoint.script = lambda request: {"fits": False}
    given = {"base_url": endpoint.url, "model_parameters": {"seed": 1}}
    planners = [{}, {"planner_model": "b"}]
    planners.append({"planner_model": "b", "planner_model_parameters": {"seed": 2}})
    for planner in planners:
        Chat("a", Settings(**given, **planner), "", print).confirm("task", "skill", [])
    assert [request.body.get("seed") for request in endpoint.requests] == [1, None, 2]


@pytest.mark.parametrize("given", ["enable_thinking=false", "[1]", '{"stream": true}'])
def test_parameters_that_cannot_work_are_refused(monkeypatch, given):
    monkeypatch.setenv("DEJATAP_MODEL_PARAMETERS", given)
    with pytest.raises(InputError, match="model_parameters"):
        Settings.load()


def test_usage_is_estimated_where_the_endpoint_reports_none(connect):
    model = connect(GOOD)
    ask(model)
    assert model.usage.input > 3000
    assert model.usage.output == estimate_tokens(GOOD) > 0


@EVERY_CLIENT
def test_a_cut_off_reply_is_counted_and_not_used(connect, provider):
    model = connect(Reply('{"title": "x"}', cut=True), GOOD, provider=provider)
    assert (ask(model), model.usage.calls) == (WANTED, 2)


@EVERY_CLIENT
def test_retry_after_is_obeyed_and_reported(connect, endpoint, waits, told, provider):
    busy = Error(429, "Slow down", headers={"Retry-After": 2})
    model = connect(busy, busy, busy, GOOD, provider=provider)
    assert ask(model) == WANTED
    assert (waits, len(endpoint.requests), model.usage.calls) == ([2, 2, 2], 4, 1)
    assert "trying again in 2 s" in told[0]


def test_dashscopes_limit_of_tokens_a_minute_is_waited_out(connect, waits):
    words = (
        "You exceeded your current quota, please check your plan and billing details. "
        "For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit"
    )
    limit = Error(429, words, "insufficient_quota")
    model = connect(script=lambda _: limit if sum(waits) < 60 else GOOD, provider="dashscope")
    assert ask(model) == WANTED


def test_a_wait_of_hours_is_left_to_the_caller(connect, waits):
    with pytest.raises(ModelUnreachable, match="7200"):
        ask(connect(Error(429, "Daily limit", headers={"Retry-After": 7200})))
    assert not waits


@EVERY_CLIENT
def test_only_our_own_retries_reach_a_failing_server(connect, endpoint, waits, provider):
    with pytest.raises(ModelUnreachable):
        ask(connect(Error(503, "Overloaded"), provider=provider))
    assert len(endpoint.requests) == len(waits) + 1 == 5


@pytest.mark.parametrize(
    ("provider", "error"),
    [
        ("openai", Error(400, "Too much.", "context_length_exceeded")),
        ("anthropic", Error(400, "prompt is too long: 9 tokens > 8 maximum")),
        ("gemini", Error(400, "The input exceeds the maximum number of tokens allowed")),
        ("dashscope", Error(400, "Range of input length should be [1, 2000]")),
        ("vllm", Error(400, "This model's maximum context length is 2000 tokens")),
    ],
)
def test_an_overflow_sends_less_from_then_on(connect, endpoint, provider, error):
    model = connect(script=lambda sent: error if len(sent.user) > 1000 else GOOD, provider=provider)
    assert ask(model) == ask(model) == WANTED
    *shrinking, again = [len(request.user) for request in endpoint.requests]
    assert shrinking == sorted(set(shrinking), reverse=True)
    assert again == shrinking[-1] <= 1000


def test_a_request_that_cannot_shrink_is_not_sent_again(connect, endpoint):
    model = connect(Error(400, "Too much.", "context_length_exceeded"))
    with pytest.raises(ModelError, match="too long"):
        model.ask_text(lambda _: Prompt("", "字" * 5000), str)
    assert len(endpoint.requests) == 1


def refuses_schemas(request):
    return Error(400, "response_format json_schema is unavailable") if request.schema else GOOD


def test_a_refused_schema_is_found_out_once_for_each_model(connect, endpoint):
    model = connect(script=refuses_schemas)
    assert ask(model) == ask(model) == ask(connect(script=refuses_schemas)) == WANTED
    ask(connect(script=refuses_schemas, provider="vllm"))
    sent = [bool(request.schema) for request in endpoint.requests]
    assert sent == [True, False, False, False, True, False]


def test_a_damaged_finding_is_made_again(connect, tmp_path):
    ask(connect(script=refuses_schemas))
    (stored,) = (tmp_path / "home" / "models").iterdir()
    stored.write_bytes(b"\xff{")
    assert ask(connect(script=refuses_schemas)) == WANTED
    assert json.loads(stored.read_text(encoding="utf-8"))["format"] == 1


def test_a_server_that_says_nothing_under_a_schema_is_asked_without(connect, endpoint):
    model = connect(script=lambda request: "" if request.schema else GOOD)
    assert ask(model) == ask(model) == WANTED
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize(
    "error",
    [
        Error(400, "unknown variant `image_url`, expected `text`"),
        Error(500, "image input is not supported"),
        Error(400, "Bad request"),
    ],
)
def test_a_text_only_model_is_asked_without_pictures(connect, endpoint, error):
    model = connect(script=lambda request: error if request.pictures else GOOD)
    assert ask(model, [b"picture"]) == WANTED
    assert not model.sees_images
    endpoint.requests.clear()
    ask(model, [b"picture"])
    assert len(endpoint.requests) == 1


def test_one_refused_picture_does_not_blind_a_model_that_sees(connect):
    model = connect(GOOD, Error(400, "The image was blocked"), GOOD)
    assert ask(model, [b"one"]) == ask(model, [b"two"]) == WANTED
    assert model.sees_images


@pytest.mark.parametrize(
    ("provider", "error", "words"),
    [
        ("openai", Error(401, f"Incorrect API key provided: {KEY}"), "DEJATAP_API_KEY"),
        ("anthropic", Error(401, "invalid x-api-key", "authentication_error"), "DEJATAP_API_KEY"),
        ("gemini", Error(400, "API key not valid.", "INVALID_ARGUMENT"), "DEJATAP_API_KEY"),
        ("openai", Error(404, "The model `gpt-image` does not exist", "model_not_found"), "name"),
        ("anthropic", Error(404, "model: scripted", "not_found_error"), "name"),
        ("gemini", Error(404, "models/scripted is not found", "NOT_FOUND"), "name"),
        ("deepseek", Error(400, "Model Not Exist"), "name"),
        ("openai", Error(429, "You exceeded your quota", "insufficient_quota"), "credit"),
        ("deepseek", Error(402, "Insufficient Balance"), "credit"),
        ("vllm", Error(200, body="<html>Hi</html>", headers={"Content-Type": "text/html"}), "/v1"),
        ("vllm", Error(200, body="{}"), "/v1"),
    ],
)
def test_a_wrong_set_up_is_named_after_one_request(connect, endpoint, provider, error, words):
    with pytest.raises(SetupError, match=words) as raised:
        ask(connect(error, provider=provider))
    assert len(endpoint.requests) == 1
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://[", "http://host:port"])
def test_an_address_that_is_no_url_is_named(connect, url):
    with pytest.raises(SetupError, match="not a URL"):
        ask(connect(GOOD, base_url=url))


def test_a_dead_address_is_a_wrong_set_up(connect, waits):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match="Cannot reach"):
            ask(connect(GOOD, base_url=f"http://127.0.0.1:{ours.getsockname()[1]}/v1"))
    assert not waits


@EVERY_CLIENT
def test_an_endpoint_that_has_answered_is_retried_when_it_dies(connect, provider):
    model = connect(GOOD, HANG_UP, GOOD, HANG_UP, provider=provider)
    assert ask(model) == ask(model) == WANTED
    with pytest.raises(ModelUnreachable):
        ask(model)


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda url: monkeypatch.setenv("ALL_PROXY", url)


@EVERY_CLIENT
def test_a_model_is_reached_through_a_socks_proxy(connect, endpoint, proxy, provider):
    with socks_proxy(endpoint) as (port, served):
        proxy(f"socks5://127.0.0.1:{port}")
        assert ask(connect(GOOD, provider=provider)) == WANTED
    assert served


@pytest.mark.parametrize("state", ["closed", "silent"])
@pytest.mark.parametrize("scheme", ["socks", "socks4", "socks5", "http"])
def test_a_proxy_that_cannot_be_used_is_named(connect, proxy, scheme, state):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if state == "silent":
            ours.listen()
        proxy(f"{scheme}://me:hunter2@127.0.0.1:{ours.getsockname()[1]}")
        with pytest.raises(SetupError, match="ALL_PROXY") as raised:
            ask(connect(GOOD, model_timeout=0.1))
    assert "hunter2" not in str(raised.value)


def test_a_silent_endpoint_times_out(connect):
    over = threading.Event()
    with pytest.raises(ModelUnreachable, match="DEJATAP_MODEL_TIMEOUT"):
        ask(connect(script=lambda _: over.wait() and HANG_UP, model_timeout=0.1))
    over.set()


def test_a_missing_key_or_provider_is_named():
    with pytest.raises(SetupError, match="DEEPSEEK_API_KEY"):
        ask(Model("deepseek:any", Settings(), Usage()))
    with pytest.raises(SetupError, match="provider:name"):
        Model("gpt-5", Settings(), Usage())


def test_a_missing_extra_is_named(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_anthropic", None)
    with pytest.raises(SetupError, match=r"pip install .*\[anthropic\]"):
        ask(connect(GOOD, provider="anthropic"))


def test_a_key_in_dotenv_goes_only_to_its_provider(connect, endpoint, tmp_path):
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}\n", encoding="utf-8")
    ask(connect(GOOD, api_key=None))
    ask(Model("qwen3:8b", Settings(base_url=endpoint.url), Usage()))
    assert [request.key for request in endpoint.requests] == [KEY, "none"]
    assert endpoint.requests[1].body["model"] == "qwen3:8b"


def test_a_providers_address_in_dotenv_is_where_its_key_goes(endpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = f"VLLM_BASE_URL={endpoint.url}\nVLLM_API_KEY=mine\n"
    (tmp_path / ".env").write_text(lines, encoding="utf-8")
    endpoint.script = in_turn("hi")
    Model("vllm:any", Settings(), Usage()).ask_text(lambda _: Prompt("", "Hello"), str)
    assert endpoint.requests[0].key == "mine"


def test_any_langchain_model_will_do():
    assert ask(Model(FakeListChatModel(responses=["no", GOOD]), Settings(), Usage())) == WANTED


def test_making_a_model_imports_no_client():
    code = (
        "import sys; from dejatap.reasoning.models import Model;"
        "from dejatap.settings import Settings; Model('openai:gpt-5', Settings(), None);"
        "sys.exit(any(name.startswith(('langchain', 'openai')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_doctor_tells_a_sound_model_from_a_limited_one(endpoint):
    def limited(request):
        return Error(400, "No image input") if request.pictures else "I forget."

    given = Settings(model="scripted", base_url=endpoint.url)
    endpoint.script = sound
    assert [check.ok for check in check_model(given)] == [True] * 4
    endpoint.script = limited
    checks = check_model(given)
    assert [check.ok for check in checks] == [True, False, False, False]
    assert all(check.fix for check in checks[1:])
    endpoint.script = in_turn(Error(401, "No"))
    assert [check.ok for check in check_model(given)] == [False]
    assert [check.ok for check in check_model(Settings())] == [None]


def test_the_doctor_tries_each_schema_on_the_model_that_would_get_it(endpoint):
    endpoint.script = like_ollama(sound)
    checks = check_model(Settings(model="a", reviewer_model="b", base_url=endpoint.url))
    assert all(check.ok for check in checks)
    parts = {"CandidateReply", "GoalReply"}
    shapes = [
        of for name, of in vars(replies).items() if name.endswith("Reply") and name not in parts
    ]
    shapes.append(Written)
    reviewing = (replies.ReviewReply, replies.SettleReply)
    wanted = [("b" if of in reviewing else "a", schema_of(of)) for of in shapes]
    sent = [(each.body["model"], each.schema) for each in endpoint.requests if each.schema]
    assert sorted(sent, key=str) == sorted(wanted, key=str)


def test_the_doctor_fails_a_server_whose_grammar_spoils_an_action(endpoint):
    def spoiling(request):
        spoils = request.schema and "actions" in request.schema["properties"]
        return {"actions": [{"do": {}}]} if spoils else sound(request)

    endpoint.script = spoiling
    given = {"model": "scripted", "base_url": endpoint.url}
    (failed,) = [check for check in check_model(Settings(**given)) if not check.ok]
    assert "only with no schema" in failed.detail
    advised = re.search(r"DEJATAP_MODEL_PARAMETERS='(.*)'", failed.fix)[1]
    assert all(check.ok for check in check_model(Settings(**given, model_parameters=advised)))
