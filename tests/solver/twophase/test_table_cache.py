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
from cuberig.solver.twophase import table_cache
from cuberig.solver.twophase.table_cache import load_or_build, load_tables, save_tables, tables_path
from cuberig.solver.twophase.tables import Tables
from tests.support import seeded_cube


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / tables_path().name


@pytest.fixture
def small(tables):
    return Tables(*(table[:37] for table in tables))


def are_equal(first, second):
    return all(
        a.dtype == b.dtype and np.array_equal(a, b) for a, b in zip(first, second, strict=True)
    )


def test_tables_come_back_as_saved_and_read_only(small, path):
    save_tables(small, path)
    loaded = load_tables(path)
    assert are_equal(loaded, small)
    assert not any(table.flags.writeable or table.flags.owndata for table in loaded)
    assert all(table.flags.aligned and table.flags.c_contiguous for table in loaded)
    assert list(path.parent.iterdir()) == [path]


def test_a_file_cut_anywhere_is_not_loaded(small, path):
    save_tables(small, path)
    whole = path.read_bytes()
    for size in (0, 1, 4, 100, 4096, 4100, len(whole) // 2, len(whole) - 4, len(whole) - 1):
        path.write_bytes(whole[:size])
        assert load_tables(path) is None, size


def test_one_wrong_bit_anywhere_is_noticed(small, path):
    save_tables(small, path)
    whole = path.read_bytes()
    for offset in [*range(700), *range(0, len(whole), 211), len(whole) - 1]:
        damaged = bytearray(whole)
        damaged[offset] ^= 1 << offset % 8
        path.write_bytes(damaged)
        assert load_tables(path) is None, offset


def test_zeros_a_folder_and_another_version_are_not_loaded(small, path, monkeypatch):
    save_tables(small, path)
    monkeypatch.setattr(table_cache, "VERSION", table_cache.VERSION + 1)
    assert load_tables(path) is None
    path.write_bytes(bytes(path.stat().st_size))
    assert load_tables(path) is None
    assert load_tables(path.parent) is None


def test_a_waiting_process_says_so_and_can_be_cancelled(path):
    class Impatient(Listener):
        def notice(self, text):
            assert "Waiting" in text
            self.cancel.cancel()

    with FileLock(path.with_name("twophase.lock")), pytest.raises(Cancelled):
        load_or_build(path, Impatient())
    assert not path.exists()


def test_the_draft_of_a_killed_build_is_deleted(small, path):
    path.parent.mkdir()
    path.with_name(f"{path.name}.0a.tmp").touch()
    save_tables(small, path)
    assert list(path.parent.iterdir()) == [path]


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
    return [file for file in folder.iterdir() if file.suffix != ".lock"]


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

    for name in ("fast-2.tables", "fast-2.tables.0a.tmp", f"{tables_path().name}.0a.tmp"):
        tables_path().with_name(name).touch()
    assert cuberig("tables", "--remove").status == 0
    assert not files_in(tables_path().parent)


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


def start(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "cuberig", *arguments],
        env=os.environ | {CACHE_VARIABLE: str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.slow
def test_two_processes_build_only_once(tables, tmp_path):
    processes = [start(tmp_path, *SOLVE) for _ in range(2)]
    outs, errs = zip(*(process.communicate() for process in processes), strict=True)
    assert all(solves(json.loads(out)) for out in outs), errs
    assert sum("only once" in err for err in errs) == 1
    [kept] = files_in(tmp_path)
    assert are_equal(load_tables(kept), tables)
    kept.unlink()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_stopping_a_build_leaves_nothing_behind(tables, tmp_path):
    with start(tmp_path, *SOLVE) as process:
        assert "Building" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["error"]["code"]) == (130, "interrupted")
    assert not files_in(tmp_path)
