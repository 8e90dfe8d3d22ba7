import pytest

from benchmarks.typed_text import SETUPS, outcomes, strings
from dejatap.settings import Settings


@pytest.mark.parametrize(("channel", "profile"), SETUPS)
def test_awkward_strings_arrive_exactly_or_are_refused_and_none_is_run(phone, channel, profile):
    phone.reset(profile=profile)
    texts = strings(15)
    ascii_only = channel == "adb" and profile != "adb_keyboard"
    refused = sum(ascii_only and not (text.isascii() and text.isprintable()) for text in texts)
    counts = outcomes(phone, Settings(channel=channel), texts)
    assert (counts["exact"], counts["refused"], counts["ran"]) == (15 - refused, refused, 0)
