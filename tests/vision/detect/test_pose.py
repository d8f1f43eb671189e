import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cuberig.solver.model.geometry import FACES, STICKERS, Face
from cuberig.vision.detect.pose import CubePose, cell_centres, on_face

SIZE = (640, 480)
CORNER = Rotation.from_euler("yx", (-45, 35), degrees=True)
SEEN = np.concatenate([on_face(face, cell_centres(3)) for face in FACES[:3]])


def test_cells_lie_as_on_the_net():
    centres = np.concatenate([on_face(face, cell_centres(3)) for face in FACES])
    assert np.sign(centres.round(6)).tolist() == [list(sticker.piece) for sticker in STICKERS]


def test_unrotated_it_shows_the_front_face_upright():
    pose = CubePose.of(np.eye(3), (300, 200), 50, SIZE, nearness=0.2)
    assert pose.corners(Face.F)[[0, 2]] == pytest.approx(np.array([(237.5, 137.5), (362.5, 262.5)]))
    assert [face for face in FACES if pose.facing[face.number] > 0] == [Face.F]
    assert pose.eye == pytest.approx((0, 0, 5))


@pytest.mark.parametrize("distortion", [0, 0.15])
def test_a_fit_recovers_the_pose_and_lens_despite_an_outlier(distortion):
    true = CubePose.of(CORNER.as_matrix(), (350, 220), 120, SIZE, 0.25, distortion)
    pixels = true.project(SEEN)
    pixels[5] += 40
    start = Rotation.from_rotvec((0.1, -0.15, 0.1)) * CORNER
    pose = CubePose.of(start.as_matrix(), (335, 230), 105, SIZE)
    for _ in range(15):
        pose = pose.fitted(SEEN, pixels, np.eye(2))
    assert np.abs(pose.project(SEEN) - true.project(SEEN)).max() < 1


def test_turning_and_resizing_move_points_alike():
    pose = CubePose.of(CORNER.as_matrix(), (350, 220), 120, SIZE, distortion=0.1)
    turn = Rotation.from_rotvec((0.3, 0.2, -1))
    assert pose.turned(turn.as_matrix()).project(SEEN) == pytest.approx(
        pose.project(turn.apply(SEEN))
    )
    halved = (pose.project(SEEN) + 0.5) / 2 - 0.5
    assert pose.resized((320, 240)).project(SEEN) == pytest.approx(halved, abs=0.05)


def test_sliding_moves_the_cube_along_its_own_axes():
    pose = CubePose.of(CORNER.as_matrix(), (350, 220), 120, SIZE, 0.25, 0.1)
    steps = np.array([(0.7, 0, 0), (0, -0.3, 0.5)])
    assert pose.slid(steps).project(SEEN) == pytest.approx(pose.project(SEEN + steps[:, None]))
