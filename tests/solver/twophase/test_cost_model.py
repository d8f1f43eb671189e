"""A rig's cost model is built once, for every start, and kept on disk."""

import numpy as np
import pytest

pytest.importorskip("numba")

from cuberig.common.files import CACHE_VARIABLE
from cuberig.solver.costs.axial import TURNS
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.problem import RigGraph, Start, Transition
from cuberig.solver.twophase import cost_model
from cuberig.solver.twophase.cost_model import CostModel, rig_costs


def sleepy_rig(waking):
    """Its turns take a second each, and from pose 1 it has to wake first."""
    return RigGraph((*(Transition(0, 0, (t,), 1) for t in TURNS), Transition(1, 0, (), waking)))


def in_a_new_process(rig, start=Start()):  # noqa: B008
    rig_costs.cache_clear()
    return CostModel(rig, start).costs_of([parse_moves("R U2")])[0]


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """An empty cache folder, and a function that counts the models built."""
    made, build = [], cost_model._build
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(cost_model, "_build", lambda *given: made.append(0) or build(*given))
    return lambda: len(made) // 2


def test_one_model_serves_every_start_and_every_process(builds):
    assert in_a_new_process(sleepy_rig(5)) == 2002
    assert in_a_new_process(sleepy_rig(5), Start(1, ORIENTATIONS[7])) == 7002
    assert builds() == 1


def test_other_waits_or_other_code_get_a_model_of_their_own(builds, monkeypatch):
    assert [in_a_new_process(sleepy_rig(wait), Start(1)) for wait in (5, 6, 5)] == [
        7002,
        8002,
        7002,
    ]
    assert builds() == 2
    monkeypatch.setattr(cost_model, "source_checksum", lambda: 1)
    in_a_new_process(sleepy_rig(5))
    assert builds() == 3


def test_a_damaged_or_misnamed_file_is_built_again(builds, tmp_path):
    in_a_new_process(sleepy_rig(6))
    [other] = tmp_path.rglob("costs-*")
    in_a_new_process(sleepy_rig(5))
    [file] = set(tmp_path.rglob("costs-*")) - {other}
    flipped = np.fromfile(file, np.uint8)
    flipped[len(flipped) // 2] ^= 1
    for count, content in enumerate((bytes(flipped), other.read_bytes()), 3):
        file.write_bytes(content)
        assert [in_a_new_process(sleepy_rig(5), Start(1)) for _ in range(2)] == [7002, 7002]
        assert builds() == count


def test_old_files_are_deleted(builds, tmp_path, monkeypatch):
    monkeypatch.setattr(cost_model, "_MOST_FILES", 2)
    for wait in (1, 2, 3, 3, 2):
        in_a_new_process(sleepy_rig(wait))
    assert (builds(), len(list(tmp_path.rglob("costs-*")))) == (3, 2)


def test_a_folder_that_cannot_be_written_costs_only_the_keeping(builds, tmp_path):
    (tmp_path / "cache").touch()
    assert in_a_new_process(sleepy_rig(5)) == 2002
