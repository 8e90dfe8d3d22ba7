import statistics
from collections import Counter

import pytest

from benchmarks import locators, screens


def test_every_control_is_numbered_in_a_small_text(android):
    shares, _, unnumbered = screens.rendered(android)
    assert not unnumbered and statistics.median(shares) <= 0.025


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
