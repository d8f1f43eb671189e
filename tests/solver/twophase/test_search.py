"""The two-phase search, counting turns."""

import threading
from itertools import count
from random import Random

import numpy as np
import pytest
from hypothesis import given

from cuberig.common.cancel import CancelToken

pytest.importorskip("numba")

from cuberig.common.progress import Listener
from cuberig.solver.costs.axial import TURNS
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import invert, simplify
from cuberig.solver.model.validation import IllegalCubeError
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.problem import Limits, Problem
from cuberig.solver.twophase import search
from cuberig.solver.twophase.coordinates import N_FLIP, N_TWIST, coordinate
from cuberig.solver.twophase.cost_model import turn_count_model
from cuberig.solver.twophase.pruning import ENTRY_DISTANCE, ENTRY_MASK, MAX_DISTANCE, MOVE_MASKS
from cuberig.solver.twophase.search import Search, solve
from cuberig.solver.twophase.symmetry import SOLVED, TURN_PERMS, variants_of
from tests.support import cubes, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("tables")

AN_HOUR = 3600


def solved(cube, **limits):
    moves = solve(Problem(cube, Limits(**limits)), Listener()).moves
    assert cube.apply(moves).is_solved
    assert len(simplify(moves)) == len(moves)
    return moves


def random_turns(random, length, choices=TURNS):
    moves = ()
    while len(moves) < length:
        moves = simplify((*moves, random.choice(choices)))
    return moves


@given(cubes)
def test_any_cube_is_solved_within_twenty_turns(tables, cube):
    assert len(solved(cube, max_moves=20)) <= 20


def test_a_solved_cube_needs_no_turns_and_no_waiting(tables):
    assert solved(Cube(), seconds=AN_HOUR) == ()


def test_the_search_ends_once_nothing_shorter_is_left(tables):
    assert len(solved(scrambled("R U F' D2 L B'"), seconds=AN_HOUR)) == 6


def test_the_reference_states_get_their_shortest_solutions(tables, shared):
    rows = [row.split("\t") for row in (shared / "data/cubes/special.tsv").read_text().splitlines()]
    for name, state, shortest in rows:
        turns = len(solved(Cube(state)))
        if shortest and int(shortest) <= 10:
            assert turns == int(shortest), name


@pytest.mark.parametrize(
    "layers", ["U R F D L B", "U D R2 L2 F2 B2", "R U", "R L U2 D2", "R L F B"]
)
def test_ten_turns_are_never_answered_with_more(tables, layers):
    """Scrambles from few faces wander in and out of G1, where a search can err."""
    choices = [turn for turn in TURNS if {turn.layer, str(turn)} & set(layers.split())]
    random = Random(layers)
    for length in [*range(1, 10), *[10] * 6]:
        cube = Cube().apply(random_turns(random, length, choices))
        assert len(solved(cube, seconds=0, threads=1 + length % 2)) <= length


def within_five_turns(start):
    """Each cube's distance from `start`, by plain breadth-first search."""
    distances, newest = {start.tobytes(): 0}, start[None]
    for depth in range(1, 6):
        turned = newest[:, TURN_PERMS].reshape(-1, 54)
        keys = dict.fromkeys(turned.view("V54").ravel().tolist())
        fresh = [key for key in keys if key not in distances]
        distances.update(dict.fromkeys(fresh, depth))
        newest = np.frombuffer(b"".join(fresh), np.uint8).reshape(-1, 54)
    return distances


@pytest.mark.slow
def test_lengths_agree_with_a_search_from_both_ends(tables):
    near_solved = within_five_turns(SOLVED)
    # Turns of few faces often have a shorter equal.
    choices = [turn for turn in TURNS if turn.quarters == 2 or turn.layer in "RL"]
    shortened = 0
    for seed in range(6):
        cube = Cube().apply(random_turns(Random(seed), 10, choices))
        near_cube = within_five_turns(variants_of(cube)[0].astype(np.uint8))
        shortest = min(near_solved[key] + near_cube[key] for key in near_cube.keys() & near_solved)
        assert len(solved(cube)) == shortest
        shortened += shortest < 10
    assert shortened


