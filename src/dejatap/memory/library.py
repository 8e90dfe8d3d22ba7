"""The skill library: saving, versions, counts, retirement and caps."""

import os
import threading
import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from dejatap.errors import InputError
from dejatap.memory import tally
from dejatap.memory.history import History, Version, dump, place_of, version_key
from dejatap.memory.index import Index
from dejatap.memory.shelf import Entry, Record, Shelf, digest
from dejatap.memory.tally import Tally
from dejatap.memory.terms import terms_of
from dejatap.memory.traces import traces_of
from dejatap.skills.skill import Skill
from dejatap.skills.wording import names_in, parse, template_of

# Learned ones, for each skill. Phones are seldom more than a few app versions apart.
MOST_VERSIONS = 8
MOST_WORDINGS = 20

CATALOGUE = ("catalogue",)
UNGROUPED = ("ungrouped",)


@dataclass(frozen=True)
class Stats:
    uses: int
    successes: int
    failures: int
    rate: float
    """The share of successes, smoothed towards one half."""
    last_used: datetime | None
    retired: bool


class Library:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.index = Index(shelf)
        self._writer = uuid.uuid4().hex[:12]
        self._counting = threading.Lock()
        self.recalled_by: dict[str, str] = {}
        """The added wording that last recalled each skill, so that a success can credit it."""

    def save(self, skill: Skill, mends: Skill | None = None, written: bool = False) -> Skill:
        """Keeps the skill, as a new version where it mends or rewrites one, and returns it so."""
        name = mends.name if mends else skill.name if written else self._name_for(skill)
        history, key = self.history(name), version_key(skill)
        moment = history.next_moment()
        alike = history.alike(skill)
        same = next((v for v in alike if not written or _reads_as(v.skill, skill)), None)
        last = max((version.number for version in history.versions), default=0)
        records: dict[str, Record]
        if same:
            key = same.key
            records = {key: same.record | {"at": moment, "written": written or same.written}}
            for template in set(skill.says) - {saying.template for saying in same.sayings}:
                records |= _wording(template, {}, same, moment)
        else:
            data = dump(skill) | {"name": name, "says": _own_says(skill, history, written)}
            number = max(last + 1, skill.version if written else 1)
            key += f"+{digest(data, number)}" if alike else ""
            records = {key: {"skill": data, "number": number, "at": moment, "written": written}}
        self._write(name, history, records)
        saved = (found.skill for found in self._trim(name, keep=key).versions if found.key == key)
        return next(saved, skill)

    def get(self, name: str, version: int | None = None) -> Skill | None:
        """That version, or the one that would be tried first."""
        history = self.history(name)
        versions = history.best_first() if version is None else history.versions
        return next((found.skill for found in versions if version in (None, found.number)), None)

    def in_use(self, name: str) -> list[Skill]:
        """The versions that a run may follow, the best first."""
        return [version.skill for version in self.history(name).best_first()]

    def versions(self, name: str) -> list[Skill]:
        """Oldest first."""
        return [version.skill for version in self.history(name).versions]

    def all(self, retired: bool = False) -> list[Skill]:
        """The best version of each skill in use, and with `retired` of the retired ones too."""
        grouped: dict[tuple[str, ...], dict[str, Record]] = defaultdict(dict)
        for place, key, record in self._shelf.under(("skills",)):
            grouped[place][key] = record
        histories = [history for history in map(History, grouped.values()) if history.versions]
        shown = [history for history in histories if retired or not history.retired]
        return sorted((h.best_first()[0].skill for h in shown), key=lambda skill: skill.name)

    def record(self, skill: Skill, ok: bool, app_version: str = "") -> None:
        """Counts one use. A skill that is not in the library has no count."""
        place = place_of(skill.name)
        with self._counting:
            history = self.history(skill.name)
            if not history.versions:
                return
            moment = history.next_moment()
            use = Tally(1, 0, {app_version: moment}) if ok else Tally(0, 1, {}, [moment])
            version = history.version_of(skill)
            # A forked process has its parent's name, and must not count under it.
            writer = f"{self._writer}-{os.getpid()}"
            uses = {tally.WHOLE: use, version.key if version else "": use}
            key, counted = tally.count(history.records, writer, uses, moment)
            records, needless = tally.fold_old(history.records, history.kind("version"))
            records[key] = counted
            if ok and (wording := self.recalled_by.pop(skill.name, "")) in history.records:
                records[wording] = history.records[wording] | {"at": moment}
            self._shelf.put((place, key, record) for key, record in records.items())
            self._shelf.drop((place, key) for key in needless)

    def stats(self, skill: Skill | str, version: int | None = None) -> Stats:
        """Of the skill in all its versions, or in one."""
        history = self._known(skill if isinstance(skill, str) else skill.name)
        one = (found.tally for found in history.versions if found.number == version)
        counted = history.tally if version is None else next(one, Tally())
        used = datetime.fromtimestamp(counted.last_use / 1e6, UTC) if counted.last_use else None
        uses = counted.successes + counted.failures
        return Stats(uses, counted.successes, counted.failures, counted.rate, used, history.retired)

    def add_wording(self, skill: Skill, task: str, values: Mapping[str, str]) -> None:
        """From now on these words mean this skill, with any values where they say these."""
        history = self.history(skill.name)
        if not (version := history.version_of(skill)):
            return
        values = {name: value for name, value in values.items() if name in version.slots}
        template = template_of(task, values)
        fixed = {name: value for name, value in values.items() if name not in names_in(template)}
        if any(parse(template, version.slots).literals):
            wording = _wording(template, fixed, version, history.next_moment())
            self._write(skill.name, history, wording)
            self._trim(skill.name, keep=version.key)

    def take_in(self, name: str, records: dict[str, Record]) -> None:
        """Records of the skill from another library."""
        self._write(name, self.history(name), records)

    def rename(self, name: str, new: str) -> None:
        """With its versions, wordings and counts. After a kill it has both names, never none."""
        history = self._known(name)
        if not new.strip() or self.history(new).versions:
            raise InputError(f"The name {new!r} is empty or taken.", fix="Choose another.")
        kept = {k: r for k, r in history.records.items() if k not in history.kind("listed")}
        for key, record in history.kind("version").items():
            kept[key] = record | {"skill": record["skill"] | {"name": new}}
        self._shelf.put(
            (traces_of(new), *each) for each in self._shelf.read(traces_of(name)).items()
        )
        self.take_in(new, kept)
        self.forget(name)

    def retire(self, name: str) -> None:
        self._mark(name, "retired")

    def restore(self, name: str) -> None:
        self._mark(name, "restored")

    def forget(self, name: str) -> None:
        history = self._known(name)
        self._shelf.drop((place_of(name), key) for key in history.records)
        self._shelf.drop((traces_of(name), key) for key in self._shelf.read(traces_of(name)))
        self.index.remove(name, [tuple(r["place"]) for r in history.kind("listed").values()])
        self._shelf.drop([(CATALOGUE, digest(name))])
        self._shelf.put(_changed(name))

    def history(self, name: str) -> History:
        return History(self._shelf.read(place_of(name)))

    def _known(self, name: str) -> History:
        history = self.history(name)
        if not history.versions:
            raise InputError(f"No skill is named {name!r}.", fix="See `dejatap skills list`.")
        return history

    def _mark(self, name: str, mark: str) -> None:
        self._shelf.put([(place_of(name), mark, {"at": self._known(name).next_moment()})])

    def _name_for(self, skill: Skill) -> str:
        """The name of the skill that is said and filled just so, or a name that no other gets.

        Asking whether a name is free would let two phones give one name to different skills.
        """
        wanted = _identity(skill.app, skill.says[0], skill)
        for name in self.index.worded(parse(skill.says[0], skill.slots)):
            for version in self.history(name).versions:
                if wanted in (_identity(version.app, s.template, version) for s in version.sayings):
                    return name
        names = (f"{skill.name}-{wanted[:size]}" for size in (4, 8))
        return next((name for name in names if not self.history(name).versions), wanted)

    def _write(self, name: str, history: History, records: dict[str, Record]) -> None:
        """Index first: after a kill, an entry that points at nothing is harmless."""
        versions = History({**history.records, **records}).versions
        said = {saying.template: v.slots for v in versions for saying in v.sayings}
        terms = set().union(*map(terms_of, said), *map(_about, versions))
        places = self.index.add(name, (parse(*item) for item in said.items()), terms)
        listed = {f"listed/{digest(place)}": {"place": list(place)} for place in places}
        entries = [(place_of(name), key, record) for key, record in (listed | records).items()]
        self._shelf.put([*entries, (CATALOGUE, digest(name), _blurb(versions)), *_changed(name)])

    def _trim(self, name: str, keep: str) -> History:
        history = self.history(name)
        learned = [v for v in history.versions if not v.written]
        learned.sort(key=lambda v: (v.key == keep, v.promise(""), v.tally.rate), reverse=True)
        wordings = history.kind("wording")
        by_use = sorted(wordings, key=lambda key: wordings[key]["at"], reverse=True)
        surplus = [version.key for version in learned[MOST_VERSIONS:]] + by_use[MOST_WORDINGS:]
        self._shelf.drop((place_of(name), key) for key in surplus)
        return history


