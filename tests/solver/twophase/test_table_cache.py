"""The file that holds the tables, and building it once."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from filelock import FileLock

pytest.importorskip("numba")

from cuberig.common.cancel import Cancelled
from cuberig.common.files import CACHE_VARIABLE
from cuberig.common.progress import Listener
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.records import load_record, record_of, save_record
from cuberig.solver.twophase import table_cache
from cuberig.solver.twophase.table_cache import load_or_build, tables_path
from tests.support import seeded_cube


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / tables_path().name


def test_tables_of_another_layout_are_not_loaded(path, builds):
    save_record(record_of(twist_move=np.arange(9)), path)
    assert load_or_build(path, Listener()) is builds[0]


def test_a_waiting_process_says_so_and_can_be_cancelled(path):
    class Impatient(Listener):
        def notice(self, text):
            assert "Waiting" in text
            self.cancel.cancel()

    with FileLock(path.with_name("twophase.lock")), pytest.raises(Cancelled):
        load_or_build(path, Impatient())
    assert not path.exists()


def test_the_draft_of_a_killed_build_is_deleted(path, builds):
    path.parent.mkdir()
    path.with_name(f"{path.name}.0a.tmp").touch()
    load_or_build(path, Listener())
    assert files_in(path.parent) == [path]


CUBE = seeded_cube(3)
SOLVE = ("solve", CUBE.facelets, "--json")


def solves(answer):
    return CUBE.apply(parse_moves(answer["moves"])).is_solved


@pytest.fixture
def builds(tables, tmp_path, monkeypatch):
    """An empty cache folder, and a list that grows with each build, which takes no time."""
    made = []

    def build(listener):
        made.append(tables)
        return tables

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr("cuberig.solver.twophase.table_cache.build_tables", build)
    yield made
    as_a_new_process()
    for file in tmp_path.rglob("*.npy"):
        file.unlink()


def as_a_new_process():
    table_cache.in_memory.pop(tables_path(), None)


def files_in(folder):
    return [file for file in folder.glob("[tf]*") if file.suffix != ".lock"]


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

    for name in ("fast-2.tables", "costs-0.npy", f"{tables_path().name}.0a.tmp"):
        tables_path().with_name(name).touch()
    assert cuberig("tables", "--remove").status == 0
    assert [file.name for file in tables_path().parent.iterdir()] in ([], ["twophase.lock"])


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
    assert not files_in(tables_path().parent)


def test_a_folder_that_cannot_be_written_costs_only_the_keeping(cuberig, builds):
    # Unlike a permission, a file in the folder's place stops an administrator too.
    tables_path().parent.touch()
    ran = cuberig(*SOLVE)
    assert (ran.status, solves(ran.json)) == (0, True)
    assert "cannot be kept" in ran.err
    assert cuberig("tables", "--json").json["error"]["code"] == "tables-not-kept"


# A build that only copies the tests' own tables, and lasts long enough to be waited for.
WITH_A_QUICK_BUILD = """
import sys, time
from pathlib import Path
from cuberig.cli.app import execute
from cuberig.solver.records import load_record
from cuberig.solver.twophase import table_cache
table_cache.build_tables = lambda _: time.sleep(3) or load_record(Path(sys.argv[1]))
execute(sys.argv[2:])
"""


def start(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, *arguments],
        env=os.environ | {CACHE_VARIABLE: str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.slow
def test_two_processes_build_only_once(tables, tmp_path):
    program = ("-c", WITH_A_QUICK_BUILD, str(tables_path()), *SOLVE)
    processes = [start(tmp_path, *program) for _ in range(2)]
    outs, errs = zip(*(process.communicate() for process in processes), strict=True)
    assert all(solves(json.loads(out)) for out in outs), errs
    assert sum("only once" in err for err in errs) == 1
    [kept] = files_in(tmp_path)
    assert load_record(kept) is not None
    kept.unlink()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_stopping_a_build_leaves_nothing_behind(tables, tmp_path):
    with start(tmp_path, "-m", "cuberig", *SOLVE) as process:
        assert "Building" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["error"]["code"]) == (130, "interrupted")
    assert not files_in(tmp_path)
