"""Do the parsers survive coverage-guided fuzzing with only their documented errors?

Run with `python -m benchmarks.fuzz replies|dumps|skills|touches`, on Linux, with the `bench` extra.
The input behind each distinct fault is saved, and `--again FILE` runs one such input.
"""

import argparse
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

# Seconds of CPU for one input of 4 KB. The usual one takes a few milliseconds.
HANG = 10
TOKEN = re.compile(rb'"[^"\n]{0,40}"|-?[\w.-]+|[\x80-\xff]+|.', re.S)
AWKWARD = [
    *("", "0", "-1", "1e999", "9" * 30, "9" * 400, "0.5", "null", "true", "NaN", "[]", "{}", "{"),
    *("}", '""', '" "', '"{x}"', '"\\ud800"', '"\\u0000"', '"²"', '"😀"', '"&#0;"', "\n", "%"),
    *('"[0,0][0,0]"', '"[9,9][-9,-9]"', '"[0,0][9999999999,9999999999]"', '"[0,0][1,1]"'),
]


class Campaign:
    """Goes on after a fault, and ends by CPU time, so that a busy machine gets the same test."""

    def __init__(self, name, target, seconds, folder):
        self.name, self.target, self.seconds, self.folder = name, target, seconds, folder
        self.words = sorted({word for seed in target.seeds for word in TOKEN.findall(seed)})
        self.faults = set()
        self.inputs = self.accepted = 0
        self.began = time.process_time()

    def test(self, data):
        self.inputs += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
        try:
            self.accepted += self.target.read(data)
        except Exception as error:
            self.note(error, data)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if (spent := time.process_time() - self.began) >= self.seconds:
            print(
                f"{self.name}: {spent:.0f} s of CPU, {self.inputs} inputs, "
                f"{self.accepted} accepted, {len(self.faults)} distinct faults",
                flush=True,
            )
            # libFuzzer takes any other way out of this function for a crash.
            os._exit(bool(self.faults))

    def note(self, error, data):
        frames = traceback.extract_tb(error.__traceback__)
        last = next((each for each in frames[::-1] if "dejatap" in each.filename), frames[-1])
        fault = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
        if fault not in self.faults:
            self.faults.add(fault)
            path = self.folder / f"fault-{len(self.faults)}"
            path.write_bytes(data)
            print(f"{self.name}: {fault}: {ascii(error)[:200]} ({path})", flush=True)

    def mutate(self, data, longest, seed):
        """Most changes of a byte only break the syntax; a change of a word gets past it."""
        dice = random.Random(seed)
        words = TOKEN.findall(data)
        if not words or dice.random() < 0.4:
            return atheris.Mutate(data, longest)
        at = dice.choice([n for n, word in enumerate(words) if word.strip()] or [0])
        kin = [word for word in self.words if word[:1].isalnum() == words[at][:1].isalnum()]
        words[at] = dice.choice(AWKWARD).encode() if dice.random() < 0.4 else dice.choice(kin)
        return b"".join(words)[:longest]


def hung(*_):
    raise TimeoutError(f"one input took over {HANG} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["replies", "dumps", "skills", "touches"])
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time")
    parser.add_argument("--again", type=Path, metavar="FILE")
    options = parser.parse_args()
    with atheris.instrument_imports(include=["dejatap"]):
        from benchmarks import fuzz_targets

        target = getattr(fuzz_targets, options.target)()
    if options.again:
        print("accepted" if target.read(options.again.read_bytes()) else "refused")
        return
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{options.target}-"))
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(target.seeds):
        (corpus / str(number)).write_bytes(seed)
    signal.signal(signal.SIGVTALRM, hung)
    campaign = Campaign(options.target, target, options.seconds, folder)
    # libFuzzer's own time limits go by the wall clock.
    flags = ["-max_len=4096", "-timeout=86400", "-report_slow_units=86400", "-verbosity=0"]
    flags.append(f"-artifact_prefix={folder}/")
    atheris.Setup([sys.argv[0], *flags, str(corpus)], campaign.test, custom_mutator=campaign.mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
