"""Recognises what stands between a run and its task: loading, pop-ups, errors and walls."""

from dejatap.screen.obstacles.recognition import Obstacle, obstacle, retries

__all__ = ["Obstacle", "obstacle", "retries"]
