"""Learning and replay against the virtual phone's apps, in one process and with no store."""

import io
from contextlib import contextmanager
from datetime import date
from types import SimpleNamespace

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.call import Call, Target
from dejatap.actions.secrets import Secrets
from dejatap.actions.taken import Seen
from dejatap.actions.watch import Watch
from dejatap.agent.moves import Do, Finish, Pass, View
from dejatap.agent.policies import skill as policy
from dejatap.agent.run import Mode
from dejatap.agent.state import Work
from dejatap.learning import Success, learn
from dejatap.reasoning.protocol import Goal
from dejatap.runs.events import Acted, Acting
from dejatap.runs.journal import Record
from dejatap.screen import Locator, Screen
from dejatap.sim.dumps import server_dump
from dejatap.sim.handset import Handset
from dejatap.skills.files import dump_skill, parse_skills
from dejatap.skills.replay import Finished, Judge, Misfit, rejoin, start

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
        self.steps.append(Seen(call, before, self.screen, picture=picture, **taken))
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
        """Asks the Worker's own policies until the skill is finished, or they would leave it."""
        run = _Run(self, skill, judge)
        cursor = rejoin(skill, self.cursor, self.screen, self.picture) or self.cursor
        work = Work(goal=Goal(text=""), skills=["it"], cursor=cursor)
        for _ in range(200):
            move = policy.follow(View(work, run))
            if isinstance(move, Pass) and move.misfit:
                misfit, move = move.misfit, policy.rejoin(View(move.work, run, move.misfit))
            work = move.work or work
            self.cursor = work.cursor or self.cursor
            match move:
                case Do([step]):
                    run.take(step)
                    work = policy.move_on(View(work.but(taken=step), run)).work
                case Finish(outcome):
                    return Finished(outcome.evidence, outcome.answer)
                case Pass():
                    return Misfit(misfit if work.cursor else work.warning)
            # As a checkpoint keeps it.
            skipped, work = self.cursor.skip_rows, Work.model_validate_json(work.model_dump_json())
            work = work.but(cursor=work.cursor and work.cursor.but(skip_rows=skipped))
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


class _Run:
    """As much of a run as the policies of a skill read, on a trial's phone."""

    actions, mode = BUILTIN, Mode(False, False, False, False, False)
    handled = SimpleNamespace(holds=lambda call, screen: False)
    order, now = SimpleNamespace(answer_schema=None), None

    def __init__(self, trial, skill, judge):
        self._trial, self._judge = trial, judge
        self.skill, self.steps_of = lambda reference: skill, lambda goal: self.journal.steps
        self.watch = Watch(SimpleNamespace(read=lambda: trial.screen), Secrets({}), patience=0)
        self.camera = SimpleNamespace(fresh=trial.picture, picture=trial.picture)
        self.journal = SimpleNamespace(steps=[], keep_screen=lambda screen: "")

    def take(self, step):
        self._trial.take(step.call, origin=step.origin)
        self.watch.forget()
        number = len(self.journal.steps) + 1
        acting = Acting(
            step=number, goal=0, attempt=1, call=step.call, source="replayed", before=""
        )
        acted = Acted(step=number, after="", verdict="success", change="page")
        self.journal.steps.append(Record(acting, acted))

    @contextmanager
    def thinking(self, kind):
        def answer(judgment):
            asked = Judge(kind, judgment.question, judgment.options, None)
            self._trial.asked.append(asked)
            return self._judge(asked)

        yield SimpleNamespace(**{kind: answer})