def test_phase_1_has_the_published_number_of_cubes_at_each_distance(tables):
    """These are the counts that Kociemba gives, before symmetries are taken out."""
    sizes = np.bincount(tables["flipslice_sym"] >> 4)
    rows = tables["phase1_prune"].reshape(-1, N_TWIST)
    near = rows < np.searchsorted(ENTRY_DISTANCE, 6)
    row, column = np.nonzero(near)
    counts = np.bincount(ENTRY_DISTANCE[rows[row, column]], sizes[row])
    assert counts.tolist() == [1, 4, 50, 592, 7156, 87236]


def distances_and_masks(tables, cubes):
    flipslice = coordinate("ud_slice", cubes).astype(int) * N_FLIP + coordinate("flip", cubes)
    classes, symmetries = divmod(tables["flipslice_sym"][flipslice], 16)
    twists = tables["twist_conj"][coordinate("twist", cubes), symmetries]
    entries = tables["phase1_prune"][classes * N_TWIST + twists]
    return ENTRY_DISTANCE[entries], MOVE_MASKS[ENTRY_MASK[entries, symmetries]]


def test_a_move_mask_includes_every_turn_that_leads_closer(tables):
    random = Random(0)
    for length in [*range(12)] * 10:
        cube = variants_of(Cube().apply(random_turns(random, length)))[0]
        [distance], [mask] = distances_and_masks(tables, cube[None])
        closer = distances_and_masks(tables, cube[TURN_PERMS])[0] < distance
        assert closer.any() == (distance > 0)
        assert mask[closer].all()
        if closer.sum() == 1 and distance < MAX_DISTANCE:
            assert mask.sum() == 1


def test_threads_share_the_work_and_miss_nothing(tables):
    def nodes(threads):
        # No cube this scrambled has a solution to beat these 13 turns, so every iteration ends.
        to_beat = random_turns(Random(0), 13)
        search = Search(tables, turn_count_model(FACES), seeded_cube(1), threads, to_beat=to_beat)
        search.run(lambda _: AN_HOUR, CancelToken())
        return search.nodes

    assert nodes(1) == nodes(3) > 100_000


@pytest.mark.parametrize("joint", ["R", "R'", "B", "B'"])
def test_a_solution_is_found_early_wherever_its_phase_2_lies(tables, joint):
    """Without premoves, phase 1 would be all 17 turns, from either end."""
    solution = parse_moves(f"F U' L B2 D' R U F' L' U2 R2 D F2 U' {joint} D' L")
    cube, model = Cube().apply(invert(solution)), turn_count_model(FACES)
    found = Search(tables, model, cube, 1, target=len(solution) * model.bound_step)
    moves = found.best_after(lambda _: 60, CancelToken())
    assert cube.apply(moves).is_solved
    assert len(moves) <= len(solution)
    assert found.nodes < 1_000_000


def test_more_time_gives_fewer_turns(tables, cpu_clock):
    def total(seconds):
        return sum(len(solved(seeded_cube(seed), seconds=seconds)) for seed in range(10))

    assert total(0.05) < total(0)


def test_a_limit_out_of_reach_still_gives_the_best_found(tables, monkeypatch):
    assert len(solved(seeded_cube(1), seconds=0.01, max_moves=12)) > 12
    monkeypatch.setattr(search, "TIMEOUT_SECONDS", 0.01)
    assert len(solved(seeded_cube(1), max_moves=12)) > 12


def test_cancelling_ends_every_thread_and_keeps_the_best(tables):
    polls, cube, before = count(), seeded_cube(2), threading.active_count()
    # By then the first solution is long found, even on a busy machine.
    cancel = CancelToken(when=lambda: next(polls) == 5)
    moves = solve(Problem(cube, Limits(AN_HOUR, threads=2)), Listener(cancel)).moves
    assert cube.apply(moves).is_solved
    assert threading.active_count() == before


def test_an_illegal_cube_never_reaches_the_kernels(tables):
    stickers = list(Cube().facelets)
    stickers[5], stickers[10] = stickers[10], stickers[5]
    with pytest.raises(IllegalCubeError):
        solve(Problem(Cube("".join(stickers))), Listener())
