import json

import pytest

from tests.support.rig import rig_up

APP = "org.example.letters"


@pytest.fixture(scope="package")
def shared_rig():
    with rig_up() as rig:
        yield rig


@pytest.fixture
def rig(shared_rig):
    """A new phone with its invented apps, and the real adb attached."""
    shared_rig.reset()
    return shared_rig


@pytest.fixture
def episode(tmp_path):
    """An invented recording in Appium's form: open an app, write two fields, send."""

    def screen(package, *nodes):
        inner = "".join(
            f'<android.widget.{cls} class="android.widget.{cls}" package="{package}" '
            f'resource-id="{name}" text="{text}" clickable="true" {more} '
            f'bounds="[0,{100 * row}][500,{100 * row + 100}]"/>'
            for row, (cls, name, text, more) in enumerate(nodes)
        )
        return (
            f'<hierarchy rotation="0"><a.B$C package="{package}" bounds="[0,0][500,900]">'
            f"{inner}</a.B$C></hierarchy>"
        )

    def form(subject, body, focus=""):
        fields = [("subject", subject), ("body", body)]
        return screen(
            APP,
            *(("EditText", n, t, f'focused="{str(n == focus).lower()}"') for n, t in fields),
            ("Button", "send", "Send", ""),
            ("TextView", "tip", "highlights &#55357;&#56842;", ""),
        )

    def tap(row):
        return {"type": "tap", "bounds": [0, 100 * row, 500, 100 * row + 100]}

    steps = [
        (screen("org.example.desk", ("TextView", "", "", 'content-desc="信笺，2条通知"')), tap(0)),
        (form("", ""), {"type": "type", "text": "hi"}),
        (form("hi", "", "subject"), tap(1)),
        (form("hi", "", "body"), {"type": "type", "text": "hi"}),
        (
            form("hi", "hi", "body"),
            {"type": "swipe", "direction": "up", "bounds": [0, 0, 500, 500]},
        ),
        (form("hi", "hi"), tap(2)),
        (screen(APP, ("TextView", "done", "Sent", "")), {"type": "back"}),
        (screen(APP), {"type": "stop"}),
    ]
    folder = tmp_path / "信 letters"
    folder.mkdir()
    for number, (xml, _) in enumerate(steps):
        (folder / f"{number}.xml").write_text(xml, encoding="utf-8")
    listed = [{"screen": f"{n}.xml", "action": action} for n, (_, action) in enumerate(steps)]
    (folder / "episode.json").write_text(json.dumps({"app": APP, "steps": listed}), "utf-8")
    return folder
