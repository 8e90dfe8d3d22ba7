import pytest

from dejatap.devices.android.checks import check_phone
from dejatap.settings import Settings


def failures(phone, **settings):
    checks = check_phone(phone.address, Settings(**settings))
    assert all(check.fix for check in checks if check.ok is False)
    return [check.name for check in checks if check.ok is False]


def test_a_sound_phone_passes_and_is_not_disturbed(phone):
    phone.reset(profile="portal")
    before = phone.state()
    assert all(check.ok for check in check_phone(phone.address, Settings()))
    after = phone.state()
    after["system"]["files"] = []
    assert after == before
    assert [given.get("code", 0) for given in phone.inputs()] == [0]


@pytest.mark.parametrize(
    ("profile", "channel", "failed"),
    [
        ("injection_blocked", "auto", ["input"]),
        ("no_uiautomator2", "auto", ["Unicode input"]),
        ("no_uiautomator2,adb_keyboard", "auto", []),
        ("adb_keyboard", "portal", ["channel portal"]),
    ],
)
def test_only_what_would_stop_a_run_fails(phone, profile, channel, failed):
    phone.reset(profile=profile)
    assert failures(phone, channel=channel) == failed


def test_the_checks_end_at_a_missing_phone(phone):
    checks = check_phone("absent", Settings())
    assert [(check.name, check.ok) for check in checks] == [("adb", True), ("phone", False)]
