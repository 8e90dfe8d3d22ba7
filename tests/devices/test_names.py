import pytest

from dejatap.devices.android.names import choose_app
from dejatap.errors import ActionError

LABELS = {
    "a.shop": ["Good Things", "好物"],
    "a.seller": ["Good Things Seller", "好物商家版"],
    "a.chat": ["WhatsApp"],
    "a.what": ["Whats"],
    "a.films": ["Films+"],
    "a.notes": ["Notes"],
    "b.notes": ["Notes"],
}


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("好物", "a.shop"),
        ("好物商家版", "a.seller"),
        ("好物APP", "a.shop"),
        ("「好物」应用", "a.shop"),
        ("ｇｏｏｄthings", "a.shop"),
        ("whats app", "a.chat"),
    ],
)
def test_an_app_is_found_however_its_name_is_spelled(name, package):
    assert choose_app(name, LABELS).package == package


@pytest.mark.parametrize("name", ["好物商家", "好", "好物极速版", "Good", "Films", "", "?", "app"])
def test_a_near_namesake_is_never_chosen(name):
    with pytest.raises(ActionError, match="No app called"):
        choose_app(name, LABELS)


def test_a_near_namesake_is_suggested():
    with pytest.raises(ActionError, match=r"好物商家版 \(a.seller\)"):
        choose_app("好物商家", LABELS)


def test_two_apps_of_one_name_are_both_named():
    with pytest.raises(ActionError, match=r"a\.notes.*b\.notes"):
        choose_app("notes", LABELS)
