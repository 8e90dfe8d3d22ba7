"""Replaying in a round of a loop: past the handled rows, and no further down than is needed."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from dejatap.agent.learning import NEXT_ITEM
from dejatap.agent.run import Run
from dejatap.skills import replay
from dejatap.skills.replay import Act, Cursor, Judge, Misfit, Move
from dejatap.skills.replay.lists import MOST_GATHERING
from dejatap.skills.skill import Skill


def next_move(run: Run, skill: Skill, cursor: Cursor) -> Move:
    screen = run.watch.screen

    def move_at(cursor: Cursor) -> Move:
        return replay.next_move(skill, cursor, screen, run.camera.fresh)

    rows = [*cursor.search.rows, *((row.title, *row.texts) for row in screen.rows())]
    handled = run.handled.among(text for texts in rows for text in texts)
    skipped = tuple(texts[0] for texts in rows if handled.intersection(texts))
    move = move_at(cursor.but(skip_rows=skipped))
    if isinstance(move, Act) and move.call.action != "scroll":
        choose = skill.steps[move.origin[0]].choose if move.origin else None
        said = {"choose": choose.question if choose else ""}
        return replace(move, call=move.call.model_copy(update=said))
    # What the choice would be if the list ended here.
    here = move.then if isinstance(move, Act) else cursor
    choice = move_at(here.but(skip_rows=(), search=here.search.but(scrolls=sys.maxsize)))
    if not (isinstance(choice, Judge) and choice.kind == "choose"):
        return move
    places = [n for n, texts in enumerate(choice.rows) if handled.isdisjoint(texts)]
    if isinstance(move, Act):
        places = [n for n in places if not _is_cut(n, choice.rows)]
        enough = choice.question == NEXT_ITEM or cursor.search.scrolls >= MOST_GATHERING
        if not (places and enough):
            return move
    return _among(choice, places) if places else Misfit("every row has been handled")


def _is_cut(place: int, rows: Sequence[Sequence[str]]) -> bool:
    """A row at an edge may have lost the text that it would be known by."""
    return place in (0, len(rows) - 1) and len(rows[place]) < max(map(len, rows)) - 1


def _among(choice: Judge, places: list[int]) -> Judge:
    def answered(index: JsonValue) -> Cursor:
        return choice.answered(places[index] if isinstance(index, int) else None)

    return replace(choice, options=[choice.options[n] for n in places], answered=answered)
