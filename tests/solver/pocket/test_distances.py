import numpy as np
import pytest

from cuberig.common.files import CACHE_VARIABLE
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import TWO
from cuberig.solver.model.moves import format_moves
from cuberig.solver.pocket import distances
from cuberig.solver.pocket.distances import distance_table
from tests.support import refused, scrambled, seeded_cube

# The states at each distance in face turns: sequence A079761 of the OEIS.
PUBLISHED = [1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644]


def test_the_table_has_the_published_distribution():
    assert np.bincount(distance_table()["distances"].ravel()).tolist() == PUBLISHED


def test_solutions_are_as_short_as_the_referees_own_search_finds(referee):
    turns = [face + amount for face in "URF" for amount in ("", "2", "'")]

    def ball(start, radius):
        found, frontier = {start: 0}, {start}
        for depth in range(1, radius + 1):
            frontier = {referee.apply(s, turn) for s in frontier for turn in turns} - found.keys()
            found |= dict.fromkeys(frontier, depth)
        return found

    near_solved = ball(Cube.solved(TWO).facelets, 6)
    for seed in range(12):
        cube = seeded_cube(seed, TWO)
        moves = solve(SolveRequest(cube)).moves
        assert referee.is_solved(referee.apply(cube.facelets, format_moves(moves)))
        meetings = [
            n + near_solved[s] for s, n in ball(cube.facelets, 4).items() if s in near_solved
        ]
        assert len(moves) == min(meetings, default=11)


@pytest.mark.parametrize(("scramble", "turns"), [("x y'", 0), ("R L'", 0), ("R L", 1), ("D B", 2)])
def test_solved_is_solved_any_way_round(scramble, turns):
    assert len(solve(SolveRequest(scrambled(scramble).corners)).moves) == turns


def test_a_limit_below_the_distance_is_not_met():
    with refused("limit-not-met"):
        solve(SolveRequest(scrambled("R U F").corners, SolverOptions(max_moves=2))).complete()


def test_a_damaged_table_is_built_again(monkeypatch, tmp_path):
    table = distance_table()
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(distances, "build_table", lambda: table)
    distance_table()
    [path] = tmp_path.glob("pocket-*.npy")
    whole = path.read_bytes()
    path.write_bytes(whole[:1000] + bytes(1000) + whole[2000:])
    distances._load_or_build.cache_clear()
    assert distance_table() == table
    assert path.read_bytes() == whole
