"""A running MobileGym as a `dejatap.Device`, and the judge that the agent never sees."""

import asyncio
import json
import os
import threading
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error, async_playwright

from dejatap import Node
from dejatap.devices.browser import chromium
from dejatap.devices.browser.tree import node_of
from dejatap.errors import ActionError, SetupError
from dejatap.settings import Settings

VIEWPORT, SCALE = (360, 800), 2
DISPLAY = (VIEWPORT[0] * SCALE, VIEWPORT[1] * SCALE)
# As MobileGym's own agents swipe, with its inertia.
SWIPE_MILLISECONDS = 400
CALL_SECONDS = 300
_IN_FRONT = """() => {
  const { isLauncherVisible, isRecentsVisible, tasks, activeTaskId } = __OS__.getState();
  const top = tasks.find((task) => task.taskId === activeTaskId)?.stack.at(-1);
  return isLauncherVisible || isRecentsVisible || !top ? "launcher" : top.appId;
}"""


def reading_script() -> str:
    shared = resources.files("dejatap.devices.browser") / "scripts"
    files = [shared / f"{name}.js" for name in ("sight", "names", "reading")]
    files.append(Path(__file__).with_name("phone.js"))
    return "(() => {\n" + "\n".join(file.read_text(encoding="utf-8") for file in files) + "\n})();"


class Gym:
    """One Chromium. Playwright is bound to one thread, so every call goes to a loop of its own."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        path = chromium.executable(Settings.load())
        # Its apps ask for maps, fonts and weather; a result must not depend on who answers.
        offline = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {urlsplit(url).hostname}"
        self._playwright = self.do(async_playwright().start())
        self._browser = self.do(
            self._playwright.chromium.launch(
                executable_path=path, args=[offline, "--no-proxy-server", "--disable-gpu"]
            )
        )

    def do(self, work: Coroutine[Any, Any, Any]) -> Any:
        timed = asyncio.wait_for(work, CALL_SECONDS)
        return asyncio.run_coroutine_threadsafe(timed, self._loop).result()

    def close(self) -> None:
        self.do(self._browser.close())
        self.do(self._playwright.stop())

    @contextmanager
    def set_up(self, task: Any, tree: bool = True) -> Iterator[tuple["Phone", "Judge"]]:
        """A new phone, in the state that the task starts from."""
        from bench_env.env import MobileGymEnv

        with ExitStack() as opened:
            context = self.do(
                self._browser.new_context(**MobileGymEnv.get_context_args(*VIEWPORT, SCALE))
            )
            opened.callback(lambda: self.do(context.close()))
            self.do(context.add_init_script(reading_script()))
            env = MobileGymEnv(
                url=self.url,
                context=context,
                physical_size=DISPLAY,
                device_scale_factor=SCALE,
                verbose=False,
            )
            try:
                self.do(env.start())
                first = self.do(task.setup(env))
            except (Error, RuntimeError) as error:
                raise SetupError(
                    f"MobileGym did not set up {task.id}: {str(error).splitlines()[0]}",
                    fix=f"Check that it runs at {self.url}.",
                ) from None
            apps = {app["id"]: [app["name"]] for app in first.state["os"]["installedApps"]}
            for label, app in MobileGymEnv.APP_NAME_MAP.items():
                apps.get(app, []).append(label)
            yield Phone(self, env.page, apps, tree), Judge(self, env, task, first)


class Judge:
    def __init__(self, gym: Gym, env: Any, task: Any, first: Any) -> None:
        self._gym, self._env, self._task, self._first = gym, env, task, first

    def verdict(self, answer: str | None) -> dict[str, Any]:
        """MobileGym's own. `passed` needs the goal reached and nothing else changed."""
        from bench_env.task import JudgeInput

        last = self._gym.do(self._env.get_observation())
        verdict: dict[str, Any] = self._task.evaluate(
            JudgeInput(self._first, last, answer)
        ).to_dict()
        return verdict


class Phone:
    """Reads the page, and sends every input through MobileGym's own.

    It closes no app: MobileGym's agents cannot, and its judge counts that as a side effect.
    """

    def __init__(self, gym: Gym, page: Any, apps: dict[str, list[str]], tree: bool) -> None:
        self.name = f"mobilegym-{os.getpid()}"
        self._gym, self._page, self._apps, self._tree = gym, page, apps, tree

    def read(self) -> Node:
        if not self._tree:
            return Node("group", bounds=(0, 0, *DISPLAY), app=self._ask(_IN_FRONT))
        root, app = self._ask(f"() => [readPhone(), ({_IN_FRONT})()]")
        return node_of(json.loads(root), app, SCALE)

    def screenshot(self) -> bytes:
        picture: bytes = self._gym.do(
            self._page.screenshot(type="jpeg", quality=80, caret="initial")
        )
        return picture

    def now(self) -> datetime:
        return datetime.fromtimestamp(self._ask("() => __SIM_TIME__.now()") / 1000)

    def apps(self) -> dict[str, list[str]]:
        return self._apps

    def tap(self, x: int, y: int) -> None:
        self._input("tap", x / SCALE, y / SCALE)

    def long_press(self, x: int, y: int) -> None:
        self._input("longPress", x / SCALE, y / SCALE)

    def swipe(self, x1: int, y1: int, x2: int, y2: int) -> None:
        start, end = [x1 / SCALE, y1 / SCALE], [x2 / SCALE, y2 / SCALE]
        self._input("swipe", start, end, {"ms": SWIPE_MILLISECONDS})

    def drag(self, x1: int, y1: int, x2: int, y2: int) -> None:
        self._input("drag", [x1 / SCALE, y1 / SCALE], [x2 / SCALE, y2 / SCALE])

    def double_tap(self, x: int, y: int) -> None:
        self._input("doubleTap", x / SCALE, y / SCALE)

    def hold(self, x: int, y: int, seconds: float) -> None:
        self._input("longPress", x / SCALE, y / SCALE, 1000 * seconds)

    def type(self, text: str, append: bool) -> None:
        if not self._ask("() => document.activeElement.matches(':read-write')"):
            raise ActionError("No field has the focus, so nothing was typed.")
        self._input("type", text, {"clear": not append})

    def back(self) -> None:
        self._input("back")

    def hide_keyboard(self) -> None:
        # As on Android, back closes a keyboard and nothing else.
        self._input("back")

    def press(self, key: str) -> None:
        if not (name := {"home": "home", "enter": "enter", "recents": "recent"}.get(key)):
            raise NotImplementedError(f"It has no {key} key.")
        self._input(name)

    def open_app(self, app: str) -> None:
        self._ask("(app) => { __OS__.openApp(app) }", app)

    def _input(self, name: str, *given: object) -> None:
        self._ask("([name, given]) => __SIM_INPUT__[name](...given)", [name, list(given)])

    def _ask(self, function: str, given: object = None) -> Any:
        return self._gym.do(self._page.evaluate(function, given))
