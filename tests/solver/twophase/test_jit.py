"""Compiled code is kept for next time, and nothing that happens to it is fatal."""

import pytest

pytest.importorskip("numba")

from unittest.mock import Mock

from cuberig.solver.twophase.jit import kernel, reporting_compilation


def double(number):
    return 2 * number


def is_compiled_afresh():
    listener = Mock()
    with reporting_compilation(listener, "Compiling", 1):
        assert kernel(double)(21) == 42
    return listener.progress.called


def test_kept_code_is_used_until_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert [is_compiled_afresh(), is_compiled_afresh()] == [True, False]
    for pattern in ("*.nbc", "*.nbi"):
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:-20])
        assert [is_compiled_afresh(), is_compiled_afresh()] == [True, False]
