"""Do 500 seeded strings arrive in a field exactly, on each channel of the virtual phone?

Each is judged by the phone's own state. Run with `python -m benchmarks.typed_text`.
"""

import os
import random
import sys
import tempfile
from collections import Counter
from contextlib import closing

from dejatap.devices import open_device
from dejatap.errors import ActionError
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment, adb_server
from tests.support.handling import element, open_editor, written

COUNT = 500
# No phone has this program, so its name among the shell's commands means that text was run.
CANARY = "canary"
ASCII = [
    *("tent", "1TB", " ", "  ", "'", '"', "\\", "\\n", "%s", "%", "s", "%%s", "-", "--help", "#"),
    *("*", "~", "$HOME", "<", ">", "&amp;", ":", "=", "(", "..", "{a,b}", "!"),
    *(f"$({CANARY})", f"`{CANARY}`", f"; {CANARY} ", f"' && {CANARY} '", f"| {CANARY} "),
]
OTHER = [
    "帐篷",
    "你好，世界",
    "「好」",
    "😀",
    "👨‍👩‍👧",
    "Zoë",
    "e\u0301",
    "שלום",
    "\n",
    "\t",
    f"\n{CANARY}\n",
]
SETUPS = [
    ("uiautomator2", "modern"),
    ("portal", "portal"),
    ("adb", "adb_keyboard"),
    ("adb", "modern"),
    ("adb", "old"),
]


def strings(count: int, seed: int = 0) -> list[str]:
    dice = random.Random(seed)
    pools = [ASCII, ASCII + OTHER, OTHER + ASCII[:14]]
    return ["".join(dice.choices(dice.choice(pools), k=dice.randint(1, 8))) for _ in range(count)]


def outcomes(phone: VirtualPhone, settings: Settings, texts: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    with closing(open_device(phone.address, settings)) as device:
        open_editor(device)
        for text in texts:
            before = written(phone)
            try:
                device.type(text, element(device, id="body"))
                counts["exact" if written(phone) == text else "wrong"] += 1
            except ActionError:
                counts["refused" if written(phone) == before else "wrong"] += 1
    counts["ran"] = sum(words[0].startswith(CANARY) for words in phone.commands())
    return counts


def main() -> int:
    faults = 0
    print("| Channel | Phone | Exact | Refused | Wrong | Run as a command |\n" + "| --- " * 6 + "|")
    with adb_server() as port, VirtualPhone() as phone, tempfile.TemporaryDirectory() as home:
        os.environ.update(adb_environment(port), ANDROID_ADB_SERVER_HOST="127.0.0.1")
        for channel, profile in SETUPS:
            phone.reset(profile=profile)
            counts = outcomes(phone, Settings.load(home=home, channel=channel), strings(COUNT))
            figures = " | ".join(str(counts[name]) for name in ("exact", "refused", "wrong", "ran"))
            print(f"| {channel} | {profile} | {figures} |", flush=True)
            faults += counts["wrong"] + counts["ran"]
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
