"""Compiled code is kept for next time, and nothing that happens to it is fatal."""

import pytest

pytest.importorskip("numba")

from cuberig.solver.twophase.jit import kernel, on_compiling


def double(number):
    return 2 * number


def is_compiled_afresh():
    compilations = []
    with on_compiling(lambda: compilations.append(True)):
        assert kernel(double)(21) == 42
    return bool(compilations)


def test_kept_code_is_used_until_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert [is_compiled_afresh(), is_compiled_afresh()] == [True, False]
    for pattern in ("*.nbc", "*.nbi"):
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:-20])
        assert [is_compiled_afresh(), is_compiled_afresh()] == [True, False]
