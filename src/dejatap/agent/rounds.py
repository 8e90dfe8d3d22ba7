"""Replaying in a round of a loop: past the handled rows, and no further down than is needed."""

import sys
from dataclasses import replace

from pydantic import JsonValue

from dejatap.agent.handled import steady
from dejatap.agent.learning import _NEXT_ITEM
from dejatap.agent.run import Run
from dejatap.memory import replay
from dejatap.memory.replay import Act, Cursor, Judge, Misfit, Move
from dejatap.memory.replay.lists import MOST_GATHERING
from dejatap.memory.skill import Skill
from dejatap.screen import fold

Texts = tuple[str, ...]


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
    options = [choice.answered(n).search.chosen or () for n in range(len(choice.options))]
    places = [n for n, texts in enumerate(options) if not handled.intersection(texts)]
    if isinstance(move, Act):
        places = [n for n in places if not _is_cut(n, options)]
        enough = choice.question == _NEXT_ITEM or cursor.search.scrolls >= MOST_GATHERING
        if not (places and enough):
            return move
    return _among(choice, places) if places else Misfit("every row has been handled")


def _is_cut(place: int, rows: list[Texts]) -> bool:
    """A row at an edge may have lost the text that it would be known by."""
    return place in (0, len(rows) - 1) and len(rows[place]) < max(map(len, rows)) - 1


def _among(choice: Judge, places: list[int]) -> Judge:
    def answered(index: JsonValue) -> Cursor:
        cursor = choice.answered(places[index] if isinstance(index, int) else None)
        # Between the choice and the tap, the row's age and likes may change.
        texts = cursor.search.chosen or ()
        kept = tuple(text for text in texts if steady(text) == fold(text)) or texts
        return cursor.but(search=cursor.search.but(chosen=kept))

    return replace(choice, options=[choice.options[n] for n in places], answered=answered)
