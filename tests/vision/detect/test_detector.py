import cv2
import numpy as np
import pytest

from cuberig.solver.model.colours import WESTERN_SCHEME, WHITE
from cuberig.vision.colour.prior import classify_single_face
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.render import Body, render_face
from tests.vision.errors import raises

NINE = [WESTERN_SCHEME[n] for n in (0, 1, 2, 3, 4, 5, 2, 3, 1)]


def find_face(frame, name="a frame"):
    [face] = find_cube(frame, name).faces.values()
    return face


def grid_frame(size, colours, cell=60, left=40, top=30, shape=(480, 640)):
    frame = np.full((*shape, 3), 110, np.uint8)
    frame[top : top + size * cell, left : left + size * cell] = 10
    for n in range(size * size):
        y, x, gap = top + cell * (n // size), left + cell * (n % size), cell // 12
        frame[y + gap : y + cell - gap, x + gap : x + cell - gap] = colours[n % len(colours)].rgb
    return frame


@pytest.mark.parametrize("body", Body)
@pytest.mark.parametrize("seed", range(4))
def test_a_face_is_read_row_by_row(body, seed):
    frame = render_face([c.rgb for c in NINE], np.random.default_rng(seed), body, tilt=35)
    assert list(classify_single_face(find_face(frame).samples)) == NINE


@pytest.mark.parametrize(
    ("cell", "left", "top", "shape"),
    [(60, 40, 30, (480, 640)), (30, 0, 0, (90, 90)), (90, 3600, 2600, (3000, 4000))],
)
def test_corners_are_in_the_pictures_own_pixels(cell, left, top, shape):
    corners = find_face(grid_frame(3, NINE, cell, left, top, shape)).corners
    expected = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * 3 * cell + (left, top)
    assert np.abs(corners - expected).max() < cell / 8


def test_a_logo_does_not_colour_the_centre():
    frame = grid_frame(3, [*NINE[:4], WHITE, *NINE[5:]])
    cv2.circle(frame, (130, 120), 13, (20, 40, 200), cv2.FILLED)
    assert np.abs(find_face(frame).samples[4] - WHITE.rgb).max() < 10


@pytest.mark.parametrize("size", [4, 5])
def test_other_cubes_are_refused(size):
    with raises("not-3x3"):
        find_face(grid_frame(size, NINE))


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (240, 320)])
@pytest.mark.parametrize("levels", [1, 256])
def test_blank_and_noisy_pictures_have_no_face(shape, levels):
    frame = np.random.default_rng(0).integers(levels, size=(*shape, 3), dtype=np.uint8)
    with raises("no-face", quoting="wall.png"):
        find_face(frame, "wall.png")
