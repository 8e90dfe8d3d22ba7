"""A journal's events, grouped as a reader follows them: by goal, then step by step."""

from dataclasses import dataclass, field

from dejatap.runs import events as e
from dejatap.runs.masking import Shareable
from dejatap.runs.report.figures import Figure, data_url, figure_of
from dejatap.runs.result import Step

_TOLD = (e.Recovering, e.Reflected, e.Reviewed, e.Asked, e.Answered, e.Learned, e.Noted)


@dataclass(frozen=True)
class Shown:
    """One step."""

    step: Step
    acting: e.Acting
    acted: e.Acted | None
    committing: e.Committing | None
    figure: Figure


@dataclass(frozen=True)
class Entry:
    event: e.Event
    tokens: int
    """What the model calls that led to it cost."""
    shown: Shown | None = None


@dataclass
class Goal:
    text: str
    status: str = ""
    entries: list[Entry] = field(default_factory=list)


@dataclass
class Story:
    opening: list[Entry] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    unreached: list[str] = field(default_factory=list)
    ending: Figure | None = None
    crops: list[str] = field(default_factory=list)
    """Evidence that is a picture, as data URLs."""


def story_of(run: Shareable) -> Story:
    story, steps = Story(), _steps(run)
    entries, tokens, number = story.opening, 0, None
    for event in run.events:
        if isinstance(event, e.Spent):
            tokens += event.input + event.output
        elif isinstance(event, e.Trying) and event.goal != number:
            story.goals.append(Goal(event.text))
            entries, number = story.goals[-1].entries, event.goal
        elif _is_told(event):
            shown = steps[event.step] if isinstance(event, e.Acting) else None
            entries.append(Entry(event, tokens, shown))
            tokens = 0
        if isinstance(event, e.Reviewed) and story.goals:
            story.goals[-1].status = event.status
            story.crops += [data_url(run.picture(event.picture))] if event.picture else []
    plans = [event.goals for event in run.events if isinstance(event, e.Planned)]
    tried = {goal.text for goal in story.goals}
    story.unreached = [text for text in (plans[-1] if plans else ()) if text not in tried]
    story.ending = figure_of(run, run.last_screen) if run.last_screen else None
    return story


def _is_told(event: e.Event) -> bool:
    match event:
        case e.Recalled():
            return bool(event.version)
        case e.Trying():
            return event.attempt > 1
        case e.Planned():
            return bool(event.limits or len(event.goals) > 1)
    return isinstance(event, (e.Acting, *_TOLD))


def _steps(run: Shareable) -> dict[int, Shown]:
    acted = {each.step: each for each in run.events if isinstance(each, e.Acted)}
    commits = {each.step: each for each in run.events if isinstance(each, e.Committing)}
    pictures = {each.step: each.picture for each in run.events if isinstance(each, e.Pictured)}
    actings = [each for each in run.events if isinstance(each, e.Acting)]
    return {
        acting.step: Shown(
            step,
            acting,
            acted.get(acting.step),
            commits.get(acting.step),
            figure_of(run, acting.before, pictures.get(acting.step, ""), acting.call),
        )
        for acting, step in zip(actings, run.result.history, strict=True)
    }
