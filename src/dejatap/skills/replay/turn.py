"""One step of a skill held against one screen."""

from dataclasses import dataclass, replace

from pydantic import JsonValue

from dejatap.actions.call import Call, Target
from dejatap.guard import commit_of, harmless
from dejatap.screen import Ambiguous, Element, Found, Locator, Missing, Screen
from dejatap.screen.obstacles import obstacle
from dejatap.screen.pixels import find_patch, size
from dejatap.skills.replay import lists, menus, paging
from dejatap.skills.replay.cursor import Act, Cursor, Judge, Misfit, Picture
from dejatap.skills.replay.seeing import is_entered, is_near_page, is_page, is_picked, times_met
from dejatap.skills.skill import Skill
from dejatap.skills.steps import Choose, Question, Step, TapAt

# A cursor means that the step needed no move, and that the replay goes on from there.
Outcome = Act | Judge | Misfit | Cursor


@dataclass(frozen=True)
class Turn:
    skill: Skill
    cursor: Cursor
    step: Step
    """The due step, with its values filled in."""
    screen: Screen
    picture: Picture

    def outcome(self) -> Outcome:
        step = self.step
        if step.open_app:
            return self._passed() if self._in_front() else self._act("open_app", app=step.open_app)
        if step.close_app:
            return self._act("close_app", app=step.close_app)
        if step.do:
            return Misfit("a plan's goals are run one by one, not replayed")
        if step.hide_keyboard:
            # With no keyboard up, back would leave the page.
            return self._act("press", key="back") if self.screen.keyboard else self._passed()
        if misfit := self._wrong_page() or paging.not_come(self.cursor, self.screen):
            return misfit
        if title := next((text for text in step.needs if not is_picked(self.screen, text)), None):
            more = self._look_on() if step.pages and step.target else None
            return more or Misfit(f"this is not the page of {title}")
        return self._on_its_page()

    def _on_its_page(self) -> Outcome:
        step = self.step
        if step.target:
            found = self._find(step.target)
            if not isinstance(found, Element):
                return found
            return self._open_menu(found) if step.opens else self._on(found)
        if step.choose:
            return self._choose(step.choose)
        if step.for_each:
            return lists.next_round(self.skill, step, step.for_each, self.cursor, self.screen)
        if question := step.compose or step.read:
            return self._ask(question)
        return self._untargeted()

    def _in_front(self) -> bool:
        by_label = self.cursor.at == 0 and "." not in str(self.step.open_app)
        return self.screen.app == ((by_label and self.skill.app) or self.step.open_app)

    def _wrong_page(self) -> Misfit | None:
        step, screen = self.step, self.screen
        if step.page is None or is_page(step.page, screen):
            return None
        if self.cursor.search.begun or self.cursor.search.chosen or self._opener():
            # Scrolling or a menu brings other things into view, and leads to no other page.
            same = (screen.app, screen.dialog is not None) == (step.page.app, step.page.dialog)
        elif step.press == "enter":
            same = screen.app == step.page.app and self._just_typed()
        else:
            exacting = step.tap_at or step.swipe or step.enter_pin
            same = not exacting and is_near_page(step.page, screen)
        return None if same else Misfit(f"this is not the page for {step.describe()}")

    def _just_typed(self) -> bool:
        """Suggestions make a search page look different for every text."""
        last = self.skill.steps[self.cursor.at - 1] if self.cursor.at else None
        if last is None or last.type is None:
            return False
        return is_entered(self.screen, self.cursor.filled(last.type).text)

    def _find(self, locator: Locator) -> Element | Act | Misfit:
        match self._locate(locator):
            case Found(element):
                return self._reached(element)
            case Ambiguous(elements) if len(elements) > 1 or not self.step.seek:
                return Misfit(f"more than one element may be {locator.describe()}")
        return self._look_on() or Misfit(f"{locator.describe()} is not on the screen")

    def _locate(self, locator: Locator) -> Found | Ambiguous | Missing:
        if opener := self._opener():
            return menus.in_menu(locator, opener, self.screen)
        found = self.screen.locate(locator)
        return paging.just_so(locator, found) if self.step.pages else found

    def _opener(self) -> Step | None:
        """The step that has just opened the menu which this one picks from."""
        last = self.skill.steps[self.cursor.at - 1] if self.cursor.at else None
        return self.cursor.filled(last) if last and last.opens else None

    def _open_menu(self, button: Element) -> Outcome:
        after = self._passed()
        entry = after.due(self.skill)
        if entry is None or (step := after.filled(entry)).target is None:
            return self._on(button)
        match menus.outside_menu(step.target, button, self.screen):
            case Found(element):
                return replace(self, cursor=after, step=step)._on(element)
            case Ambiguous():
                return Misfit(f"{step.target.describe()} shows before its menu is open")
        return self._on(button)

    def _look_on(self) -> Act | None:
        """One more scroll or turn of a page, where the step may search."""
        may = (self.step.seek or self.step.pages) and self._may_search()
        return lists.look_on(self.step, self.cursor, self.screen) if may else None

    def _may_search(self) -> bool:
        step, screen = self.step, self.screen
        if obstacle(screen):
            return False
        if step.page is None or self.cursor.search.begun or is_page(step.page, screen):
            return True
        # A page of nothing but data is known by its layout, unless the last step is still to show.
        for_value = step.pages or (step.target and step.target.value and not self.cursor.left)
        return bool(self._opener() or (for_value and step.page.same_layout(screen.signature)))

    def _reached(self, element: Element) -> Element | Act | Misfit:
        screen = self.screen
        if not element.enabled:
            return Misfit(f"{element.label or 'the target'} is disabled")
        if screen.tap_point(element) or (self.step.type and element.focused):
            return element
        covered = screen.keyboard and screen.keyboard.contains(*element.bounds.centre)
        if covered and not self.cursor.search.hid_keyboard:
            then = self.cursor.but(left="", search=self.cursor.search.but(hid_keyboard=True))
            back = Call(action="press", args={"key": "back"})
            return Act(back, self.cursor.origin, then, changes=False)
        scroller = screen.scroller(element)
        low = scroller is not None and element.bounds.centre[1] > scroller.bounds.centre[1]
        act = lists.scroll_on(
            scroller, "down" if low else "up", self.cursor, screen, lists.MOST_SCROLLS
        )
        return act or Misfit(f"{element.label or 'the target'} is covered or cut off")

    def _on(self, element: Element) -> Outcome:
        step = self.step
        if step.set_on or step.set_off:
            switch = self.screen.switch_of(element)
            if switch is None:
                return Misfit(f"{element.label or 'the target'} is no switch")
            if not switch.tells_state:
                return Misfit(f"{element.label or 'the switch'} does not tell its state")
            on = step.set_on is not None
            return self._passed() if switch.checked == on else self._act("set", element, on=on)
        if step.type or step.call:
            return self._untargeted(element)
        return self._act(step.kind, element)

    def _choose(self, choice: Choose) -> Outcome:
        found = lists.choose(self.step, choice, self.cursor, self.screen)
        reached = self._reached(found) if isinstance(found, Element) else found
        return self._act("tap", reached) if isinstance(reached, Element) else reached

    def _ask(self, question: Question) -> Judge:
        cursor, reading = self.cursor, self.step.read is not None

        def answered(value: JsonValue) -> Cursor:
            notes = (*cursor.notes, (question.question, value)) if reading else cursor.notes
            return cursor.knowing(question.name, value).advanced(self.skill).but(notes=notes)

        earlier = "".join(f"\nRead earlier: {asked} {value}" for asked, value in cursor.notes)
        return Judge("read" if reading else "compose", question.question + earlier, (), answered)

    def _untargeted(self, element: Element | None = None) -> Outcome:
        step = self.step
        if step.type:
            if element is None and step.page is None and self.screen.focused is None:
                return Misfit("no field has the focus")
            more: dict[str, JsonValue] = {"append": True} if step.type.append else {}
            return self._act("type", element, text=step.type.text, **more)
        if step.call:
            return self._send(step.call.action, element, step.call.args)
        if step.enter_pin:
            return self._act("type", text=step.enter_pin)
        if step.tap_at:
            return self._tap_at(step.tap_at)
        if step.swipe:
            return self._send("swipe", None, step.swipe.model_dump())
        scroller = self.screen.find(step.within) if step.within else None
        if step.scroll:
            return self._act("scroll", scroller, direction=step.scroll)
        if step.scroll_to:
            if self.screen.shows(step.scroll_to.text):
                return self._passed()
            return self._send("scroll_to", scroller, step.scroll_to.model_dump())
        return self._act("press", key=step.press) if step.press else self._act("wait")

    def _tap_at(self, point: TapAt) -> Outcome:
        x, y = point.x, point.y
        if point.picture:
            shot = self.picture()
            found = find_patch(shot, point.picture) if shot else None
            if shot is None or found is None:
                return Misfit("the picture of the target has no clear match")
            width, height = size(shot)
            x, y = round(1000 * found[0] / width), round(1000 * found[1] / height)
        return self._send("tap_at", None, {"x": x, "y": y, "long": point.long})

    def _passed(self) -> Cursor:
        return self.cursor.advanced(self.skill)

    def _act(self, action: str, element: Element | None = None, **args: JsonValue) -> Outcome:
        return self._send(action, element, args)

    def _send(self, action: str, element: Element | None, args: dict[str, JsonValue]) -> Outcome:
        step, screen = self.step, self.screen
        target = Target.of(screen, element) if element else None
        call = Call(action=action, args=args, target=target, commit=step.commit)
        changes = self._changes(element)
        then = self._passed().but(opened=True, left=screen.digest if changes else "")
        commits, final = bool(step.commit), step.final
        # What a slot names may be any control.
        named = step.tap and step.tap.value and step.tap.value in (step.tap.text, step.tap.desc)
        if (step.effect is None or named) and action in ("tap", "long_press", "press"):
            # A person who writes a skill need not mark these.
            commits = commits or commit_of(call, screen, element) is not None
            final = final or commits or not harmless(call, screen, element)
        if final and self.cursor.barred:
            return Misfit(f"{step.describe()} may have been done already")
        if final or step.call or (step.type and step.type.append):
            then = then.but(floor=self.cursor.at + 1)
        if commits:
            signs = [self.cursor.filled(sign) for sign in self.skill.done_when]
            met = tuple(int(times_met(sign, screen, self.picture)) for sign in signs)
            then = then.but(before_commit=met)
        opens = step.effect in ("page", "app") or (step.effect == "dialog" and not screen.dialog)
        keeps = step.call.name if step.call else None
        return Act(call, self.cursor.origin, then, changes, keeps, opens)

    def _changes(self, element: Element | None) -> bool | None:
        step = self.step
        if (
            step.effect == "none"
            or step.hide_keyboard
            or step.scroll
            or step.scroll_to
            or step.type
            or (step.call and step.call.action == "set_value")
        ):
            # These actions see to their own effect.
            return False
        if step.opens and element and menus.opens_out_of_sight(element, self.screen):
            return False
        if step.effect is None or self.screen.blind:
            return None
        in_place = step.effect not in ("page", "dialog", "app")
        return not (element and step.tap and in_place and (element.selected or element.focused))
