import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.geometry import Face
from cuberig.vision.detect.pose import cell_centres, on_face
from cuberig.vision.draw.camera import Camera
from cuberig.vision.draw.occluders import gripper, shaft
from cuberig.vision.draw.render import Placement, SceneRenderer

CORNER = Placement(Rotation.from_euler("yx", (-40, 30), degrees=True), (0.3, -0.1, 0))
WIDE = Camera((400, 240), distance=6, aim=(0.3, 0.05), distortion=0.4)
PAINTS = np.array([colour.rgb for colour in WESTERN_SCHEME])
GREEN = [(0, 200, 0)] * 54


def seen_at(points, colours, placement=CORNER, **drawn):
    frame = SceneRenderer(np.random.default_rng(1), camera=WIDE).render(colours, placement, **drawn)
    x, y = WIDE.pixels(placement.apply(points)).round().astype(int).T
    return frame[y, x].astype(float)


def is_green(samples):
    return (samples[:, 1] > 3 * samples[:, 2] + 20).tolist()


@pytest.mark.parametrize("layers", [2, 3])
def test_each_sticker_is_drawn_where_the_camera_says(layers):
    numbers = np.random.default_rng(0).integers(6, size=6 * layers**2)
    points = np.vstack([on_face(Face(face), cell_centres(layers)) for face in "URF"])
    samples = seen_at(points, PAINTS[numbers].tolist())
    nearest = (samples @ PAINTS.T / np.linalg.norm(PAINTS, axis=1)).argmax(axis=1)
    assert nearest.tolist() == numbers[: len(points)].tolist()


def test_a_wide_lens_bends_straight_lines():
    start, middle, end = WIDE.pixels(np.array([(x, 1.5, 0) for x in (-3, -1, 1)]))
    assert middle[1] < (start[1] + end[1]) / 2 - 3


def test_a_gripper_leaves_a_strip_and_hides_nothing_once_withdrawn():
    points = on_face(Face.F, [(0, 2 / 3), (0, 0.45)])
    square_on = Placement(Rotation.identity())
    for withdrawn, showing in ((0, [False, True]), (0.7, [True, True])):
        holding = gripper(Face.D, Face.F, withdrawn)
        assert is_green(seen_at(points, GREEN, square_on, occluders=holding)) == showing


def test_only_shafts_on_the_near_side_hide_the_cube():
    centres = [Face(face).normal for face in "URF"]
    shafts = [part for face in "UDLB" for part in shaft(Face(face))]
    assert is_green(seen_at(centres, GREEN, occluders=shafts)) == [False, True, True]


def test_motion_smears_the_seams():
    seam = on_face(Face.F, [(1 / 3, 0)])
    earlier = CORNER._replace(position=(0, -0.1, 0))
    assert seen_at(seam, GREEN, blurred_from=earlier)[0, 1] > seen_at(seam, GREEN)[0, 1] + 30
