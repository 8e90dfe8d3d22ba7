"""Open-AutoGLM's agent, on its defaults."""

from phone_agent import PhoneAgent
from phone_agent.agent import AgentConfig
from phone_agent.model import ModelConfig

from benchmarks.race.workers.serving import serve


class AutoGLM:
    def open(self, address, url, folder):
        self._agent = PhoneAgent(ModelConfig(base_url=url), AgentConfig(device_id=address))

    def run(self, name, words):
        # It has no status: the last message is all that it returns.
        said = self._agent.run(words)
        return "" if said == "Done." else said


if __name__ == "__main__":
    serve(AutoGLM())
