"""`python -m dejatap.sim`: the virtual phone without the rest of the command line."""

import argparse
import sys
from typing import NoReturn

from dejatap.sim import SimError, SimOptions, serve


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SimError(f"{message}. See --help.")


def _options() -> SimOptions:
    parser = _Parser(
        prog="python -m dejatap.sim",
        description="A virtual Android phone. Its first line is the address for `adb connect`.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("--port", type=int, help="on loopback; 0, the default, takes a free one")
    add("--seed", type=int, help="varies the apps' data and when faults strike")
    add("--recording", metavar="DIR", help="play back this episode in place of the apps")
    add("--faults", metavar="A,B|all", help="faults that strike at random")
    add("--latency", metavar="standard", help="take as long as a real phone")
    add("--log", metavar="FILE", help="write a JSON line for each input")
    add("--profile", metavar="A,B", help="an Android version and vendor habits")
    add("--size", metavar="WxH", help="of the display, in pixels")
    add("--app-version", type=int, metavar="1|2", help="the release of every app")
    add("--restore", action="store_true", help="first replay the inputs in the --log file")
    add("--exit-with-stdin", action="store_true", help="end when standard input closes")
    return SimOptions(**vars(parser.parse_args()))


def main() -> int:
    try:
        serve(_options())
    except SimError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
