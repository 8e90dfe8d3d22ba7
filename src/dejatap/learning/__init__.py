"""Learning: from the steps of a reviewed success to a skill. Pure; it asks no model."""

from dejatap.learning.drafts import Success
from dejatap.learning.learner import learn, learn_plan
from dejatap.learning.recording import steps_of_recording

__all__ = ["Success", "learn", "learn_plan", "steps_of_recording"]
