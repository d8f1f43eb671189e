from dataclasses import replace

import numpy as np
import pytest

from cuberig.solver.model.colours import ORANGE, RED
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import CENTRES, FACES
from cuberig.vision.estimate import state
from cuberig.vision.estimate.state import estimate_state
from tests.support import letters, scrambled, seeded_cube
from tests.vision.estimate.support import brightened, observed

CUBE = seeded_cube(11)


@pytest.mark.parametrize("cube", [CUBE, scrambled("R")], ids=["scrambled", "one turn"])
@pytest.mark.parametrize("missing", FACES)
def test_the_missing_face_is_named(cube, missing):
    shown = [face for face in FACES if face != missing]
    status = estimate_state(observed(cube, shown))
    assert status.outcome.cause == "5 of the 6 faces have been seen."
    assert cube.colour_of(missing).name in status.outcome.hints[0]
    assert [sorted(face.letters) for face in status.faces] == [
        sorted(letters(cube)[n] for n in face.stickers) for face in shown
    ]


def test_a_centre_that_may_be_red_or_orange_leaves_both_open():
    views = observed(Cube(), "URFDB")
    views[1] = replace(views[1], samples=np.tile(np.mean([RED.rgb, ORANGE.rgb], axis=0), (9, 1)))
    assert estimate_state(views).outcome.hints == ("Show the red or orange centre.",)


@pytest.mark.parametrize("cube", [CUBE, Cube()], ids=["scrambled", "solved"])
@pytest.mark.parametrize("twice", "URF")
def test_a_face_shown_twice_is_named_even_in_another_light(cube, twice):
    views = observed(cube, "URFDB" + twice)
    views[5] = brightened(views[5], np.linspace(0.5, 0.8, 9)[:, None] * (1.05, 1, 0.95))
    status = estimate_state(views)
    assert len(status.faces) == 5
    assert f"and {twice}6 seem to show the same face" in status.outcome.cause


def test_a_centre_seen_with_other_stickers_is_one_face():
    [other] = observed(seeded_cube(12), "F")
    status = estimate_state([*observed(CUBE, "UFD"), other])
    assert status.outcome.cause.endswith("seen: F2 and F1 seem to show the same centre.")
    assert len(status.faces) == 3


@pytest.mark.parametrize("centres", [CENTRES[:2], CENTRES], ids=["glare", "shafts"])
def test_faces_of_one_picture_are_distinct_whatever_their_centres(centres):
    covers = dict.fromkeys(centres, ((230, 230, 230), 1))
    assert len(estimate_state(observed(CUBE, ["URF"], covers=covers)).faces) == 3


def test_repeats_do_not_set_off_a_search_for_a_cube(monkeypatch):
    monkeypatch.setattr(state, "accept_or_reject", None)
    assert len(estimate_state(observed(CUBE, "URFDLURFDL")).faces) == 5
