import json
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuberig.common.errors import Remedy, ScanError
from cuberig.solver.model.colours import BLUE, GREEN, ORANGE, RED, WHITE, YELLOW
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.pieces import CORNERS, EDGES
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body
from cuberig.vision.estimate.result import AmbiguousScanError
from cuberig.vision.estimate.state import estimate_state
from cuberig.vision.observation import Adjacency, FaceObservation, observe
from cuberig.vision.sources.images import load_image
from tests.support import cubes, face_pictures, jumbled, rgb_of, scrambled, seeded_cube, views_of
from tests.vision.estimate.support import (
    CORNERS_IN_VIEW,
    EDGES_IN_VIEW,
    SQUARE_ON,
    brightened,
    observed,
)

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


@pytest.mark.parametrize("level", [0, 128, 255])
def test_colourless_pictures_are_refused(level):
    assert (
        refusal([FaceObservation("grey", np.full((9, 3), float(level)))] * 6).code
        == "missing-faces"
    )


def test_a_solved_cube_whose_red_and_orange_look_alike_is_grouped_by_its_other_faces():
    views = observed(Cube(), ("FR", "LB", "FD", "UB"))
    paints = {"F1": (40, 130, 68), "F3": (9, 100, 50), "R1": (245, 62, 40), "L2": (200, 75, 20)}
    views = [
        replace(v, samples=np.tile(paints[v.name], (9, 1))) if v.name in paints else v
        for v in views
    ]
    assert scan_faces(views).cube == Cube()


@pytest.mark.parametrize("pictures", [SQUARE_ON, EDGES_IN_VIEW], ids=["square on", "edges"])
@pytest.mark.parametrize("spoilt", ["1", "2", "4"])
def test_one_overexposed_picture_is_read(pictures, spoilt):
    views = [brightened(v, 2.2) if spoilt in v.name else v for v in observed(CUBE, pictures)]
    assert scan_faces(views).cube == CUBE


@pytest.mark.parametrize(("gain", "fault"), [(12, "Overexposed: F3."), (0.01, "Too dark: F3.")])
def test_a_refusal_names_the_spoilt_picture(gain, fault):
    views = observed(CUBE)
    views[2] = brightened(views[2], gain)
    views[5] = views[5].hiding([0, 1, 2, 3, 5])
    assert fault in refusal(views).cause


def test_a_sensor_that_sees_blue_as_dark_green_is_read():
    paints = [
        (190, 205, 85),
        (120, 38, 5),
        (28, 92, 20),
        (140, 118, 12),
        (155, 60, 10),
        (27, 55, 29),
    ]
    faces = np.array([paints[FACES.index(face)] for face in CUBE.facelets], float).reshape(6, 9, 3)
    views = [FaceObservation(str(number), nine) for number, nine in enumerate(faces)]
    assert scan_faces(views, FACES).cube.facelets == CUBE.facelets


def test_an_adjacency_may_name_a_later_face_or_an_absent_one():
    cube = scrambled("M2 U M2 U2 M2 U M2 D2")
    views = observed(cube, CORNERS_IN_VIEW)[::-1]
    absent = Adjacency(0, "dropped", 0, True)
    views = [replace(v, adjacencies=(*v.adjacencies, absent)) for v in views]
    assert scan_faces(views).cube == cube


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "share"), [("scan", 0.95), ("rig-scan", 0.8), ("corner-scan", 0.8)]
)
def test_real_photos(shared, referee, kind, share):
    folder = shared / "data/photos"
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    cases, read = [case for case in manifest if case["kind"] == kind and case["assemblies"]], 0
    for case in cases:
        views = []
        for file in Random(0).sample(case["files"], len(case["files"])):
            with suppress(ScanError):
                views += observe(load_image(folder / file["file"])[0], file["file"])
        if scan := estimate_state(views).scan:
            offered = {referee.canonical(cube.facelets) for cube in scan.candidates}
            truths = set(map(referee.canonical, case["assemblies"]))
            # The labels ignore which faces were seen side by side.
            assert offered >= truths or (kind != "scan" and offered <= truths), case["case"]
            read += offered <= truths
    assert read >= share * len(cases)


@pytest.mark.parametrize("cast", [(1, 0.8, 0.55), (1, 0.6, 1), (0.6, 0.8, 1)])
def test_a_strong_cast_on_a_dark_blue_makes_nothing_black_or_pink(cast):
    cube = seeded_cube(2)
    rgb = rgb_of(cube)
    rgb[[colour.letter == "B" for colour in cube.colours]] = (33, 45, 70)
    assert estimate_state(views_of(rgb * cast)).require_scan().cube == cube
