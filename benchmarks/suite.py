"""The example suite, replay-only and with no model: in random orders, and against planted bugs.

    python -m benchmarks.suite orders [--rounds 20] [--phones 1]
    python -m benchmarks.suite defects [NAME…]
    python -m benchmarks.suite update

The defects and the suite were written together, so `defects` shows that each kind of check can fail
and say why, and not how many bugs a suite finds. `update` heals with a scripted model.
"""

import argparse
import html
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from xml.etree import ElementTree

from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment, adb_server
from tests.support.endpoint import Endpoint
from tests.support.rig import Rig
from tests.support.scripted import Scripted, press, tap

SUITE = Path(__file__).parents[1] / "examples" / "suite"
TESTS = re.findall(r"^def (test_\w+)", (SUITE / "test_shop.py").read_text("utf-8"), re.M)
# The test that must fail, and what it must say.
DEFECTS = {
    "wrong_total": ("test_the_total", "The id total holds"),
    "missing_row": ("test_the_cart_lists_each_item", "the cart has 2 rows"),
    "crash": ("test_orders_show_sideways", "com.example.shop is no longer in front"),
    "disabled_button": ("test_a_cart_outlasts_a_restart_and_can_be_checked_out", "is not enabled"),
    "error_toast": ("test_adding_says_so", "Error 500"),
    "wrong_badge": ("test_the_badge_counts", "holds “2”, not “1”"),
    "stuck_tick": ("test_an_item_can_be_unticked", "The skill untick does not fit"),
    "wrong_order": ("test_results_sort_by_price", "the cheapest is not first"),
    "no_points": ("test_checking_in_earns_points", "我的积分 120"),
    "any_password": ("test_a_wrong_password_is_refused", "with a wrong password” failed"),
}


class Lab:
    def __init__(self, folder: Path, port: int, phones: list[VirtualPhone]) -> None:
        self.folder, self.port, self.phones = folder, port, phones

    def run(self, tests: Sequence[str], model_url: str = "") -> dict[str, str]:
        """Why each test failed, or nothing for one that passed."""
        flags = ["--dejatap-model=scripted"] if model_url else ["--dejatap-replay-only"]
        flags += [f"-n{len(self.phones)}"] * (len(self.phones) > 1)
        flags += [f"--dejatap-device={','.join(phone.address for phone in self.phones)}"]
        flags += ["--junit-xml=junit.xml", "--dejatap-report=report.html"]
        own = {"HOME": str(self.folder / "home"), "OCR": "false", "PATIENCE": "4"}
        own |= {"BASE_URL": model_url} if model_url else {}
        environment = {k: v for k, v in os.environ.items() if not k.startswith("DEJATAP_")}
        environment |= {f"DEJATAP_{k}": v for k, v in own.items()} | adb_environment(self.port)
        (self.folder / "junit.xml").unlink(missing_ok=True)
        command = [sys.executable, "-m", "pytest", *flags, *(f"test_shop.py::{t}" for t in tests)]
        subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
        return dict.fromkeys(tests, "It did not run.") | {
            case.attrib["name"]: " ".join(
                each.attrib["message"] for each in case if "message" in each.attrib
            )
            for case in ElementTree.parse(self.folder / "junit.xml").iter("testcase")
        }


@contextmanager
def lab(phones: int = 1) -> Iterator[Lab]:
    with ExitStack() as opened:
        folder = Path(opened.enter_context(tempfile.TemporaryDirectory())) / "suite"
        shutil.copytree(SUITE, folder)
        port = opened.enter_context(adb_server())
        started = [opened.enter_context(VirtualPhone(seed=seed)) for seed in range(phones)]
        for phone in started:
            Rig(port, phone).attach()
        yield Lab(folder, port, started)


def failures(results: dict[str, str]) -> dict[str, str]:
    return {test: why.partition("\n")[0] for test, why in results.items() if why}


def orders(rounds: int, phones: int) -> None:
    with lab(phones) as place:
        for seed in range(rounds):
            failed = failures(place.run(random.Random(seed).sample(TESTS, len(TESTS))))
            print(f"order {seed}: {len(TESTS) - len(failed)} of {len(TESTS)}", failed, flush=True)


def defects(names: Sequence[str], whole: bool) -> None:
    for name in names:
        test, reason = DEFECTS[name]
        with lab() as place:
            place.phones[0].control("plant", defect=name)
            failed = failures(place.run(TESTS if whole else [test]))
        verdict = "found" if reason in failed.get(test, "") else "MISSED"
        print(f"{name}: {verdict}", failed, flush=True)


def update() -> None:
    script = Scripted(tap("搜你想要"), press("enter"), shows="筛选|商品详情")
    with lab() as place, Endpoint(script) as endpoint:
        place.phones[0].update_app("com.example.shop")
        for stage, url in (("updated", ""), ("healing", endpoint.url), ("healed", "")):
            print(f"{stage}:", failures(place.run(TESTS, url)) or "all passed", flush=True)
            if url:
                page = (place.folder / "report.html").read_text("utf-8")
                print(html.unescape("".join(re.findall(r"<(?:ins|del)>([^<]*)", page))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["orders", "defects", "update"])
    parser.add_argument("names", nargs="*", default=list(DEFECTS))
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--phones", type=int, default=1)
    parser.add_argument("--quick", action="store_true", help="Run only each defect's own test.")
    given = parser.parse_args()
    if given.measure == "orders":
        orders(given.rounds, given.phones)
    elif given.measure == "defects":
        defects(given.names, not given.quick)
    else:
        update()


if __name__ == "__main__":
    main()
