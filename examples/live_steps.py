"""Follow a run from asyncio, and give it a deadline. It needs no phone and no model."""

import asyncio

from dejatap import Agent


async def main() -> None:
    with Agent(device="sim", on_step=lambda step: print(step.number, step.action)) as agent:
        # Cancelling, as a time-out does, stops the run before its next action.
        async with asyncio.timeout(120):
            result = await agent.arun("open Settings, tap Network, turn on Wi-Fi")
    print(result.status, result.evidence)


asyncio.run(main())
