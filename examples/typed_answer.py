"""Get an answer as a Pydantic model. Set DEJATAP_MODEL first: reading takes judgment."""

from pydantic import BaseModel

from dejatap import Agent


class Phone(BaseModel):
    model: str
    android_version: int


with Agent(device="sim") as agent:
    result = agent.run("Which phone is this? Look in Settings.", output=Phone)
print(repr(result.answer) if result.status == "done" else result.reason)
