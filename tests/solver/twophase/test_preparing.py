"""Getting the fast solver ready, when the cache folder or Numba is not as it should be."""

import json
import os
import signal
import subprocess
import sys

import pytest

from cuberig.common.files import CACHE_VARIABLE
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.twophase import table_cache
from cuberig.solver.twophase.table_cache import tables_path
from tests.support import seeded_cube

CUBE = seeded_cube(3)
SOLVE = ("solve", CUBE.facelets, "--json")


def solves(answer):
    return CUBE.apply(parse_moves(answer["moves"])).is_solved


@pytest.fixture
def builds(tables, tmp_path, monkeypatch):
    """An empty cache folder, and a list that grows with each build, which takes no time."""
    made = []

    def build(progress):
        progress(0, 1)
        made.append(tables)
        return tables

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr("cuberig.solver.twophase.table_cache.build_tables", build)
    monkeypatch.setattr(table_cache, "_ready", {})
    yield made
    table_cache._ready.clear()
    for file in tmp_path.rglob("*.tables"):
        file.unlink()


def as_a_new_process():
    table_cache._ready.clear()


def test_tables_are_built_once_and_again_when_damaged(cuberig, builds):
    first = cuberig(*SOLVE)
    assert solves(first.json)
    assert "only once" in first.err
    as_a_new_process()
    assert (cuberig(*SOLVE).err, len(builds)) == ("", 1)

    as_a_new_process()
    size = tables_path().stat().st_size
    os.truncate(tables_path(), size // 2)
    again = cuberig(*SOLVE)
    assert solves(again.json)
    assert "damaged" in again.err
    assert cuberig("tables", "--json").json == {"path": str(tables_path()), "bytes": size}
    assert size < 400e6

    assert cuberig("tables", "--remove").status == 0
    assert not any(tables_path().parent.iterdir())


def test_a_full_disk_costs_only_the_keeping(cuberig, builds):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, limits[1]))
    try:
        ran = cuberig(*SOLVE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (ran.status, solves(ran.json)) == (0, True)
    assert CACHE_VARIABLE in ran.err
    assert not any(tables_path().parent.iterdir())


def test_a_folder_that_cannot_be_written_costs_only_the_keeping(cuberig, builds):
    # Unlike a permission, a file in the folder's place stops an administrator too.
    tables_path().parent.touch()
    ran = cuberig(*SOLVE)
    assert (ran.status, solves(ran.json)) == (0, True)
    assert "cannot be kept" in ran.err
    assert cuberig("tables", "--json").json["error"]["code"] == "tables-not-kept"


def start(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "cuberig", *arguments],
        env=os.environ | {CACHE_VARIABLE: str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.slow
def test_two_processes_build_at_once(tables, tmp_path):
    processes = [start(tmp_path, *SOLVE) for _ in range(2)]
    for out, err in [process.communicate() for process in processes]:
        assert solves(json.loads(out)), err
    [kept] = tmp_path.iterdir()
    assert kept.read_bytes() == tables_path().read_bytes()
    kept.unlink()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_stopping_a_build_leaves_nothing_behind(tables, tmp_path):
    with start(tmp_path, *SOLVE) as process:
        assert "Building" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["error"]["code"]) == (130, "interrupted")
    assert not any(tmp_path.iterdir())


WITHOUT_NUMBA = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
from cuberig.cli.app import execute
for command in sys.argv[1:]:
    execute([*command.split(), "--json"])
"""


def test_without_numba_the_layered_solver_stands_in_and_says_so():
    commands = [
        f"solve {CUBE.facelets}",
        f"plan --rig cubotino {CUBE.facelets}",
        f"run --rig six-stepper --port sim:// {CUBE.facelets}",
        "scramble --seed 3",
        "tables",
    ]
    program = [sys.executable, "-c", WITHOUT_NUMBA, *commands]
    ran = subprocess.run(program, capture_output=True, text=True, check=True)
    *solutions, scramble, refusal = map(json.loads, ran.stdout.splitlines())
    assert [solves(answer) for answer in solutions] == [True] * 3
    assert (scramble["facelets"], refusal["error"]["code"]) == (CUBE.facelets, "no-numba")
    assert ran.stderr.count("using the layered solver") == 4


def test_help_loads_neither_numba_nor_numpy():
    program = [sys.executable, "-X", "importtime", "-m", "cuberig", "--help"]
    imports = subprocess.run(program, capture_output=True, text=True, check=True).stderr
    assert ("typer" in imports, "numba" in imports, "numpy" in imports) == (True, False, False)
