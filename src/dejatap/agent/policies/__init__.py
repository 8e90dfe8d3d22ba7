"""The answers to "what next?", in the order in which they are asked.

A misfit is a skill's reason why it cannot go on from this screen. Later policies are told it.
"""

from dejatap.agent import hands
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
    # After a step. These mostly pass, having noted what it did.
    skill.move_on,  # moves the place in a list of steps
    program.move_on,  # answers the program's call
    queue.take_stock,  # keeps what it returned; after a failure, drops the rest of its batch
    slips.put_back_switch,  # TAPS a switch that was flipped by mistake
    recovery.go_home,  # presses Home if the app did not open
    # What to do next.
    hands.look,  # after a pause, sees whether a person has reached the goal meanwhile
    queue.queued,  # TAPS what was decided earlier
    skill.follow,  # TAPS the list's due step, or passes with a misfit
    program.follow,  # TAPS what the program asks for
    obstacles.clear_the_way,  # TAPS a pop-up away, waits, or asks for a person
    skill.rejoin,  # after a misfit, finds the step that this screen belongs to
    recovery.recover,  # after a misfit, TAPS or reopens its way back to the skill
    skill.leave,  # after a misfit that nothing mended, hands over to the reasoner
    search.go_on,  # where a line of steps led nowhere, TAPS the best way not yet tried
    reasoner.ask_reasoner,  # TAPS what the model or the rules decide; it never passes
)
