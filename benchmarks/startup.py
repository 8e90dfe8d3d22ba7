"""A replay from the command line, from the start of its process to its first action on the phone.

    python -m benchmarks.startup [--repeats 7]

The floor is a script that imports uiautomator2 and `langgraph.graph` and connects. The two take
turns on one virtual phone with the standard latency. Each has to start the phone's uiautomator2
server, and each has had one untimed run, which compiled its modules and pushed that server.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.race.endpoint import Endpoint
from benchmarks.race.lanes import FIRST
from benchmarks.race.seat import Seat
from benchmarks.race.tasks import SEARCH
from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment
from tests.support.rig import rig_up, until

BAR = 1.25
FLOOR = """
import sys, uiautomator2, langgraph.graph
uiautomator2.connect(sys.argv[1])
print("connected", flush=True)
"""


def floor(phone: VirtualPhone, **launch: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-c", FLOOR, phone.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **launch) as process:
        said, seconds = process.stdout.readline(), time.perf_counter() - start
    if not said:
        sys.exit("The script did not connect.")
    return seconds


def replay(phone: VirtualPhone, **launch: object) -> float:
    start = time.perf_counter()
    command = [Path(sysconfig.get_path("scripts"), "dejatap"), "run", SEARCH.words]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **output, **launch) as process:
        until(lambda: phone.inputs() or process.poll() is not None, seconds=120)
        seconds = time.perf_counter() - start
        said = process.communicate()[0]
    if process.returncode or not SEARCH.is_done(phone.state()):
        sys.exit(f"The replay failed:\n{said.decode(errors='replace')}")
    return seconds


def measure(repeats: int, home: Path) -> dict[str, list[float]]:
    with closing(Seat(FIRST)) as seat:
        seat.start_up()
        seat.teach(SEARCH, home)
    times: dict[str, list[float]] = {"floor": [], "replay": []}
    with rig_up(latency="standard") as rig, closing(Endpoint()) as endpoint:
        ignored = ("DEJATAP_", "PYTHONDONTWRITEBYTECODE")
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(ignored)},
            **adb_environment(rig.port),
            "DEJATAP_HOME": str(home),
            "DEJATAP_DEVICE": rig.phone.address,
            # A user who has learned a skill has a model set.
            "DEJATAP_MODEL": "scripted",
            "DEJATAP_BASE_URL": f"{endpoint.root}/v1",
        }
        for _ in range(repeats + 1):
            for lane in (floor, replay):
                rig.phone.control("renew_apps")
                until(lambda: not rig.phone.state()["system"]["servers"])
                times[lane.__name__].append(lane(rig.phone, env=environment, cwd=home))
        if endpoint.requests:
            sys.exit("The replay called the model.")
    return {name: seconds[1:] for name, seconds in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    with tempfile.TemporaryDirectory() as folder:
        times = measure(max(1, parser.parse_args().repeats), Path(folder, "home"))
    for name, seconds in times.items():
        print(f"{name:7}{median(seconds):6.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    ratio = median(times["replay"]) / median(times["floor"])
    print(f"replay / floor: {ratio:.2f}, against at most {BAR}{'' if ratio <= BAR else ': missed'}")


if __name__ == "__main__":
    main()
