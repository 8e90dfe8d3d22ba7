"""The routes and the pages as one application."""

import mimetypes
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from dejatap.web.api import memory, phones, runs, schedules, setup, skills
from dejatap.web.console import Console
from dejatap.web.gate import STATIC, Gate
from dejatap.web.problems import explain_errors
from dejatap.web.shapes import Problem

# The largest thing that is sent is a skill with pictures of its targets, a few KB each.
MOST_BODY_BYTES = 2**20


def application(console: Console, token: str) -> ASGIApp:
    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="dejatap",
        version=version("dejatap"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.console = console
    explain_errors(app)
    refused = {"description": "What is wrong, and what to do.", "content": _PROBLEM}
    # The scheme is here for the schema's sake. The gate does the checking.
    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": refused},
    )
    for routes in (runs, phones, skills, memory, schedules, setup):
        api.include_router(routes.router)
    app.include_router(api)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    # Windows' registry may call a script plain text, and a browser then refuses the module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=STATIC))
    return Gate(RequestBodyLimitMiddleware(app, MOST_BODY_BYTES), token)


_PROBLEM = {"application/json": {"schema": Problem.model_json_schema()}}
