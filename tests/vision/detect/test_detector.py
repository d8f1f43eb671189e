import cv2
import numpy as np
import pytest

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import WESTERN_SCHEME, WHITE
from cuberig.vision.colour.prior import classify_faces, classify_single_face
from cuberig.vision.detect.detector import find_faces
from cuberig.vision.draw.render import Body, render_face

NINE = [WESTERN_SCHEME[n] for n in (0, 1, 2, 3, 4, 5, 2, 3, 1)]


def find_face(picture, name="a picture"):
    [face] = find_faces(picture, name)
    return face


def grid_picture(size, colours, cell=60, left=40, top=30, shape=(480, 640)):
    picture = np.full((*shape, 3), 110, np.uint8)
    picture[top : top + size * cell, left : left + size * cell] = 10
    for n in range(size * size):
        y, x, gap = top + cell * (n // size), left + cell * (n % size), cell // 12
        picture[y + gap : y + cell - gap, x + gap : x + cell - gap] = colours[n % len(colours)].rgb
    return picture


@pytest.mark.parametrize("body", Body)
@pytest.mark.parametrize("seed", range(4))
def test_a_face_is_read_row_by_row(body, seed):
    picture = render_face([c.rgb for c in NINE], np.random.default_rng(seed), body, tilt=35)
    assert list(classify_single_face(find_face(picture).samples)) == NINE


@pytest.mark.parametrize(
    ("cell", "left", "top", "shape"),
    [(60, 40, 30, (480, 640)), (30, 0, 0, (90, 90)), (90, 3600, 2600, (3000, 4000))],
)
def test_corners_are_in_the_pictures_own_pixels(cell, left, top, shape):
    corners = find_face(grid_picture(3, NINE, cell, left, top, shape)).corners
    expected = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * 3 * cell + (left, top)
    assert np.abs(corners - expected).max() < cell / 8


def test_a_logo_does_not_colour_the_centre():
    picture = grid_picture(3, [*NINE[:4], WHITE, *NINE[5:]])
    cv2.circle(picture, (130, 120), 13, (20, 40, 200), cv2.FILLED)
    assert np.abs(find_face(picture).samples[4] - WHITE.rgb).max() < 10


@pytest.mark.parametrize(("size", "code"), [(2, "not-3x3"), (4, "not-3x3"), (5, "not-3x3")])
def test_other_cubes_are_refused(size, code):
    with pytest.raises(ScanError) as caught:
        find_face(grid_picture(size, NINE))
    assert caught.value.code == code


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (240, 320)])
@pytest.mark.parametrize("levels", [1, 256])
def test_blank_and_noisy_pictures_have_no_face(shape, levels):
    picture = np.random.default_rng(0).integers(levels, size=(*shape, 3), dtype=np.uint8)
    with pytest.raises(ScanError, match=r"No 3x3 cube face was found in wall\.png"):
        find_face(picture, "wall.png")


def test_a_brightly_lit_red_is_told_from_orange_by_the_other_faces():
    top = {"W": (215, 215, 215), "R": (235, 65, 35), "B": (20, 125, 205)}
    side = {"W": (170, 170, 170), "R": (180, 45, 35), "O": (200, 115, 40), "B": (20, 85, 150)}
    shown = [(top, "WRBWRBWRB"), (side, "WROBOWROB"), (side, "OBWROBWRW")]
    faces = [np.array([paint[letter] for letter in nine], float) for paint, nine in shown]
    assert [letters_of(face) for face in classify_faces(faces)] == [nine for _, nine in shown]


def letters_of(colours):
    return "".join(colour.letter for colour in colours)
