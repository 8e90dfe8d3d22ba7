"""How much faces the user on a screen, and what it says."""

from functools import cached_property

from dejatap.language.text import plain
from dejatap.language.words import Words
from dejatap.screen import Element, Screen
from dejatap.screen.obstacles.vocabulary import id_words, own_text

WORDS = Words("obstacles")

# A notice has a heading, a few sentences and its buttons. Pages of content have more.
NOTICE_TEXTS = 12
# A page that is nothing but an advert or an error: a heading, a line or two, two buttons.
BARE_TEXTS = 6
# Anything longer is prose about the matter, not a notice of it.
SENTENCE_CHARACTERS = 160
# The share of the height that a title bar with its tabs, or a bottom bar, may take.
TOP_BAR, BOTTOM_BAR = 0.17, 0.1


class Front:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.is_dialog = screen.dialog is not None
        self.elements = screen.facing
        self.worded = [one for one in self.elements if not one.editable and plain(own_text(one))]
        self.fields = [one for one in self.elements if one.editable]

    @cached_property
    def body(self) -> list[Element]:
        """The texts between the bars, which stay when a page has no content."""
        if self.is_dialog:
            return self.worded
        height = self.screen.size[1]
        return [
            one
            for one in self.worded
            if TOP_BAR * height < one.bounds.centre[1] < (1 - BOTTOM_BAR) * height
        ]

    @cached_property
    def is_notice(self) -> bool:
        return len(self.body) <= NOTICE_TEXTS and (self.is_dialog or not self._is_list())

    @property
    def is_bare(self) -> bool:
        """A notice and nothing else: no bars, no list, nothing to fill in."""
        few = self.is_dialog or len(self.worded) <= BARE_TEXTS
        return few and self.is_notice and not self.fields

    def _is_list(self) -> bool:
        return sum(in_list_row(one) for one in self.body) * 2 > len(self.body)

    @property
    def text(self) -> str:
        return " ".join(dict.fromkeys(own_text(one) for one in self.body))[:SENTENCE_CHARACTERS]

    def sentence(self, name: str) -> str:
        """The first short text that mentions a phrase of the list."""
        texts = (own_text(one) for one in self.body)
        return next(
            (t for t in texts if len(t) <= SENTENCE_CHARACTERS and WORDS.mentions(name, t)), ""
        )

    def control(self, *names: str) -> Element | None:
        """The control that says a phrase of the earliest list that has one."""
        for name in names:
            saying = [one for one in self.worded if one.enabled and WORDS.says(name, own_text(one))]
            if saying:
                return button_of(max(saying, key=lambda one: button_of(one).clickable))
        return None

    def closer(self) -> Element | None:
        return self.control("later", "close") or self.close_icon() or self.control("cancel")

    def close_icon(self) -> Element | None:
        for one in self.elements:
            if not plain(one.label) and WORDS.mentions("close_id", id_words(one.id)):
                return button_of(one)
        return None


def button_of(element: Element) -> Element:
    """The element, or the tappable wrapper that says nothing else."""
    around: Element | None = element
    while around and around.label == element.label:
        if around.clickable:
            return around
        around = around.parent
    return element


def in_list_row(element: Element) -> bool:
    row = element
    while row.parent:
        if row.parent.role == "list" and not row.parent.widget.scrolls_layout:
            return sum(other.cls == row.cls for other in row.parent.children) > 1
        row = row.parent
    return False
