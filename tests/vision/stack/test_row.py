import cv2
import numpy as np
import pytest

from cuberig.common.errors import AmbiguityError, Remedy, ScanError
from cuberig.solver.model.colours import NAMED
from cuberig.vision.stack.row import read_row
from tests.support import face_pictures, seeded_cube
from tests.vision.errors import raises
from tests.vision.stack.support import face_photo, row_photo

TOPS, FRONTS = ("red", "green", "blue", "white"), ("green", "white", "red", "blue")
TABLE = (120, 100, 80)


def drawn(*sides, left=80, table=TABLE):
    """A flat row with no line between the two faces of a cube."""
    frame = np.full((360, 480, 3), table, np.uint8)
    for row, side in enumerate(sides):
        for place, colour in enumerate(side):
            x, y = left + 80 * place, 80 + 74 * row
            frame[y : y + 74, max(x, 0) : x + 74] = NAMED[colour].rgb if colour else table
    return frame


@pytest.mark.parametrize("angles", [(0, 40, 0), (-18, 50, 6), (15, 32, -7)])
def test_a_row_is_read_from_any_usual_angle(angles):
    row = read_row(row_photo(TOPS, FRONTS, 2, angles), cubes=4)
    assert (row.sides, row.is_right) == ((TOPS, FRONTS), True)


def test_a_tower_is_read_downwards():
    assert read_row(np.rot90(drawn(TOPS, FRONTS), -1).copy()).sides == (FRONTS, TOPS)


def test_one_side_seen_square_on():
    assert read_row(drawn(("red", "red", "blue", "white"))).repeats == (("red",),)


@pytest.mark.parametrize("place", range(4))
def test_a_cube_with_one_colour_on_both_sides_is_not_lost(place):
    fronts = tuple(TOPS[n] if n == place else colour for n, colour in enumerate(FRONTS))
    assert read_row(drawn(TOPS, fronts)).sides == (TOPS, fronts)


def test_three_cubes_are_taken_only_on_the_users_word():
    frame = drawn(TOPS[:3])
    with raises("row-length", AmbiguityError) as caught:
        read_row(frame)
    assert caught.value.hints == (Remedy.GIVE_CUBE_COUNT,)
    assert read_row(frame, cubes=3).sides == (TOPS[:3],)


def test_a_gap_in_the_row_is_not_a_cube():
    with pytest.raises(ScanError):
        read_row(drawn(("red", "green", None, "blue"), ("green", "blue", None, "red")))


def test_a_row_that_the_picture_cuts_off_is_not_read_short():
    frame = drawn(("yellow", *TOPS), ("yellow", *FRONTS), left=-30)
    with raises("row-length", AmbiguityError):
        read_row(frame)
    with raises("row-unclear"):
        read_row(frame, cubes=5)


def test_an_end_cube_that_runs_into_something_is_not_left_out():
    frame = drawn(("yellow", *TOPS), ("red", "green", "blue", "yellow", "white"), left=40)
    cv2.line(frame, (400, 100), (460, 0), NAMED["white"].rgb, 40)
    cv2.line(frame, (400, 200), (460, 300), NAMED["white"].rgb, 40)
    with raises("row-length", AmbiguityError):
        read_row(frame)


def test_an_end_cube_under_a_finger_is_not_left_out():
    frame = drawn((*TOPS, "yellow"), (*FRONTS, "yellow"), left=20)
    cv2.line(frame, (375, 185), (480, 260), (225, 165, 135), 64)
    with pytest.raises((AmbiguityError, ScanError)):
        read_row(frame)


def test_a_reflection_is_not_a_second_side():
    frame = drawn(TOPS, TOPS)
    frame[154:228, 80:394] = frame[154:228, 80:394] * 0.7
    assert read_row(frame).sides == (TOPS,)


@pytest.mark.parametrize(
    "frame",
    [
        drawn(),
        drawn(TOPS, FRONTS, TOPS)[10:].copy(),
        face_photo("red", 0),
        face_pictures(seeded_cube(1).colours)[0],
        np.zeros((1, 9, 3), np.uint8),
    ],
    ids=["table", "grid", "one cube", "Rubik's cube", "sliver"],
)
def test_pictures_of_other_things_are_refused(frame):
    with pytest.raises(ScanError):
        read_row(frame)
