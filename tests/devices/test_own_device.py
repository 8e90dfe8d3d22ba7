"""An object of the user's own is a device: it gives nodes, and has only the methods it wants."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap import Agent, DejatapError, Node, Screen
from dejatap.screen.node import STATES
from dejatap.screen.widgets import STORED_AS
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, press, tap, type_

DISPLAY = (0, 0, 400, 800)
FIELD, SAVE, KEYS = (0, 100, 400, 160), (0, 700, 400, 760), (0, 500, 400, 800)


class Bare:
    def __init__(self, name):
        self.name = str(name)
        self.entry, self.typing, self.saved = "", False, []

    def read(self):
        focus = ["focused"] if self.typing else []
        children = [
            Node("text", "Labels", bounds=(0, 0, 400, 60)),
            Node("field", self.entry, hint="Label", id="label", bounds=FIELD, state=focus),
            *(Node("text", f"Saved {each}", bounds=(0, 200, 400, 260)) for each in self.saved[-1:]),
            Node("button", "Save", id="save", bounds=SAVE),
            *([Node("keyboard", bounds=KEYS)] if self.typing else []),
        ]
        return Node("group", bounds=DISPLAY, children=children)

    def tap(self, x, y):
        if FIELD[1] <= y < FIELD[3]:
            self.typing = True
        elif SAVE[1] <= y < SAVE[3] and not self.typing:
            self.saved.append(self.entry)
            self.entry = ""


class Labeller(Bare):
    def type(self, text, append):
        self.entry = (self.entry if append else "") + text

    def hide_keyboard(self):
        self.typing = False

    def back(self):
        raise AssertionError("Back would leave the page.")


@pytest.mark.parametrize("hiding", [[], [press("back")]], ids=["unasked", "by back"])
def test_a_task_explored_on_it_repeats_with_no_model(tmp_path, hiding):
    script = Scripted(
        type_("apples"), *hiding, tap("Save"), shows="Saved apples", values={"label": "apples"}
    )
    first, second = Labeller(tmp_path), Labeller(tmp_path)
    with (
        Endpoint(script) as endpoint,
        Agent(first, "scripted", base_url=endpoint.url, home=tmp_path, patience=1) as agent,
    ):
        assert agent.run('Save the label "apples"').status == "done"
    with Agent(second, home=tmp_path, patience=1) as agent:
        result = agent.run('Save the label "pears"')
    assert (result.status, result.model_calls, result.steps.explored) == ("done", 0, 0)
    assert (first.saved, second.saved) == (["apples"], ["pears"])


def test_an_action_that_it_has_no_method_for_is_refused(tmp_path):
    with Agent(Bare(tmp_path), home=tmp_path) as agent, pytest.raises(DejatapError, match="type"):
        agent.run("Save a label", first=[{"do": "type", "text": "apples"}])


def test_an_input_that_raised_is_not_sent_again(tmp_path):
    class Flaky(Bare):
        def tap(self, x, y):
            super().tap(x, y)
            raise OSError("the cable fell out")

    device = Flaky(tmp_path)
    with Agent(device, home=tmp_path, patience=1) as agent:
        agent.run("Tap Save", single_action=True)
    assert device.saved == [""]


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({"name": None, "tap": None}, r"lacks a name, tap\(x, y\)"),
        ({"swipe": lambda start, end: None}, r"swipe\(x1, y1, x2, y2\)"),
        ({"read": lambda: "<hierarchy/>"}, "gave a str, not a Node"),
        ({"read": lambda: Node("knob", bounds=DISPLAY)}, "role cannot be 'knob'"),
        ({"read": lambda: Node("group", bounds=(400, 800))}, "four numbers"),
        ({"read": lambda: Node("switch", bounds=DISPLAY, state="checked")}, "must be a list"),
    ],
)
def test_what_is_wrong_with_an_object_is_named(tmp_path, members, said):
    device = Bare(tmp_path)
    vars(device).update(members)
    with pytest.raises(DejatapError, match=said), Agent(device, home=tmp_path) as agent:
        agent.run("Tap Save")


def nodes(children):
    texts = st.text(st.characters(codec=None), max_size=5)
    return st.builds(
        Node,
        st.sampled_from(sorted(STORED_AS)),
        texts,
        bounds=st.tuples(*[st.integers(-50, 900)] * 4),
        id=texts,
        hint=texts,
        description=texts,
        state=st.sets(st.sampled_from(STATES)),
        origin=st.sampled_from(["tree", "ocr"]),
        children=children,
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.recursive(nodes(st.just(())), lambda inner: nodes(st.lists(inner, max_size=3))))
def test_a_screen_of_nodes_is_the_same_once_stored(node):
    screen = Screen.from_nodes(Node("group", bounds=DISPLAY, app="shop", children=[node]))
    stored = Screen.parse(screen.xml)
    assert (stored.digest, stored.signature) == (screen.digest, screen.signature)
    assert stored.render().text == screen.render().text
    assert [e.origin for e in stored.elements] == [e.origin for e in screen.elements]


def test_a_device_with_an_async_method_is_refused():
    class Eager:
        name = "eager"

        def read(self): ...

        async def tap(self, x, y): ...

    with pytest.raises(DejatapError, match="tap of eager is async"):
        Agent(device=Eager())
