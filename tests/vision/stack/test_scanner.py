import numpy as np
import pytest

from cuberig.common.errors import AmbiguityError, InputError
from cuberig.solver.model.colours import NAMED
from cuberig.vision.stack.scanner import StackScanner
from tests.vision.errors import raises
from tests.vision.stack.support import PUZZLE, face_photo, samples_of

COLOURS = [colour for cube in PUZZLE.cubes for colour in cube]
WALL = np.full((360, 480, 3), 90, np.uint8)


def scanner_with(samples, cubes=4):
    scanner = StackScanner(cubes)
    for sample in samples:
        scanner.add(sample)
    return scanner


def square(colour, left=170):
    frame = WALL.copy()
    frame[110:250, left : left + 140] = NAMED[colour].rgb
    return frame


def shown(*frames):
    """The faces that a video of five frames a second gives."""
    scanner = StackScanner()
    for number, frame in enumerate(frames):
        scanner.update(frame, number / 5)
    return [colour for colour in scanner.reading.colours if colour]


def test_photos_are_read_as_the_puzzle():
    scanner = StackScanner()
    assert "front of cube 1" in scanner.advice()
    for number, colour in enumerate(COLOURS):
        scanner.add_photo(face_photo(colour, number), "photo")
    assert scanner.puzzle() == PUZZLE


def test_a_picture_with_no_face_changes_nothing():
    scanner = StackScanner()
    with raises("no-face", quoting="wall.jpg"):
        scanner.add_photo(WALL, "wall.jpg")
    assert scanner.wanted == 0
    with raises("missing-faces", quoting="front of cube 1"):
        scanner.puzzle()


def test_a_face_that_stays_in_view_is_captured_once():
    assert shown(*[square("red")] * 14) == ["red"]


def test_a_face_that_is_lost_without_leaving_is_not_captured_again():
    merged = square("red")
    merged[:130] = NAMED["red"].rgb
    assert shown(*[square("red")] * 6, *[merged] * 4, *[square("red")] * 6) == ["red"]


def test_the_same_colour_counts_again_once_it_has_been_away():
    assert shown(*[square("red")] * 6, WALL, WALL, *[square("red")] * 6) == ["red", "red"]


def test_a_face_that_passes_by_or_keeps_moving_is_not_captured():
    moving = [square("blue", 130 + 60 * (n % 2)) for n in range(8)]
    assert shown(*[square("green")] * 3, *moving, *[square("red")] * 6) == ["red"]


def test_a_face_between_two_colours_is_asked_about():
    samples = samples_of(COLOURS)
    samples[7] = (20, 120, 130)
    scanner = scanner_with(samples)
    assert scanner.reading.doubtful == (7,)
    with raises("doubtful-faces", AmbiguityError, quoting="back of cube 2"):
        scanner.puzzle()
    scanner.override_colour(7, COLOURS[7].title())
    assert scanner.puzzle() == PUZZLE


def test_a_face_can_be_read_again():
    samples = samples_of(COLOURS)
    scanner = scanner_with([*samples[:3], (0, 0, 0), *samples[4:23]])
    scanner.undo()
    scanner.forget(3)
    for face in (3, 22, 23):
        assert scanner.wanted == face
        scanner.add(samples[face])
    assert scanner.puzzle() == PUZZLE


def test_every_face_of_a_colour_can_be_told():
    scanner = scanner_with(samples_of(COLOURS))
    for face, colour in enumerate(COLOURS):
        if colour == "white":
            scanner.override_colour(face, "pink")
    assert set(scanner.puzzle().colours) == {"red", "green", "blue", "pink"}


def test_corrections_that_make_too_many_colours_are_refused():
    scanner = scanner_with(samples_of(COLOURS))
    scanner.override_colour(0, "purple")
    with raises("colours-unclear", quoting="purple"):
        scanner.puzzle()
    with raises("unknown-colour", InputError):
        scanner.override_colour(0, "<b>")
    with raises("unknown-face", InputError, quoting="24"):
        scanner.override_colour(24, "red")


@pytest.mark.parametrize("names", ["red green blue", "red green blue white yellow"])
def test_a_wrong_number_of_colours_is_refused(names):
    scanner = scanner_with(samples_of((names.split() * 8)[:24]))
    with raises("colours-unclear", quoting="4 colours"):
        scanner.puzzle()
