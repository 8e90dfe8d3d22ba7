"""Which app a name means. Spelling may vary; a name that is longer or shorter is another app."""

from collections.abc import Mapping, Sequence

from dejatap.devices.protocol import App
from dejatap.errors import ActionError
from dejatap.language.words import Words
from dejatap.screen import fold

# For suggestions only, so a loose bound does no harm.
SUGGESTION_SCORE = 60
# They tell apps apart, as in Disney+.
MEANINGFUL_SIGNS = "+#"
_WORDS = Words("apps")


def means_settings(name: str) -> bool:
    known = {_bare(word) for word in _WORDS.listed("settings")}
    return not known.isdisjoint(_spellings(name))


def choose_app(name: str, labels: Mapping[str, Sequence[str]]) -> App:
    apps = [App(package, label) for package in labels for label in labels[package]]
    tiers = [[app for app in apps if fold(app.label) == fold(name)]]
    tiers += [[app for app in apps if _bare(app.label) == bare] for bare in _spellings(name)]
    for tier in tiers:
        fitting = list({app.package: app for app in tier}.values())
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise ActionError(
                f"Several apps are called {name!r}: {_listed(fitting)}.",
                fix="Name the one that you mean by its package.",
            )
    alike = _alike(name, apps)
    raise ActionError(
        f"No app called {name!r} is installed." + (f" Alike: {_listed(alike)}." if alike else ""),
        fix="Use the name under its icon, or its package.",
    )


def _alike(name: str, apps: list[App]) -> list[App]:
    from rapidfuzz import process

    choices = [app.label for app in apps]
    best = process.extract(name, choices, processor=fold, limit=3, score_cutoff=SUGGESTION_SCORE)
    return [apps[index] for _, _, index in best]


def _spellings(name: str) -> list[str]:
    bare = _bare(name)
    shorter = [bare.removesuffix(suffix) for suffix in _WORDS.listed("suffixes")]
    return [spelling for spelling in dict.fromkeys([bare, *shorter]) if spelling]


def _bare(name: str) -> str:
    return "".join(char for char in fold(name) if char.isalnum() or char in MEANINGFUL_SIGNS)


def _listed(apps: list[App]) -> str:
    return ", ".join(f"{app.label} ({app.package})" for app in apps)
