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


def exchange(client: "BaseChatModel", prompt: Prompt, way: Way, schema: Json | None) -> Answer:
    messages = _messages(prompt)
    if schema is None or way == "plain":
        message = client.invoke(messages)
    elif way == "tools":
        # Never forced: models that think refuse a forced choice.
        tool = {"name": "reply", "description": "Give your reply.", "parameters": schema}
        message = client.bind_tools([{"type": "function", "function": tool}]).invoke(messages)
    else:
        message = client.invoke(messages, **_schema_options(client, schema))
    text = _text(message)
    counted: dict[str, Any] = dict(message.usage_metadata or {})
    asked = prompt.tokens + (estimate_tokens(json.dumps(schema)) if way != "plain" else 0)
    return Answer(
        text,
        _flaw(message, text),
        counted.get("input_tokens") or asked,
        counted.get("output_tokens") or estimate_tokens(text),
    )


def _comes_from(client: "BaseChatModel", package: str) -> bool:
    return any(cls.__module__.startswith(package) for cls in type(client).__mro__)


def _schema_options(client: "BaseChatModel", schema: Json) -> dict[str, Any]:
    if _comes_from(client, "langchain_google_genai"):
        return {"response_mime_type": "application/json", "response_json_schema": schema}
    # Given as `response_format`, the SDK raises on a cut-off reply and its usage is lost.
    wanted = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    return {
        "extra_body": {**(getattr(client, "extra_body", None) or {}), "response_format": wanted}
    }


def _messages(prompt: Prompt) -> "list[BaseMessage]":
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

    messages: list[BaseMessage] = [SystemMessage(prompt.system)] if prompt.system else []
    for said, replied in prompt.history:
        messages += [HumanMessage(said), AIMessage(replied)]
    if not prompt.pictures:
        return [*messages, HumanMessage(prompt.user)]
    parts: list[str | Json] = [{"type": "text", "text": prompt.user}]
    parts += [{"type": "image_url", "image_url": {"url": _url(data)}} for data in prompt.pictures]
    return [*messages, HumanMessage(parts)]


def _url(picture: bytes) -> str:
    kind = {b"\x89PNG": "png", b"RIFF": "webp"}.get(picture[:4], "jpeg")
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _text(message: "AIMessage") -> str:
    calls = [json.dumps(call["args"], ensure_ascii=False) for call in message.tool_calls]
    calls += [call["args"] or "" for call in message.invalid_tool_calls]
    return "\n".join(calls) or str(message.text)


def _flaw(message: "AIMessage", text: str) -> str:
    endings = {str(message.response_metadata.get(name)).lower() for name in _ENDINGS}
    if endings & _CUT:
        return "it was cut off at the length limit; keep it shorter"
    if endings & _WITHHELD or message.additional_kwargs.get("refusal"):
        return "the provider withheld it"
    return "" if text.strip() else "it was empty"
