from contextlib import contextmanager

import pytest

from cuberig.common.errors import ScanError


@contextmanager
def raises(code, kind=ScanError, quoting=""):
    """As `pytest.raises`, for an error with this code whose cause quotes a name or value."""
    with pytest.raises(kind) as caught:
        yield caught
    assert caught.value.code == code
    assert quoting in caught.value.cause
