"""Scans with stickers under fingers, grippers and shafts."""

from random import Random

import pytest

from cuberig.solver.model.colours import JAPANESE_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import CENTRES, FACES
from cuberig.solver.model.moves import Move
from cuberig.vision.estimate.state import estimate_state
from tests.support import scrambled, seeded_cube
from tests.vision.estimate.support import (
    CORNERS_IN_VIEW,
    EDGES_IN_VIEW,
    SQUARE_ON,
    observed,
    offers,
)

CUBE = seeded_cube(11)
STEEL = (170, 170, 190)


def hidden(facelets, colour=STEEL):
    return dict.fromkeys(facelets, (colour, 0))


def test_what_covers_a_sticker_makes_no_difference():
    facelets = [0, 4, 14, 20, 33, 50]
    first, *others = (
        estimate_state(observed(CUBE, EDGES_IN_VIEW, covers=hidden(facelets, colour.rgb))).scan
        for colour in CUBE.scheme[:3]
    )
    assert others == [first, first]
    assert first.cube == CUBE
    assert [n for n, sure in enumerate(first.confidence) if sure == 0] == facelets
    assert [face.letters.count("?") for face in first.faces] == [1, 1, 1, 0, 2, 1]


@pytest.mark.slow
def test_covered_stickers_never_give_a_wrong_cube():
    read = 0
    for seed in range(60):
        random = Random(seed)
        turns = random.choice([0, 1, 2, 3, 30])
        cube = Cube().apply(
            Move(random.choice("URFDLB"), random.randint(1, 3)) for _ in range(turns)
        )
        # Each looks like a sticker, and one is not known to be a cover.
        places = random.sample(range(54), random.randint(2, 14))
        covers = {n: (random.choice(cube.scheme).rgb, 0.5 * (n == places[0])) for n in places}
        pictures = random.choice([SQUARE_ON, EDGES_IN_VIEW, CORNERS_IN_VIEW])
        status = estimate_state(observed(cube, pictures, seed, covers), mirrored=False)
        if status.scan:
            assert offers(status, cube), seed
            read += 1
    assert read >= 25


@pytest.mark.parametrize("order", [None, FACES])
def test_stickers_that_the_pieces_leave_open_are_blamed_on_their_covers(order):
    # A cycle of three top edges shows only in these.
    views = observed(Cube(), covers=hidden([10, 19, 37]))
    status = estimate_state(
        observed(Cube(), covers=hidden(range(9, 45, 2))) if order else views, order
    )
    assert status.code == "doubtful-colours"
    assert "covered in R2" in status.outcome.cause


def test_an_unclear_sample_alone_does_not_choose_between_cubes():
    covers = hidden([10, 19]) | {37: (Cube().colours[10].rgb, 0.5)}
    assert (
        estimate_state(observed(Cube(), CORNERS_IN_VIEW, covers=covers)).code == "doubtful-colours"
    )


def test_fingers_taken_for_white_do_not_fill_in_hidden_stickers():
    # Another cube would fit, if the cube's white were the colour of skin.
    covers = hidden([1, 7]) | dict.fromkeys([37, 43], ((220, 170, 143), 1))
    status = estimate_state(observed(Cube(), CORNERS_IN_VIEW, covers=covers))
    assert status.code == "doubtful-colours"


def test_a_nearly_solved_cube_in_an_unusual_scheme_must_be_seen_whole():
    cube = Cube(scrambled("R").facelets, JAPANESE_SCHEME)
    assert offers(estimate_state(observed(cube, CORNERS_IN_VIEW)), cube)
    assert (
        estimate_state(observed(cube, CORNERS_IN_VIEW, covers=hidden([0]))).code
        == "doubtful-colours"
    )


def test_two_adjacent_centres_are_enough():
    assert (
        estimate_state(observed(CUBE, CORNERS_IN_VIEW, covers=hidden(CENTRES[2:]))).scan.cube
        == CUBE
    )


@pytest.mark.parametrize("weight", [0, 0.5, 1])
@pytest.mark.parametrize("pictures", [SQUARE_ON, CORNERS_IN_VIEW], ids=["square on", "corners"])
def test_shafts_on_every_centre_leave_a_choice(pictures, weight):
    covers = dict.fromkeys(CENTRES, (STEEL, weight)) | dict.fromkeys(
        [0, 17, 24], (STEEL, 0.5 * weight)
    )
    status = estimate_state(observed(CUBE, pictures, covers=covers))
    assert offers(status, CUBE)
    assert (len(status.scan.candidates), status.scan.hidden_centres) == (12, True)
    assert [face.letters[4] for face in status.faces] == ["?"] * 6


def test_a_face_seen_twice_fills_its_own_gaps():
    cube = scrambled("R U F")
    views = observed(cube, "URFDLBF")
    views[2], views[6] = views[2].hiding([0, 1]), views[6].hiding([4])
    scan = estimate_state(views).scan
    assert (scan.cube, min(scan.confidence) > 0.9) == (cube, True)
