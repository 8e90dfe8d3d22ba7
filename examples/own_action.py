"""Let the model call a function of yours. Set DEJATAP_MODEL first."""

from dejatap import Agent

WISHES = {"Ann": "雨伞", "Bo": "水杯"}

with Agent(device="sim") as agent:

    @agent.action("Look up what a person wishes for")
    def wish(person: str) -> str:
        return WISHES[person]

    result = agent.run("Search 好物 for what Ann wishes for")
print(result.status, result.evidence or result.reason)
