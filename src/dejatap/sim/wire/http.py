"""HTTP/1.1 over a stream, with keep-alive, for the servers on the phone."""

from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

from dejatap.sim.wire.stream import Stream


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class Response:
    body: bytes
    status: int = 200
    content_type: str = "application/json"


def serve_http(stream: Stream, answer: Callable[[Request], Response]) -> None:
    while True:
        first, *lines = stream.read_until(b"\r\n\r\n").decode("latin-1").strip().split("\r\n")
        headers = {n.lower(): v.strip() for n, _, v in (line.partition(":") for line in lines)}
        words, length = first.split(), headers.get("content-length", "0")
        if len(words) != 3 or not length.isdecimal():
            stream.write(_encode(Response(b"", 400), keep=False))
            return
        request = Request(words[0], words[1], headers, stream.read(int(length)))
        keep = words[2] == "HTTP/1.1" and headers.get("connection", "").lower() != "close"
        stream.write(_encode(answer(request), keep))
        if not keep:
            return


def _encode(response: Response, keep: bool) -> bytes:
    head = (
        f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}\r\n"
        f"Content-Type: {response.content_type}\r\n"
        f"Connection: {'keep-alive' if keep else 'close'}\r\n"
        f"Content-Length: {len(response.body)}\r\n\r\n"
    )
    return head.encode() + response.body
