"""mobilerun's agent. With `--record`, it also saves each run as a macro."""

import asyncio
import sys
from pathlib import Path

from mobilerun import AndroidDriver, MobileAgent, MobileConfig, load_llm

from benchmarks.race.workers.serving import serve


class Mobilerun:
    def __init__(self, records):
        self._records = records
        self._loop = asyncio.new_event_loop()

    def open(self, address, url, folder):
        self._folder = Path(folder)
        self._llm = load_llm("OpenAILike", model="scripted", api_base=url, api_key="none")
        # Connected here, so that its start-up is as free as the other lanes'.
        self._driver = AndroidDriver(serial=address)
        self._loop.run_until_complete(self._driver.connect())
        if not self._driver.portal_available:
            raise RuntimeError("mobilerun did not find its Portal, and would run slowly without.")

    def run(self, name, words):
        config = MobileConfig()
        config.telemetry.enabled = False
        # It would look for a newer Portal on the web.
        config.device.auto_setup = False
        # The default, 15, is fewer than the longest task needs.
        config.agent.max_steps = 100
        if self._records:
            config.logging.save_trajectory = "action"
            config.logging.trajectory_gifs = False
            config.logging.trajectory_path = str(self._folder / name)

        async def run():
            return await MobileAgent(words, config, self._llm, driver=self._driver).run()

        result = self._loop.run_until_complete(run())
        return "" if result.success else result.reason


if __name__ == "__main__":
    serve(Mobilerun(records="--record" in sys.argv))
