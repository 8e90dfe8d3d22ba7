"""dejatap's errors as test failures."""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from dejatap.errors import DejatapError


@contextmanager
def plainly() -> Iterator[None]:
    """The cause and the fix, with no traceback."""
    try:
        yield
    except DejatapError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
