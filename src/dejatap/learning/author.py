"""From traces to a program: the model writes it, and code keeps it only once it is verified."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from pydantic import ValidationError

from dejatap.actions.call import Call
from dejatap.actions.registry import Registry
from dejatap.language.numbers import unit_beside
from dejatap.language.tasks import read
from dejatap.learning.learner import name_for
from dejatap.learning.pruning import app_launched
from dejatap.learning.rehearsal import Recall
from dejatap.learning.verify import Verdict, verify
from dejatap.reasoning.protocol import Assignment, Written
from dejatap.screen import Element, Locator, Screen, Signature
from dejatap.screen.items import numbered
from dejatap.screen.obstacles import is_loading
from dejatap.screen.states import sample, scaled
from dejatap.skills.replay.seeing import is_launcher
from dejatap.skills.skill import PROGRAM_FORMAT, Skill
from dejatap.skills.slots import SECRET, Slot
from dejatap.skills.trace import Trace
from dejatap.skills.wording import fit, names_in, template_of

MOST_TRIES = 3
MOST_WORDINGS = 5


@dataclass(frozen=True)
class Authored:
    """A skill with the trace as it reads it, or none, and then the verdict says why."""

    skill: Skill | None
    trace: Trace
    verdict: Verdict


class _Unsound(Exception):
    pass


def author(
    assignment: Assignment,
    earlier: Sequence[Trace],
    write: Callable[[Assignment], Written],
    recall: Recall,
) -> Authored:
    """`earlier` are the old program's traces, which its new version must pass too."""
    assignment = replace(assignment, trace=_with_apps_opened(assignment.trace))
    trace, old, actions = assignment.trace, assignment.old, assignment.actions
    if old:
        verdict = verify(old, [trace], actions, recall)
        if not verdict.fault:
            return Authored(old, trace, verdict)
        assignment = replace(assignment, fault=verdict.fault)
    for _ in range(MOST_TRIES):
        written = write(assignment)
        if not written.program.strip():
            return Authored(None, trace, Verdict(written.about or "The model wrote no program."))
        try:
            return _checked(written, assignment, earlier, actions, recall)
        except _Unsound as unsound:
            assignment = replace(assignment, refused=written, fault=str(unsound))
    return Authored(None, trace, Verdict(assignment.fault))


def _with_apps_opened(trace: Trace) -> Trace:
    """An icon is only there on one page of the launcher, and `open_app` works from anywhere."""
    steps, screens = list(trace.steps), trace.screens
    for place, step in enumerate(steps):
        app = app_launched(step.call, screens[place], screens[place + 1 :])
        if app and step.call.action != "open_app" and not step.call.commit:
            opening = Call(action="open_app", args={"app": app})
            steps[place] = replace(step, call=opening, alters=False)
    return trace.model_copy(update={"steps": steps})


