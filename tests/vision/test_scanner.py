import json
from dataclasses import replace

import numpy as np
import pytest

from cuberig.common.errors import InputError, ScanError
from cuberig.pipeline.scan_files import scan_from_text
from cuberig.solver.model.colours import BLUE, NAMED, WESTERN_SCHEME, WHITE
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, rotated_face
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body, render_corner
from cuberig.vision.estimate.result import Origin
from cuberig.vision.estimate.state import estimate_known_layout, estimate_state
from cuberig.vision.observation import FaceObservation
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.scan_file import dump_scan, load_scan
from tests.support import ROOT, rgb_of, scrambled, seeded_cube, views_of

CUBE = seeded_cube(11)
AMBIGUOUS = scrambled("M2 U M2 U2 M2 U M2 D2")


def scanner_of(*batches, **options):
    scanner = Scanner(**options)
    for views in batches:
        scanner.add(views)
    return scanner


def renamed(views):
    return [replace(view, name=f"{view.name} again") for view in views]


def spoilt():
    """Two stickers of the third view have each other's colour."""
    views = views_of(rgb_of(CUBE), jumble=False)
    views[2].samples[[0, 1]] = views[2].samples[[1, 0]]
    assert CUBE.facelets[18] != CUBE.facelets[19]
    return views


def corner_scan(cube, seed=0, body=Body.BLACK, other=None):
    scanner, random = Scanner(), np.random.default_rng(seed)
    for half in (cube, (other or cube).apply(parse_moves("x2 y'"))):
        scanner.add_photo(render_corner([c.rgb for c in half.colours[:27]], random, body), "a.jpg")
    return scanner


@pytest.mark.parametrize("body", Body)
def test_two_corner_photos_are_a_whole_cube(body):
    assert corner_scan(CUBE, 1, body).cube == CUBE


def test_a_corner_shows_how_its_faces_meet():
    assert corner_scan(AMBIGUOUS).cube == AMBIGUOUS


def test_corners_of_two_states_are_refused():
    assert corner_scan(CUBE, other=CUBE.apply(parse_moves("R"))).status.code == "no-legal-cube"


@pytest.mark.parametrize("cube", [CUBE, Cube(), scrambled("U")])
@pytest.mark.parametrize("extra", [1, 6])
def test_faces_may_be_repeated(cube, extra):
    views = views_of(rgb_of(cube)) + renamed(views_of(rgb_of(cube), seed=1))[:extra]
    assert cube in estimate_state(views).scan.candidates


def test_glare_in_one_of_two_views_is_outvoted():
    views = views_of(rgb_of(CUBE))
    shiny = replace(views[0], name="shiny", samples=views[0].samples.copy())
    shiny.samples[[0, 1]] = shiny.samples.max()
    assert estimate_state([*views, shiny]).scan.cube == CUBE


@pytest.mark.parametrize("face", [0, 3, 5])
def test_an_extra_photo_from_after_a_turn_is_refused(face):
    late = renamed(views_of(rgb_of(CUBE.apply(parse_moves("R"))), jumble=False))[face]
    findings = estimate_state([*views_of(rgb_of(CUBE)), late])
    assert findings.code == "changed-cube"
    assert late.name in findings.outcome.message


def test_one_solved_face_in_changing_light_is_not_a_solved_cube():
    for colour in WESTERN_SCHEME:
        assert estimate_state(views_of(np.array([colour.rgb] * 54, float), drift=0.15)).scan is None


def test_misread_stickers_are_named_and_can_be_corrected():
    scanner = scanner_of(spoilt())
    assert "photo 3 (row 1, column 1; row 1, column 2)" in scanner.advice()
    assert scanner.status.marked == (18, 19)
    scanner.override_colour({scanner.status.origins[n]: CUBE.colours[n] for n in (18, 19)})
    assert scanner.cube == CUBE


