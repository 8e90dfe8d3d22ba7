"""Skills and app maps as a person reads them: plain words, and the pictures of past runs."""

import ast
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from dejatap.actions.call import Call
from dejatap.errors import InputError
from dejatap.memory.maps import AppMap
from dejatap.runs import events as e
from dejatap.runs.archive import Archive
from dejatap.runs.evidence import evidence_in_words
from dejatap.runs.journal import Journal, Record
from dejatap.screen import Locator, Screen, Signature
from dejatap.screen.title import title_of
from dejatap.skills.skill import Skill
from dejatap.skills.steps import Sign, Step
from dejatap.web import shapes
from dejatap.web.language import said

# Each is read whole, and each of its screens parsed.
RUNS_SEARCHED = 40
_ACTIONS = {"set_on": "set", "set_off": "set", "choose": "tap", "enter_pin": "type"}
_SENTENCES = {
    "open_app": "Open the app “{text}”",
    "close_app": "Close the app “{text}”",
    "tap": "Tap {target}",
    "long_press": "Press and hold {target}",
    "type": "Type “{text}”",
    "type into": "Type “{text}” into {target}",
    "set_on": "Turn on {target}",
    "set_off": "Turn off {target}",
    "press": "Press the {text} key",
    "scroll": "Scroll {text}",
    "scroll_to": "Scroll until “{text}” shows",
    "read_list": "Read the whole list",
    "swipe": "Swipe across the screen",
    "tap_at": "Tap a spot on the screen",
    "wait": "Wait for the screen to change",
    "hide_keyboard": "Put the keyboard away",
    "enter_pin": "Enter the PIN",
    "choose": "Pick from the list: {text}",
    "compose": "Have the model write: {text}",
    "read": "Have the model read: {text}",
    "for_each": "For each row: {text}",
    "call": "Use the action {text}",
    "notify": "Send the alert “{text}”",
    "do": "Carry out the task: {text}",
    "shows": "The screen shows “{text}”",
    "lacks": "The screen does not show “{text}”",
    "holds": "A field holds “{text}”",
    "is_on": "{target} is on",
    "is_off": "{target} is off",
    "gone": "{target} is gone",
    "app": "The app “{text}” is in front",
    "page": "It is on the page where it was learned",
    "rows": "The list has rows",
    "picture": "The screen looks as it did when it was learned",
}


def journal_of(archive: Archive, skill: Skill) -> Journal | None:
    """The run that taught this version, which has every picture, or else its latest success."""
    latest = [each.result for each in archive.list(RUNS_SEARCHED, skill=skill.name)]
    for run in (skill.run, *(result.run for result in latest)):
        try:
            journal = archive.open(run)
        except InputError:
            continue
        used = [each for each in journal.events if isinstance(each, e.Learned | e.Recalled)]
        if used and used[-1].version == skill.version and journal.result().status == "done":
            return journal
    return None


def proof_of(journal: Journal) -> shapes.Proof:
    return shapes.Proof(
        run=journal.run,
        started=datetime.fromtimestamp(journal.events[0].at, UTC),
        task=journal.order.task,
        answer=journal.result().answer,
        evidence=evidence_in_words(journal.result().evidence, journal, said),
        picture=last_picture(journal),
    )


def last_picture(journal: Journal) -> str | None:
    ended = journal.last(e.Ended)
    return f"/runs/{journal.run}/last-picture" if ended and ended.picture else None


def in_words(call: Call, app_name: Callable[[str], str]) -> str:
    if call.action in ("open_app", "close_app"):
        call = call.model_copy(update={"args": {"app": app_name(str(call.args.get("app")))}})
    if call.action in ("tap", "long_press") and call.target and not call.target.label:
        name = _name(call.target.locator, "")
        return said(_SENTENCES[call.action]).format(target=name)
    if call.action in ("read_list", "scroll_to"):
        return said(_SENTENCES[call.action]).format(text=call.args.get("text"))
    return said(call.describe())


