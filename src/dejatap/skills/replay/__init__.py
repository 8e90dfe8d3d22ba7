"""Replay: what a skill does next on a screen. Pure; doubt is a `Misfit`, never a guess."""

from dejatap.skills.replay.cursor import Act, Cursor, Finished, Judge, Misfit, Move, start
from dejatap.skills.replay.rejoining import fitness, next_move, overtaken, rejoin

__all__ = [
    "Act",
    "Cursor",
    "Finished",
    "Judge",
    "Misfit",
    "Move",
    "fitness",
    "next_move",
    "overtaken",
    "rejoin",
    "start",
]
