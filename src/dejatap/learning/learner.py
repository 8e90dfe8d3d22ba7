"""The stages of learning, in order."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence

from dejatap.language.dates import is_day
from dejatap.language.text import QUOTATION
from dejatap.language.words import LEARNING
from dejatap.learning import pruning
from dejatap.learning.drafts import Draft, NeedsProgram, Success, Unsafe
from dejatap.learning.guesses import guesses_of
from dejatap.learning.mending import mended, replayed
from dejatap.learning.rounds import with_loops
from dejatap.learning.secrets import without_secrets
from dejatap.learning.signs import Ending
from dejatap.learning.turning import with_pages_folded
from dejatap.learning.values import Values, plan_values, trace
from dejatap.learning.writing import Writer
from dejatap.screen.text import says
from dejatap.skills.replay.seeing import is_launcher
from dejatap.skills.skill import Flaw, Skill
from dejatap.skills.slots import SECRET, Slot
from dejatap.skills.steps import Question, Step
from dejatap.skills.wording import names_in

LONGEST_NAME = 40
_FIELD = re.compile(r"\{[^{}]*\}")
log = logging.getLogger(__name__)


def learn(success: Success, tell: Callable[[str], None] = lambda why: None) -> Skill | None:
    """The skill that repeats this success, or None when there is nothing safe to learn."""
    try:
        return _learn(success)
    except Unsafe as reason:
        if isinstance(reason, NeedsProgram):
            tell(f"No list of steps was learned: {reason}.")
        log.info("Nothing was learned: %s.", reason)
        return None


def learn_plan(
    task: str, goals: Sequence[str], values: Mapping[str, str], run: str = ""
) -> Skill | None:
    """The skill whose steps are these goals. One goal alone is no plan."""
    if len(goals) < 2 or not all(goal.strip() for goal in (task, *goals)):
        return None
    try:
        traced = plan_values(task, goals, values)
    except Unsafe as reason:
        log.info("No plan was learned: %s.", reason)
        return None
    wording = traced.wording(task)
    steps = [Step(do=traced.put(goal)) for goal in goals]
    return Skill(name=name_for(wording), says=[wording], slots=traced.slots, steps=steps, run=run)


def _learn(success: Success) -> Skill:
    old = success.mends
    drafts, secrets = without_secrets(pruning.drafts_of(success.steps), success.task)
    drafts = replayed(drafts, old) if old else drafts
    drafts = pruning.with_scrolls_folded(pruning.with_apps_opened(drafts))
    drafts = with_pages_folded(drafts, success.task, guesses_of(success, drafts).values())
    drafts = pruning.without_detours(with_loops(drafts, success.task), success)
    acting = [draft for draft in drafts if draft.action != "read"]
    if not any(_did_something(draft) for draft in acting):
        raise Unsafe("the task needed no step")
    only_leaves = all(d.action == "press" for d in acting) and is_launcher(acting[-1].after.app)
    if only_leaves and not (success.by_rules or success.recorded or success.in_a_plan):
        raise Unsafe("it only went to the home screen")
    values = trace(success, drafts, secrets)
    writer = Writer(success.task, values)
    steps = mended(old, drafts, writer) if old else writer.all_steps(drafts)
    if not old:
        _refuse_to_guess(success, steps)
    ending = Ending(success, acting, steps, values)
    signs = old.done_when if old and ending.hold(old.done_when) else ending.signs()
    if success.question and not (old and steps[-1].read):
        question = values.put_in_question(success.question)
        read = Question(question=question, name=values.add_variable("answer", ""))
        steps.append(Step(read=read, page=acting[-1].after.signature))
    slots = _slots(old.slots if old else values.slots, steps)
    wordings = old.says if old else [_wording(success.task, values, slots)]
    skill = Skill.model_construct(
        name=old.name if old else name_for(wordings[0]),
        app=old.app if old else _app(acting),
        app_version=success.app_version,
        intent=success.intent or (old.intent if old else ""),
        tags=old.tags if old else _tags(steps),
        run=success.run,
        by_rules=success.by_rules,
        says=wordings,
        slots=slots,
        steps=steps,
        done_when=signs,
    )
    try:
        return skill.check_names()
    except Flaw as flaw:
        raise Unsafe(f"a step {flaw}") from None


def _refuse_to_guess(success: Success, steps: list[Step]) -> None:
    """A list of steps takes one way and types fixed texts, whatever the data is."""
    task = QUOTATION.sub(" ", success.task)
    for step in steps:
        task = task.replace(step.type.text, " ") if step.type else task
    for value in success.values.values():
        task = task.replace(value, " ")
    if LEARNING.mentions("condition", task):
        raise NeedsProgram("the task has a condition, and this run met only one side of it")
    actions = {step.call.action for step in success.steps}
    gathers = success.question and LEARNING.mentions("every", task) and "scroll" in actions
    if gathers or "read_list" in actions:
        raise NeedsProgram("the task reads a list, which may have another length next time")
    for call in (inner.call for step in steps for inner in step.walk() if inner.call):
        alert = str(call.args.get("text")) if call.action == "notify" else ""
        if not all(says([success.task], own) for own in _FIELD.split(alert) if own.strip()):
            raise NeedsProgram("the alert's words are about this run, and may not hold next time")
    for place, taken in enumerate(success.steps):
        text = str(taken.call.args.get("text", "")) if taken.call.action == "type" else ""
        fixed = any(inner.type and inner.type.text == text for s in steps for inner in s.walk())
        if not fixed or says([success.task], text):
            continue
        figures = [n for n in re.findall(r"\d[\d,.]*\d", text) if n not in success.task]
        earlier = [step.before for step in success.steps[: place + 1]]
        if is_day(text) or any(screen.shows(n) for screen in earlier for n in figures):
            raise NeedsProgram(f"“{text}” was typed, which may not hold next time")


def _did_something(draft: Draft) -> bool:
    return draft.action not in ("set", "open_app") or draft.effect != "none"


def _slots(traced: Mapping[str, Slot], steps: list[Step]) -> dict[str, Slot]:
    """Those that a step uses, and one for each secret."""
    texts = [text for step in steps for text in step.texts()]
    used = {name for text in texts for name in names_in(text)}
    secrets = [found[len("{secret:") : -1] for text in texts for found in SECRET.findall(text)]
    return {name: Slot(secret=True) for name in secrets if name.isidentifier()} | {
        name: slot for name, slot in traced.items() if name in used or slot.secret
    }


def _wording(task: str, values: Values, slots: Mapping[str, Slot]) -> str:
    values.said = {name: said for name, said in values.said.items() if name in slots}
    return values.wording(task)


def _app(drafts: list[Draft]) -> str:
    """The first app that the skill works in."""
    apps = [
        d.after.app if d.address else d.text("app") if d.action == "open_app" else d.before.app
        for d in drafts
    ]
    return next((app for app in apps if app and not is_launcher(app)), apps[0])


def _tags(steps: list[Step]) -> list[str]:
    every = [inner for step in steps for inner in step.walk()]
    kinds = [step.kind for step in every if step.gives or step.type]
    return list(dict.fromkeys([*(step.commit for step in every if step.commit), *kinds]))


def name_for(wording: str) -> str:
    return "-".join(re.findall(r"\w+", wording.casefold()))[:LONGEST_NAME].strip("-") or "skill"
