"""Routes for lessons, preferences and app maps."""

from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter

from dejatap.errors import InputError
from dejatap.memory.maps import AppMap
from dejatap.screen import Signature
from dejatap.web import shapes, telling
from dejatap.web.api import TheConsole
from dejatap.web.console import Console
from dejatap.web.language import said
from dejatap.web.problems import Missing

router = APIRouter(prefix="/memory", tags=["memory"])


@router.get("")
def get_memory(console: TheConsole) -> shapes.Memory:
    memory = console.memory
    return shapes.Memory(
        lessons=[
            shapes.Lesson(**asdict(each), app_name=console.app_name(each.app))
            for each in reversed(memory.lessons.all())
        ],
        preferences=memory.preferences.all(),
        maps=[_map(console, each) for each in memory.maps.all()],
    )


@router.get("/maps/{app:path}")
def get_pages(console: TheConsole, app: str) -> list[shapes.Page]:
    """The title and picture of each screen of the app's map, where a recent run has them."""
    if known := console.memory.maps.get(app):
        return telling.pages_of(console.archive, known)
    raise Missing(f"There is no map of {app!r}.")


@router.delete("/{kind}/{id:path}", status_code=204)
def forget(console: TheConsole, kind: Literal["lessons", "preferences", "maps"], id: str) -> None:
    try:
        getattr(console.memory, kind).forget(id)
    except InputError as error:
        raise Missing(error.message) from None


def _map(console: Console, known: AppMap) -> shapes.AppMap:
    screens = known.screens

    def number(page: Signature) -> int:
        return max(range(len(screens)), key=lambda n: page.likeness(screens[n]))

    ways = {(number(way.start), number(way.end), said(way.call.describe())) for way in known.ways}
    return shapes.AppMap(
        app=known.app,
        app_name=console.app_name(known.app),
        screens=len(screens),
        ways=[shapes.Way(start=start, end=end, action=call) for start, end, call in sorted(ways)],
        popups=[popup.way_out.describe() for popup in known.popups],
    )
