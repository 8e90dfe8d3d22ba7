"""Errors as HTTP answers, each with what happened and what to do."""

import json

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from dejatap.errors import DejatapError, InputError, StoreError
from dejatap.web.language import said

_SEE_THE_SCHEMA = "See /api/openapi.json."


class Missing(InputError):
    """No run, skill, picture or phone has that name."""


class Conflict(DejatapError):
    """A sound request that does not fit how things stand now."""


def problem(status: int, error: str, fix: str = "") -> Response:
    body = json.dumps({"error": said(error), "fix": said(fix)})
    return Response(body, status, media_type="application/json")


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(DejatapError)
    def ours(_: Request, error: DejatapError) -> Response:
        statuses = {Missing: 404, InputError: 400, StoreError: 503}
        status = next((code for kind, code in statuses.items() if isinstance(error, kind)), 409)
        return problem(status, error.message, error.fix)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        # The value is not repeated: it may be a password that was meant for the phone.
        first = error.errors()[0]
        return problem(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", _SEE_THE_SCHEMA)

    @app.exception_handler(HTTPException)
    def unrouted(_: Request, error: HTTPException) -> Response:
        answer = problem(error.status_code, f"{error.detail}.", _SEE_THE_SCHEMA)
        answer.headers.update(error.headers or {})
        return answer
