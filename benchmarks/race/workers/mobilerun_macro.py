"""mobilerun's macro player, on its defaults, with the macros that its agent recorded."""

import asyncio
from pathlib import Path

from mobilerun import MacroPlayer

from benchmarks.race.workers.serving import serve


class Macro:
    def __init__(self):
        self._loop = asyncio.new_event_loop()

    def open(self, address, url, folder):
        self._folder = Path(folder)
        self._player = MacroPlayer(address)

    def run(self, name, words):
        [path] = (self._folder / name).glob("*/macro.json")
        macro = self._player.load_macro_from_file(str(path))
        if self._loop.run_until_complete(self._player.replay_macro(macro)):
            return ""
        return "at step {step}: {reason}".format(**self._player.last_divergence)


if __name__ == "__main__":
    serve(Macro())
