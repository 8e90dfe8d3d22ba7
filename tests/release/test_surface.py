"""A program written against a release keeps working."""

from pathlib import Path

import pytest

from tests.release.surface import NEEDS, surface

RELEASES = sorted(Path(__file__).parent.glob("*/surface.txt"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return set(request.param.read_text(encoding="utf-8").splitlines())


def test_no_flag_route_tool_or_argument_goes_away(released):
    assert {line for line in released - surface() if NEEDS not in line} == set()


def test_nothing_that_was_released_needs_a_new_argument(released):
    new = [line for line in surface() - released if NEEDS in line]
    assert [line for line in new if line.partition(NEEDS)[0] in released] == []
