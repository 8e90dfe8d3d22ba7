"""dejatap's public `Agent`, on its defaults. Its home makes a run the first or the second."""

from benchmarks.race.workers.serving import serve
from dejatap import Agent


class Dejatap:
    def open(self, address, url, folder):
        self._agent = Agent(address, "scripted", base_url=url, home=folder)

    def run(self, name, words):
        result = self._agent.run(words, allow=["pay"])
        return "" if result.status == "done" else f"{result.status}: {result.reason}"

    def close(self):
        self._agent.close()


if __name__ == "__main__":
    serve(Dejatap())