def test_a_correction_is_obeyed_even_when_it_is_wrong():
    scanner = scanner_of(views_of(rgb_of(CUBE), jumble=False))
    other = next(colour for colour in (WHITE, BLUE) if colour != CUBE.colours[0])
    scanner.override_colour({Origin(0, 0): other})
    assert (scanner.cube, scanner.status.faces[0].colours[0]) == (None, other)


def test_corrections_are_by_the_cube_and_not_its_mirror_image():
    scanner = scanner_of([view.mirrored() for view in spoilt()], mirrored=True)
    scanner.override_colour({Origin(2, cell): CUBE.colours[18 + cell] for cell in (0, 1)})
    assert scanner.cube == CUBE


@pytest.mark.parametrize(
    ("origin", "colour"), [(Origin(6, 0), WHITE), (Origin(0, 0), NAMED["pink"])]
)
def test_a_correction_that_fits_nothing_is_refused(origin, colour):
    with pytest.raises(InputError):
        scanner_of(spoilt()).override_colour({origin: colour})


def test_one_face_shown_again_replaces_the_old_one():
    good = views_of(rgb_of(CUBE), jumble=False)[2]
    again = FaceObservation("again", good.samples[list(rotated_face(1))])
    assert scanner_of(spoilt(), [again]).cube == CUBE


def test_a_face_can_be_forgotten():
    scanner = scanner_of(views_of(rgb_of(CUBE), jumble=False))
    scanner.forget(5)
    assert "Show the blue centre" in scanner.advice()


def test_hidden_stickers_are_inferred_where_the_pieces_allow():
    views, stickers = views_of(rgb_of(CUBE), jumble=False), [face.stickers for face in FACES]
    scan = estimate_known_layout([views[0].hiding([0, 1, 8]), *views[1:]], stickers)
    assert scan.cube == CUBE
    assert [n for n, chance in enumerate(scan.confidence) if chance < 0.9] == [0, 1, 8]
    with pytest.raises(ScanError):
        estimate_known_layout(views[:4], stickers[:4], WESTERN_SCHEME)


def reloaded(scanner):
    return load_scan(json.loads(dump_scan(scanner)), "scan.json")


def test_a_saved_scan_keeps_its_views_corrections_and_choice():
    unfinished = scanner_of(spoilt())
    unfinished.override_colour({Origin(2, 0): CUBE.colours[18]})
    assert reloaded(unfinished).status.faces == unfinished.status.faces
    assert dump_scan(reloaded(corner_scan(AMBIGUOUS))) == dump_scan(corner_scan(AMBIGUOUS))

    ambiguous = scanner_of(views_of(rgb_of(AMBIGUOUS)))
    assert reloaded(ambiguous).cube is None
    ambiguous.choose_candidate(AMBIGUOUS)
    assert reloaded(ambiguous).result().cube == AMBIGUOUS


def test_a_saved_scan_keeps_names_that_look_like_json():
    name = 'a "b" // ```c, ] \\'
    saved = dump_scan(scanner_of([replace(views_of(rgb_of(CUBE))[0], name=name)]))
    assert scan_from_text(saved, "scan.json").observations[0].name == name


def test_a_choice_lapses_when_the_scan_changes():
    scanner = scanner_of(views_of(rgb_of(AMBIGUOUS)))
    scanner.choose_candidate(AMBIGUOUS)
    scanner.forget(0)
    assert scanner.cube is None


def test_a_scan_saved_in_format_1_still_opens():
    data = json.loads(
        (ROOT / "tests/released/files/scan-with-fix.json").read_text(encoding="utf-8")
    )
    assert load_scan(data, "old").cube == CUBE
    assert load_scan(data | {"colors": None}, "old").cube == CUBE


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"format": 3}, "newer-format"),
        ({"views": [{}]}, "bad-saved-scan"),
        ({"x": 1}, "bad-saved-scan"),
    ],
)
def test_a_saved_scan_that_cannot_be_read_whole_is_refused(change, code):
    with pytest.raises(ScanError) as caught:
        load_scan(json.loads(dump_scan(Scanner())) | change, "scan.json")
    assert caught.value.code == code
