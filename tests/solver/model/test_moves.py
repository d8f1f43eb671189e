import pytest
from hypothesis import given

from cuberig.common.errors import InputError
from cuberig.solver.model.colours import BLUE, GREEN, RED, YELLOW
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face, rotated_face
from cuberig.solver.model.moves import format_moves, invert, join, simplify
from cuberig.solver.model.orientation import ORIENTATIONS, face_turns
from cuberig.solver.parsing.notation import parse_moves
from tests.support import any_moves, cubes, scrambled, turns


@pytest.mark.parametrize(
    ("moves", "facelets"),
    [
        ("R", "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"),
        ("M2 E2 S2", "UDUDUDUDURLRLRLRLRFBFBFBFBFDUDUDUDUDLRLRLRLRLBFBFBFBFB"),
        (
            "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2",
            "UBULURUFURURFRBRDRFUFLFRFDFDFDLDRDBDLULBLFLDLBUBRBLBDB",
        ),
    ],
)
def test_well_known_states(moves, facelets):
    assert scrambled(moves).facelets == facelets


@pytest.mark.parametrize(
    ("moves", "order"), [("R U", 105), ("R U R' U'", 6), ("R U2 D' B D'", 1260)]
)
def test_well_known_orders(moves, order):
    cube, sequence = Cube(), parse_moves(moves)
    solved = [(cube := cube.apply(sequence)).is_solved for _ in range(order)]
    assert solved.index(True) == order - 1


@pytest.mark.parametrize(
    ("move", "same"),
    [("M", "R L' x'"), ("E", "U D' y'"), ("S", "F' B z"), ("Rw", "L x"), ("Dw", "U y'")],
)
@given(cube=cubes)
def test_slice_and_wide_moves(move, same, cube):
    assert cube.apply(parse_moves(move)) == cube.apply(parse_moves(same))


def test_rotations_carry_the_centres():
    assert scrambled("x").scheme[:3] == (GREEN, RED, YELLOW)
    assert scrambled("y").colour_of(Face.R) == BLUE
    assert len({Cube().held(orientation).scheme for orientation in ORIENTATIONS}) == 24


@given(cubes, turns)
def test_turns_agree_with_the_referee(referee, cube, moves):
    assert cube.apply(moves).facelets == referee.apply(cube.facelets, format_moves(moves))


@given(cubes, any_moves)
def test_invert_and_simplify(cube, moves):
    assert cube.apply(moves).apply(invert(moves)) == cube
    assert cube.apply(simplify(moves)) == cube.apply(moves)


@given(turns, turns)
def test_join_is_simplify(first, second):
    first, second = simplify(first), simplify(second)
    assert join(first, second) == simplify(first + second)
    assert join(first, invert(first)) == ()


def test_simplify_reaches_across_the_opposite_face():
    assert format_moves(simplify(parse_moves("R L R' U U D U2 F F'"))) == "L D"


@given(cubes, any_moves)
def test_any_moves_are_face_turns_and_an_orientation(cube, moves):
    only_turns, held = face_turns(moves)
    assert cube.apply(only_turns).held(held) == cube.apply(moves)


def test_a_face_rotates_clockwise():
    assert rotated_face(1) == (6, 3, 0, 7, 4, 1, 8, 5, 2)


@pytest.mark.parametrize("facelets", ["", "U" * 54, Cube().facelets.replace("UU", "UX", 1)])
def test_a_cube_checks_its_format(facelets):
    with pytest.raises(InputError) as caught:
        Cube(facelets)
    assert caught.value.code == "bad-facelets"
