"""Where a list, a notation or a field once let something through."""

from decimal import Decimal

import pytest

from dejatap.actions.entry import holds
from dejatap.actions.secrets import Secrets, mask_personal
from dejatap.actions.sensitive import spelled_out
from dejatap.guard import (
    Ask,
    Commit,
    Go,
    Ledger,
    Policy,
    Repeat,
    Wanted,
    classify,
    commit_of,
    rule,
    wishes,
)
from dejatap.screen import Screen
from dejatap.screen.obstacles import obstacle
from dejatap.skills.slots import Slot
from dejatap.skills.wording import fit
from tests.support.guarded import TAP, named
from tests.support.screen_trees import button, dump, label, node, page

BOX = (700, 2220, 1060, 2360)


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("1.299 €", "1299"),
        ("1 299,50 zł", "1299.50"),
        ("CHF 1’299.50", "1299.50"),
        ("Rp150.000", "150000"),
        ("₹1,23,456", "123456"),
        ("3,980円", "3980"),
        ("1.250 KWD", None),
        ("$0.299", None),
    ],
)
def test_an_amount_is_read_in_any_notation_or_else_asked_about(written, amount):
    screen = page(label(f"Total {written}", (40, 2250, 600, 2330)), button("Pay", BOX))
    assert commit_of(TAP, screen, named(screen, "Pay")).amount == (amount and Decimal(amount))


def test_money_that_is_sent_is_paid():
    screen = page(label("Sam", (40, 500, 600, 580)), button("Send $250.00", BOX))
    policy = Policy(frozenset({"send"}))
    ruling = rule(TAP, screen, named(screen, "Send $250.00"), policy, Wanted(), Ledger())
    assert isinstance(ruling, Ask) and ruling.question.startswith("Pay $250.00")


@pytest.mark.parametrize(
    ("row", "shown", "expected"), [("b", True, Go), ("a", True, Repeat), ("b", False, Repeat)]
)
def test_a_further_commit_is_new_only_for_another_row_and_after_an_outcome(row, shown, expected):
    screen, policy = page(button("Delete", BOX)), Policy(frozenset({"delete"}))
    ledger = Ledger([Commit(kind="delete", control="Delete", made_for="a")], shown=shown)
    wanted = Wanted(row=row, by_skill=True)
    assert isinstance(rule(TAP, screen, named(screen, "Delete"), policy, wanted, ledger), expected)


@pytest.mark.parametrize(
    "task", ["把它发给微信联系人“小红”", 'Send it to my WeChat contact "小红"']
)
def test_a_quoted_name_is_the_addressee_and_not_what_it_is_called(task):
    assert wishes.addressees(task) == ["小红"]


@pytest.mark.parametrize(
    ("shown", "meant", "right"),
    [
        ("138 0000 0000", "13800000000", True),
        ("+1 (202) 555-0199", "2025550199", True),
        ("01/29", "0129", True),
        ("$25.00", "25", True),
        ("1.250,00 €", "1250", True),
        ("$0.25", "25", False),
        ("25.00", "2500", False),
        ("125", "12.5", False),
        ("5", "-5", False),
        ("202555", "2025550199", False),
    ],
)
def test_a_field_may_format_a_value_but_not_change_it(shown, meant, right):
    assert holds(shown, meant) is right


@pytest.mark.parametrize(
    ("old", "new"),
    [("Löschen", "Alle löschen"), ("許可", "許可しない"), ("Autoriser", "Ne pas autoriser")],
)
def test_a_locator_takes_no_longer_or_negated_caption(old, new):
    then, now = (page(button(caption, BOX, id="confirm")) for caption in (old, new))
    assert now.find(then.locator(named(then, old))) is None
    assert then.find(now.locator(named(now, new))) is None


def test_a_task_in_a_language_with_no_pack_binds_only_a_quoted_value():
    slots, wording = {"item": Slot(examples=["Tassen"])}, "Suche nach {item}"
    tasks = ("Suche nach Tee ohne Zucker", 'Suche nach "Tee"', "Suche nach Tassen")
    assert [fit(wording, task, slots).plain for task in tasks] == [False, True, True]


def test_a_permission_dialog_and_a_captcha_are_known_by_their_ids():
    allow = button("許可", (140, 1200, 900, 1300), id="permission_allow_button")
    deny = button("許可しない", (140, 1350, 900, 1450), id="permission_deny_button")
    found = obstacle(Screen.parse(dump(node("FrameLayout", (100, 900, 980, 1500), allow, deny))))
    assert (found.kind, found.way_out.text) == ("permission", "許可しない")
    puzzle = node("View", (40, 700, 1040, 1500), id="geetest_panel")
    assert obstacle(page(label("Bitte bestätigen", (40, 500, 900, 580)), puzzle)).kind == "captcha"


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("Log in as ann with password Hunter2!, then open Orders", {"PASSWORD": "Hunter2!"}),
        ('type "open sesame" into Password, tap Next', {"PASSWORD": "open sesame"}),
        ("登录，密码是abc123，验证码 8841", {"PASSWORD": "abc123", "CODE": "8841"}),
        ("Add card 4242 4242 4242 4242, CVV 123", {"CARD": "4242 4242 4242 4242", "CODE": "123"}),
        ('type "ann" into "User", type "sesame" into "New password"', {"PASSWORD": "sesame"}),
        ('type "{secret:KEY}" into "Password:", tap "Log in"', {}),
        ('tap "Change password", tap "Save"', {}),
        ('Buy a 5" disk with the password "sesame"', {"PASSWORD": "sesame"}),
        ("Change my password in Settings and pin 3 notes", {}),
        ("Track order 4242424242424241", {}),
    ],
)
def test_a_secret_that_a_task_spells_out_is_found(task, found):
    assert spelled_out(task) == found


def test_a_secret_stays_hidden_in_another_case_grouping_or_layout():
    secrets = Secrets({"K": "ab12cd34ef", "CODE": "4821"})
    assert secrets.redact("Key AB12-CD34-EF, 48 21") == "Key {secret:K}, {secret:CODE}"
    boxes = [label(d, (100 * n, 500, 100 * n + 80, 600)) for n, d in enumerate("4821")]
    assert secrets.redact_screen(page(*boxes)).texts() == ["{secret:CODE}", "•", "•", "•"]


def test_card_and_id_numbers_are_masked():
    assert mask_personal("4242-4242-4242-4242 11010519491231002X") == "[card] [id]"


@pytest.mark.parametrize("paged", [False, True])
def test_the_last_link_above_a_pager_closes_nothing(paged):
    numbers = [
        button(str(n), (100 * n, 2000, 100 * n + 90, 2090), selected=n == 2) for n in (1, 2, 3)
    ]
    screen = page(button("12 Elm Street", (40, 1700, 1040, 1850)), *numbers * paged)
    assert (classify(TAP, screen, named(screen, "12 Elm Street")).place is None) is paged


def test_a_row_that_the_edge_cuts_off_from_its_price_is_no_button():
    def row(top, bottom, *texts):
        lines = (label(t, (40, top + 90 * n, 900, top + 90 * n + 70)) for n, t in enumerate(texts))
        return node("FrameLayout", (0, top, 1080, bottom), *lines, id="item", clickable=True)

    whole = [row(top, top + 300, f"Lamp {top}", "$20", "Used") for top in range(200, 2300, 300)]
    rows = node("RecyclerView", (0, 200, 1080, 2400), *whole, row(2300, 2400, "Desk lamp"))
    screen = page(rows)
    assert classify(TAP, screen, named(screen, "Desk lamp")).place is None
