"""One request and its answer, through a LangChain client."""

import base64
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dejatap.reasoning.models.prompt import Prompt, estimate_tokens
from dejatap.reasoning.models.providers import Way
from dejatap.reasoning.models.replies import Json

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, BaseMessage

_CUT = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "incomplete"}
_BROKEN_OFF = {"insufficient_system_resource", "aborted", "error"}
_WITHHELD = {"content_filter", "refusal", "safety", "recitation", "prohibited_content"}
_ENDINGS = ("finish_reason", "stop_reason", "done_reason", "status")


@dataclass(frozen=True)
class Answer:
    text: str
    flaw: str
    """Why it is not the model's whole reply, if it is not."""
    input: int
    output: int


def best_way(client: "BaseChatModel") -> Way:
    """The way to try first with a client that the caller made."""
    from langchain_core.language_models import BaseChatModel

    if _comes_from(client, "langchain_openai") or _comes_from(client, "langchain_google_genai"):
        return "schema"
    return "plain" if type(client).bind_tools is BaseChatModel.bind_tools else "tools"


def exchange(
    client: "BaseChatModel", prompt: Prompt, way: Way, schema: Json | None, parameters: Json
) -> Answer:
    messages = _messages(prompt, mark_for_cache=_comes_from(client, "langchain_anthropic"))
    options = _options(client, schema if way == "schema" else None, parameters)
    if schema and way == "tools":
        # Never forced: models that think refuse a forced choice.
        tool = {"name": "reply", "description": "Give your reply.", "parameters": schema}
        bound = client.bind_tools([{"type": "function", "function": tool}])
        message = bound.invoke(messages, **options)
    else:
        message = client.invoke(messages, **options)
    text = _text(message, calls_alone=schema is not None)
    counted: dict[str, Any] = dict(message.usage_metadata or {})
    asked = prompt.tokens + (estimate_tokens(json.dumps(schema)) if way != "plain" else 0)
    return Answer(
        text,
        _flaw(message, text),
        counted.get("input_tokens") or asked,
        counted.get("output_tokens") or estimate_tokens(text),
    )


def _comes_from(client: "BaseChatModel", package: str | tuple[str, ...]) -> bool:
    return any(cls.__module__.startswith(package) for cls in type(client).__mro__)


def _options(client: "BaseChatModel", schema: Json | None, parameters: Json) -> Json:
    """The client's keywords that ask for the schema and put the parameters in the body."""
    options: Json = {}
    body = dict(getattr(client, "extra_body", None) or {})
    if schema and _comes_from(client, "langchain_google_genai"):
        options = {"response_mime_type": "application/json", "response_json_schema": schema}
    # Only the client knows which models it sends to OpenAI's Responses API.
    elif schema and client._use_responses_api({}):  # type: ignore[attr-defined]
        wanted = {"type": "json_schema", "name": "reply", "schema": schema, "strict": False}
        parameters = parameters | {"text": {"format": wanted, **(parameters.get("text") or {})}}
    elif schema:
        # Given as a keyword, the SDK raises on a cut-off reply and its usage is lost.
        wanted = {"name": "reply", "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": wanted}
    body = {name: value for name, value in (body | parameters).items() if value is not None}
    if body and _comes_from(client, "langchain_google_genai"):
        return options | {"http_options": {"extra_body": body}}
    if body and _comes_from(client, ("langchain_openai", "langchain_anthropic")):
        return {"extra_body": body}
    return options | body


def _messages(prompt: Prompt, mark_for_cache: bool) -> "list[BaseMessage]":
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

    messages: list[BaseMessage] = []
    if prompt.system:
        # The mark covers the tools and the system's text, which no step changes.
        marked = {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
        messages.append(SystemMessage([marked] if mark_for_cache else prompt.system))
    for said, replied in prompt.history:
        messages += [HumanMessage(said), AIMessage(replied)]
    if not prompt.pictures:
        return [*messages, HumanMessage(prompt.user)]
    parts: list[str | Json] = [
        {"type": "image_url", "image_url": {"url": _url(data)}} for data in prompt.pictures
    ]
    parts.insert(len(parts) if prompt.pictures_first else 0, {"type": "text", "text": prompt.user})
    return [*messages, HumanMessage(parts)]


def _url(picture: bytes) -> str:
    kind = {b"\x89PNG": "png", b"RIFF": "webp"}.get(picture[:4], "jpeg")
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _text(message: "AIMessage", calls_alone: bool) -> str:
    calls = [json.dumps(call["args"], ensure_ascii=False) for call in message.tool_calls]
    calls += [call["args"] or "" for call in message.invalid_tool_calls]
    if calls_alone:
        return "\n".join(calls) or str(message.text)
    # As the model wrote it, before a server such as Ollama took the calls out of its text.
    return str(message.text) + "".join(f"\n<tool_call>{call}</tool_call>" for call in calls)


def _flaw(message: "AIMessage", text: str) -> str:
    endings = {str(message.response_metadata.get(name)).lower() for name in _ENDINGS}
    if endings & _CUT:
        return "it was cut off at the length limit; keep it shorter"
    if endings & _BROKEN_OFF:
        return "the provider broke it off"
    if endings & _WITHHELD or message.additional_kwargs.get("refusal"):
        return "the provider withheld it"
    return "" if text.strip() else "it was empty"
