"""Compiled code is kept for next time, and nothing that happens to it is fatal."""

import json
import os
import subprocess
import sys

import pytest

pytest.importorskip("numba")

from unittest.mock import Mock

from cuberig.solver.jit import kernel, reporting_compilation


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


def run_python(*arguments, **variables):
    program = [sys.executable, "-B", *map(str, arguments)]
    return subprocess.run(
        program, capture_output=True, text=True, check=True, env=os.environ | variables
    )


def test_a_change_to_an_inlined_function_is_never_missed(tmp_path):
    header = "from cuberig.solver.jit import inline, kernel\n"
    main = tmp_path / "main.py"
    main.write_text(f"{header}from part import number\nprint(kernel(lambda: number())())")
    for number in "12":
        (tmp_path / "part.py").write_text(f"{header}number = inline(lambda: {number})")
        ran = run_python(main, NUMBA_CACHE_DIR=str(tmp_path))
        assert (ran.stdout.strip(), ran.stderr) == (number, "")
        assert list(tmp_path.rglob("*.nbc"))


WITHOUT_A_HOOK = """
from numba.core.caching import Cache
del Cache._load_overload
from cuberig.cli.app import execute
execute(["solve", "--scramble", "R U", "--json"])
"""


@pytest.mark.slow
def test_without_a_private_hook_the_search_runs_uncached_and_says_so(tables, tmp_path):
    ran = run_python("-c", WITHOUT_A_HOOK, NUMBA_CACHE_DIR=str(tmp_path))
    answer = json.loads(ran.stdout)
    assert (answer["method"], answer["moves"]) == ("fast", "U' R'")
    assert "_load_overload" in ran.stderr
    assert not list(tmp_path.rglob("*.nbc"))
