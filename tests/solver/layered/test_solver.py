from itertools import permutations, product
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.common.errors import ReplayError
from cuberig.solver.layered import solver
from cuberig.solver.layered.cases import options, positions_of
from cuberig.solver.layered.solver import solve_layered
from cuberig.solver.layered.stages import STAGES
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import facelets_of
from cuberig.solver.model.geometry import FACES, STICKERS, Face
from cuberig.solver.model.moves import format_moves, simplify
from cuberig.solver.model.pieces import CORNERS, EDGES, Cubie, parity
from cuberig.solver.model.validation import IllegalCubeError
from tests.support import cubes, scrambled, seeded_cube


def stages_finished(cube, first):
    """How many stages are complete, judged from the stickers and the paper's definitions alone."""
    pieces = {}
    for letter, (piece, face) in zip(cube.facelets, STICKERS, strict=True):
        pieces.setdefault(piece, {})[face] = letter

    def layer(sides, face):
        ends = {first, first.opposite}
        return [p for p in pieces.values() if len(p) == sides and ends & set(p) == {face} - {None}]

    def restored(some):
        return all(face == letter for piece in some for face, letter in piece.items())

    def placed(some):
        return all(set(piece) == set(piece.values()) for piece in some)

    last = first.opposite
    ends = [
        restored(layer(3, first)),
        restored(layer(2, first)),
        restored(layer(2, None)),
        placed(layer(3, last)),
        restored(layer(3, last)),
        placed(layer(2, last)),
        restored(layer(2, last)),
        False,
    ]
    return ends.index(False)


@given(cubes, st.sampled_from([None, *FACES]))
def test_each_stage_reaches_its_end_and_keeps_the_earlier_ones(cube, first):
    solution = solve_layered(cube, first)
    assert first in (None, solution.first_face)
    state = cube
    for number, stage in enumerate(solution.stages, 1):
        if stages_finished(state, solution.first_face) >= number:
            assert stage.moves == ()
        state = state.apply(stage.moves)
        assert stages_finished(state, solution.first_face) >= number
    assert cube.apply(solution.moves).is_solved
    assert solution.moves == simplify(solution.moves)
    assert {move.layer for move in solution.moves} <= set("URFDLB")


def home(orbit):
    return [Cubie(piece, 0) for piece in range(len(orbit.names))]


def assert_every_option_finishes(number, corners, edges):
    cube = Cube(facelets_of(corners, edges))
    if stages_finished(cube, Face.U) >= number:
        return
    found = options(STAGES[number - 1], positions_of(cube))
    assert found
    for option in found:
        after = cube.apply(turn for macro in option.macros for turn in macro.turns)
        assert stages_finished(after, Face.U) >= number


@pytest.mark.parametrize(
    ("number", "orbit", "slots", "free"),
    [
        (1, CORNERS, range(4), range(4, 8)),
        (2, EDGES, range(4), range(4, 12)),
        (3, EDGES, range(8, 12), range(4, 8)),
    ],
)
def test_the_last_piece_of_a_stage_is_restored_from_anywhere(number, orbit, slots, free):
    for slot, twist in product(slots, range(orbit.sides)):
        for place in (slot, *free):
            pieces = home(orbit)
            pieces[slot], pieces[place] = pieces[place], Cubie(slot, twist)
            both = (pieces, home(EDGES)) if orbit is CORNERS else (home(CORNERS), pieces)
            assert_every_option_finishes(number, *both)


def test_every_case_of_the_last_layer():
    def last_layer(orbit, order=range(4, 8), twists=(0,) * 4):
        pieces = home(orbit)
        pieces[4:8] = map(Cubie, order, twists)
        return pieces

    for order in permutations(range(4, 8)):
        assert_every_option_finishes(4, last_layer(CORNERS, order), last_layer(EDGES, order))
        if not parity(last_layer(EDGES, order)):
            assert_every_option_finishes(6, home(CORNERS), last_layer(EDGES, order))
    for twists in product(range(3), repeat=4):
        if sum(twists) % 3 == 0:
            assert_every_option_finishes(5, last_layer(CORNERS, twists=twists), home(EDGES))
        if sum(twists) % 2 == 0 and max(twists) < 2:
            assert_every_option_finishes(7, home(CORNERS), last_layer(EDGES, twists=twists))


@pytest.mark.parametrize(("scramble", "moves"), [("", ""), ("B2", "B2"), ("R U F", "F' U' R'")])
def test_easy_cubes_get_short_answers(scramble, moves):
    assert format_moves(solve_layered(scrambled(scramble)).moves) == moves


def test_choosing_the_first_face_shortens_solutions():
    sample = [seeded_cube(seed) for seed in range(40)]
    best, fixed = (mean(len(solve_layered(c, f).moves) for c in sample) for f in (None, Face.U))
    assert best < fixed <= 90


def test_an_illegal_cube_is_refused():
    corners = [Cubie(0, 1), *home(CORNERS)[1:]]
    with pytest.raises(IllegalCubeError):
        solve_layered(Cube(facelets_of(corners, home(EDGES))))


def test_a_wrong_solution_is_withheld(monkeypatch):
    search = solver.beam_search

    def forgetful(*arguments):
        partial = search(*arguments)
        return partial._replace(choices=partial.choices[:-1])

    monkeypatch.setattr(solver, "beam_search", forgetful)
    with pytest.raises(ReplayError):
        solve_layered(seeded_cube(1))


def test_the_reference_cubes_solve_by_the_referee(shared, referee):
    folder = shared / "data/cubes"
    random = (folder / "random-1000.txt").read_text().split()
    special = [line.split("\t")[1] for line in (folder / "special.tsv").read_text().splitlines()]
    solutions = {state: solve_layered(Cube(state)).moves for state in random + special}
    assert all(
        referee.is_solved(referee.apply(s, format_moves(moves))) for s, moves in solutions.items()
    )
    assert mean(len(solutions[state]) for state in random) <= 90
