"""What the person who started the server has allowed."""

import secrets
from dataclasses import dataclass
from typing import Any

from dejatap.actions.secrets import Secrets
from dejatap.agent import ordering
from dejatap.errors import InputError
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order

_CONSENT = {"allow", "max_spend", "purse", "only_apps", "secrets"}


@dataclass(frozen=True)
class Grant:
    _order: Order
    secrets: Secrets

    @classmethod
    def of(cls, **flags: Any) -> "Grant":
        """All runs of one server share one `max_spend`."""
        order = ordering.order_of("", purse=f"mcp-{secrets.token_hex(6)}", **flags)
        return cls(order, Secrets.from_environment(order.secrets))

    @property
    def options(self) -> dict[str, Any]:
        """For every order that the server gives."""
        return self._order.model_dump(include=_CONSENT)

    @property
    def only_apps(self) -> tuple[str, ...]:
        return self._order.only_apps

    def check(self, journal: Journal) -> None:
        """A run keeps the consent that it began with, which may have been given to someone else."""
        ours, its = self._order, journal.order
        spends_more = ours.max_spend is not None and (
            its.max_spend is None or its.max_spend > ours.max_spend
        )
        strays = ours.only_apps and not (
            its.only_apps and set(its.only_apps) <= set(ours.only_apps)
        )
        wider = set(its.allow) - set(ours.allow) or set(its.secrets) - set(ours.secrets)
        if not journal.is_over and (spends_more or strays or wider or its.round):
            raise InputError(
                f"Run {journal.run} may do more than this server was started with.",
                fix=f"A person can go on with it: `dejatap resume {journal.run}`.",
            )
