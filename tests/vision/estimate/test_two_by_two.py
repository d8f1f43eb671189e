"""Scans of a 2x2, which has no centres to tell its faces or its colour scheme by."""

import json
from dataclasses import replace
from random import Random

import pytest

from cuberig.common.errors import InputError, ScanError
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.scan import ScanRequest, scan
from cuberig.pipeline.scan_files import save_scan, scan_from_text
from cuberig.solver.model.colours import BLUE, GREEN, JAPANESE_SCHEME, ORANGE, RED, WHITE, YELLOW
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import FACES, TWO, Face
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.estimate.state import estimate_known_layout, estimate_state, verify_state
from cuberig.vision.painting import mended, painted_net, places
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.scan_file import dump_scan
from tests.support import rgb_of, seeded_cube, views_of
from tests.vision.estimate.support import (
    CORNERS_IN_VIEW,
    EDGES_IN_VIEW,
    SQUARE_ON,
    observed,
    offers,
)

CUBE = random_cube(Random(1), TWO)
ON_NET = [TWO.on(face) for face in FACES]
HIDDEN = ((90, 90, 90), 0)


def turned(moves, cube=None):
    return (cube or Cube.solved(TWO)).apply(parse_moves(moves))


@pytest.mark.parametrize("pictures", [SQUARE_ON, "BUFUDLRB", EDGES_IN_VIEW, CORNERS_IN_VIEW])
def test_it_is_reported_one_way_round_however_it_was_shown(pictures):
    assert estimate_state(observed(CUBE, pictures)).scan.cube == CUBE


def test_a_solved_cube_is_no_choice():
    assert estimate_state(observed(Cube.solved(TWO))).scan.cube == Cube.solved(TWO)


def test_a_known_layout_is_read_as_held_and_verified():
    held = turned("x y", CUBE)
    seen = views_of(rgb_of(held), jumble=False)
    assert estimate_known_layout([seen[0].hiding([1]), *seen[1:]], ON_NET).cube == held
    assert estimate_state(seen, FACES).scan.cube == held
    for moves, is_same in (("", True), ("R", False)):
        after = views_of(rgb_of(turned(moves, held)), 1, jumble=False)[:1]
        assert verify_state(held, seen, after, [*ON_NET, ON_NET[0]]) == is_same


def test_loose_faces_that_fit_several_cubes_are_a_choice_which_corners_settle():
    cube = turned("R")
    loose = estimate_state(observed(cube), mirrored=False)
    assert offers(loose, cube)
    assert len(loose.scan.candidates) > 1
    assert estimate_state(observed(cube, CORNERS_IN_VIEW), mirrored=False).scan.cube == cube


def test_faces_that_look_alike_are_told_apart_among_repeats():
    cube = turned("R2")
    assert estimate_state(observed(cube, EDGES_IN_VIEW), mirrored=False).scan.cube == cube


def test_a_repeat_with_the_colours_of_the_missing_face_does_not_hide_the_cube():
    cube = Cube("UDUDFFLRLRFFUUDDBBLRLRBB")
    status = estimate_state(observed(cube, "UFFDLB"), mirrored=False)
    assert offers(status, cube)
    assert len(status.scan.candidates) > 1


def test_the_missing_face_is_named_by_its_colours():
    error = estimate_state(observed(turned("R"), "UFDLBU")).outcome
    assert error.code == "missing-faces"
    assert "should have 4 red" in error.message


def test_mirrored_pictures_are_never_guessed_at():
    images = [obs.mirrored() for obs in observed(CUBE)]
    status = estimate_state(images)
    assert (status.code, status.if_mirrored) == ("mirrored", (CUBE,))
    assert estimate_state(images, mirrored=True).scan.cube == CUBE


def test_an_unusual_arrangement_needs_more_than_loose_faces():
    japanese = Cube(CUBE.facelets, JAPANESE_SCHEME)
    assert estimate_state(observed(japanese), mirrored=False).scan.cube == japanese
    odd = Cube(CUBE.facelets, (WHITE, YELLOW, GREEN, RED, BLUE, ORANGE))
    assert "unusual arrangement" in estimate_state(observed(odd)).outcome.message
    assert estimate_state(observed(odd, CORNERS_IN_VIEW), mirrored=False).scan.cube == odd


def test_covered_stickers_follow_from_their_pieces_or_are_refused():
    few, many = (dict.fromkeys(range(0, 24, step), HIDDEN) for step in (9, 2))
    assert estimate_state(observed(CUBE, CORNERS_IN_VIEW, covers=few)).scan.cube == CUBE
    assert estimate_state(observed(CUBE, covers=many)).scan is None


@pytest.mark.parametrize("before", ["URF", "URFDLB"])
def test_a_turn_during_the_scan_is_refused(before):
    later = [replace(obs, name=f"later {obs.name}") for obs in observed(turned("U", CUBE), "DLB")]
    assert estimate_state(observed(CUBE, before) + later).scan is None


def test_both_sizes_in_one_scan_are_refused():
    small, large = observed(CUBE), observed(seeded_cube(1), "DU")
    assert "U1 is of a 2x2 and D1 is of a 3x3" in estimate_state(small + large).outcome.message
    scanner = Scanner(observations=small)
    with pytest.raises(ScanError, match="one cube"):
        scanner.add(large)
    assert scanner.observations == tuple(small)


@pytest.fixture
def misread():
    rgb = rgb_of(CUBE)
    rgb[10] = (RED if CUBE.colours[10] == BLUE else BLUE).rgb
    scanner = Scanner(mirrored=False)
    scanner.add(views_of(rgb, jumble=False))
    return scanner


def test_a_misread_sticker_is_mended_by_showing_its_face_again(misread):
    assert misread.cube is None
    misread.add(observed(CUBE, "F"))
    assert misread.cube == CUBE


def test_a_misread_sticker_is_fixed_in_a_saved_scan(misread, tmp_path):
    save_scan(misread, path := tmp_path / "scan.json")
    request = ScanRequest([path], fixes=[f"3:2,1={CUBE.colours[10].name}"])
    assert scan(request, JobListener()).cube == CUBE
    with pytest.raises(InputError, match="only 2 rows"):
        scan(replace(request, fixes=["3:3,1=red"]), JobListener())


def test_a_saved_scan_has_a_format_of_its_own(misread):
    saved = json.loads(dump_scan(misread))
    assert saved["format"] == 2
    with pytest.raises(ScanError, match="must have 9 stickers"):
        scan_from_text(json.dumps(saved | {"format": 1}), "scan.json")


def test_an_empty_net_or_a_missing_face_can_be_painted():
    empty = Scanner(shape=TWO)
    paint = dict(zip(places(empty), CUBE.colours, strict=True))
    assert painted_net(empty, paint).candidates == (CUBE,)
    five = Scanner(mirrored=False, observations=observed(CUBE, "URFDL"))
    last = {places(five)[n]: CUBE.colours[n] for n in TWO.on(Face.B)}
    assert mended(five, last).cube == CUBE


@pytest.mark.parametrize("line", ["{},{},{}", "R: {} G: {} B: {}", '{{"r": {}, "g": {}, "b": {}}}'])
def test_a_sensor_gives_24_readings(line):
    text = "\n".join(line.format(*colour.rgb) for colour in CUBE.colours)
    assert scan_from_text(text, "readings.txt", FACES).cube == CUBE
