import json
import subprocess
import sys
from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.support.inputs import balanced_puzzle
from cuberig.common.cancel import Cancelled
from cuberig.common.errors import CuberigError, ReplayError
from cuberig.common.progress import Listener
from cuberig.solver.stack import backtracking, csp, solve
from cuberig.solver.stack.deadline import Deadline, TimeUpError
from cuberig.solver.stack.parsing import classic_puzzle
from cuberig.solver.stack.placement import placements, planted_puzzle, poses
from cuberig.solver.stack.puzzle import Puzzle, is_right
from cuberig.solver.stack.solve import (
    StackMethod,
    all_stacks,
    count_stacks,
    each_stack,
    find_stack,
    minimal_unsolvable_subset,
)


# A model of a cube in the hand that shares nothing with the solver.
def tip_away(cube):
    front, back, left, right, top, bottom = cube
    return bottom, top, left, right, front, back


def spin_left(cube):
    front, back, left, right, top, bottom = cube
    return right, left, front, back, top, bottom


def roll_right(cube):
    front, back, left, right, top, bottom = cube
    return front, back, bottom, top, left, right


HAND_TURNS = {
    "tip it away": [tip_away],
    "tip it towards you through half": [tip_away] * 2,
    "tip it towards you, so": [tip_away] * 3,
    "spin it to the left": [spin_left],
    "spin it through half": [spin_left] * 2,
    "spin it to the right": [spin_left] * 3,
    "roll it to the right": [roll_right],
    "roll it sideways through half": [roll_right] * 2,
    "roll it to the left": [roll_right] * 3,
}


def by_hand(cube, words):
    [quarters] = [steps for start, steps in HAND_TURNS.items() if words.startswith(start)]
    for quarter in quarters:
        cube = quarter(cube)
    return cube


def fewest_turns(cube):
    """Each way that the cube can lie, and the turns that it takes."""
    found = {cube: 0}
    for turns in range(1, 4):
        for lying, words in product(list(found), HAND_TURNS):
            found.setdefault(by_hand(lying, words), turns)
    return found


def brute_force(cubes):
    stacks = [()]
    for cube in cubes:
        views = {lying[:4] for lying in fewest_turns(cube)}
        stacks = [
            (*stack, view)
            for stack, view in product(stacks, views)
            if all(a != b for lower in stack for a, b in zip(lower, view, strict=True))
        ]
    return set(stacks)


def classes_of(stacks):
    ways = [[spin_left] * spins + [tip_away] * tips for spins in range(4) for tips in (0, 2)]
    whole = [tuple((*sides, "", "") for sides in stack) for stack in stacks]

    def apply(stack, steps):
        for step in steps:
            stack = tuple(map(step, stack))
        return stack

    return {frozenset(apply(stack, steps) for steps in ways) for stack in whole}


@st.composite
def puzzles(draw):
    size, random = draw(st.integers(1, 4)), Random(draw(st.integers(0, 2**32)))
    if kind := draw(st.sampled_from([None, planted_puzzle, balanced_puzzle])):
        return kind(size, random)
    faces = [*"RGBY"[:size], *random.choices("RGBY"[:size], k=5 * size)]
    random.shuffle(faces)
    return Puzzle(tuple(tuple(faces[n : n + 6]) for n in range(0, len(faces), 6)))


@pytest.fixture(scope="module")
def reference(shared):
    lines = (shared / "data/stacks/puzzles.jsonl").read_text("utf-8").splitlines()
    return [(Puzzle(tuple(map(tuple, case["cubes"]))), case) for case in map(json.loads, lines)]


@pytest.mark.parametrize("method", StackMethod)
def test_the_classic_has_eight_stacks_that_are_one_solution(method):
    assert count_stacks(classic_puzzle(), method) == (8, 1)
    assert len(all_stacks(classic_puzzle(), method, up_to_symmetry=True)) == 1


@pytest.mark.parametrize("method", StackMethod)
def test_the_small_reference_puzzles(reference, method):
    small = [(puzzle, case) for puzzle, case in reference if "stacks" in case]
    assert len(small) == 17
    for puzzle, case in small:
        assert len(all_stacks(puzzle, method)) == case["stacks"], case["name"]
        assert (find_stack(puzzle, method) is not None) == case["solvable"], case["name"]


@pytest.mark.slow
def test_the_large_reference_puzzles(reference):
    large = [(puzzle, case) for puzzle, case in reference if "stacks" not in case]
    assert len(large) == 6
    for puzzle, case in large:
        assert (find_stack(puzzle) is not None) == case["solvable"], case["name"]


@given(puzzles())
def test_every_method_agrees_with_brute_force(puzzle):
    expected = brute_force(puzzle.cubes)
    for method in StackMethod:
        assert sorted(each_stack(puzzle, method)) == sorted(expected)
        assert count_stacks(puzzle, method) == (len(expected), len(classes_of(expected)))
    assert len(all_stacks(puzzle, up_to_symmetry=True)) == len(classes_of(expected))


