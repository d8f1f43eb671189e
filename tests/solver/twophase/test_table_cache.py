"""The file that the fast solver's tables are kept in."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

pytest.importorskip("numba")

from cuberig.solver.twophase import table_cache
from cuberig.solver.twophase.table_cache import load_tables, save_tables
from cuberig.solver.twophase.tables import Tables


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / table_cache.FILE_NAME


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
    for place in [*range(0, len(whole), 211), len(whole) - 1]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert load_tables(path) is None, place


def test_zeros_a_folder_and_another_version_are_not_loaded(small, path, monkeypatch):
    save_tables(small, path)
    monkeypatch.setattr(table_cache, "VERSION", table_cache.VERSION + 1)
    assert load_tables(path) is None
    path.write_bytes(bytes(path.stat().st_size))
    assert load_tables(path) is None
    assert load_tables(path.parent) is None


def test_a_reader_never_sees_half_a_file_while_others_save(small, path):
    save_tables(small, path)

    def save_then_load(_):
        save_tables(small, path)
        return load_tables(path)

    with ThreadPoolExecutor(4) as pool:
        assert all(are_equal(loaded, small) for loaded in pool.map(save_then_load, range(40)))
    assert list(path.parent.iterdir()) == [path]


def test_only_drafts_abandoned_long_ago_are_cleared_away(small, path):
    path.parent.mkdir()
    old, in_use = (path.with_name(f"{path.name}.{name}.tmp") for name in ("old", "new"))
    old.touch()
    in_use.touch()
    os.utime(old, (0, 0))
    save_tables(small, path)
    assert set(path.parent.iterdir()) == {path, in_use}
