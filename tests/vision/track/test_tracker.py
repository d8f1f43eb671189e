import cv2
import numpy as np
import pytest

from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body
from cuberig.vision.scanner import Scanner
from tests.support import scrambled, seeded_cube
from tests.vision.filming import filmed

CUBE = seeded_cube(21)
AMBIGUOUS = scrambled("M2 U M2 U2 M2 U M2 D2")


def watched(frames, scanner=None):
    scanner = scanner or Scanner()
    for frame in frames:
        scanner.update(frame)
    return scanner


@pytest.mark.parametrize(
    "body", [Body.BLACK, *(pytest.param(b, marks=pytest.mark.slow) for b in list(Body)[1:])]
)
def test_a_cube_turned_by_hand_is_read(body):
    assert watched(filmed(CUBE, body=body)).cube == CUBE


def test_it_says_which_faces_are_still_to_come():
    scanner = watched(filmed(CUBE)[:32])
    assert (scanner.status.code, len(scanner.status.faces)) == ("missing-faces", 3)
    assert "red, yellow and blue centres" in scanner.advice()
    assert scanner.status.net[4::9].count(None) == 3


def test_a_face_that_is_not_held_still_is_not_captured():
    frame = filmed(CUBE)[0]
    assert watched(np.roll(frame, 50 * (n % 2), axis=1) for n in range(8)).observations == ()


def test_a_passing_finger_and_blur_are_left_out():
    frames = [frame.copy() for frame in filmed(CUBE)[:4]]
    clean = watched(frames)
    corners = Scanner().update(frames[0]).faces[0].corners
    middle = (corners[0] * 5 + corners[2]) / 6
    cv2.circle(frames[1], middle.astype(int).tolist(), 20, (220, 160, 130), cv2.FILLED)
    frames[2] = cv2.GaussianBlur(frames[2], (0, 0), 4)
    assert np.abs(watched(frames).observations[0].samples - clean.observations[0].samples).max() < 6


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.slow
def test_the_motion_settles_faces_that_fit_in_several_ways(mirrored):
    frames = [np.ascontiguousarray(f[:, ::-1]) if mirrored else f for f in filmed(AMBIGUOUS)]
    scanner = watched(frames, Scanner(mirrored=mirrored))
    assert scanner.cube == AMBIGUOUS
    unlinked = [type(view)(view.name, view.samples) for view in scanner.observations]
    assert len(Scanner(mirrored=mirrored, observations=unlinked).result().candidates) > 1


@pytest.mark.slow
def test_a_cube_turned_mid_scan_is_read_as_it_is_once_shown_again():
    turned = CUBE.apply(parse_moves("R"))
    scanner = watched(filmed(CUBE)[:45] + filmed(turned)[45:])
    assert scanner.cube is None
    assert watched(filmed(turned), scanner).cube == turned


def test_a_black_picture_is_explained():
    scanner = Scanner()
    tracked = scanner.update(np.zeros((480, 640, 3), np.uint8))
    assert tracked.error.code == "black-picture"
    assert scanner.advice(tracked) == tracked.error.message
