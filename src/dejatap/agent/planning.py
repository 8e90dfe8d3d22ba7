"""From a task to goals: by a skill where one fits, else by the reasoner."""

from dataclasses import replace

from dejatap.agent import learning
from dejatap.agent.moves import View
from dejatap.agent.policies.reasoner import situation
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Supervision, Work
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Brief, Goal, Plan, Situation
from dejatap.runs.events import Planned, Recalled, Spent
from dejatap.screen import fold
from dejatap.skills.files import parse_skills
from dejatap.skills.skill import Skill
from dejatap.skills.wording import fill, names_in


def recall(text: str, into: Supervision, run: Run) -> None:
    """Sets the skill's versions and slots, or an example to go by, or nothing."""
    match = run.memory.recall(text, lambda app: learning.app_version(run, app))
    skill, slots, verdict = match.skill, match.slots, match.verdict
    if skill and match.bare and "send" in skill.commits and "send" in run.order.allow:
        # No approval will show what is sent.
        verdict, match = "confirm", replace(match, worded=True)
    planner_tells = text != run.order.task or (match.remote and run.mode.has_model)
    if verdict == "confirm" and planner_tells and not match.worded:
        # The planner is shown the known wordings, and uses one where it fits.
        verdict = "guide"
    if skill and verdict == "confirm":
        if match.worded and not (
            run.mode.has_model or skill.is_open_to_rules or run.mode.replay_only
        ):
            # The rules would take by its letter a task that the skill shows to mean more.
            raise NeedsModel(
                f"Telling whether the skill {skill.name} fits these values needs a model.",
                fix="Put each value in quotes, or set a model with --model or DEJATAP_MODEL.",
            )
        confirmed = _confirm(text, skill, run)
        verdict, slots = ("guide", {}) if confirmed is None else (verdict, confirmed)
    if skill and verdict in ("replay", "confirm"):
        follow([skill, *match.others], slots, verdict, into, run)
    else:
        into.example = match.example or (skill.outline() if skill else "")
        run.journal.append(Recalled(verdict=verdict, skill=skill.name if skill else ""))


def follow(
    versions: list[Skill], slots: dict[str, str], verdict: str, into: Supervision, run: Run
) -> None:
    skill = versions[0]
    into.recalled = [run.keep_skill(version) for version in versions]
    into.slots, into.confirmed = slots, verdict == "confirm"
    run.journal.append(
        Recalled(verdict=verdict, skill=skill.name, version=skill.version, slots=slots)
    )


def _confirm(text: str, skill: Skill, run: Run) -> dict[str, str] | None:
    if run.mode.replay_only:
        return None
    said = names_in(skill.says[0])
    names = [name for name, slot in skill.slots.items() if not slot.secret or name in said]
    try:
        with run.thinking("confirm") as reasoner:
            return reasoner.confirm(text, skill.outline(), names)
    except NeedsModel:
        return None


def by_skill(state: Supervision, run: Run) -> Plan | None:
    order = run.order
    if order.skill:
        follow(parse_skills(order.skill), order.slots, "replay", state, run)
    else:
        recall(order.task, state, run)
    if not state.recalled:
        return None
    skill = run.skill(state.recalled[0])
    goals = [Goal(text=fill(goal, state.slots)) for goal in skill.goals]
    return Plan(goals=goals or [Goal(text=order.task)], intent=skill.intent, values=state.slots)


def by_reasoner(state: Supervision, run: Run) -> Plan:
    """The goals already reached, then new ones for the rest."""
    task = run.order.task
    refuse_to_explore(task, run)
    reached = state.plan.goals[: state.index] if state.plan else []
    lessons = [lesson.text for lesson in run.memory.lessons.recall(task)]
    brief = Brief(
        task=task,
        screen=run.watch.screen,
        hint=run.order.hint,
        known=run.memory.wordings_near(task),
        advice=list(dict.fromkeys([*state.advice, *lessons, *preferences(run)])),
        earlier=run.episodes,
        done=[goal.text for goal in reached],
        now=run.now,
        situation=None if state.plan or not run.mode.has_model else _outset(state, run),
    )
    with run.thinking("plan") as reasoner:
        plan = reasoner.plan(brief)
    if plan.first:
        run.opening = (len(run.journal.steps), brief.screen, plan.first)
    for said in plan.preferences:
        if fold(said) in fold(task):
            run.memory.preferences.add(said)
    goals = [*reached, *plan.goals]
    if len(goals) == 1 and not plan.refers_back:
        _follow_known(goals[0].text, state, run)
        # The user's own words are what a later task will be matched against.
        goals = [goals[0].model_copy(update={"text": task})]
    asked = fold(" ".join(goal.text for goal in goals) if plan.refers_back else task)
    values = {name: value for name, value in plan.values.items() if fold(value) in asked}
    return plan.model_copy(update={"goals": goals, "values": values, "first": None})


def _follow_known(worded: str, state: Supervision, run: Run) -> None:
    """The planner may have put the whole task in a known wording, which confirms that skill."""
    if state.plan or worded == run.order.task:
        return
    match = run.memory.recall(worded)
    refused = {each.skill for each in run.journal.all(Recalled)} if _asked_to_confirm(run) else ()
    copied = all(fold(value) in fold(run.order.task) for value in match.slots.values())
    skill = match.skill if match.verdict == "replay" and copied else None
    if skill and not skill.goals and skill.name not in refused:
        follow([skill, *match.others], match.slots, "confirm", state, run)
        run.opening = None


def _asked_to_confirm(run: Run) -> bool:
    return any(spent.purpose == "confirm" for spent in run.journal.all(Spent))


def _outset(state: Supervision, run: Run) -> Situation:
    work = Work(
        goal=Goal(text=run.order.task),
        begun=len(run.journal.steps),
        wants_answer=bool(run.order.answer_schema),
        example=state.example,
        notes=state.notes,
    )
    return situation(View(work, run))


def preferences(run: Run) -> list[str]:
    recalled = run.memory.preferences.recall(run.order.task)
    return [f"The user has said: {each.text}" for each in recalled]


def refuse_to_explore(text: str, run: Run) -> None:
    if run.mode.replay_only:
        raise Halt("failed", f"No skill fits “{text}”, and this run may only replay.")


def announce(plan: Plan, run: Run) -> None:
    run.journal.append(
        Planned(
            goals=[goal.text for goal in plan.goals],
            signs=[goal.sign for goal in plan.goals],
            values=plan.values,
            limits=plan.limits,
        )
    )


def work_for(state: Supervision, run: Run) -> Work:
    """The first try at the goal that is due, with its skill if it has one."""
    assert state.plan
    goals, goal = state.plan.goals, state.plan.goals[state.index]
    source = state
    if goal.text != run.order.task:
        source = Supervision()
        recall(goal.text, source, run)
    skills = [each for each in source.recalled if not run.skill(each).goals]
    advice = []
    if not skills:
        refuse_to_explore(goal.text, run)
        advice = [f"Limit: {limit}" for limit in state.plan.limits] + preferences(run)
        advice += [f"Hint from the user: {run.order.hint}"] * bool(run.order.hint)
    return Work(
        goal=goal,
        index=state.index,
        attempt=state.attempt,
        values=state.plan.values,
        wants_answer=bool(run.order.answer_schema) and state.index == len(goals) - 1,
        skills=skills,
        slots=source.slots if skills else {},
        example=source.example or state.example,
        notes=state.notes,
        advice=[*advice, *state.advice],
    )
