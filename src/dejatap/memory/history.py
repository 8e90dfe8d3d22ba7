"""All that the store holds under one skill's name: versions, added wordings, marks and counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import ValidationError

from dejatap.errors import SetupError
from dejatap.memory import tally
from dejatap.memory.shelf import Place, Record, digest, now
from dejatap.memory.tally import Tally
from dejatap.skills.skill import Skill
from dejatap.skills.slots import Slot


def place_of(name: str) -> Place:
    return ("skills", digest(name))


def dump(skill: Skill) -> Record:
    return skill.model_dump(mode="json", by_alias=True, exclude_defaults=True) | {
        "format": skill.format
    }


def version_key(skill: Skill) -> str:
    """What tells versions apart. Two phones that mend a skill differently write different keys."""
    data = dump(skill)
    slots = {name: [slot.type, slot.unit, slot.format] for name, slot in skill.slots.items()}
    if skill.program:
        return f"version/{digest(skill.app, skill.program, data.get('controls'), slots)}"
    return f"version/{digest(skill.app, data['steps'], data.get('done_when'), slots)}"


@dataclass(frozen=True)
class Saying:
    """A wording of one version."""

    template: str
    fixed: Mapping[str, str] = field(default_factory=dict)
    """Values that the wording stands for and does not spell out."""
    key: str = ""
    """Where it is stored, if it was added after the version."""


@dataclass(frozen=True)
class Version:
    key: str
    number: int
    record: Record
    sayings: tuple[Saying, ...]
    tally: Tally

    @property
    def written(self) -> bool:
        return bool(self.record["written"])

    @property
    def is_program(self) -> bool:
        return "program" in self.record["skill"]

    @property
    def app(self) -> str:
        return str(self.record["skill"].get("app", ""))

    @cached_property
    def slots(self) -> dict[str, Slot]:
        stored = self.record["skill"].get("slots", {})
        return {name: Slot.model_validate(slot) for name, slot in stored.items()}

    @cached_property
    def skill(self) -> Skill:
        says = [saying.template for saying in self.sayings if not saying.fixed]
        data = self.record["skill"] | {"version": self.number, "says": list(dict.fromkeys(says))}
        try:
            return Skill.model_validate(data)
        except ValidationError:
            raise SetupError(
                f"This release cannot read the stored skill {data['name']}.",
                fix="Upgrade dejatap, or forget the skill.",
            ) from None

    def promise(self, app_version: str) -> tuple[int, int]:
        """When it last worked on this version of the app, and when at all."""
        born = self.record["at"]
        made_for = self.record["skill"].get("app_version", "")
        here = made_for == app_version or (self.written and not made_for)
        worked_here = max(self.tally.worked.get(app_version, 0), born if here else 0)
        return worked_here if app_version else 0, max(self.tally.last_success, born)


@dataclass(frozen=True)
class History:
    records: Mapping[str, Record]

    @property
    def name(self) -> str:
        return str(self.versions[0].record["skill"]["name"])

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return tally.totals(self.records)

    @property
    def tally(self) -> Tally:
        return self.tallies.get(tally.WHOLE, Tally())

    @cached_property
    def versions(self) -> list[Version]:
        """Oldest first. Of two that claimed one number at once, the later has the next."""
        stored = self.kind("version")
        versions: list[Version] = []
        for key in sorted(stored, key=lambda key: (stored[key]["number"], stored[key]["at"], key)):
            record = stored[key]
            number = max(record["number"], versions[-1].number + 1 if versions else 1)
            counted = self.tallies.get(key, Tally())
            versions.append(Version(key, number, record, self._sayings(record["skill"]), counted))
        return versions

    @cached_property
    def in_use(self) -> list[Version]:
        """What a person wrote takes the place of all that came before it."""
        return [version for version in self.versions if version.record["at"] >= self._last_written]

    @property
    def _last_written(self) -> int:
        return max((v.record["at"] for v in self.versions if v.written), default=0)

    @property
    def retired(self) -> bool:
        """Learning the task again makes up for failures. Only a person undoes a person's mark."""
        restored: int = self.records.get("restored", {}).get("at", 0)
        fresh = max(restored, self.tally.last_success, *(v.record["at"] for v in self.versions))
        failures = [at for at in self.tally.failed if at > fresh]
        marked: int = self.records.get("retired", {}).get("at", 0)
        by_hand = marked > max(restored, self._last_written)
        return by_hand or len(failures) >= tally.FAILURES_TO_RETIRE

    def kind(self, kind: str) -> dict[str, Record]:
        return {key: record for key, record in self.records.items() if key.startswith(f"{kind}/")}

    def best_first(self, app_version: str = "") -> list[Version]:
        return sorted(self.in_use, key=lambda version: version.promise(app_version), reverse=True)

    def version_of(self, skill: Skill) -> Version | None:
        same = self.alike(skill)
        numbered = [version for version in self.versions if version.number == skill.version]
        return next(iter([v for v in same if v in numbered] + same + numbered), None)

    def alike(self, skill: Skill) -> list[Version]:
        """The versions that do the same, the latest first. They may differ in their words."""
        key = version_key(skill)
        same = [version for version in self.versions if version.key.partition("+")[0] == key]
        return sorted(same, key=lambda version: -version.record["at"])

    def next_moment(self) -> int:
        return now(max([self.tally.last_use, *(r.get("at", 0) for r in self.records.values())]))

    def _sayings(self, skill: Record) -> tuple[Saying, ...]:
        # An added wording means what the wording did that it was confirmed against.
        added = [
            Saying(record["template"], record["fixed"], key)
            for key, record in sorted(self.kind("wording").items())
            if record["means"] in skill["says"]
        ]
        return (*map(Saying, skill["says"]), *added)
