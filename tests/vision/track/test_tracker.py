from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.scans import however_held
from benchmarks.support.filming import rolled
from cuberig.solver.model.geometry import FACES, TWO
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body
from cuberig.vision.observation import observe
from cuberig.vision.scanner import Scanner
from cuberig.vision.track.tracker import Tracker
from tests.support import scrambled, seeded_cube
from tests.vision.filming import filmed

CUBE = seeded_cube(21)
SMALL = seeded_cube(21, TWO)
AMBIGUOUS = scrambled("M2 U M2 U2 M2 U M2 D2")


def watched(frames, scanner=None):
    scanner = scanner or Scanner()
    for frame in frames:
        scanner.update(frame)
    return scanner


@cache
def front_of(cube, count=8):
    return filmed(cube, rolls="", held=count)


@pytest.mark.parametrize(
    "body", [Body.BLACK, *(pytest.param(b, marks=pytest.mark.slow) for b in list(Body)[1:])]
)
def test_one_roll_without_a_pause_is_a_whole_scan(body):
    scanner = watched(rolled([CUBE], body, np.random.default_rng(5)))
    assert scanner.cube == CUBE


def test_a_2x2_is_followed_from_face_to_face():
    scanner = watched(filmed(SMALL, held=4, rolling=5))
    assert however_held(scanner.cube) == however_held(SMALL)
    assert all(face.adjacencies for face in scanner.observations)


def test_a_turn_of_a_2x2_is_noticed():
    turned = SMALL.apply(parse_moves("R"))
    scanner = watched([*front_of(SMALL), *front_of(turned)])
    assert scanner.advice().startswith("A layer was turned")
    assert [face.colours for face in scanner.status.faces] == [turned.colours[8:12]]


def test_a_scan_goes_on_after_a_cube_of_another_size():
    scanner = Scanner(observations=observe(front_of(CUBE)[0], "photo"))
    errors = [scanner.update(frame).error for frame in front_of(SMALL)]
    assert [error.code for error in errors if error][:2] == ["mixed-sizes", "not-3x3"]
    assert len(watched(front_of(CUBE), scanner).observations) == 2


def test_the_size_is_forgotten_with_the_last_face():
    scanner = watched(front_of(CUBE))
    scanner.forget(0)
    assert watched(front_of(SMALL), scanner).shape is TWO


def test_the_first_capture_fixes_the_size():
    tracker = Tracker()
    assert any(tracker.update(frame).captured for frame in front_of(CUBE))
    assert not any(tracker.update(frame).captured for frame in front_of(SMALL))


def test_a_face_that_comes_back_is_not_a_new_observation():
    frames = filmed(CUBE)[:32]
    assert len(watched(frames + frames[::-1] + frames).observations) == 3


def test_it_says_which_faces_are_still_to_come():
    scanner = watched(filmed(CUBE)[:32])
    assert (scanner.status.code, len(scanner.status.faces)) == ("missing-faces", 3)
    assert "red, yellow and blue centres" in scanner.advice()
    assert scanner.status.net[4::9].count(None) == 3


@pytest.mark.parametrize("quarters", range(4))
def test_a_capture_lies_as_the_face_did_in_the_frame(quarters):
    frames = [np.ascontiguousarray(np.rot90(frame, quarters)) for frame in front_of(CUBE)]
    [captured], [photographed] = watched(frames).observations, observe(frames[0], "photo")
    assert np.abs(captured.samples - photographed.samples).max() < 10


def test_a_slideshow_of_a_solved_cube_is_six_faces():
    orders = ["", "y", "y y y", "x", "x x x", "y y"]
    solved = (scrambled("").apply(parse_moves(order)) for order in orders)
    scanner = watched(frame for cube in solved for frame in front_of(cube, 4))
    assert len(scanner.observations) == 6


def test_a_glimpse_is_not_captured():
    assert watched(front_of(CUBE)[:3]).observations == ()


def test_with_an_order_only_faces_that_are_held_count():
    rolling = filmed(CUBE, rolls="yy", held=1)
    assert len(watched(rolling).observations) >= 2
    assert watched(rolling, Scanner(order=FACES)).observations == ()
    assert len(watched(filmed(CUBE)[:20], Scanner(order=FACES)).observations) == 2


def test_a_passing_finger_and_blur_are_left_out():
    frames = [frame.copy() for frame in front_of(CUBE)]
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


@pytest.mark.parametrize("hidden_frames", [0, 10])
def test_a_turn_is_noticed_whether_or_not_the_hand_hid_the_cube(hidden_frames):
    hand = np.full_like(front_of(CUBE)[0], (200, 150, 120))
    turned = front_of(CUBE.apply(parse_moves("R")), 12)
    scanner = watched([*front_of(CUBE), *[hand] * hidden_frames, *turned])
    assert scanner.advice().startswith("A layer was turned")
    [face] = scanner.status.faces
    assert face.colours == CUBE.apply(parse_moves("R")).colours[18:27]


def test_a_turn_after_the_last_face_takes_the_cube_back():
    scanner = watched([*filmed(CUBE)[::-1], *front_of(CUBE)])
    assert scanner.cube == CUBE
    assert watched(front_of(CUBE.apply(parse_moves("R"))), scanner).cube is None


@pytest.mark.parametrize("is_one_video", [True, False])
def test_a_row_that_is_turned_to_white_is_not_excused_as_glare(is_one_video):
    solved = scrambled("")
    scanner = watched([*filmed(solved)[::-1], *front_of(solved)])
    assert scanner.cube == solved
    if not is_one_video:
        scanner.start_video()
    assert watched(front_of(scrambled("R'")), scanner).cube is None


def test_a_late_turn_that_changes_one_sticker_is_not_outvoted():
    turned = CUBE.apply(parse_moves("U"))
    assert sum(a != b for a, b in zip(CUBE.colours[18:27], turned.colours[18:27], strict=True)) == 1
    scanner = watched([*front_of(CUBE, 20), *front_of(turned, 5)])
    assert scanner.status.faces[0].colours == turned.colours[18:27]


@pytest.mark.parametrize("colour", [(225, 170, 140), (250, 250, 250)], ids=["finger", "glare"])
def test_something_that_stays_over_a_row_is_not_a_turn(colour):
    frames = [frame.copy() for frame in front_of(CUBE, 20)]
    corners = Scanner().update(frames[0]).faces[0].corners
    ends = [(corners[n] * 5 + corners[(n + 2) % 4]) / 6 for n in range(2)]
    for frame in frames[8:]:
        for centre in np.linspace(*ends, 3):
            cv2.circle(frame, centre.astype(int).tolist(), 22, colour, cv2.FILLED)
    assert watched(frames).advice().startswith("1 of the 6")


@pytest.mark.slow
def test_a_cube_turned_mid_scan_is_read_as_it_is_once_shown_again():
    turned = CUBE.apply(parse_moves("R"))
    scanner = watched(filmed(CUBE)[:45] + filmed(turned)[45:])
    assert scanner.cube is None
    assert watched(filmed(turned), scanner).cube == turned


def test_a_second_video_does_not_overwrite_the_first_ones_captures():
    scanner = watched(filmed(CUBE)[:32])
    first = scanner.observations
    scanner.start_video()
    assert watched(filmed(CUBE)[39:], scanner).observations[: len(first)] == first
    assert scanner.cube == CUBE


def test_a_black_picture_is_explained():
    scanner = Scanner()
    tracked = scanner.update(np.zeros((480, 640, 3), np.uint8))
    assert tracked.error.code == "black-picture"
    assert scanner.advice(tracked) == tracked.error.message
