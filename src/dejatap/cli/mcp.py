"""`dejatap mcp`: the phone as tools for an assistant."""

from contextlib import closing
from importlib.util import find_spec

from dejatap.cli import flags
from dejatap.errors import SetupError


def mcp(
    device: flags.Device = None,
    model: flags.Model = None,
    max_steps: flags.MaxSteps = None,
    allow: flags.Allow = None,
    max_spend: flags.MaxSpend = None,
    only_app: flags.OnlyApp = None,
    secret: flags.Secret = None,
) -> None:
    """Serve the phone to an assistant by the Model Context Protocol, on standard input/output."""
    if not (find_spec("mcp") and find_spec("mcp_types")):
        raise SetupError(
            "The server needs version 2 of the MCP SDK.",
            fix='Install the mcp extra: pip install ".[mcp]" in dejatap\'s folder.',
        )
    import asyncio

    from dejatap.agent.runner import Runner
    from dejatap.mcp.grant import Grant
    from dejatap.mcp.server import PhoneServer
    from dejatap.settings import Settings

    grant = Grant.of(allow=allow, max_spend=max_spend, only_apps=only_app, secrets=secret)
    runner = Runner(Settings.load(device=device, model=model, max_steps=max_steps))
    with closing(PhoneServer(runner, grant)) as server:
        asyncio.run(server.over_stdio())