def _checked(
    written: Written,
    assignment: Assignment,
    earlier: Sequence[Trace],
    actions: Registry,
    recall: Recall,
) -> Authored:
    trace, old = assignment.trace, assignment.old
    if not old:
        values = {name: slot.value for name, slot in written.slots.items()}
        trace = trace.model_copy(update={"values": values})
    try:
        skill = _skill(written, trace, old)
    except ValidationError as error:
        first = error.errors()[0]
        raise _Unsound(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    verdict = verify(skill, [trace, *earlier], actions, recall)
    if verdict.fault:
        raise _Unsound(verdict.fault)
    return Authored(skill, trace, verdict)


def _skill(written: Written, trace: Trace, old: Skill | None) -> Skill:
    slots = old.slots if old else _slots(written, trace.task)
    says = old.says if old else _wordings(written, trace, slots)
    seen = [s for s in trace.screens if s.app and not is_launcher(s.app)] or trace.screens
    pages = list(old.pages if old else ())
    for screen in seen:
        if not any(page.same_page(screen.signature) for page in pages):
            pages.append(screen.signature)
    controls = {name: _control(name, place, trace) for name, place in written.controls.items()}
    states = {
        name: {state: _sample(name, place, trace) for state, place in places.items()}
        for name, places in written.states.items()
    }
    return Skill(
        format=PROGRAM_FORMAT,
        name=old.name if old else name_for(says[0]),
        app=old.app if old else _first_app(trace, seen),
        app_version=trace.app_version,
        run=trace.run,
        about=written.about or (old.about if old else ""),
        says=says,
        slots=slots,
        program=written.program.strip() + "\n",
        controls=(old.controls if old else {}) | controls,
        states=(old.states if old else {}) | states,
        declared=tuple(dict.fromkeys(s.call.commit for s in trace.steps if s.call.commit)),
        pages=pages,
        row_pages=_row_pages(trace, old.row_pages if old else []),
        layouts=_layouts(trace, old.layouts if old else {}),
    )


def _row_pages(trace: Trace, known: list[Signature]) -> list[Signature]:
    """Not a form that a picker went back to, nor a kind of page that also came untitled."""
    screens, titled, untitled = trace.screens, list(known), []
    for place, step in enumerate(trace.steps):
        before, after, target = screens[place], screens[place + 1], step.call.target
        tapped = target.find(before) if target and step.call.action == "tap" else None
        row = tapped and before.row_of(tapped)
        if not (row and step.took and step.change == "page") or is_loading(after):
            continue
        again = any(after.signature.same_page(each.signature) for each in screens[:place])
        if not after.shows(row.title):
            untitled.append(after.signature)
        elif not (again or any(map(after.signature.same_layout, titled))):
            titled.append(after.signature)
    return [page for page in titled if not any(map(page.same_layout, untitled))]


def _layouts(trace: Trace, known: dict[str, list[str]]) -> dict[str, list[str]]:
    """Only of steps that the tree told all of, with no toast to wait for."""
    layouts = dict(known)
    for step, (before, after) in zip(trace.steps, pairwise(trace.screens), strict=True):
        moved = before.layout != after.layout or step.call.action == "type"
        if step.took and moved and not (step.toast or after.drawn or is_loading(after)):
            layouts[before.layout] = sorted({*layouts.get(before.layout, ()), after.layout})
    return layouts


def _first_app(trace: Trace, seen: list[Screen]) -> str:
    opens = trace.steps and trace.steps[0].call.action == "open_app"
    return trace.screens[1].app if opens else seen[0].app


def _slots(written: Written, task: str) -> dict[str, Slot]:
    slots = {}
    for name, slot in written.slots.items():
        unit = unit_beside(slot.value, task) if slot.type == "number" else ""
        said = slot.model_dump(exclude={"value"}) | {"examples": [slot.value], "unit": unit}
        slots[name] = Slot.model_validate(
            {"secret": True} if SECRET.fullmatch(slot.value) else said
        )
    return slots


def _wordings(written: Written, trace: Trace, slots: dict[str, Slot]) -> list[str]:
    """The user's own, then those of the model's that have the same slots."""
    own = template_of(trace.task, trace.values)
    own = SECRET.sub(lambda found: _slot_of(found[0], trace), own)
    if missing := slots.keys() - set(names_in(own)):
        raise _Unsound(f"The slot {min(missing)} needs a value copied exactly from the task.")
    found = fit(own, trace.task, slots, program=True)
    if not (found and found.plain):
        raise _Unsound(
            f"The wording “{own}” does not give the task's own values back. Each value must be of"
            " its slot's type, and two slots need a word between them: else make them one."
        )
    others = [
        wording
        for wording in written.says
        if sorted(names_in(wording)) == sorted(names_in(own)) and len(read(wording).key) > 3
    ]
    return list(dict.fromkeys([own, *others]))[:MOST_WORDINGS]


def _slot_of(secret: str, trace: Trace) -> str:
    return next((f"{{{name}}}" for name, value in trace.values.items() if value == secret), secret)


def _named(name: str, place: Sequence[int], trace: Trace) -> tuple[Screen, Element]:
    screen = trace.screens[place[0]] if len(place) == 2 and place[0] < len(trace.screens) else None
    element = screen and numbered(screen).element(place[1])
    if not (screen and element):
        raise _Unsound(f"{name} must be [screen, item], as they are numbered.")
    return screen, element


def _sample(name: str, place: Sequence[int], trace: Trace) -> str:
    screen, element = _named(name, place, trace)
    if (picture := trace.picture(place[0])) is None:
        raise _Unsound(f"Screen {place[0]} has no picture to take a state of {name} from.")
    return base64.b64encode(sample(picture, scaled(element.bounds, screen.size, picture))).decode()


def _control(name: str, place: Sequence[int], trace: Trace) -> Locator:
    """The model names an item of a screen, and code writes what finds it again."""
    screen, element = _named(name, place, trace)
    locator = screen.locator(element)
    for slot, value in trace.values.items():
        if value and value in (locator.row, locator.text, locator.desc):
            return locator.requiring(value).map_text(partial(template_of, values={slot: value}))
    return locator.map_text(lambda text: template_of(text, {}))
