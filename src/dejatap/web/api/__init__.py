"""The routes under /api."""

from typing import Annotated, Any

from fastapi import Depends, Request, Response

from dejatap.web.console import Console


async def _console(request: Request) -> Console:
    console: Console = request.app.state.console
    return console


TheConsole = Annotated[Console, Depends(_console)]
_SIGNATURES = {b"\x89PNG": "image/png", b"RIFF": "image/webp"}
PICTURE: dict[int | str, dict[str, Any]] = {
    200: {"content": {kind: {} for kind in (*_SIGNATURES.values(), "image/jpeg")}}
}


def as_picture(data: bytes) -> Response:
    return Response(data, media_type=_SIGNATURES.get(data[:4], "image/jpeg"))
