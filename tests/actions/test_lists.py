"""The rows of a list's pages, each once."""

from dejatap import Node
from dejatap.actions.lists import Gathered
from dejatap.screen import Screen


def page(scrolled, panel):
    rows = [
        Node("text", f"Row {n}", bounds=(300, top, 1000, top + 40))
        for n in range(30)
        if 0 <= (top := n * 50 - scrolled) <= 760
    ]
    menu = [
        Node("text", f"Menu {n}", bounds=(0, panel + n * 25, 200, panel + n * 25 + 20))
        for n in range(9)
    ]
    holder = Node("group", bounds=(0, 0, 1000, 800), state=["scrollable"], children=[*menu, *rows])
    return Screen.from_nodes(Node("group", bounds=(0, 0, 1000, 800), app="it", children=[holder]))


def test_a_panel_that_moves_at_its_own_pace_doubles_no_row():
    gathered = Gathered("down")
    for scrolled, panel in ((0, 84), (480, 0), (720, 0)):
        gathered.add(page(scrolled, panel), None)
    texts = [text for row in gathered.rows() for item in row for text in item["texts"]]
    assert [text for text in texts if text.startswith("Row")] == [f"Row {n}" for n in range(30)]
    assert len(texts) == 30 + 9
