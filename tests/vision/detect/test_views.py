"""Whole cubes, seen from any side and in awkward places."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.occluders import finger, gripper, shaft
from cuberig.vision.draw.render import Body
from tests.vision.detect.scenes import (
    CORNER,
    EDGE,
    FRONT,
    faces_read,
    glossy,
    on_floor,
    paint,
    scene,
    tiles,
)
from tests.vision.errors import raises

VIEWS = {"face": (FRONT, "F"), "edge": (EDGE, "FR"), "corner": (CORNER, "URF")}
each_view = pytest.mark.parametrize(("rotation", "names"), VIEWS.values(), ids=VIEWS)


def assert_reads(frame, colours, names):
    found = find_cube(frame)
    assert faces_read(found, colours) == list(found.faces) == list(map(Face, names))
    return found


@each_view
@pytest.mark.parametrize("body", Body)
@pytest.mark.parametrize("layers", [2, 3])
def test_the_faces_in_view_are_found_and_named(rotation, names, body, layers):
    colours = paint(1, layers)
    assert_reads(scene(colours, rotation, body=body), colours, names)


@pytest.mark.parametrize("seed", range(24))
def test_no_face_straddles_an_edge_in_any_pose(seed):
    colours, rotation = paint(seed), Rotation.random(random_state=seed)
    read = faces_read(find_cube(scene(colours, rotation, seed, list(Body)[seed % 3])), colours)
    plain = {face for face in FACES if rotation.apply(face.normal)[2] > 0.5}
    assert None not in read
    assert plain <= set(read)
    assert len(set(read)) == len(read)


@each_view
def test_a_wide_lens(rotation, names):
    frame = scene(paint(2), rotation, distance=4.5, distortion=0.25, aim=(0.1, 0))
    assert_reads(frame, paint(2), names)


def test_stickers_beyond_the_frame_are_unknown():
    [face] = assert_reads(scene(paint(3), FRONT, aim=(0, 0.42)), paint(3), "F").faces.values()
    assert (face.weights > 0).tolist() == [True] * 6 + [False] * 3


@pytest.mark.parametrize("height", [0.24, 0.27, 0.3])
def test_a_sticker_that_the_frame_cuts_is_read_from_what_shows(height):
    assert_reads(scene(paint(6), CORNER, body=Body.WHITE, aim=(0, -height)), paint(6), "URF")


@each_view
@pytest.mark.parametrize("floor", [tiles(25), tiles(70), glossy], ids=["small", "large", "glossy"])
def test_neither_the_floor_nor_a_reflection_is_the_cube(rotation, names, floor):
    assert_reads(on_floor(paint(4), rotation, floor, scale=0.15, aim=(0, -0.18)), paint(4), names)


def test_a_tiled_floor_alone_is_refused():
    floor = tiles(40)(np.zeros((360, 480, 3)), None).astype(np.uint8)
    with raises("not-3x3"):
        find_cube(floor)


@pytest.mark.parametrize(("size", "squeezed"), [((480, 360), (480, 270)), ((640, 360), (480, 360))])
def test_a_squeezed_picture(size, squeezed):
    assert_reads(cv2.resize(scene(paint(5), CORNER, size=size), squeezed), paint(5), "URF")


def test_a_solved_face_with_hardly_a_seam_is_found_by_its_outline():
    colours = [colour.rgb for colour in WESTERN_SCHEME for _ in range(9)]
    frame = scene(colours, EDGE, 5, Body.STICKERLESS)
    right = find_cube(frame).faces[Face.R].corners
    inside = cv2.fillConvexPoly(np.zeros(frame.shape[:2], np.uint8), right.astype(np.int32), 1) > 0
    frame[inside] = 0.12 * frame[inside] + 0.88 * np.median(frame[inside], axis=0)
    found = assert_reads(frame, colours, "FR")
    assert found.candidate.clarity[Face.R.number] < 0.66


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("occluders", "cells"),
    [
        ([*gripper(Face.L, Face.F), *gripper(Face.R, Face.F)], [3, 5]),
        (shaft(Face.F), [4]),
        ([finger(Face.F, (0, 0.62), np.pi / 2, (205, 150, 120), 0.36)], [7]),
    ],
    ids=["grippers", "shaft", "finger"],
)
def test_what_covers_a_sticker_is_not_its_colour(occluders, cells, seed):
    colours = paint(seed)
    found = assert_reads(scene(colours, FRONT, seed, occluders=occluders), colours, "F")
    assert np.flatnonzero(found.faces[Face.F].weights < 0.9).tolist() == cells


def test_a_shadow_does_not_cover_a_sticker():
    colours = [WESTERN_SCHEME[1 + n % 5].rgb for n in range(54)]
    frame = scene(colours, FRONT)
    corners = find_cube(frame).faces[Face.F].corners
    x, y = corners[0] + (corners[2] - corners[0]) * 0.22
    shade = np.ones((*frame.shape[:2], 1))
    shade[: int(y), : int(x)] = 0.45
    found = assert_reads((frame * shade).astype(np.uint8), colours, "F")
    assert not found.faces[Face.F].covered.any()
