"""Asking the person for a yes, through their client and past the assistant."""

import secrets
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from dejatap.errors import InputError
from dejatap.runs.events import Asked

_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Go ahead", "default": False}},
    "required": ["approve"],
}
_NAME = "approval"
MOST_OPEN = 100


def can_ask(context: ServerRequestContext[Any]) -> bool:
    forms = types.ElicitationCapability(form=types.FormElicitationCapability())
    return context.session.check_client_capability(types.ClientCapabilities(elicitation=forms))


async def ask_now(context: ServerRequestContext[Any], asked: Asked) -> bool | None:
    """For clients that take a request in the middle of a call."""
    try:
        said = await context.session.elicit_form(_message(asked), _FORM, context.request_id)
    except MCPError:
        return None
    return _verdict(said)


class Questions:
    """For clients that get the question as a result, and call again with the answer."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, Asked]] = {}

    def put(self, run: str, asked: Asked) -> types.InputRequiredResult:
        token = secrets.token_urlsafe()
        self._open[token] = run, asked
        if len(self._open) > MOST_OPEN:
            del self._open[next(iter(self._open))]
        form = types.ElicitRequestFormParams(message=_message(asked), requested_schema=_FORM)
        return types.InputRequiredResult(
            input_requests={_NAME: types.ElicitRequest(params=form)}, request_state=token
        )

    def take(self, call: types.CallToolRequestParams) -> tuple[str, Asked, bool | None]:
        """An answer counts once."""
        if call.request_state not in self._open:
            raise InputError("That question is no longer open.", fix="Use resume_run.")
        return *self._open.pop(call.request_state), _verdict(
            (call.input_responses or {}).get(_NAME)
        )


def _message(asked: Asked) -> str:
    shown = ["", "The screen shows:", *asked.shown] if asked.shown else []
    return "\n".join([asked.text, *shown])


def _verdict(said: object) -> bool | None:
    """None when the person put the question away, which leaves the run paused."""
    if not isinstance(said, types.ElicitResult) or said.action == "cancel":
        return None
    return said.action == "accept" and (said.content or {}).get("approve") is True
