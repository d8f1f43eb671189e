from collections import Counter
from random import Random

from hypothesis import given

from cuberig.solver.model.cubies import facelets_of, random_cube
from cuberig.solver.model.pieces import CORNERS, EDGES, parity
from cuberig.solver.model.validation import is_legal
from tests.support import cubes


@given(cubes)
def test_pieces_and_stickers_round_trip(cube):
    assert is_legal(cube.colours)
    assert facelets_of(CORNERS.read(cube.facelets), EDGES.read(cube.facelets)) == cube.facelets


def test_random_cubes_are_evenly_spread():
    random = Random(1)
    states = [random_cube(random).facelets for _ in range(2400)]
    for orbit in (CORNERS, EDGES):
        for slot in (0, -1):
            counts = Counter(orbit.read(state)[slot] for state in states)
            assert len(counts) == 24
            assert 60 < min(counts.values()) <= max(counts.values()) < 140
    assert 1100 < sum(parity(CORNERS.read(state)) for state in states) < 1300
