"""Working out how a replay will know that it is done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, Success, Unsafe, mentions
from dejatap.learning.values import Values
from dejatap.screen import Screen, fold
from dejatap.screen.pixels import find_patch, patch_at, size
from dejatap.screen.text import has_letters, says
from dejatap.skills.replay.seeing import is_picked, items_of, times_met
from dejatap.skills.slots import SECRET
from dejatap.skills.steps import Sign, Step
from dejatap.skills.wording import fill, names_in

# A page's own wording is short; longer texts are its data.
LONGEST_WORDING = 32
# The page's title, its heading and the line under that.
MOST_OUTCOME = 3
_FIELD = re.compile(r"(\{\w+\})")
_NUMBERED = re.compile(r"[^\s\u3400-\u9fff，。：；]*\d[^\s\u3400-\u9fff，。：；]*")
_MARKS = " ,.:;·|-()，。：；、（）¥￥$"
# From the middle outwards, in shares of the display.
_SPOTS = [(x, y) for y in (0.5, 0.4, 0.3, 0.6, 0.2, 0.7, 0.1, 0.8) for x in (0.5, 0.25, 0.75)]


@dataclass(frozen=True)
class Ending:
    success: Success
    drafts: list[Draft]
    """Without the reads, which change nothing."""
    steps: list[Step]
    values: Values

    @property
    def last(self) -> Screen:
        return self.drafts[-1].after

    def signs(self) -> list[Sign]:
        if self.last.blind:
            return self._pictured()
        quoted = list(self._quoted())
        signs = [*self._switches(), *quoted, *self._values_shown()]
        if not any(sign.is_on or sign.is_off or sign in quoted for sign in signs):
            signs += [Sign(page=self.last.signature), *self._landmark(), *self._outcome()]
        if self._is_a_result_list():
            signs.append(Sign(rows="some"))
        if self.success.closed or (self._commit and not quoted):
            signs += self._closed()
        signs = [sign for at, sign in enumerate(signs) if sign not in signs[:at]]
        for draft in (self._commit, self.drafts[-1], self.drafts[0]):
            if draft and not draft.body and not self._is_new(signs, draft):
                signs += self._telling(draft)
        for draft in self.drafts:
            if not draft.body and not draft.harmless and not self._is_new(signs, draft):
                signs += self._new_control(draft)
        if self._commit and not self._is_new(signs, self._commit):
            raise Unsafe("nothing on the last screen shows that the commit went through")
        return [self._as_whole(sign) for sign in signs]

    def _as_whole(self, sign: Sign) -> Sign:
        if not sign.shows or _FIELD.match(sign.shows):
            return sign
        whole = sign.model_copy(update={"whole": True})
        return whole if self._met(whole, self.last) == self._met(sign, self.last) else sign

    def _outcome(self) -> list[Sign]:
        """A commit's next page may look the same whether it went through or waits for more."""
        if self._commit is None:
            return []
        said = {e.words for e in self.last.elements if not (e.tappable or self.last.row_of(e))}
        new = [t for t in _wordings(self.last) if t in said and not self._commit.before.shows(t)]
        return [Sign(shows=self.values.put(text)) for text in new[:MOST_OUTCOME]]

    def _is_a_result_list(self) -> bool:
        """An error page has the search bar too, and the query in it."""
        searched = any(step.type and names_in(step.type.text) for step in self.steps)
        return searched and not self._commit and len(items_of(self.last)) > 2

    def hold(self, signs: list[Sign]) -> bool:
        met = all(self._met(sign, self.last, self.success.last_picture) for sign in signs)
        return met and (self._commit is None or self._is_new(signs, self._commit))

    @property
    def _commit(self) -> Draft | None:
        return next((draft for draft in reversed(self.drafts) if draft.commit), None)

    def _met(self, sign: Sign, screen: Screen, picture: bytes | None = None) -> int:
        filled = sign.map_text(lambda text: fill(text, self.values.texts))
        return times_met(filled, screen, lambda: picture)

    def _is_new(self, signs: list[Sign], since: Draft) -> bool:
        return any(
            self._met(sign, self.last, self.success.last_picture)
            > self._met(sign, since.before, since.picture)
            for sign in signs
        )

    def _telling(self, draft: Draft) -> list[Sign]:
        """One more sign, which was false before that step."""
        candidates = [Sign(page=self.last.signature)]
        if draft is not self.drafts[0] or len(self.drafts) == 1:
            gone = [text for text in _wordings(draft.before) if not self.last.shows(text)]
            candidates += [Sign(shows=self.values.put(text)) for text in _wordings(self.last)]
            candidates += [*self._closed(), *(Sign(lacks=self.values.put(text)) for text in gone)]
        return next(([sign] for sign in candidates if self._is_new([sign], draft)), [])

    def _new_control(self, draft: Draft) -> list[Sign]:
        """Back on an earlier page, only a control that came since is safe: the rest is data."""
        new = [t for t in _wordings(self.last) if self._is_control(t) and not draft.before.shows(t)]
        return [Sign(shows=self.values.put(text)) for text in new[:1]]

    def _switches(self) -> Iterator[Sign]:
        for step in self.steps:
            if step.set_on or step.set_off:
                sign = Sign(is_on=step.set_on, is_off=step.set_off)
                if self._met(sign, self.last):
                    yield sign

    def _quoted(self) -> Iterator[Sign]:
        """What is left of the Reviewer's quotes without the data of this run."""
        if self.success.question:
            return
        for quote in self.success.quotes:
            if not self.last.shows(quote) or SECRET.search(quote) or self._is_data(quote):
                continue
            piece = _steady_piece(self.values.put(quote, numbers=False))
            if piece and self._met(Sign(shows=piece), self.last):
                yield Sign(shows=piece)

    def _is_data(self, quote: str) -> bool:
        """Whether it is one row's content in a list that other values fill otherwise."""
        if not any(self.values.texts.values()):
            return False
        saying = [e for e in self.last.elements if e.words and says([e.words], quote)]
        rows = {row.element for e in saying if (row := self.last.row_of(e))}
        main = {row.element for row in items_of(self.last)}
        return len(rows) == 1 == len(saying) and rows <= main and not self._commit

    def _values_shown(self) -> Iterator[Sign]:
        used = {name for step in self.steps for text in step.texts() for name in names_in(text)}
        used |= {step.choose.name for step in self.steps if step.choose}
        judged = {
            name for step in self.steps if step.choose for name in names_in(step.choose.question)
        }
        for name, text in self.values.written().items():
            if not text or name not in used or (name in judged and not has_letters(text)):
                continue
            field = f"{{{name}}}"
            held = any(e.editable and fold(e.value) == fold(text) for e in self.last.elements)
            if held:
                yield Sign(holds=field)
            elif self.last.shows(text) and (len(text) > 1 or has_letters(text)):
                yield Sign(shows=field)
            elif self._commit and self._commit.commit == "delete" and not self.last.shows(text):
                yield Sign(lacks=field)
        for step in self.steps:
            named = step.picks and mentions(self.success.task, step.picks)
            if named and self.last.shows(step.picks):
                yield Sign(shows=step.picks)

    def _landmark(self) -> list[Sign]:
        """A text that came with the last screen: one that the task names, else its heading."""
        before = self.drafts[-1].before
        new = [text for text in _wordings(self.last) if not is_picked(before, text)]
        # A suggestion that echoes a value may be spelled otherwise for the next one.
        new = [text for text in new if not names_in(self.values.put(text))]
        tapped = self.drafts[-1].name
        named = [text for text in new if text == tapped or mentions(self.success.task, text)]
        fresh = [] if self.success.question else [text for text in new if not before.shows(text)]
        if any(self.values.texts.values()):
            # With other values the page says other things.
            fresh = [text for text in fresh if self._is_control(text)]
        return [Sign(shows=self.values.put(text)) for text in (named or fresh)[:1]]

    def _is_control(self, text: str) -> bool:
        return any(
            e.words == text
            and e.tappable
            and not ((row := self.last.row_of(e)) and row.title == text)
            for e in self.last.elements
        )

    def _closed(self) -> list[Sign]:
        """The control that ended the form has gone."""
        acting = [step for step in self.steps if step.tap]
        last = next(
            (step for step in reversed(acting) if step.commit), acting[-1] if acting else None
        )
        sign = Sign(gone=last.tap) if last else None
        return [sign] if sign and self._met(sign, self.last) else []

    def _pictured(self) -> list[Sign]:
        picture, draft = self.success.last_picture, self._commit or self.drafts[-1]
        if picture is None:
            # The frame around a canvas may still say enough.
            signs = [Sign(page=self.last.signature), *self._landmark(), *self._telling(draft)]
            if self._commit or not self._is_new(signs, draft):
                raise Unsafe("the last screen has neither a tree nor a picture")
            return [sign for at, sign in enumerate(signs) if sign not in signs[:at]]
        width, height = size(picture)
        for x, y in _SPOTS:
            patch = patch_at(picture, round(x * width), round(y * height))
            if find_patch(picture, patch) and not (
                draft.picture and find_patch(draft.picture, patch)
            ):
                return [Sign(page=self.last.signature), Sign(picture=patch)]
        raise Unsafe("no part of the last picture is both distinct and new")


def _wordings(screen: Screen) -> list[str]:
    """The texts that belong to the page and not to its data, from the top."""
    elements = [
        e
        for e in screen.elements
        if 1 < len(e.words) <= LONGEST_WORDING
        and not e.editable
        and has_letters(e.words)
        and not re.search(r"[\d@{]", e.words)
        and not LEARNING.mentions("time", e.words)
    ]
    elements.sort(key=lambda e: (screen.row_of(e) is not None, not e.text, e.bounds.top))
    return list(dict.fromkeys(e.words for e in elements))


def _steady_piece(template: str) -> str:
    """The longest stretch with no number, date or time in it."""
    parts = _FIELD.split(template)
    cut = "".join(part if n % 2 else _NUMBERED.sub("\n", part) for n, part in enumerate(parts))
    pieces = [piece.strip(_MARKS) for piece in cut.split("\n")]
    steady = [
        piece
        for piece in pieces
        if sum(map(str.isalpha, piece)) > 1
        and len(_FIELD.sub("", piece)) <= LONGEST_WORDING
        and not LEARNING.mentions("time", _FIELD.sub(" ", piece))
    ]
    return max(steady, key=len, default="")
