"""A control as it stands on its page: what it says, and what it is by its shape and place."""

import re
from functools import cached_property

from dejatap.guard.money import amounts, without_amounts
from dejatap.guard.page import TITLE_BAR, WORDS, Page, level
from dejatap.language.text import plain
from dejatap.screen import Element, Row
from dejatap.screen.obstacles.vocabulary import id_words, own_text

# A button may show a sum, the word "total" and its verb. With more texts it is a card.
BUTTON_TEXTS = 3
# Shares of the display's width: an icon takes less than the first, a row more than the second.
ICON, WHOLE_WIDTH = 0.2, 0.85
# Of the display's height: anything taller is a card and no button.
CARD = 0.15
# Fewer controls of one width side by side may be a dialog's buttons.
BAR_ITEMS = 4

_COUNT = re.compile(r"\([^()]*\)|\b\d+ ?s$")
# Where Flutter, Compose and screen readers join the texts of a control into one label.
_JOINT = re.compile(r"\n|[,，;] |[，·•|]| [-–—] ")


class Control:
    def __init__(self, page: Page, element: Element) -> None:
        self.page = page
        self.element = element
        around = None if element.tappable else next(filter(_takes_taps, element.ancestors()), None)
        is_page = around is not None and around.bounds.height > page.screen.size[1] / 2
        self.body = around if around and not is_page else element
        """What takes the tap: the element, or the button around it."""

    @cached_property
    def captions(self) -> list[str]:
        texts = [self.element.text, self.element.description]
        if not any(map(plain, texts)):
            texts = _texts_on(self.element)
        if self.body is not self.element and len(around := _texts_on(self.body)) <= BUTTON_TEXTS:
            texts += around
        return [text for text in dict.fromkeys(texts) if plain(text)]

    @cached_property
    def ids(self) -> list[str]:
        """Its own, its wrapper's and, where it has no caption, its icon's, as words."""
        inner = [] if self.captions else _own_children(self.element)[:BUTTON_TEXTS]
        return [id_words(part.id) for part in (self.element, *inner, self.body) if part.id]

    def says(self, *names: str) -> bool:
        """Whether a caption is a phrase of one of these lists."""
        few = len(self.captions) <= BUTTON_TEXTS
        return few and any(says(caption, *names) for caption in self.captions)

    def says_in_part(self, *names: str) -> bool:
        """The same of a part of a merged label. That is enough to raise a risk, not to lower it."""
        parts = [part for caption in self.captions for part in _JOINT.split(caption)]
        merged = len(self.captions) == 1 and not self.is_item
        return self.says(*names) or (merged and any(says(part, *names) for part in parts))

    def has_id(self, name: str) -> bool:
        return any(WORDS.mentions(name, words) for words in self.ids)

    @cached_property
    def is_priced(self) -> bool:
        return any(amounts(caption) for caption in self.captions)

    @cached_property
    def is_key(self) -> bool:
        """One of the ten digits of a number pad."""
        return self.page.has_pad and any(re.match(r"\d\b", plain(one)) for one in self.captions[:1])

    @property
    def is_button(self) -> bool:
        """By its class, which rows, menu entries and icons do not have."""
        cls = self.body.cls
        return cls.endswith("Button") and not cls.endswith(("ImageButton", "RadioButton"))

    @cached_property
    def row(self) -> Row | None:
        """The item of a real list that it stands in. Two stacked buttons are no list."""
        row = self.page.screen.row_of(self.body)
        if row is None or (holder := row.element.parent) is None:
            return None
        if holder.widget.repeats or row.element.bounds.height > CARD * self.page.screen.size[1]:
            return row
        alike = [
            other
            for other in self.page.screen.rows(self.body)
            if other.element.tappable == row.element.tappable
            and any(inner.tappable for inner in other.element.walk())
        ]
        return row if len(alike) > 2 else None

    @cached_property
    def is_item(self) -> bool:
        """It is a list's row, and not a control inside one."""
        whole = self.row and 2 * self.body.bounds.area > self.row.element.bounds.area
        title = self.row and self.row.title in self.captions and not self.body.tappable
        return bool(whole or title) and not self.is_button

    @cached_property
    def is_tab(self) -> bool:
        if any(one.role == "tab" for one in (self.element, *self.element.ancestors(2))):
            return True
        box, holder = self.body.bounds, self.body.parent
        beside = [
            one
            for one in (holder.children if holder else ())
            if one.cls == self.body.cls and level(one.bounds, box)
        ]
        if self.is_priced or self.is_key or self.page.screen.dialog or len(beside) < 2:
            return False
        if sum(any(inner.selected for inner in one.walk()) for one in beside) == 1:
            return True
        even = len(beside) >= BAR_ITEMS and all(abs(o.bounds.width - box.width) < 3 for o in beside)
        width, height = self.page.screen.size
        spans = box.width * len(beside) > WHOLE_WIDTH * width
        return even and spans and bool(self.captions) and box.top > WHOLE_WIDTH * height

    @property
    def in_title_bar(self) -> bool:
        screen = self.page.screen
        return not screen.dialog and self.body.bounds.centre[1] < TITLE_BAR * screen.size[1]

    @property
    def is_back_arrow(self) -> bool:
        box, width = self.body.bounds, self.page.screen.size[0]
        reach = width - box.left if self.page.is_right_to_left else box.right
        return self.in_title_bar and reach < ICON * width

    @cached_property
    def stands_out(self) -> bool:
        """It looks like a button of the page: no row, tab, key or small icon."""
        box, width = self.body.bounds, self.page.screen.size[0]
        if self.in_title_bar or self.is_tab or self.is_key or self.body.cls.endswith("Spinner"):
            return False
        if self.is_button:
            return True
        if self.is_item and not (self.is_last and self.page.asks_for_payment):
            return False
        return self.is_last or (box.width >= ICON * width and not self._is_set_left())

    @cached_property
    def is_last(self) -> bool:
        """No control of some size stands below it."""
        box, wide = self.body.bounds, ICON * self.page.screen.size[0]
        return not any(
            one.bounds.top >= box.bottom and one.bounds.width >= wide for one in self.page.controls
        ) and (box.width >= wide or not self._has_wider_beside())

    @cached_property
    def is_main(self) -> bool:
        """The button that a page leads up to: of those that stand out, none is much larger."""
        others = (Control(self.page, one) for one in self.page.controls)
        rivals = [one.body for one in others if one.stands_out and not one.says("retreat")]
        widest = max((one.bounds.width for one in rivals), default=0)
        return self.stands_out and self.body.bounds.width >= 0.6 * widest

    def _has_wider_beside(self) -> bool:
        box = self.body.bounds
        return any(
            level(one.bounds, box) and one.bounds.width > 1.5 * box.width
            for one in self.page.controls
        )

    def _is_set_left(self) -> bool:
        """An address or a coupon starts at the margin, and a button's text is centred."""
        box, width = self.body.bounds, self.page.screen.size[0]
        inner = [piece.bounds for piece in self.page.within(self.body)]
        if box.width < WHOLE_WIDTH * width or not inner:
            return False
        return all(abs(one.centre[0] - box.centre[0]) > 0.05 * width for one in inner)


def says(caption: str, *names: str) -> bool:
    bare = _COUNT.sub(" ", without_amounts(caption)).strip(" ·•|:,-–—") or plain(caption)
    bare = WORDS.pattern("role_suffix").sub("", bare)
    return any(WORDS.says(name, bare) for name in names)


def _takes_taps(element: Element) -> bool:
    return element.tappable


def _texts_on(element: Element) -> list[str]:
    texts = [own_text(element)]
    for child in _own_children(element):
        texts += _texts_on(child)
    return [text for text in dict.fromkeys(texts) if plain(text)]


def _own_children(element: Element) -> list[Element]:
    """Without the controls inside it, which take their own taps."""
    area = element.bounds.area
    return [one for one in element.children if not one.clickable or one.bounds.area * 2 > area]
