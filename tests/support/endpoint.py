"""A scripted model endpoint on loopback, speaking OpenAI's, Anthropic's and Gemini's protocols.

with Endpoint(lambda request: {"word": "hi"}) as endpoint:    # or Endpoint(in_turn(a, b))
    Settings(model="scripted", base_url=endpoint.url)
    endpoint.requests[0].user

A script returns text, a dict or list (sent as JSON text), a `Reply` or an `Error`.
`like_ollama` and `like_dashscope` wrap a script in the habits of those servers.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from jsonschema import Draft202012Validator


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def protocol(self):
        if ":generateContent" in self.path:
            return "gemini"
        if self.path.endswith("/responses"):
            return "responses"
        return "anthropic" if "/messages" in self.path else "openai"

    @property
    def turns(self):
        """(role, parts) for every message, the system's first."""
        body = self.body
        system = body.get("system") or body.get("systemInstruction", {}).get("parts")
        turns = [("system", system)] if system else []
        for message in body.get("messages") or body.get("input") or body.get("contents", []):
            turns.append((message["role"], message.get("content") or message.get("parts", [])))
        return [(role, [{"text": of}] if isinstance(of, str) else of) for role, of in turns]

    @property
    def system(self):
        return "\n".join(_text(parts) for role, parts in self.turns if role == "system")

    @property
    def user(self):
        """The text of the last message."""
        return _text(self.turns[-1][1])

    @property
    def text(self):
        return "\n".join(_text(parts) for _, parts in self.turns)

    @property
    def pictures(self):
        return [part for _, parts in self.turns for part in parts if "text" not in part]

    @property
    def schema(self):
        wanted = self.body.get("response_format", {}).get("json_schema", {}).get("schema")
        wanted = wanted or self.body.get("text", {}).get("format", {}).get("schema")
        return wanted or self.body.get("generationConfig", {}).get("responseJsonSchema")

    @property
    def cached(self):
        """The text that Anthropic would cache: all up to the last part that is marked."""
        parts = [part for _, parts in self.turns for part in parts]
        marked = [at + 1 for at, part in enumerate(parts) if "cache_control" in part]
        return _text(parts[: max(marked, default=0)])

    @property
    def tools(self):
        return self.body.get("tools", [])

    @property
    def key(self):
        given = self.headers.get("x-api-key") or self.headers.get("x-goog-api-key")
        return given or self.headers.get("authorization", "").removeprefix("Bearer ")


@dataclass
class Reply:
    text: str = ""
    arguments: dict | str | None = None
    """Makes it a tool call."""
    cut: bool = False
    usage: tuple[int, int] | None = None
    thinking: int = 0
    """Tokens spent before the reply, which count against the request's `max_tokens`."""
    finish: str | None = None
    """A `finish_reason` of the server's own."""


@dataclass
class Error:
    status: int
    message: str = ""
    code: str | None = None
    headers: dict = field(default_factory=dict)
    body: str | None = None
    """Sent in place of the provider's error object."""


HANG_UP = object()


def in_turn(*replies):
    """A script that gives each reply once, and the last one from then on."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def like_ollama(script):
    """Ollama holds a reply to llama.cpp's grammar, and moves a <tool_call> out of the text."""

    def answer(request):
        reply = script(request)
        if isinstance(reply, dict) and request.schema:
            reply = json.loads(json.dumps(reply))
            grammar = Draft202012Validator(_as_llama_cpp_reads(request.schema))
            for error in list(grammar.iter_errors(reply)):
                *way, last = error.absolute_path
                holder = reply
                for step in way:
                    holder = holder[step]
                holder[last] = {}
        if isinstance(reply, str) and (
            call := re.search("<tool_call>(.*)</tool_call>", reply, re.S)
        ):
            return Reply(reply[: call.start()].rstrip(), json.loads(call[1])["arguments"])
        return reply

    return answer


