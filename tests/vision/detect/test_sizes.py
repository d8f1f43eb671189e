"""The cube's size is found from the picture, and nothing else passes for a 2x2."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.sizes import size_found
from benchmarks.support.damage import noise, two_fingers
from benchmarks.support.lookalikes import LOOKALIKES
from benchmarks.support.views import hands
from cuberig.solver.model.colours import WHITE
from cuberig.solver.model.geometry import THREE, TWO, Face
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.occluders import finger
from cuberig.vision.draw.render import Body, render_face
from cuberig.vision.frame import resized
from cuberig.vision.sources.images import load_image
from tests.vision.detect.scenes import EDGE, FRONT, faces_read, paint, scene
from tests.vision.errors import raises


@pytest.mark.parametrize("seed", range(9))
def test_a_2x2_in_any_pose(seed):
    colours, rotation = paint(seed, 2), Rotation.random(random_state=seed)
    found = find_cube(scene(colours, rotation, seed, list(Body)[seed % 3]))
    assert found.shape is TWO
    assert None not in faces_read(found, colours)


@pytest.mark.parametrize("body", Body)
@pytest.mark.parametrize("lookalike", LOOKALIKES)
def test_a_lookalike_is_not_a_2x2(lookalike, body):
    assert size_found(lookalike(np.random.default_rng(body.value[1]), body)) != TWO.name


def test_a_white_face_is_not_a_window():
    assert find_cube(render_face([WHITE.rgb] * 4, np.random.default_rng(0))).shape is TWO


def test_vivid_clutter_does_not_replace_a_white_face():
    found = find_cube(render_face([WHITE.rgb] * 4, np.random.default_rng(11)), shape=TWO)
    samples = found.faces[Face.F].samples
    assert (samples.min(axis=1) > 0.7 * samples.max(axis=1)).all()


def test_a_3x3_is_not_laid_over_two_faces_of_a_2x2_in_a_hand():
    fingers = [finger(Face.R, (0.6, y), 0, (205, 150, 120)) for y in (-0.32, 0.32)]
    frames = [scene(paint(seed, 2), EDGE, seed, occluders=fingers) for seed in range(6)]
    assert THREE.name not in set(map(size_found, frames))


@pytest.mark.parametrize("layers", [2, 3])
@pytest.mark.parametrize("body", Body)
def test_a_face_is_placed_by_the_strips_beside_two_fingers(layers, body):
    fingers = [finger(Face.F, (0.55, y), 0, (205, 150, 120)) for y in (-0.32, 0.32)]
    colours = paint(4, layers)
    found = find_cube(frame := scene(colours, FRONT, 4, body, fingers))
    assert list(find_cube(frame, near=found.pose).faces) == [Face.F]
    bare = find_cube(scene(colours, FRONT, 4, body)).faces[Face.F].corners
    assert faces_read(found, colours) == [Face.F]
    assert found.faces[Face.F].corners == pytest.approx(bare, abs=12)


def test_a_4x4_in_a_hand_is_refused():
    pictures = hands(paint(0, 4), np.random.default_rng(0), Body.BLACK)
    assert set(map(size_found, pictures)) == {"refused"}


def test_a_2x2_at_the_frames_edge_is_believed_only_if_one_is_expected():
    frame = scene(paint(1, 2), FRONT, aim=(0, 0.24))
    with raises("not-3x3", quoting="may be part of a larger cube"):
        find_cube(frame)
    assert faces_read(find_cube(frame, shape=TWO), paint(1, 2)) == [Face.F]


@pytest.mark.parametrize(
    ("layers", "expected", "cause"),
    [(2, THREE, "is a 2x2"), (3, TWO, "more than 2"), (4, TWO, "more than 2")],
)
def test_another_size_than_the_one_expected_is_refused(layers, expected, cause):
    with raises("not-3x3", quoting=cause):
        find_cube(scene(paint(1, layers), EDGE), shape=expected)


def test_real_photos_of_a_2x2(shared):
    paths = sorted((shared / "data/photos/more/scan2").glob("*/[12].*"))
    assert {size_found(load_image(path)[0]) for path in paths} == {TWO.name}


@pytest.mark.parametrize("photo", ["ds09/2.jpg", "ds10/4.jpg", "ds17/1.jpg"])
def test_fingers_on_a_real_3x3_leave_no_2x2(shared, photo):
    picture = resized(load_image(shared / "data/photos/scans" / photo)[0], 640)
    held = (two_fingers(picture, np.random.default_rng(seed)) for seed in range(4))
    assert TWO.name not in set(map(size_found, held))


def test_the_bright_stickers_of_a_dim_and_noisy_3x3_are_no_2x2(shared):
    picture = load_image(shared / "data/photos/scans/ds06/2.png")[0]
    noisy = (noise(picture, np.random.default_rng(seed)) for seed in range(6))
    assert set(map(size_found, noisy)) == {THREE.name}
