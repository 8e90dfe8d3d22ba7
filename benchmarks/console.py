"""The console under outside tools: `python -m benchmarks.console [axe] [scale] [fuzz]`.

`axe` needs npm and Chromium, and with `--screenshots DIR` keeps a picture of every page. `fuzz`
needs `schemathesis` on PATH. Each part serves a console of its own, on the virtual phone.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.parse import quote

from dejatap.devices.android.virtual import private_adb
from dejatap.jobs.schedules import Schedules
from dejatap.memory import Memory
from dejatap.runs.archive import Archive
from dejatap.runs.events import Ended, Recalled, Started
from dejatap.runs.order import Order
from dejatap.settings import Saved, Settings
from dejatap.setup import choices
from tests.support.console import BUY, WIFI, chromium, serving
from tests.support.endpoint import Endpoint

RUNS = 10_000
AXE = "axe.run({resultTypes: ['violations']}).then((found) => found.violations)"
SIZES = {"wide": {"width": 1280, "height": 860}, "narrow": {"width": 390, "height": 800}}
# Every pair of a width, a theme and a language is among these.
LOOKS = [
    ("narrow", "light", "zh-CN"),
    ("wide", "dark", "zh-CN"),
    ("narrow", "dark", "en"),
    ("wide", "light", "en"),
]


def lived_in(client, settings: Settings) -> dict[str, tuple[str, str]]:
    """Every page's address and what shows that it has loaded, after some use."""
    client.run(WIFI)
    client.run("Find me a cheap flight")
    lost = client.run("Open Settings, tap Battery, tap Hotspot")
    for query in ("双肩包", "帐篷", "水杯", "雨伞", "台灯"):
        searched = client.run(f"打开好物，搜索{query}")
        for key in ("back", "back", "back", "home"):
            client.post("/inputs", json={"do": "press", "key": key})
    assert client.run(BUY)["question"]
    with Memory.open(settings) as memory:
        lesson = "Close the keyboard before tapping Save, which it covers."
        memory.lessons.add(lesson, task="Write a note", app="com.example.notes")
        memory.preferences.add("My address is the office one.")
    skill = f"skills/{quote(searched['skill'])}"
    edited = client.get(f"/{skill}").json()["yaml"].replace("打开好物，", "去好物")
    client.post("/skills", json={"yaml": edited}).raise_for_status()
    client.patch(f"/{skill}", json={"version": 1}).raise_for_status()
    with Saved.changing(settings.home) as saved:
        saved.alerts["me"] = "json://never.used.invalid"
    order = Order(task="打开好物，搜索帐篷", allow=("pay",), max_spend=60)
    # Twelve hours off, so that it is not due while the pages are looked at.
    cron = f"0 {(time.gmtime().tm_hour + 12) % 24} * * *"
    Schedules(settings).add(order, cron, time.time() - 3 * 86400, "UTC", "sim")
    return {
        "schedules": ("#schedules", ".firings .status"),
        "setup": ("#setup", ".narrow details"),
        "lost-run": (f"#runs/{lost['run']}", ".reason"),
        "phone": ("#phone", ".question"),
        "runs": ("#runs", ".entry .status"),
        "run": (f"#runs/{searched['run']}", ".step"),
        "skills": ("#skills", ".entry .slot"),
        "skill": (f"#{skill}", ".signs"),
        "new-skill": ("#skills/", ".narrow > h1"),
        "memory": ("#memory", ".tree .thumbnail"),
        "locked": ("", ".locked"),
    }


