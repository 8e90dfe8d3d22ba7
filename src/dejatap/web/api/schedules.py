"""Routes for schedules."""

import time
from dataclasses import replace

from fastapi import APIRouter

from dejatap.agent.ordering import order_of
from dejatap.errors import InputError
from dejatap.jobs.overview import Overview, overview
from dejatap.language.recurrence import Recurrence, recurrence_in
from dejatap.web import shapes
from dejatap.web.api import TheConsole
from dejatap.web.language import said
from dejatap.web.problems import Missing

router = APIRouter(prefix="/schedules", tags=["schedules"])


@router.get("")
def list_schedules(console: TheConsole) -> list[Overview]:
    return [
        replace(each, firings=[replace(one, reason=said(one.reason)) for one in each.firings])
        for each in overview(console.schedules, console.archive, time.time())
    ]


@router.post("", status_code=201)
def add_schedule(console: TheConsole, given: shapes.NewSchedule) -> Overview:
    console.check_alerts(given.notify)
    order = order_of(**given.model_dump(exclude={"cron", "zone", "device"}))
    device = console.phone(given.device).name
    added = console.schedules.add(order, given.cron, time.time(), given.zone, device)
    return next(each for each in list_schedules(console) if each.id == added.id)


@router.post("/offer")
def offer_schedule(given: shapes.Teaching) -> Recurrence | None:
    """What the task says of coming round again, and a guess at its time. It makes nothing."""
    return recurrence_in(given.task)


@router.delete("/{id}", status_code=204)
def remove_schedule(console: TheConsole, id: str) -> None:
    try:
        console.schedules.remove(id)
    except InputError as error:
        raise Missing(error.message) from None
