"""The model that every agent calls: OpenAI's protocol on loopback, streamed or whole."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.race.models import Model, is_for_learning
from tests.support.endpoint import Request


class Endpoint(ThreadingHTTPServer):
    """It is also each lane's web proxy, which notes and refuses whatever it is asked for."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.refused: list[str] = []
        self.play(None, 0)
        threading.Thread(target=self.serve_forever, args=(0.2,), daemon=True).start()

    def play(self, model: Model | None, delay: float) -> None:
        """With no model, a call is counted and fails."""
        self.model, self.delay = model, delay
        self.requests: list[Request] = []
        self.learning: list[float] = []
        """When each request to write a program came, which is after the run's result."""

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_CONNECT(self) -> None:
        self.server.refused.append(self.path)
        self.send_error(403)

    do_GET = do_CONNECT

    def do_POST(self) -> None:
        if self.path != "/v1/chat/completions":
            self.do_CONNECT()
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request := Request(self.path, {}, body))
        if is_for_learning(request):
            self.server.learning.append(time.monotonic())
        if self.server.model is None:
            self._send(400, json.dumps({"error": {"message": "This lane has no model."}}))
            return
        message = {"role": "assistant", "content": self.server.model(request)}
        time.sleep(self.server.delay)
        head = {"id": "1", "created": 0, "model": "scripted"}
        choice = {"index": 0, "finish_reason": "stop"}
        if body.get("stream"):
            chunk = {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
            self._send(200, f"data: {json.dumps(head | chunk)}\n\ndata: [DONE]\n\n", streamed=True)
        else:
            whole = {"object": "chat.completion", "choices": [choice | {"message": message}]}
            self._send(200, json.dumps(head | whole))

    def _send(self, status: int, text: str, streamed: bool = False) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass
