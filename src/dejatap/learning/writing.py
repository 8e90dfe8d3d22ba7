"""Writing the steps of a skill from the steps of a run."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import JsonValue

from dejatap.learning.aiming import Aim
from dejatap.learning.drafts import Draft, Unsafe, mentions
from dejatap.learning.rounds import numbers_in
from dejatap.learning.values import Values, labels_of, place_asked
from dejatap.screen import Element, Locator, fold
from dejatap.screen.pixels import find_patch, patch_at, size
from dejatap.skills.replay import paging
from dejatap.skills.replay.seeing import is_picked, items_of, switch_state
from dejatap.skills.steps import (
    Choose,
    ForEach,
    OwnAction,
    Question,
    ScrollTo,
    Step,
    Swipe,
    TapAt,
    Type,
)
from dejatap.skills.wording import names_in

Fields = dict[str, Any]
_IN_PLACE = ("none", "state", "content", "scroll")


@dataclass
class Writer:
    task: str
    values: Values
    picked: list[str] = field(default_factory=list)
    """The rows that were tapped so far because the task names them."""

    def __post_init__(self) -> None:
        self.aim = Aim(self.values)

    def steps(self, draft: Draft, then: Draft | None) -> list[Step]:
        """One step, or two where its text was composed."""
        if draft.action in ("open_app", "close_app"):
            return [Step.model_validate({draft.action: draft.text("app")})]
        if draft.hides_keyboard:
            return [Step(hide_keyboard=True)]
        where = self._where(draft)
        steps = []
        if draft.action == "type" and draft.call.compose:
            question = self.values.put_in_question(draft.call.compose)
            name = self.values.add_variable("text", draft.text())
            steps.append(Step(compose=Question(question=question, name=name), **where))
        action = self._loop(draft) if draft.body else self._action(draft, then)
        if draft.action not in ("read", "for_each"):
            action = {"commit": draft.commit, "effect": draft.effect, **action}
            action.setdefault("pages", draft.pages)
        return [*steps, Step(**action, **where, optional=draft.optional)]

    def all_steps(self, drafts: list[Draft] | tuple[Draft, ...]) -> list[Step]:
        pairs = zip(drafts, [*drafts[1:], None], strict=False)
        return [step for draft, then in pairs for step in self.steps(draft, then)]

    def _where(self, draft: Draft) -> Fields:
        known = filter(None, [*self.values.fixed, *self.picked, draft.title])
        titles = [
            self.values.put(text)
            for text in dict.fromkeys(known)
            if is_picked(draft.before, text) and text not in labels_of(draft)
        ]
        # A fixed title may only be a menu's, which an update may rename.
        weighty = draft.action in ("type", "read") or draft.commit or draft.title or _is_once(draft)
        needs = [title for title in titles if weighty or names_in(title)]
        return {"page": (draft.arrived or draft.before).signature, "needs": needs}

    def _action(self, draft: Draft, then: Draft | None) -> Fields:
        args, put = draft.call.args, self.values.put
        if draft.call.target and draft.element is None:
            raise Unsafe(f"the target of {draft.call.describe()} is not on its screen")
        match draft.action:
            case "tap" | "long_press" | "set" if not args.get("seconds"):
                return self._on_target(draft, then)
            case "type":
                into = self.aim.locator(draft) if draft.element else None
                typing = Type(text=put(draft.text()), into=into, append=bool(args.get("append")))
                return {"type": typing, **self._seeking(draft)}
            case "press":
                return {"press": draft.text("key")}
            case "enter_pin":
                return {"enter_pin": draft.text()}
            case "scroll":
                return {"scroll": draft.text("direction") or "down", **self._within(draft)}
            case "scroll_to":
                until = ScrollTo.model_validate({**args, "text": put(draft.text())})
                return {"scroll_to": until, **self._within(draft)}
            case "swipe":
                return {"swipe": Swipe.model_validate(args)}
            case "tap_at":
                return {"tap_at": _point(draft)}
            case "read":
                question = self.values.put_in_question(draft.text("question") or draft.text("name"))
                name = self.values.add_variable(draft.text("name"), draft.text("value"))
                return {"read": Question(question=question, name=name)}
        return {"call": self._own_action(draft)}

    def _on_target(self, draft: Draft, then: Draft | None) -> Fields:
        once = _is_once(draft)
        place = place_asked(draft, self.task)
        if draft.call.choose or place:
            return {**self._choice(draft, place), "once": once}
        if bar := self.aim.echoing_bar(draft, then):
            return {draft.action: bar}
        fields = self._seeking(draft)
        if (on := _switched(draft)) is not None:
            return {"set_on" if on else "set_off": self.aim.locator(draft), **fields}
        fields |= {draft.action: self.aim.locator(draft), "once": once}
        held = (self.aim.menu_of and self.aim.entry(draft)) or self.aim.holding(draft)
        self.aim.note_menu(draft, then)
        fields["opens"] = bool(self.aim.menu_of)
        held = self.aim.menu_of or held
        if held or _is_a_choice(draft, then):
            fields["picks"] = self.values.put(held or draft.name or fields[draft.action].describe())
        if held or (draft.row and mentions(self.task, draft.name)):
            self.picked.append(held or draft.name)
        return fields

    def _choice(self, draft: Draft, place: int | None) -> Fields:
        row, element = draft.row, draft.element
        if draft.action != "tap" or row is None or element is None:
            raise Unsafe(f"{draft.call.describe()} was a judgment, but not among a list's rows")
        if numbers_in("place", draft.call.choose) & numbers_in("count", self.task) - {1}:
            raise Unsafe("the task counts rows, and its steps over them are not alike")
        control = None
        if element is not row.element and row.title not in (e.words for e in element.walk()):
            control = draft.before.locator(element).in_any_row().map_text(self.values.put)
        choice = Choose(
            question="" if place else self.values.put_in_question(draft.call.choose),
            nth=self.values.number(place) if place else None,
            tap=control,
            name=self.values.add_variable("chosen", row.title),
        )
        paged = place and (draft.pages or paging.is_numbered(draft.before))
        return {"choose": choice, "pages": "next" if paged else None, **self._list(draft)}

    def _loop(self, draft: Draft) -> Fields:
        head = draft.body[0]
        assert head.row is not None
        count = self.values.number(draft.rounds) if draft.rounds else None
        known, picked = set(self.values.texts), list(self.picked)
        name = self.values.add_variable("row", head.row.title)
        inner = Writer("", self.values, picked)
        steps = inner.all_steps(draft.body)
        if name not in names_in(" ".join(steps[0].texts())):
            raise Unsafe("the loop's first step does not depend on its row")
        # What the first round chose or read says nothing of the screens after the last.
        for later in set(self.values.texts) - known:
            self.values.texts[later] = ""
        return {"for_each": ForEach(count=count, name=name, steps=steps), **self._list(head)}

    def _list(self, draft: Draft) -> Fields:
        """Names the list of the target's row, unless it is the main one."""
        assert draft.row is not None
        container = draft.row.element.parent
        if draft.row in items_of(draft.before) or container not in draft.before.elements:
            return {}
        return {"within": self._container(draft, container)}

    def _seeking(self, draft: Draft) -> Fields:
        scroller = draft.before.scroller(draft.element) if draft.element else None
        upright = scroller is not None and 2 * scroller.bounds.height > scroller.bounds.width
        way = draft.scrolled or ("down" if upright else None)
        return {"seek": way, **self._within(draft)} if way else {}

    def _within(self, draft: Draft) -> Fields:
        scroller = draft.before.scroller(draft.element) if draft.element else None
        if scroller is None or scroller is draft.before.scroller():
            return {}
        return {"within": self._container(draft, scroller)}

    def _container(self, draft: Draft, element: Element | None) -> Locator | None:
        """A list is known by what it is, never by what it holds."""
        if element is None or element not in draft.before.elements:
            return None
        by_id = Locator(id=element.id)
        if element.id and draft.before.find(by_id) is element:
            return by_id
        bare = {"text": "", "desc": "", "row": "", "near": "", "also": (), "unlike": ()}
        return draft.before.locator(element).model_copy(update=bare)

    def _own_action(self, draft: Draft) -> OwnAction:
        args = dict(draft.call.args)
        returned = args.pop("returned", None)
        action = OwnAction(
            action=draft.action,
            args={name: self._argument(value) for name, value in args.items()},
            target=self.aim.locator(draft) if draft.element else None,
        )
        if not isinstance(returned, str | int | float) or isinstance(returned, bool):
            return action
        name = self.values.add_variable(draft.action, str(returned))
        return action.model_copy(update={"name": name})

    def _argument(self, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {name: self._argument(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._argument(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        template = self.values.put(str(value))
        return template if isinstance(value, str) or names_in(template) else value


def _is_once(draft: Draft) -> bool:
    if draft.action not in ("tap", "long_press") or draft.commit or draft.harmless:
        return False
    # Setting a switch or picking a radio button again does no harm.
    radio = draft.element is not None and draft.element.role == "radio"
    return not radio and _switched(draft) is None


def _switched(draft: Draft) -> bool | None:
    """The state that the step put a switch in, if the tree shows it."""
    if draft.action == "set":
        return bool(draft.call.args.get("on"))
    switch = draft.before.switch_of(draft.element) if draft.element else None
    if draft.action != "tap" or switch is None or draft.call.target is None:
        return None
    now = switch_state(draft.after, draft.call.target.locator)
    if now is None and draft.after.dialog and draft.element is switch and switch.role == "switch":
        # It asks before it turns.
        return not switch.checked
    return now if now is not None and now != switch.checked else None


def _is_a_choice(draft: Draft, then: Draft | None) -> bool:
    """Whether the tap did more than lead to where the next step could be taken."""
    element = draft.element
    if element is None or element.editable:
        return False
    if element.role in ("checkbox", "radio", "switch") or (
        draft.before.dialog and draft.row and _returns(draft)
    ):
        return True
    if then and then.call.target:
        return draft.effect in _IN_PLACE and draft.before.find(then.call.target.locator) is not None
    return draft.effect in _IN_PLACE


def _returns(draft: Draft) -> bool:
    """Whether a menu's item ended up on a control of the page under it, as a picker's does."""
    return any(
        fold(e.words) == fold(draft.name) and any(up.tappable for up in (e, *e.ancestors(3)))
        for e in draft.after.elements
        if e.words
    )


def _point(draft: Draft) -> TapAt:
    point = TapAt.model_validate(draft.call.args)
    if draft.picture is None:
        if draft.before.drawn:
            raise Unsafe("a tap on a screen that has neither a tree nor a picture")
        return point
    width, height = size(draft.picture)
    x, y = min(point.x * width // 1000, width - 1), min(point.y * height // 1000, height - 1)
    patch = patch_at(draft.picture, x, y)
    if find_patch(draft.picture, patch) is None and not draft.before.drawn:
        return point
    return point.model_copy(update={"picture": patch})
