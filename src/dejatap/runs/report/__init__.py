"""A run as one HTML file that needs nothing else: no script, no request."""

import json
import time
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from dejatap.language.catalogue import catalogue_for
from dejatap.runs import events as e
from dejatap.runs.evidence import evidence_in_words
from dejatap.runs.journal import Journal
from dejatap.runs.masking import Shareable
from dejatap.runs.report.story import story_of

__all__ = ["report_html"]


def report_html(journal: Journal, masked: bool = True, language: str = "en") -> str:
    run = Shareable(journal, masked)
    answer = run.result.answer
    started = next((event for event in run.events if isinstance(event, e.Started)), None)
    asked = [event for event in run.events if isinstance(event, e.Asked)]
    catalogue = catalogue_for(language)
    return _page().render(
        _=catalogue.translate,
        language=catalogue.language,
        result=run.result,
        evidence=evidence_in_words(run.result.evidence, journal, catalogue.translate),
        answer=answer if isinstance(answer, str | None) else _pretty(answer),
        masked=masked,
        device=run.device,
        started=started,
        when=time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(started.at)) if started else "",
        question=asked[-1] if journal.open_question() and not journal.is_over else None,
        pruned=journal.is_over and started is None,
        story=story_of(run),
        levels=e.RECOVERY_LEVELS,
    )


def _pretty(answer: object) -> str:
    return json.dumps(answer, ensure_ascii=False, indent=2)


@cache
def _page() -> Template:
    return Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("page.html")
