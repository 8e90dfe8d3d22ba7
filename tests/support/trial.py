"""Learning and replay against the virtual phone's apps, in one process and with no agent."""

import io
from datetime import date

from dejatap.actions.call import Call, Taken, Target
from dejatap.learning import Success, learn
from dejatap.screen import Locator, Screen
from dejatap.sim.dumps import server_dump
from dejatap.sim.handset import Handset
from dejatap.skills.files import dump_skill, parse_skills
from dejatap.skills.replay import Act, Judge, Misfit, next_move, rejoin, start

TODAY = date(2025, 6, 1)
SHOP, FOOD, FEED, NOTES, GAME = (
    f"com.example.{name}" for name in ("shop", "food", "feed", "notes", "game")
)
KEYS = {"back": 4, "home": 3, "enter": 66}


class Trial:
    def __init__(self, secrets=None, **options):
        self.now = 0.0
        self.phone = Handset(clock=lambda: self.now, **options)
        self.secrets = secrets or {}
        self.steps = []
        self.asked = []
        self.cursor = None
        self._frame = self._screen = None

    @property
    def screen(self):
        frame = self.phone.frame()
        if frame is not self._frame:
            self._frame, self._screen = frame, Screen.parse(server_dump(frame))
        return self._screen

    def picture(self):
        file = io.BytesIO()
        self.phone.picture().save(file, "PNG", compress_level=1)
        return file.getvalue()

    def state(self, package=None):
        state = self.phone.state()
        return state["apps"][package or state["front"]]

    def forget(self):
        """What was done so far only set the scene."""
        self.steps = []
        return self

    def element(self, name):
        locators = [name] if isinstance(name, Locator) else [Locator(text=name), Locator(id=name)]
        found = next(filter(None, map(self.screen.find, locators)), None)
        assert found, f"{name!r} is not among {self.screen.texts()}"
        return found

    def do(self, action, target=None, *, taken=None, choose="", compose="", **args):
        element = self.element(target) if isinstance(target, str | Locator) else target
        target = Target.of(self.screen, element) if element else None
        call = Call(action=action, args=args, target=target, choose=choose, compose=compose)
        return self.take(call, **(taken or {}))

    def open(self, package):
        return self.do("open_app", app=package)

    def tap(self, *names, **taken):
        for name in names:
            self.do("tap", name, taken=taken)
        return self

    def type(self, text, into=None):
        return self.do("type", into, text=text)

    def back(self):
        return self.do("press", key="back")

    def scroll_to(self, text, within=None):
        while text not in self.screen.texts():
            self.do("scroll", within, direction="down")
        return self

    def take(self, call, **taken):
        before = self.screen
        picture = self.picture() if before.blind else None
        self._perform(call, before, call.target.find(before) if call.target else None)
        self.now += 0.1
        self.steps.append(Taken(call, before, self.screen, picture=picture, **taken))
        return self

    def learn(self, task, values=None, **more):
        """The skill as it comes back from its file."""
        picture = self.picture() if self.screen.blind else None
        success = Success(task, self.steps, TODAY, values or {}, last_picture=picture, **more)
        skill = learn(success)
        return skill and parse_skills(dump_skill(skill))[0]

    def replay(self, skill, judge=None, skip_rows=(), today=TODAY, **slots):
        self.cursor = start(skill, slots, today, skip_rows)
        return self.go_on(skill, judge)

    def go_on(self, skill, judge=None):
        """Follows the skill until it is finished, or neither fits nor can be rejoined."""
        self.cursor = rejoin(skill, self.cursor, self.screen, self.picture) or self.cursor
        for _ in range(200):
            move = next_move(skill, self.cursor, self.screen, self.picture)
            if isinstance(move, Misfit):
                found = rejoin(skill, self.cursor, self.screen, self.picture)
                if found is None:
                    return move
                self.cursor = found
            elif isinstance(move, Act):
                self.take(move.call, origin=move.origin)
                self.cursor = move.then
            elif isinstance(move, Judge):
                self.asked.append(move)
                self.cursor = move.answered(judge(move))
            else:
                return move
            stored = type(self.cursor).model_validate_json(self.cursor.model_dump_json())
            self.cursor = stored.but(skip_rows=self.cursor.skip_rows)
        raise AssertionError("The replay goes round in circles.")

    def actions(self):
        return [step.call.action for step in self.steps]

    def _perform(self, call, screen, element):
        args, (width, height) = call.args, screen.size
        if call.action == "open_app":
            self.phone.launch(args["app"])
        elif call.action in ("tap", "set"):
            self.phone.tap(*screen.tap_point(element))
        elif call.action == "tap_at":
            self.phone.tap(args["x"] * width // 1000, args["y"] * height // 1000)
        elif call.action == "press":
            self.phone.key(KEYS[args["key"]])
        elif call.action == "type":
            if element and not element.focused:
                self.phone.tap(*screen.tap_point(element))
            self.phone.write(self.secrets.get(args["text"], args["text"]), replace=True)
        elif call.action == "scroll":
            area = screen.scroller(element).bounds
            x, y = area.centre
            way = area.height * (3 if args["direction"] == "down" else -3) // 10
            self.phone.swipe(x, y + way, x, y - way, 400)