def axe(settings: Settings, screenshots: Path | None) -> bool:
    npm = [shutil.which("npm") or "npm", "install", "--silent", "--prefix", str(settings.home)]
    found, pages_seen = [], 0
    with serving(settings) as client, chromium() as browser:
        subprocess.run([*npm, "axe-core"], check=True)
        script = (settings.home / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
        pages = lived_in(client, settings)
        for size, theme, locale in LOOKS:
            page = browser.new_page(viewport=SIZES[size], color_scheme=theme, locale=locale)
            page.set_default_timeout(120_000)
            page.add_init_script(script)
            for name, (address, loaded) in pages.items():
                page.goto(client.link + address if address else client.origin)
                page.wait_for_selector(loaded)
                if name == "phone":
                    page.wait_for_selector(".screen img")
                page.evaluate(
                    "document.querySelectorAll('.narrow details').forEach((d) => d.open = true)"
                )
                where = f"{name}-{size}-{theme}-{locale}"
                faults = page.evaluate(AXE)
                found += [(where, f["impact"], f["id"], f["nodes"][0]["html"]) for f in faults]
                if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                    found.append((where, "serious", "scrolls sideways", ""))
                if screenshots:
                    page.wait_for_timeout(500)
                    page.screenshot(path=screenshots / f"{where}.png", full_page=True)
                pages_seen += 1
            page.close()
    print(f"axe-core: {len(found)} findings on {pages_seen} pages", *found, sep="\n")
    return not any(impact in ("serious", "critical") for _, impact, *_ in found)


def scale(settings: Settings) -> bool:
    with closing(Archive(settings)) as archive:
        for n in range(RUNS):
            archive.begin(Order(task=f"search for item {n}"), "sim").append(
                Started(device="sim", reasoner="rules"),
                Recalled(verdict="replay", skill="old" if n < 5 else "new", version=1),
                Ended(status="done"),
            )
    paths = ("/runs", f"/runs?offset={RUNS - 50}", "/runs?search=item 42", "/runs?skill=old")
    with serving(settings) as client, chromium() as browser:
        page = browser.new_page()

        def open_runs() -> None:
            page.goto("about:blank")
            page.goto(f"{client.link}#runs")
            page.wait_for_selector(".entry")

        for path in (*paths, "/devices"):
            took = _median_ms(lambda path=path: client.get(path).raise_for_status())
            print(f"GET /api{path}: {took:.0f} ms")
        print(f"The page of runs, from nothing to its rows: {_median_ms(open_runs):.0f} ms")
    return True


def _median_ms(work, times: int = 7) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return 1000 * statistics.median(once() for _ in range(times))


@contextmanager
def only_a_mock() -> Iterator[None]:
    """The set-up routes reach the address that they are given, so each gets a mock's instead."""
    real = SimpleNamespace(**vars(choices))
    with private_adb(), Endpoint(lambda _: "{}") as endpoint:
        place = endpoint.root.partition("//")[2]
        with mock.patch.multiple(
            choices,
            choose_model=lambda settings, **given: real.choose_model(
                settings, **given | {"base_url": endpoint.url}
            ),
            save_address=lambda settings, name, _: real.save_address(
                settings, name, f"json://{place}"
            ),
            pair=lambda _, code: real.pair(place, code),
            connect=lambda _, settings: real.connect(place, settings),
        ):
            yield


def fuzz(settings: Settings) -> bool:
    with only_a_mock(), serving(settings) as client:
        taught = client.run(WIFI)
        # Half of the requests name a run or a skill that exists.
        (settings.home / "schemathesis.toml").write_text(
            f'[dictionaries.runs]\nvalues = ["{taught["run"]}"]\n'
            f'[dictionaries.skills]\nvalues = ["{taught["skill"]}"]\n'
            '[parameters]\n"path.run" = { dictionary = "runs", probability = 0.5 }\n'
            '"path.name" = { dictionary = "skills", probability = 0.5 }\n'
            '"query.device" = "sim"\n',
            encoding="utf-8",
        )
        command = ["schemathesis", "run", f"{client.origin}/api/openapi.json", "--seed", "1"]
        command += ["--header", f"Authorization: Bearer {client.token}", "--max-examples", "25"]
        command += ["--checks", "not_a_server_error,response_schema_conformance,ignored_auth"]
        command += ["--phases", "coverage,fuzzing", "--request-timeout", "60"]
        return subprocess.run(command, cwd=settings.home).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["axe", "scale", "fuzz"])
    parser.add_argument("--screenshots", type=Path)
    given = parser.parse_args()
    parts = {"axe": lambda s: axe(s, given.screenshots), "scale": scale, "fuzz": fuzz}
    passed = True
    for name in given.parts:
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(
                home=Path(home), device="sim", model=None, keep_runs=2 * RUNS, patience=4
            )
            passed &= parts[name](settings)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
