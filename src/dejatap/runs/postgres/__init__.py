"""A store that many machines share. Nothing here is imported unless `DEJATAP_STORE` is set."""

from typing import TYPE_CHECKING

from dejatap.errors import SetupError
from dejatap.settings import Settings

if TYPE_CHECKING:
    from dejatap.runs.postgres.server import Server


def reach(settings: Settings) -> "Server":
    """The server of the settings, which every caller in this process shares. Each closes it."""
    assert settings.store
    try:
        import langgraph.checkpoint.postgres  # noqa: F401

        from dejatap.runs.postgres.server import Server
    except ImportError:
        raise SetupError(
            "DEJATAP_STORE needs the postgres extra.",
            fix='Install the postgres extra: pip install ".[postgres]" in dejatap\'s folder.',
        ) from None
    return Server.shared(settings.store.get_secret_value(), settings.store_timeout)
