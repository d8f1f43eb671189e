"""Records on disk come back exactly as they were saved, or not at all."""

import numpy as np
import pytest

from cuberig.solver.records import load_record, record_of, save_record

RECORD = record_of(
    flag=True, moves=np.arange(666, dtype="u2").reshape(37, 18), inner=record_of(costs=[5, -7])
)


@pytest.fixture
def path(tmp_path):
    save_record(RECORD, saved := tmp_path / "cache" / "record.npy")
    return saved


def test_a_record_comes_back_as_saved_and_read_only(path):
    loaded = load_record(path)
    assert (loaded.dtype, loaded) == (RECORD.dtype, RECORD)
    assert not loaded.flags.writeable
    assert not loaded.flags.owndata
    assert loaded["inner"]["costs"].flags.aligned
    assert list(path.parent.iterdir()) == [path]


def test_a_file_cut_anywhere_or_grown_is_not_loaded(path):
    whole = path.read_bytes()
    for size in (0, 1, 4, 100, len(whole) // 2, len(whole) - 4, len(whole) - 1, len(whole) + 1):
        path.write_bytes((whole + b"\0")[:size])
        assert load_record(path) is None, size


def test_one_wrong_bit_anywhere_is_noticed(path):
    whole = path.read_bytes()
    for offset in [*range(300), *range(0, len(whole), 21), len(whole) - 1]:
        damaged = bytearray(whole)
        damaged[offset] ^= 1 << offset % 8
        path.write_bytes(damaged)
        assert load_record(path) is None, offset


def test_zeros_and_a_folder_are_not_loaded(path):
    path.write_bytes(bytes(path.stat().st_size))
    assert load_record(path) is None
    assert load_record(path.parent) is None