@pytest.mark.parametrize("cubes", [["RRRRRR"], ["RRRRRR", "GGGGGG"], ["RGRGRG"] * 2])
def test_stacks_that_are_their_own_symmetries_are_counted_once(cubes):
    puzzle = Puzzle(tuple(map(tuple, cubes)))
    expected = brute_force(puzzle.cubes)
    assert count_stacks(puzzle) == (len(expected), len(classes_of(expected)))


@pytest.mark.parametrize("seed", range(12))
def test_the_graph_method_agrees_with_backtracking_on_six_cubes(seed):
    puzzle = (planted_puzzle, balanced_puzzle)[seed % 2](6, Random(seed))
    assert all_stacks(puzzle) == all_stacks(puzzle, StackMethod.ITERATIVE)


@given(puzzles())
def test_an_obstacle_cannot_be_stacked_and_has_no_spare_cube(puzzle):
    obstacle = [puzzle.cubes[number] for number in minimal_unsolvable_subset(puzzle)]
    assert bool(obstacle) == (not brute_force(puzzle.cubes))
    if obstacle:
        assert not brute_force(obstacle)
        assert all(brute_force(obstacle[:n] + obstacle[n + 1 :]) for n in range(len(obstacle)))


def test_an_obstacle_leaves_out_the_cubes_that_are_not_to_blame():
    puzzle = Puzzle(tuple(map(tuple, ["RRRRRR", "GBYGBY", "RGRGRG", "YBGYBG"])))
    assert minimal_unsolvable_subset(puzzle) == (0, 2)


@given(st.lists(st.sampled_from("RGBYWO"), min_size=6, max_size=6).map(tuple))
def test_the_words_bring_a_cube_into_place_in_the_fewest_turns(cube):
    reachable = fewest_turns(cube)
    assert set(poses(cube)) == {lying[:4] for lying in reachable}
    for sides, placement in poses(cube).items():
        lying = cube
        for words in placement.turns:
            lying = by_hand(lying, words)
        assert lying == placement.faces
        assert len(placement.turns) == min(n for way, n in reachable.items() if way[:4] == sides)


def test_a_cube_has_24_poses():
    assert len(poses(tuple("RGBYWO"))) == 24


def test_the_one_stack_given_takes_the_fewest_turns():
    puzzle = planted_puzzle(5, Random(3))
    turns = [solve.hand_turns(puzzle, stack) for stack in each_stack(puzzle)]
    assert solve.hand_turns(puzzle, find_stack(puzzle)) == min(turns) < max(turns)


def test_cubes_that_are_right_already_are_left_alone():
    puzzle = planted_puzzle(20, Random(1))
    solved = Puzzle(tuple(cube.faces for cube in placements(puzzle, find_stack(puzzle))))
    assert solve.hand_turns(solved, find_stack(solved)) == 0


@pytest.mark.parametrize("method", StackMethod)
def test_running_out_of_time_is_not_an_answer(method):
    with pytest.raises(TimeUpError):
        find_stack(balanced_puzzle(90, Random(1)), method, Deadline(0))


def test_progress_is_reported_and_can_stop_the_search():
    class Stopper(Listener):
        def progress(self, task, done, total):
            assert 0 <= done <= total
            self.cancel.cancel()

    with pytest.raises(Cancelled):
        find_stack(balanced_puzzle(90, Random(1)), deadline=Deadline(listener=Stopper()))


def test_the_limits_on_memory_are_errors(monkeypatch):
    monkeypatch.setattr(backtracking, "MAX_FRONTIER", 30)
    monkeypatch.setattr(solve, "MOST_LISTED", 7)
    with pytest.raises(CuberigError) as searching:
        find_stack(classic_puzzle(), StackMethod.BREADTH_FIRST)
    with pytest.raises(CuberigError) as listing:
        all_stacks(classic_puzzle())
    assert (searching.value.code, listing.value.code) == ("memory-limit", "too-many-stacks")


def test_a_wrong_stack_is_withheld(monkeypatch):
    impossible = tuple((colour,) * 4 for colour in "RGBY")
    assert is_right(impossible)
    monkeypatch.setitem(solve._SEARCHES, StackMethod.GRAPH, lambda *_: iter([impossible]))
    with pytest.raises(ReplayError):
        find_stack(classic_puzzle())


@pytest.mark.slow
def test_the_compiled_kernel_finds_what_the_interpreted_one_does(monkeypatch):
    pytest.importorskip("numba")
    puzzle = planted_puzzle(32, Random(2))
    monkeypatch.setattr(csp, "_DECISIONS_BEFORE_COMPILING", 0)
    compiled = count_stacks(puzzle)
    assert csp._compiled().signatures
    monkeypatch.setitem(sys.modules, "cuberig.solver.jit", None)
    csp._compiled.cache_clear()
    try:
        assert count_stacks(puzzle) == compiled
        assert csp._compiled() is None
    finally:
        csp._compiled.cache_clear()


def test_a_small_puzzle_does_not_wait_for_numba():
    script = (
        "import sys; from cuberig.cli.app import execute; execute(['stack', '--all']);"
        "sys.exit('numba' in sys.modules or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
