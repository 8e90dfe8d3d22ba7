"""Who gets in: this computer, the console's own pages, and only with the token."""

import hmac
import re
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dejatap.web.language import ASKED
from dejatap.web.problems import problem

STATIC = Path(__file__).parent / "static"
# Any port, so that an SSH tunnel works. A name that a stranger's DNS points here does not.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:;"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        ASKED.set(request.headers.get("accept-language", ""))
        answer = self._refusal(request) or self.app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if not _LOOPBACK.fullmatch(host):
            return problem(403, "That Host is not this computer.", "Use 127.0.0.1 or localhost.")
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return problem(403, "Pages of another Origin may not call this.", "Use the console.")
        # These are the package's own scripts and styles. They hold nothing of the user's.
        if path.startswith("/static/") or self._has_token(request):
            return None
        if path == "/":
            refusal: Response = FileResponse(STATIC / "locked.html", 401)
        else:
            fix = "Send the one in the link that `dejatap serve` printed, as a bearer token."
            refusal = problem(401, "The token is missing or wrong.", fix)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _has_token(self, request: Request) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        return hmac.compare_digest(given.strip().encode(), self.token.encode())
