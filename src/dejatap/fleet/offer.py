"""What a worker's operator puts at the fleet's disposal."""

from dataclasses import dataclass, field

from dejatap.agent.notifying import reachable_at
from dejatap.errors import InputError
from dejatap.fleet import queues
from dejatap.fleet.bounds import Bounds


@dataclass(frozen=True)
class Offer:
    machine: str
    devices: tuple[str, ...] = ()
    """With none, every phone that is or becomes attached."""
    labels: tuple[str, ...] = ()
    """Each `LABEL` for all phones, or `SERIAL=LABEL` for one."""
    bounds: Bounds = field(default_factory=Bounds)
    notify: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        queues.checked_name(self.machine, "--name")
        for serial in self.devices:
            queues.checked_name(serial, "--device")
        for each in self.labels:
            serial = each.rpartition("=")[0]
            self.labels_of(serial)
            if serial and self.devices and serial not in self.devices:
                raise InputError(
                    f"--label names {serial}, which is not served.", fix="Add it with --device."
                )
        if self.notify:
            reachable_at(self.notify)

    def labels_of(self, serial: str) -> tuple[str, ...]:
        pairs = (each.rpartition("=") for each in self.labels)
        return queues.checked_labels(label for of, _, label in pairs if of in ("", serial))
