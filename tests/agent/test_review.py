"""What the Reviewer is shown, and which of its proofs code accepts."""

from tests.support.scripted import Scripted, done, open_app, press, tap


def test_an_answer_is_proved_by_the_earlier_screen_that_it_was_read_from(agent_with):
    read = {"do": "read", "name": "first", "question": "Which comes first?", "value": "Bluetooth"}
    made_up = read | {"name": "second", "value": "Infrared"}
    moves = open_app("Settings"), tap('"Connected devices"'), [read, made_up], press("back")
    script = Scripted(
        *moves,
        done("Bluetooth"),
        goal={"question": True},
        review={"status": "done", "quotes": ["Bluetooth Off"]},
    )
    result = agent_with(script).run("Which switch comes first under Connected devices?")
    assert (result.status, result.evidence) == ("done", ["Bluetooth Off"])
    shown = script.requests[script.asked.index("review")].user
    assert '"NFC" "Off"' in shown.partition("Screen now:")[0]
    assert "Bluetooth (is on the screen of step 3)" in shown
    assert "Infrared (is not, in those words, on" in shown


def test_a_removal_is_proved_by_a_text_that_went_and_not_by_one_that_never_showed(
    phone, agent_with
):
    def notes():
        return phone.state()["apps"]["com.example.notes"]["notes"]

    first, count = notes()[0]["title"], len(notes())
    proofs = [{"status": "done", "gone": [text]} for text in ("Never written", first)]
    moves = open_app("Notes"), tap('"Delete"'), tap('button "Delete"')
    script = Scripted(*moves, review=lambda _: proofs.pop(0))
    result = agent_with(script).run(f'Delete the note "{first}"', allow=["delete"])
    assert (result.status, result.evidence) == ("done", [f"“{first}” is no longer on the page."])
    assert len(notes()) == count - 1


def test_the_reviewer_gets_the_picture_that_it_asks_for(agent_with):
    replies = [{"look": True}, {"status": "done", "quotes": ["为你推荐"]}]
    script = Scripted(open_app("好物"), review=lambda _: replies.pop(0))
    assert agent_with(script).run("打开好物").status == "done"
    asked = zip(script.asked, script.requests, strict=True)
    assert [len(request.pictures) for name, request in asked if name == "review"] == [0, 1]
