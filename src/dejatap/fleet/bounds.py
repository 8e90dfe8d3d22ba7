"""What a worker's operator lets submitters ask for."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dejatap.actions.secrets import Secrets
from dejatap.agent.ordering import order_of
from dejatap.errors import InputError
from dejatap.fleet.payloads import Report
from dejatap.runs.order import Order

_TEXTS = ("reason", "answer", "evidence", "text", "shown")


@dataclass(frozen=True)
class Bounds:
    secrets: tuple[str, ...] = ()
    """None but these, or a task could have any variable of the worker typed into a message."""
    only_apps: tuple[str, ...] = ()
    only_allow: tuple[str, ...] | None = None
    max_spend: Decimal | None = None

    @classmethod
    def of(
        cls,
        secrets: list[str] | None = None,
        only_apps: list[str] | None = None,
        only_allow: list[str] | None = None,
        max_spend: str | None = None,
    ) -> "Bounds":
        kinds = [kind for kind in only_allow or () if kind != "none"]
        most = order_of("", secrets=secrets, only_apps=only_apps, allow=kinds, max_spend=max_spend)
        Secrets.from_environment(most.secrets)
        return cls(most.secrets, most.only_apps, most.allow if only_allow else None, most.max_spend)

    def applied(self, order: Order) -> Order:
        """The order with these limits where it has none of its own."""
        spend = self.max_spend if order.max_spend is None else order.max_spend
        apps = order.only_apps or self.only_apps
        return order.model_copy(update={"max_spend": spend, "only_apps": apps})

    def redacted(self, report: Report) -> Report:
        """A run hides its own secrets, but a screen may still show one from an earlier task."""
        redact = Secrets.from_environment(self.secrets).redact

        def clean(value: Any, is_text: bool) -> Any:
            if isinstance(value, dict):
                return {key: clean(each, is_text or key in _TEXTS) for key, each in value.items()}
            if isinstance(value, list | tuple):
                return [clean(each, is_text) for each in value]
            return redact(value) if is_text and isinstance(value, str) else value

        return Report.model_validate(clean(report.model_dump(), False))

    def check(self, order: Order) -> None:
        beyond = [f"--secret {name}" for name in order.secrets if name not in self.secrets]
        if self.only_allow is not None:
            beyond += [f"--allow {kind}" for kind in order.allow if kind not in self.only_allow]
        if self.only_apps:
            apps = order.only_apps or ("any app",)
            beyond += [f"the use of {app}" for app in apps if app not in self.only_apps]
        if (most := self.max_spend) is not None and (
            order.max_spend is None or order.max_spend > most
        ):
            beyond.append(f"spending more than {most}")
        if beyond:
            raise InputError(
                f"This phone's worker does not permit {', '.join(beyond)}.",
                fix="Ask for less, or have the worker started with wider bounds.",
            )
