"""dejatap's errors as test failures."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from dejatap.errors import DejatapError


def for_pytest(advice: str) -> str:
    """The command line's options, as the plugin names them."""
    return re.sub(r"(?<![\w-])--(device|model)\b", r"--dejatap-\1", advice)


@contextmanager
def plainly() -> Iterator[None]:
    """The cause and the fix, with no traceback."""
    try:
        yield
    except DejatapError as error:
        raise pytest.fail.Exception(for_pytest(str(error)), pytrace=False) from None
