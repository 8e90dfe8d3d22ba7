"""Explore a task once, then replay it with other values. It needs no phone and no model."""

from dejatap import Agent

with Agent(device="sim") as agent:
    for query in ("双肩包", "帐篷", "保温杯"):
        result = agent.run(f"打开好物，搜索{query}")
        print(f"{query}: {result.status}, {result.steps}, {result.seconds:.1f} s")
