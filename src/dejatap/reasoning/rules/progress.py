"""Works out from the steps so far, whoever chose them, which instruction is due."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dejatap.actions.call import Call
from dejatap.actions.taken import Taken
from dejatap.reasoning.rules import finding
from dejatap.reasoning.rules.instructions import OPENING, Instruction
from dejatap.screen import Screen, fold
from dejatap.screen.text import same_text

KEYS = ("back", "home", "enter")
SWITCHING = {"switch_on": True, "switch_off": False, "open_or_on": True}


@dataclass
class Progress:
    done: int = 0
    """How many instructions have been carried out."""
    last: Taken | None = None
    """The step that completed the last of them, where it took one."""
    since: list[Taken] = field(default_factory=list)

    def advance(self, by: Taken | None) -> None:
        self.done, self.last, self.since = self.done + 1, by, []


def took_effect(step: Taken) -> bool:
    return step.verdict in ("success", "progress")


def typed(instruction: Instruction, steps: Sequence[Taken]) -> bool:
    return any(_types(step.call, instruction.text) and step.verdict != "wrong" for step in steps)


def progress_of(plan: Sequence[Instruction], steps: Sequence[Taken], screen: Screen) -> Progress:
    progress = Progress()
    for step in _since_restart(steps):
        if progress.done == len(plan):
            break
        _pass_what_held(plan, progress, step.call)
        # Another's launch may be of any app, and no later instruction would show that up.
        unchecked = (
            step.call.action == "open_app" and not step.own and progress.done + 1 == len(plan)
        )
        counts = took_effect(step) and not unchecked
        if counts and _completes(plan[progress.done], step.call, progress.since):
            progress.advance(step)
        else:
            progress.since.append(step)
    while progress.done < len(plan):
        due = plan[progress.done]
        # A switch that is right already still gets its step, or a skill would learn to skip it.
        alone = len(plan) == 1 and due.kind in SWITCHING
        idle = _idle_step(due, progress.since)
        if not ((alone or idle or due.kind == "show") and holds(due, screen, idle)):
            break
        progress.advance(idle)
    return progress


def holds(instruction: Instruction, screen: Screen, step: Taken | None) -> bool:
    """Whether the screen itself shows what the instruction, or the step for it, is after."""
    action = step.call.action if step else ""
    if step and action == "open_app":
        return str(step.call.args.get("app")).partition("/")[0] == screen.app
    if instruction.kind in SWITCHING and action in ("", "set"):
        return finding.is_on(screen, instruction.name) is SWITCHING[instruction.kind]
    if instruction.kind in ("show", "search"):
        return screen.shows(instruction.text)
    if instruction.kind == "type":
        fields = [element for element in screen.elements if element.editable]
        return any(e.password or same_text(e.value, instruction.text) for e in fields)
    labels = finding.named(screen, instruction.name) if action == "tap" else []
    return any(e.selected for label in labels for e in (label, *label.ancestors(2)))


def _since_restart(steps: Sequence[Taken]) -> list[Taken]:
    """Closing the app undoes the way so far, and going back into it follows no instruction."""
    kept: list[Taken] = []
    opened = None
    for step in steps:
        if step.call.action == "close_app":
            kept, opened = [], None
        elif step.call.action == "open_app" and took_effect(step):
            if step.call.args != opened or (step.own and kept and not kept[-1].own):
                kept.append(step)
            opened = step.call.args
        else:
            kept.append(step)
            opened = None if step.call.action == "press" else opened
    return kept


def _pass_what_held(plan: Sequence[Instruction], progress: Progress, call: Call) -> None:
    """An instruction that changed nothing counts as met once the next one has been started."""
    if _serves(plan[progress.done], call, progress.since):
        return
    for index in range(progress.done, len(plan) - 1):
        since = progress.since if index == progress.done else []
        if plan[index].kind != "show" and not _idle_step(plan[index], since):
            return
        if _serves(plan[index + 1], call, []):
            progress.done, progress.since = index + 1, []
            return


def _idle_step(instruction: Instruction, since: Sequence[Taken]) -> Taken | None:
    idle = (
        step
        for index, step in enumerate(since)
        if step.verdict == "no_change" and _completes(instruction, step.call, since[:index])
    )
    return next(idle, None)


def _serves(instruction: Instruction, call: Call, since: Sequence[Taken]) -> bool:
    if call.action == "scroll_to":
        return call.args.get("text") in (instruction.text, finding.bare(instruction.name))
    starts_search = instruction.kind == "search" and _types(call, instruction.text)
    return starts_search or _completes(instruction, call, since)


def _completes(instruction: Instruction, call: Call, since: Sequence[Taken]) -> bool:
    kind, label = instruction.kind, call.target.label if call.target else ""
    on_it = bool(instruction.name) and _aims_at(call, instruction.name)
    match call.action:
        case "open_app":
            return kind in OPENING
        case "set":
            return on_it and call.args.get("on") is SWITCHING.get(kind)
        case "type":
            return kind == "type" and _types(call, instruction.text)
        case "scroll_to":
            return kind == "show" and fold(str(call.args.get("text"))) == fold(instruction.text)
        case "press" if kind == "search":
            return call.args.get("key") == "enter" and typed(instruction, since)
        case "press":
            return call.args.get("key") == kind
        case "tap" if kind == "search":
            return finding.is_submit(label) and typed(instruction, since)
        case "tap" if kind == "cart":
            return call.target is not None and finding.is_cart(label or call.target.locator.id)
        case "tap":
            return on_it and kind in ("tap", *OPENING)
    return call.action == kind and (on_it or kind == "scroll")


def _aims_at(call: Call, name: str) -> bool:
    if call.target is None:
        return False
    locator = call.target.locator
    labels = [call.target.label, locator.text, locator.desc]
    # A bare switch is named by its row, and a search bar by its id.
    labels.append(locator.row if call.action == "set" else "")
    if finding.means_search(name) and finding.says_search(f"{call.target.label} {locator.id}"):
        return True
    return any(finding.mentions(label, name) for label in labels if label)


def _types(call: Call, text: str) -> bool:
    return call.action == "type" and fold(str(call.args.get("text"))) == fold(text)
