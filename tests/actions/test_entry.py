"""Typing into a page that moves the focus by itself."""

import pytest

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.errors import WrongText
from tests.support.screen_trees import node, page

BOXES = {"title": (0, 200, 1080, 350), "body": (0, 400, 1080, 1200)}


class Editor:
    """It gives its body the focus once, right after the first tap or just before the typing."""

    def __init__(self, steals_at):
        self.values, self.focus, self.steals_at = dict.fromkeys(BOXES, ""), None, steals_at

    def read(self):
        return page(
            *(
                node("EditText", box, text=self.values[name], focused=name == self.focus)
                for name, box in BOXES.items()
            )
        )

    def tap(self, point):
        self.focus = "title" if point[1] < 350 else "body"
        self._steal("tap")

    def type(self, text, field, append):
        self._steal("type")
        self.values[self.focus] = text

    def _steal(self, moment):
        if moment == self.steals_at:
            self.focus, self.steals_at = "body", None


def type_title(editor):
    watch = Watch(editor, Secrets({}), patience=0.2)
    title = next(each for each in watch.screen.elements if each.editable)
    BUILTIN.get("type")(watch, title, {"text": "Plans"})


def test_a_field_that_lost_the_focus_at_once_is_tapped_again():
    editor = Editor("tap")
    type_title(editor)
    assert editor.values == {"title": "Plans", "body": ""}


def test_a_text_that_went_into_another_field_is_a_wrong_step():
    with pytest.raises(WrongText, match="Another field took the focus"):
        type_title(Editor("type"))
