from dataclasses import replace

import numpy as np
import pytest

from cuberig.solver.model.geometry import TWO, Face
from cuberig.vision.draw.occluders import gripper
from cuberig.vision.fixed.proposal import propose
from cuberig.vision.fixed.samplers import SearchingSampler, TaughtSampler
from cuberig.vision.frame import resized
from tests.support import refused
from tests.vision.fixed.scenes import CORNER, EDGE, FACE, Scene, misread

SMALL_FACE, SMALL_CORNER = replace(FACE, shape=TWO), replace(CORNER, shape=TWO)
each_view = pytest.mark.parametrize(
    "view",
    [FACE, EDGE, CORNER, SMALL_FACE, SMALL_CORNER],
    ids=["face", "edge", "corner", "2x2 face", "2x2 corner"],
)


def taught(scene, pictures=1):
    return TaughtSampler(propose(scene.frames(pictures), scene.view).outline)


@each_view
def test_an_untaught_camera_names_each_side_as_on_the_net(view):
    faces = SearchingSampler(view).sample(Scene(view).frame(9), "it")
    assert (tuple(faces), misread(faces, 9)) == (view.sides, [])


@pytest.mark.parametrize(
    ("scene", "view", "cause"),
    [(Scene(FACE), EDGE, "should see 2 faces"), (Scene(FACE, roll=45), FACE, "turned too far")],
)
def test_an_untaught_camera_refuses_another_view(scene, view, cause):
    with refused("wrong-view", cause):
        SearchingSampler(view).sample(scene.frame(9), "it")


@each_view
def test_a_small_shift_is_followed_and_a_knock_is_reported(view):
    scene = Scene(view)
    sampler = taught(scene)
    faces = sampler.sample(scene.frame(9, stickers_right=0.2), "it")
    assert (tuple(faces), misread(faces, 9)) == (view.sides, [])
    for stickers in (0.6, -1, 2):
        with refused("camera-moved", "knocked"):
            sampler.sample(scene.frame(9, stickers), "it")


def test_a_taught_camera_may_change_its_resolution_but_not_its_shape():
    scene = Scene(EDGE)
    sampler, frame = taught(scene), scene.frame(9)
    assert misread(sampler.sample(resized(frame, 320), "it"), 9) == []
    with refused("camera-moved", "480x360.*480x270"):
        sampler.sample(frame[45:-45], "it")


@pytest.mark.parametrize(("view", "other"), [(FACE, SMALL_FACE), (CORNER, SMALL_CORNER)])
def test_a_cube_of_the_other_size_is_not_sampled(view, other):
    for expected, loaded in ((view, other), (other, view)):
        frame = Scene(loaded).frame(9)
        with refused("not-3x3"):
            SearchingSampler(expected).sample(frame, "it")
        with refused("camera-moved"):
            taught(Scene(expected)).sample(frame, "it")


def test_a_dark_picture_is_not_sampled():
    with refused("camera-moved", "dark"):
        taught(Scene(FACE)).sample(np.zeros((360, 480, 3), np.uint8), "it")


@pytest.mark.parametrize("view", [FACE, SMALL_FACE], ids=["3x3", "2x2"])
def test_a_gripper_of_a_stickers_colour_is_not_read_once_taught(view):
    scene = Scene(view, gripper(Face.R, Face.F, colour=(200, 20, 30)))
    sampler = taught(scene, 7)
    for seed in range(10, 14):
        assert misread(sampler.sample(scene.frame(seed, 0.1), "it"), seed) == []


def test_a_gripper_across_a_side_raises_no_false_alarm_at_a_corrected_outline():
    """The grid fits about as well one column along, where it misses the gripper."""
    scene = Scene(EDGE, gripper(Face.R, Face.U))
    outline = propose(scene.frames(7), EDGE).with_corners(scene.corners).outline
    sampler = TaughtSampler(outline, [Face.R.stickers[n] for n in (2, 5, 8)])
    for seed in range(10, 14):
        assert not set(misread(sampler.sample(scene.frame(seed), "it"), seed)) & {*Face.F.stickers}
