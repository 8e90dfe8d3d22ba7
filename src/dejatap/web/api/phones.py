"""Routes for seeing a phone, taking it over and teaching it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from dejatap.web import shapes
from dejatap.web.api import PICTURE, TheConsole, as_picture
from dejatap.web.following import run_of
from dejatap.web.phone import Phone

router = APIRouter(tags=["phones"])


def _phone(console: TheConsole, device: str | None = None) -> Phone:
    return console.phone(device)


ThePhone = Annotated[Phone, Depends(_phone)]


@router.get("/devices")
def list_devices(console: TheConsole) -> list[shapes.Device]:
    return console.devices()


@router.get(
    "/screen",
    response_class=Response,
    responses=PICTURE | {204: {"description": "It forbids a capture, or may show a secret."}},
)
def get_screen(phone: ThePhone) -> Response:
    picture = phone.picture()
    return as_picture(picture) if picture else Response(status_code=204)


@router.post("/inputs", status_code=204)
def send_input(phone: ThePhone, given: shapes.Input) -> None:
    """A person's own input, which the guard does not judge. Refused while a run holds the phone."""
    phone.send(given)


@router.post("/teaching", status_code=204)
def begin_teaching(phone: ThePhone, given: shapes.Teaching) -> None:
    """The inputs from now on show how this task is done."""
    phone.begin_teaching(given.task)


@router.post("/teaching/undo", status_code=204)
def undo_step(phone: ThePhone) -> None:
    """Forgets the last step, and goes back if it opened a page."""
    phone.undo()


@router.post("/teaching/save")
def save_teaching(console: TheConsole, phone: ThePhone) -> shapes.Run:
    return run_of(console.archive, console.journal(phone.finish_teaching(console.settings)))


@router.post("/teaching/cancel", status_code=204)
def cancel_teaching(phone: ThePhone) -> None:
    with phone.lock:
        phone.showing = None
