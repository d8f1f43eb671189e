import numpy as np
import pytest

from cuberig.solver.model.geometry import Face
from cuberig.vision.draw.occluders import STEEL, Occluder, gripper, shaft
from cuberig.vision.fixed.proposal import propose
from tests.support import refused
from tests.vision.fixed.scenes import CORNER, EDGE, FACE, Scene

F = Face.F.stickers


@pytest.mark.parametrize("view", [FACE, EDGE, CORNER], ids=["face", "edge", "corner"])
def test_the_proposed_corners_are_the_cubes(view):
    scene = Scene(view)
    proposal = propose(scene.frames(2), view)
    assert proposal.outline.corners == pytest.approx(scene.corners, abs=0.012)
    assert (proposal.fits, proposal.hidden, proposal.outline.covered) == (True, [], ())


def test_rough_corners_are_fitted_to_the_seams():
    scene = Scene(EDGE)
    rough = scene.corners + np.random.default_rng(0).uniform(-0.025, 0.025, (6, 2))
    corrected = propose(scene.frames(1), EDGE).with_corners(rough)
    assert corrected.outline.corners == pytest.approx(scene.corners, abs=0.012)


def test_corners_that_are_not_on_the_cube_do_not_fit():
    scene = Scene(FACE)
    assert not propose(scene.frames(1), FACE).with_corners(scene.corners * 0.4).fits


@pytest.mark.parametrize("order", [[0, 1, 2], [3, 2, 1, 0], [0, 2, 1, 3], [0, 0, 0, 0]])
def test_corners_that_no_cube_has_are_refused(order):
    scene = Scene(FACE)
    with refused("bad-outline"):
        propose(scene.frames(1), FACE).with_corners(scene.corners[order])


def test_the_labels_of_a_camera_on_its_head_can_be_turned():
    scene = Scene(FACE, roll=184)
    proposal = propose(scene.frames(1), FACE).with_hidden([F[0]]).turned().turned()
    assert proposal.outline.corners == pytest.approx(scene.corners, abs=0.012)
    assert proposal.hidden == [F[0]]


def test_a_picture_with_no_cube_does_not_fit():
    assert not propose([np.full((90, 120, 3), 90, np.uint8)], CORNER).fits


def test_what_never_changes_is_found_to_be_cover():
    plate = [(x, y, z) for x in (-1.2, -0.35) for y in (0.35, 1.2) for z in (1, 1.02)]
    scene = Scene(FACE, [*gripper(Face.R, Face.F), Occluder(Face.F, np.array(plate), STEEL)])
    proposal = propose(scene.frames(12), FACE)
    assert (proposal.hidden, proposal.cover.partly) == ([F[0]], (F[5],))
    assert set(F) - set(proposal.outline.uncovered()) == {F[5]}


def test_pictures_of_one_cube_do_not_make_its_stickers_cover():
    scene = Scene(FACE)
    proposal = propose([scene.frame(0) for _ in range(6)], FACE)
    assert (proposal.cover.pictures, proposal.hidden, proposal.outline.covered) == (1, [], ())


def test_a_hidden_centres_shaft_hides_the_far_corner_unless_the_owner_says_not():
    centre, far_corner = Face.D.stickers[4], Face.D.stickers[2]
    proposal = propose(Scene(CORNER, shaft(Face.D)).frames(1), CORNER).with_hidden([centre])
    assert proposal.hidden == [far_corner, centre]
    assert proposal.with_hidden([far_corner], False).hidden == [centre]


def test_a_sticker_that_changes_is_not_behind_a_shaft():
    centre = Face.D.stickers[4]
    assert propose(Scene(CORNER).frames(4), CORNER).with_hidden([centre]).hidden == [centre]