def _identity(app: str, template: str, owner: Skill | Version) -> str:
    wording = parse(template, owner.slots)
    slots = [(owner.slots[name].type, owner.slots[name].unit) for name in wording.names]
    return digest(app, wording.literals, slots)


def _reads_as(stored: Skill, given: Skill) -> bool:
    return stored == given.model_copy(update={"version": stored.version})


def _own_says(skill: Skill, history: History, written: bool) -> list[str]:
    """A mended skill comes with the wordings added to the old one, which stay under their cap."""
    wordings = history.kind("wording").values()
    added = {record["template"] for record in wordings if record["means"] in skill.says}
    return list(skill.says) if written else [say for say in skill.says if say not in added]


def _wording(template: str, fixed: Record, version: Version, moment: int) -> dict[str, Record]:
    means = version.sayings[0].template
    record = {"template": template, "fixed": fixed, "means": means, "at": moment}
    return {f"wording/{digest(parse(template, version.slots).literals, means)}": record}


def _about(version: Version) -> frozenset[str]:
    skill = version.record["skill"]
    return terms_of(" ".join([skill.get("intent", ""), *skill.get("tags", [])]))


def _blurb(versions: list[Version]) -> Record:
    newest = versions[-1]
    examples = {name: slot.examples[0] for name, slot in newest.slots.items() if slot.examples}
    says = [saying.template for saying in newest.sayings]
    return {"name": newest.record["skill"]["name"], "says": says, "examples": examples}


def _changed(name: str) -> list[Entry]:
    revision = (("meta",), "revision", {"id": uuid.uuid4().hex})
    return [revision, (UNGROUPED, digest(name), {"name": name})]
