"""Replay: what a skill does next on a screen. Pure; doubt is a `Misfit`, never a guess."""

from dejatap.memory.replay.cursor import Act, Cursor, Finished, Judge, Misfit, Move, start
from dejatap.memory.replay.rejoining import fitness, next_move, overtaken, rejoin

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
