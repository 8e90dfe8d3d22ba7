import html
import json
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.actions.secrets import Secrets, mask_personal
from dejatap.errors import InputError
from tests.support.screen_trees import label, node, page

ESCAPES = [
    str,
    escape,
    html.escape,
    quote,
    quote_plus,
    lambda value: json.dumps(value)[1:-1],
    lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    lambda value: value.encode("ascii", "xmlcharrefreplace").decode(),
    lambda value: f"{value[:2]}\n{value[2:]}",
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text("ab1-&<>\"'\\/%+ 密é😀", min_size=4, max_size=12).filter(lambda v: len(v.strip()) > 3)
)
def test_a_value_is_redacted_however_it_is_escaped(value):
    value = value.strip()
    secrets = Secrets({"KEY": value})
    assert secrets.reveal("{secret:KEY}") == value
    for escaped in ESCAPES:
        assert secrets.redact(f"=({escaped(value)})=") == "=({secret:KEY})="


def test_a_pin_is_redacted_but_not_inside_a_longer_number():
    redact = Secrets({"PIN": "4821"}).redact
    assert redact("PIN码4821, a%204821, order 9948210") == (
        "PIN码{secret:PIN}, a%20{secret:PIN}, order 9948210"
    )


def test_redacting_twice_changes_nothing_and_the_longer_value_wins():
    secrets = Secrets({"A": "secret", "B": "secret-and-more"})
    once = secrets.redact("secret-and-more, secret")
    assert once == secrets.redact(once) == "{secret:B}, {secret:A}"


def test_a_replaced_value_stays_hidden():
    secrets = Secrets({"CODE": "111222"})
    assert secrets.reveal(secrets.add("CODE", "333444")) == "333444"
    assert secrets.redact("111222") == "{secret:CODE}"
    assert "333444" not in repr(secrets)


def test_a_screen_that_echoes_a_secret_is_redacted_and_its_places_are_known():
    echo, masked = (40, 500, 900, 600), (40, 700, 900, 800)
    screen = page(
        label("Hello", (40, 300, 900, 400)),
        node("EditText", echo, text="demo<pass>42"),
        node("EditText", masked, text="••••", password=True),
    )
    secrets = Secrets({"PASS": "demo<pass>42"})
    redacted = secrets.redact_screen(screen)
    assert "demo" not in redacted.xml
    assert secrets.areas(redacted) == [echo, masked]


def test_values_come_from_the_environment_before_dotenv(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("ONE=from-file\nTWO=from-file\n", encoding="utf-8")
    monkeypatch.setenv("ONE", "from-shell")
    secrets = Secrets.from_environment(["ONE", "TWO"])
    assert secrets.reveal(" ".join(secrets.placeholders)) == "from-shell from-file"
    with pytest.raises(InputError, match="UNSET_NAME is not set"):
        Secrets.from_environment(["UNSET_NAME"])


def test_a_value_given_as_a_name_is_not_repeated_in_the_error():
    with pytest.raises(InputError) as error:
        Secrets.from_environment(["PASS=hunter2"])
    assert "hunter2" not in str(error.value)


def test_an_unknown_placeholder_is_never_typed():
    with pytest.raises(InputError, match="--secret PASS"):
        Secrets({}).reveal("{secret:PASS}")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("发给ann.lee@example.com吧", "发给[mail]吧"),
        ("电话13800138000。", "电话[phone]。"),
        ("138 0013 8000 / 010-12345678", "[phone] / [phone]"),
        ("Call +1 (415) 555-0100 or 415-555-0100.", "Call [phone] or [phone]."),
        ("地址：浙江省杭州市西湖区文三路 100 号 3 栋 502 室", "地址：[address]"),
        ("To 12 Example Street, Apt 4, Springfield, IL 62701", "To [address]"),
        ("¥1380.00 on 2024-06-04 at 12:30, 1TB [0,151][1344,2920]", None),
    ],
)
def test_exports_lose_personal_details_and_nothing_else(text, masked):
    assert mask_personal(text) == (masked or text)