def steps_of(
    skill: Skill, journal: Journal | None, app_name: Callable[[str], str]
) -> list[shapes.Told]:
    """A program has no list of steps, so the steps of its run stand for them."""
    left = [r for r in journal.steps if r.verdict in ("success", "progress")] if journal else []
    if journal and not skill.steps:
        own = (record for record in left if record.acting.source not in ("dismissal", "probe"))
        return [
            shapes.Told(
                text=in_words(record.acting.call, app_name),
                commit=record.committing.commit.kind if record.committing else None,
                picture=_picture(journal, record),
            )
            for record in own
        ]
    told = []
    for step in skill.steps:
        record = next((r for r in left if journal and _is_of(step, r, journal)), None)
        left = left[left.index(record) + 1 :] if record else left
        label = record.acting.call.target.label if record and record.acting.call.target else ""
        told.append(
            shapes.Told(
                text=_plainly(step, app_name, label),
                commit=step.commit,
                picture=_picture(journal, record) if journal and record else None,
            )
        )
    return told


def signs_of(skill: Skill, app_name: Callable[[str], str]) -> list[str]:
    """A program's are what its `expect`s say of themselves."""
    calls = (node for node in ast.walk(ast.parse(skill.program)) if isinstance(node, ast.Call))
    expects = (call for call in calls if getattr(call.func, "id", "") == "expect")
    checks = [
        _worded(what)
        for call in sorted(expects, key=lambda call: call.lineno)
        for what in (*call.args[1:], *(k.value for k in call.keywords if k.arg == "what"))
    ]
    signs = [_plainly(sign, app_name) for sign in skill.done_when]
    return signs + list(dict.fromkeys(filter(lambda text: text.strip("…"), checks)))


def _worded(text: ast.expr) -> str:
    """What a text says whatever the values in it."""
    if isinstance(text, ast.JoinedStr):
        return "".join(map(_worded, text.values))
    return str(text.value) if isinstance(text, ast.Constant) else "…"


def _is_of(step: Step, record: Record, journal: Journal) -> bool:
    if record.acting.call.action != _ACTIONS.get(step.kind, step.kind):
        return False
    return not step.page or step.page.same_page(journal.screen(record.acting.before).signature)


def _picture(journal: Journal, record: Record) -> str | None:
    return f"/runs/{journal.run}/pictures/{record.acting.step}" if record.picture else None


def _plainly(part: Step | Sign, app_name: Callable[[str], str], label: str = "") -> str:
    value, kind = getattr(part, part.kind), part.kind
    if kind not in _SENTENCES:
        return said(part.describe())
    target = part.target if isinstance(part, Step) else value
    if isinstance(part, Step) and part.call and part.call.action == "notify":
        kind, value = "notify", str(part.call.args.get("text"))
    elif isinstance(part, Step) and part.for_each:
        value = "; ".join(_plainly(inner, app_name) for inner in part.for_each.steps)
    elif not isinstance(value, str):
        texts = (getattr(value, name, "") for name in ("text", "question", "nth", "action"))
        value = next(filter(None, texts), "")
    if kind in ("press", "scroll"):
        value = said(value)
    elif kind in ("open_app", "close_app", "app"):
        value = app_name(value)
    name = _name(target, label) if isinstance(target, Locator) else ""
    sentence = said(_SENTENCES["type into" if kind == "type" and name else kind])
    return sentence.format(text=value, target=name)


def _name(target: Locator, label: str) -> str:
    if target.row and not (target.text or target.desc or label):
        return said(f"the control beside “{target.row}”")
    if name := target.text or target.desc or target.row or label:
        row = target.row if target.row != name else ""
        return said(f"“{name}” beside “{row}”") if row else f"“{name}”"
    return said("a control with no label")


def pages_of(archive: Archive, known: AppMap) -> list[shapes.Page]:
    """A map keeps neither words nor pictures of its screens, so recent runs lend them."""
    signatures: Sequence[Signature] = known.screens
    found: dict[int, shapes.Page] = {}
    for screen, picture in _seen(archive, known.app):
        for number, signature in enumerate(signatures):
            if number not in found and signature.same_page(screen.signature):
                found[number] = shapes.Page(title=title_of(screen), picture=picture)
        if len(found) == len(signatures):
            break
    return [found.get(number, shapes.Page()) for number in range(len(signatures))]


def _seen(archive: Archive, app: str) -> Iterator[tuple[Screen, str]]:
    for listed in archive.list(RUNS_SEARCHED):
        journal = archive.open(listed.result.run)
        for record in journal.steps:
            if record.acting.app == app and (picture := _picture(journal, record)):
                yield journal.screen(record.acting.before), picture
        last = journal.last(e.Acted)
        if last and (picture := last_picture(journal)):
            yield journal.screen(last.after), picture
