"""The answers to "what next?", in the order in which they are asked."""

from dejatap.agent.moves import Policy
from dejatap.agent.policies import (
    obstacles,
    program,
    queue,
    reasoner,
    recovery,
    search,
    skill,
    slips,
)

POLICIES: tuple[Policy, ...] = (
    # What follows from the step that was just taken.
    skill.move_on,
    program.move_on,
    queue.take_stock,
    slips.put_back_switch,
    recovery.go_home,
    # What to do next.
    queue.queued,
    skill.follow,
    program.follow,
    obstacles.clear_the_way,
    skill.rejoin,
    recovery.recover,
    skill.leave,
    search.go_on,
    reasoner.ask_reasoner,
)