def _as_llama_cpp_reads(schema):
    """Its converter takes the empty schema for an object (examples/json_schema_to_grammar.py)."""
    if isinstance(schema, dict):
        return {key: _as_llama_cpp_reads(of) for key, of in schema.items()} or {"type": "object"}
    return [*map(_as_llama_cpp_reads, schema)] if isinstance(schema, list) else schema


def like_dashscope(script):
    """As DashScope serves the open Qwen3 models."""
    words = "parameter.enable_thinking must be set to false for non-streaming calls"
    refusal = Error(400, words, "invalid_parameter_error")
    return lambda request: refusal if request.body.get("enable_thinking", True) else script(request)


def sound(request):
    """A script that passes each of the doctor's trials."""
    if request.pictures:
        return "red green blue yellow"
    if sample := re.search(r"\{.*\}", request.user):
        return json.loads(sample[0])
    code = re.search(r"\d{6}", request.user)
    return code[0] if code else "ready"


class Endpoint:
    def __init__(self, script):
        self.script = script
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.endpoint.requests.append(request)
        reply = _refusal(request) or self.server.endpoint.script(request)
        if reply is HANG_UP:
            return
        if isinstance(reply, Error):
            self._send(
                reply.status, reply.body or json.dumps(_error(request, reply)), reply.headers
            )
            return
        if not isinstance(reply, Reply):
            reply = Reply(
                reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
            )
        if reply.thinking > body.get("max_tokens", reply.thinking):
            reply = Reply(cut=True)
        self._send(200, json.dumps(_SHAPES[request.protocol](reply)), {})

    def _send(self, status, text, headers):
        data = text.encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        try:
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The client timed out first.

    def log_message(self, *_):
        pass


def _text(parts):
    return "\n".join(part["text"] for part in parts if "text" in part)


def _refusal(request):
    if request.protocol == "responses" and "response_format" in request.body:
        words = "Unsupported parameter: 'response_format'. It has moved to 'text.format'."
        return Error(400, words, "unsupported_parameter")
    return None


def _error(request, error):
    if request.protocol == "anthropic":
        return {"type": "error", "error": {"type": error.code, "message": error.message}}
    if request.protocol == "gemini":
        return {"error": {"code": error.status, "message": error.message, "status": error.code}}
    return {"error": {"message": error.message, "type": "error", "code": error.code}}


def _openai(reply):
    message, finish = {"role": "assistant", "content": reply.text}, "stop"
    if (given := reply.arguments) is not None:
        call = {
            "name": "reply",
            "arguments": given if isinstance(given, str) else json.dumps(given),
        }
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": call}]
        finish = "tool_calls"
    finish = "length" if reply.cut else reply.finish or finish
    choice = {"index": 0, "message": message, "finish_reason": finish}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
    if reply.usage:
        asked, said = reply.usage
        body["usage"] = {
            "prompt_tokens": asked,
            "completion_tokens": said,
            "total_tokens": asked + said,
        }
    return body | {"choices": [choice]}


def _responses(reply):
    status = "incomplete" if reply.cut else "completed"
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    message = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
    body = {"id": "resp_1", "object": "response", "created_at": 0, "model": "scripted"}
    return body | {"status": status, "output": [message | {"status": status}]}


def _anthropic(reply):
    block, stop = {"type": "text", "text": reply.text}, "end_turn"
    if reply.arguments is not None:
        block = {"type": "tool_use", "id": "toolu_1", "name": "reply", "input": reply.arguments}
        stop = "tool_use"
    asked, said = reply.usage or (0, 0)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [block],
        "stop_reason": "max_tokens" if reply.cut else stop,
        "usage": {"input_tokens": asked, "output_tokens": said},
    }


def _gemini(reply):
    content = {"role": "model", "parts": [{"text": reply.text}]}
    asked, said = reply.usage or (0, 0)
    return {
        "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if reply.cut else "STOP"}],
        "usageMetadata": {
            "promptTokenCount": asked,
            "candidatesTokenCount": said,
            "totalTokenCount": asked + said,
        },
    }


_SHAPES = {"openai": _openai, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
