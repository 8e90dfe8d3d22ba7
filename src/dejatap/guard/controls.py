"""A control as it stands on its page: what it says, and what it is by its shape and place."""

import re
from functools import cached_property

from dejatap.guard.money import amounts, without_amounts
from dejatap.guard.page import TITLE_BAR, WORDS, Page, is_wordy, level, page_of
from dejatap.language.text import plain
from dejatap.screen import Element, Row, Screen
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.obstacles.vocabulary import id_words, own_text

# A button may show a sum, the word "total" and its verb. With more texts it is a card.
BUTTON_TEXTS = 3
# Shares of the display's width: an icon takes less than the first, a row more than the second.
ICON, WHOLE_WIDTH = 0.2, 0.85
# Of the display's height: anything taller is a card and no button.
CARD = 0.15
# Below this share of it stand the bars that stay while a page scrolls.
FOOT = 0.8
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
        return sum(any(inner.selected for inner in one.walk()) for one in self._beside) == 1

    @cached_property
    def is_in_bar(self) -> bool:
        """One of a line of tabs or tools. With none selected, "Delete" may be among them."""
        box, beside, (width, height) = self.body.bounds, self._beside, self.page.screen.size
        even = len(beside) >= BAR_ITEMS and all(abs(o.bounds.width - box.width) < 3 for o in beside)
        spans = box.width * len(beside) > WHOLE_WIDTH * width
        at_edge = box.top > WHOLE_WIDTH * height
        return self.is_tab or (even and spans and bool(self.captions) and at_edge)

    @cached_property
    def _beside(self) -> list[Element]:
        box, holder = self.body.bounds, self.body.parent
        beside = [
            one
            for one in (holder.children if holder else ())
            if one.cls == self.body.cls and level(one.bounds, box)
        ]
        apart = self.is_priced or self.is_key or self.page.screen.dialog
        return [] if apart or len(beside) < 2 else beside

    @property
    def at_foot(self) -> bool:
        return self.body.bounds.centre[1] > FOOT * self.page.screen.size[1]

    @property
    def is_wide(self) -> bool:
        return 2 * self.body.bounds.width > self.page.screen.size[0]

    @cached_property
    def ends_line(self) -> bool:
        """Apps that are read from the right do not all mirror their layout, so either end does."""
        box = self.body.bounds
        line = [one.bounds.left for one in self.page.controls if level(one.bounds, box)]
        first, last = min(line, default=box.left), max(line, default=box.left)
        return box.left >= last or (self.page.is_right_to_left and box.left <= first)

    @property
    def in_title_bar(self) -> bool:
        screen = self.page.screen
        return not screen.dialog and self.body.bounds.centre[1] < TITLE_BAR * screen.size[1]

    @property
    def is_back_arrow(self) -> bool:
        """Where it is read from the right and both corners are taken, either may be the arrow."""
        width, mirrored = self.page.screen.size[0], self.page.is_right_to_left
        box = self.body.bounds
        reach = width - box.left if mirrored else box.right
        across = (one for one in self.page.controls if level(one.bounds, box))
        is_clear = not (mirrored and any(one.bounds.right < ICON * width for one in across))
        worded = any(is_wordy(one.text) for one in self.body.walk())
        return self.in_title_bar and reach < ICON * width and is_clear and not worded

    @cached_property
    def stands_out(self) -> bool:
        """It looks like a button of the page: no row, tab, key or small icon."""
        box, width = self.body.bounds, self.page.screen.size[0]
        if self.in_title_bar or self.is_in_bar or self.is_key or self.body.cls.endswith("Spinner"):
            return False
        if self.is_button:
            return True
        if self.is_item and not (self.is_last and self.page.asks_for_payment):
            return False
        return self.is_last or (box.width >= ICON * width and not self.is_set_left)

    @cached_property
    def is_last(self) -> bool:
        """No control of some size stands below it."""
        narrow = self.body.bounds.width < ICON * self.page.screen.size[0]
        return not self.controls_below and not (narrow and self._has_wider_beside())

    @cached_property
    def controls_below(self) -> int:
        """How many lines of them, icons apart."""
        box, wide = self.body.bounds, ICON * self.page.screen.size[0]
        others = (one.bounds for one in self.page.controls)
        return len({one.top for one in others if one.top >= box.bottom and one.width >= wide})

    @cached_property
    def is_main(self) -> bool:
        """The button that a page leads up to: of those that stand out, none is much larger."""
        rivals = [o.body for o in controls_of(self.page) if o.stands_out and not o.says("retreat")]
        widest = max((one.bounds.width for one in rivals), default=0)
        return self.stands_out and self.body.bounds.width >= 0.6 * widest

    @cached_property
    def is_closing(self) -> bool:
        """It ends the page, but for a way out or a link to the terms below it."""
        if not self.stands_out or self.is_item:
            return False
        shaped = self.is_button or self.at_foot
        return (self.is_last and self.is_main) or (shaped and self.controls_below < 2)

    def _has_wider_beside(self) -> bool:
        box = self.body.bounds
        return any(
            level(one.bounds, box) and one.bounds.width > 1.5 * box.width
            for one in self.page.controls
        )

    @property
    def is_set_left(self) -> bool:
        """An address or a coupon starts at the margin, and a button's text is centred."""
        box, width = self.body.bounds, self.page.screen.size[0]
        inner = [piece.bounds for piece in self.page.within(self.body)]
        if box.width < WHOLE_WIDTH * width or not inner:
            return False
        return all(abs(one.centre[0] - box.centre[0]) > 0.05 * width for one in inner)


def controls_of(page: Page) -> tuple[Control, ...]:
    return _controls_on(page.screen)


@once_a_screen
def _controls_on(screen: Screen) -> tuple[Control, ...]:
    page = page_of(screen)
    return tuple(Control(page, one) for one in page.controls)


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
