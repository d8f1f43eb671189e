import numpy as np

from cuberig.solver.model.colours import WESTERN_SCHEME, letters_of
from cuberig.vision.colour.provisional import classify_faces


def test_a_brightly_lit_red_is_told_from_orange_by_the_other_faces():
    top = {"W": (215, 215, 215), "R": (235, 65, 35), "B": (20, 125, 205)}
    side = {"W": (170, 170, 170), "R": (180, 45, 35), "O": (200, 115, 40), "B": (20, 85, 150)}
    shown = [(top, "WRBWRBWRB"), (side, "WROBOWROB"), (side, "OBWROBWRW")]
    faces = [np.array([paint[letter] for letter in nine], float) for paint, nine in shown]
    assert [letters_of(face) for face in classify_faces(faces, np.ones((3, 9)))] == [
        nine for _, nine in shown
    ]


def test_a_covered_sticker_has_no_colour():
    samples = np.array([colour.rgb for colour in (*WESTERN_SCHEME, *WESTERN_SCHEME[:3])], float)
    [face] = classify_faces([samples], [np.arange(9) % 4 > 0])
    assert letters_of(face) == "?RGY?BWR?"


def test_a_corners_handedness_settles_a_colour_between_red_and_orange():
    salmon, white, green = (
        np.tile(c, (9, 1)) for c in ((225.0, 118, 104), (175.0, 182, 182), (38.0, 234, 185))
    )
    tops = (
        classify_faces([salmon, *sides], np.ones((3, 9)))[0]
        for sides in ([white, green], [green, white])
    )
    assert [top[4].letter for top in tops] == ["O", "R"]
