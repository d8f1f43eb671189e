import json
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuberig.common.errors import Remedy, ScanError
from cuberig.solver.model.colours import BLUE, GREEN, ORANGE, RED, WHITE, YELLOW
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import CORNERS, EDGES
from cuberig.solver.model.geometry import FACES, Face, rotated_face
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body
from cuberig.vision.estimate.result import AmbiguousScanError
from cuberig.vision.estimate.state import estimate_state
from cuberig.vision.observation import FaceObservation, observe
from cuberig.vision.sources.images import load_image
from tests.support import cubes, face_pictures, jumbled, rgb_of, scrambled, seeded_cube, views_of

CUBE = seeded_cube(11)


def scan_faces(*arguments, **keywords):
    return estimate_state(*arguments, **keywords).require_scan()


def refusal(views, **options):
    with pytest.raises(ScanError) as caught:
        scan_faces(views, **options)
    return caught.value


@pytest.mark.parametrize("body", Body)
def test_pictures_in_any_order_and_rotation(body):
    pictures = jumbled(face_pictures(CUBE.colours, 1, body))
    assert scan_faces([observe(picture, "a picture")[0] for picture in pictures]).cube == CUBE


@settings(max_examples=25)
@given(cubes, st.integers(0, 999))
def test_drifting_light(cube, seed):
    assert cube in scan_faces(views_of(rgb_of(cube), seed, drift=0.15)).candidates


def test_a_known_order_reports_the_cube_as_held():
    held = CUBE.apply(parse_moves("x y"))
    views = views_of(rgb_of(held), jumble=False)
    order = [Face(letter) for letter in "ULFRBD"]
    assert scan_faces([views[face.number] for face in order], order).cube == held


def test_a_wrong_order_is_refused_with_the_way_out():
    error = refusal(views_of(rgb_of(CUBE)), order=FACES)
    assert (error.code, error.hints) == ("wrong-order", (Remedy.DROP_ORDER,))


def test_another_scheme():
    cube = Cube(CUBE.facelets, (WHITE, RED, GREEN, BLUE, ORANGE, YELLOW))
    assert scan_faces(views_of(rgb_of(cube))).cube == cube


def test_a_solved_cube_is_not_ambiguous():
    assert scan_faces(views_of(rgb_of(Cube()))).cube == Cube()


def test_faces_that_fit_in_several_ways_are_all_offered():
    scan = scan_faces(views_of(rgb_of(scrambled("M2 U M2 U2 M2 U M2 D2"))))
    assert scrambled("M2 U M2 U2 M2 U M2 D2") in scan.candidates
    assert len({cube.facelets for cube in scan.candidates}) == len(scan.candidates) > 1
    with pytest.raises(AmbiguousScanError) as caught:
        _ = scan.cube
    assert (caught.value.code, caught.value.hints) == ("ambiguous-scan", (Remedy.PICK_SCANNED,))


def test_mirrored_pictures_are_never_guessed_at():
    mirrored = views_of(rgb_of(CUBE).reshape(6, 3, 3, 3)[:, :, ::-1])
    error = refusal(mirrored)
    assert (error.code, error.hints) == ("mirrored", (Remedy.SAY_IF_MIRRORED,))
    assert scan_faces(mirrored, mirrored=True).cube == CUBE
    assert scan_faces(mirrored, mirrored=False).cube.colour_of(Face.R) == ORANGE


def test_pictures_wrongly_said_to_be_mirrored_are_refused():
    error = refusal(views_of(rgb_of(CUBE)), mirrored=True)
    assert (error.code, error.hints) == ("mirrored", (Remedy.SAY_NOT_MIRRORED,))


def test_an_unclear_sticker_is_settled_by_its_piece():
    rgb, sticker = rgb_of(CUBE), CUBE.facelets.index("R")
    rgb[sticker] = 0.4 * np.array(RED.rgb) + 0.6 * np.array(ORANGE.rgb)
    scan = scan_faces(views_of(rgb))
    assert (scan.cube, scan.doubtful) == (CUBE, (sticker,))


def test_stickers_that_the_pieces_cannot_settle_are_named():
    # Exchanging red and orange on two pairs of edges gives another legal cube.
    edges = [slot for slot in EDGES.slots if set("UD") & {CUBE.facelets[n] for n in slot}]
    unclear = [n for slot in edges for n in slot if CUBE.facelets[n] in "RL"]
    rgb = rgb_of(CUBE)
    rgb[unclear] = np.mean([RED.rgb, ORANGE.rgb], axis=0)
    error = refusal(views_of(rgb))
    assert (error.code, error.stickers) == ("doubtful-colours", tuple(sorted(unclear)))


@pytest.mark.parametrize("slot", [*CORNERS.slots[:3], *EDGES.slots[:3]])
def test_a_twisted_or_flipped_piece_is_not_mended(slot):
    rgb = rgb_of(CUBE)
    rgb[list(slot)] = np.roll(rgb[list(slot)], 1, axis=0)
    assert refusal(views_of(rgb)).code == "no-legal-cube"


@pytest.mark.parametrize("other", [seeded_cube(12), CUBE.apply(parse_moves("R"))])
def test_faces_of_two_states_are_refused(other):
    assert (
        refusal(views_of(np.vstack([rgb_of(CUBE)[:27], rgb_of(other)[27:]]))).code
        == "no-legal-cube"
    )


def test_a_face_shown_twice_is_named():
    views = views_of(rgb_of(CUBE))
    views[4] = FaceObservation("photo 5", 0.9 * views[1].samples[list(rotated_face(1))])
    error = refusal(views)
    assert error.code == "missing-faces"
    assert "photo 2 and photo 5" in error.cause


@pytest.mark.parametrize("level", [0, 128, 255])
def test_colourless_pictures_are_refused(level):
    assert (
        refusal([FaceObservation("grey", np.full((9, 3), float(level)))] * 6).code
        == "missing-faces"
    )


def test_five_pictures_are_too_few():
    error = refusal(views_of(rgb_of(CUBE), jumble=False)[:5])
    assert error.code == "missing-faces"
    assert "5 of the 6" in error.cause
    assert "blue" in error.hints[0]


@pytest.mark.slow
def test_real_photos(shared, referee):
    folder = shared / "data/photos"
    right = 0
    for case in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        if case["kind"] != "scan":
            continue
        files = Random(0).sample([file["file"] for file in case["files"]], 6)
        try:
            scan = scan_faces([observe(load_image(folder / file)[0], file)[0] for file in files])
        except ScanError:
            continue
        offered = {referee.canonical(cube.facelets) for cube in scan.candidates}
        assert offered == set(map(referee.canonical, case["assemblies"])), case["case"]
        right += 1
    assert right == 33


@pytest.mark.parametrize("cast", [(1, 0.8, 0.55), (1, 0.6, 1), (0.6, 0.8, 1)])
def test_a_strong_cast_on_a_dark_blue_makes_nothing_black_or_pink(cast):
    cube = seeded_cube(2)
    rgb = rgb_of(cube)
    rgb[[colour.letter == "B" for colour in cube.colours]] = (33, 45, 70)
    assert estimate_state(views_of(rgb * cast)).require_scan().cube == cube
