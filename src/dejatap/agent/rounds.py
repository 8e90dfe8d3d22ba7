"""Replaying in a round of a loop: past the handled rows, and no further down than is needed."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from dejatap.agent.learning import NEXT_ITEM
from dejatap.agent.run import Run
from dejatap.skills import replay
from dejatap.skills.replay import Act, Cursor, Judge, Misfit, Move
from dejatap.skills.replay.lists import LONGEST_OPTION, MOST_GATHERING
from dejatap.skills.skill import Skill

TELLING_LENGTH = LONGEST_OPTION // 2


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
    places = [n for n, option in enumerate(choice.options) if not _holds(option, handled)]
    if isinstance(move, Act):
        places = [n for n in places if not _is_cut(n, choice.options)]
        enough = choice.question == NEXT_ITEM or cursor.search.scrolls >= MOST_GATHERING
        if not (places and enough):
            return move
    return _among(choice, places) if places else Misfit("every row has been handled")


def _holds(option: str, texts: set[str]) -> bool:
    """An option is a row's texts with bars between them, cut short where they are long."""
    return any(f" | {text} | "[:TELLING_LENGTH] in f" | {option} | " for text in texts)


def _is_cut(place: int, options: Sequence[str]) -> bool:
    """A row at an edge may have lost the text that it would be known by."""
    texts = [option.count(" | ") for option in options]
    return place in (0, len(options) - 1) and texts[place] < max(texts) - 1


def _among(choice: Judge, places: list[int]) -> Judge:
    def answered(index: JsonValue) -> Cursor:
        return choice.answered(places[index] if isinstance(index, int) else None)

    return replace(choice, options=[choice.options[n] for n in places], answered=answered)
