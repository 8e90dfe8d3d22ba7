import statistics
from collections import Counter

import pytest

from benchmarks import locators, screens
from dejatap.screen import Screen


def test_every_control_is_numbered_in_a_small_text(android):
    shares, _, unnumbered = screens.rendered(android)
    assert not unnumbered and statistics.median(shares) <= 0.025


@pytest.mark.parametrize("number", [2, 4])
def test_a_cart_on_a_scrim_hides_the_menu_and_its_bar(android, number):
    screen = Screen.load(android / "screens" / f"com.application.zomato-{number}.xml")
    assert screen.shows("Total Bill")
    assert not {"bt_menu", "menu_fragment_container"} & {e.id for e in screen.elements}


def test_every_recorded_tap_is_rendered_and_found_again(android):
    counts, misses = screens.recorded_taps(android)
    assert counts["taps"] and not misses


@pytest.mark.parametrize(("kind", "least"), [("repaired", 0.8), ("same-id", 0.85)])
def test_controls_are_found_across_app_versions(android, kind, least):
    tally = Counter(verdict for _, verdict, _ in locators.pairs(android, kind, locators.by_locator))
    assert tally["right"] >= least * tally.total() and tally["wrong"] <= 0.02 * tally.total()


def test_nothing_is_found_once_the_target_has_gone(android):
    sample = sorted((android / "screens").glob("*.xml"))[2::12]
    outcomes = locators.removals(sample, {"dejatap": locators.by_locator})
    tally = Counter(verdict for _, verdict, _ in outcomes)
    assert tally["right"] and tally["wrong"] <= 0.005 * tally.total()
