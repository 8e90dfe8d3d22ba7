"""A run's evidence for a reader. Most of it is a screen's own words, and those stay as they are."""

from collections.abc import Callable, Sequence

from dejatap.errors import InputError
from dejatap.runs.events import Acted, Reviewed
from dejatap.runs.journal import Journal


def evidence_in_words(
    evidence: Sequence[str], journal: Journal, translate: Callable[[str], str]
) -> list[str]:
    pairs = ((text, translate(text)) for text in evidence)
    return [text if text == ours or _was_shown(text, journal) else ours for text, ours in pairs]


def _was_shown(text: str, journal: Journal) -> bool:
    acted = journal.all(Acted)
    screens = [*(each.after for each in acted), *(each.screen for each in journal.all(Reviewed))]
    try:
        shown = any(journal.screen(each).shows(text) for each in reversed(screens) if each)
    except InputError:
        return True
    return shown or not screens or any(text in each.toast for each in acted)
