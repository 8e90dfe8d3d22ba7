"""Recognises what stands between a run and its task: loading, pop-ups, errors and walls."""

from dejatap.screen.obstacles.recognition import Obstacle, is_loading, obstacle, retries

__all__ = ["Obstacle", "is_loading", "obstacle", "retries"]
