"""Scans that could pass for another cube: mirrored, of two cubes, or of unusual colours."""

import json
from random import Random

import numpy as np
import pytest

import cuberig as api
from cuberig.solver.model.colours import BLACK, JAPANESE_SCHEME, PURPLE_OR_PINK, WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import Move
from cuberig.vision.draw.render import Body
from cuberig.vision.estimate.state import estimate_state
from tests.support import (
    edited_rig_text,
    face_pictures,
    jumbled,
    letters,
    rgb_of,
    save_pictures,
    scrambled,
    seeded_cube,
    views_of,
)
from tests.vision.filming import save_video

CUBE = seeded_cube(9)
LIGHT = scrambled("D' F2 R")
RUN = ["run", "--rig", "six-stepper", "--port", "sim://", "--method", "layered", "--json"]


def mirrored_views(cube, seed=0, jumble=True):
    return [obs.mirrored() for obs in views_of(rgb_of(cube), seed, jumble)]


@pytest.mark.parametrize("order", [None, FACES])
@pytest.mark.parametrize("seed", range(12))
def test_the_true_cube_of_mirrored_pictures_is_always_offered(seed, order):
    random = Random(seed)
    cube = Cube().apply(
        Move(random.choice("URFDLB"), random.randint(1, 3)) for _ in range(1 + seed % 4)
    )
    status = estimate_state(mirrored_views(cube, seed, jumble=not order), order)
    assert cube in (*(status.scan.candidates if status.scan else ()), *status.if_mirrored)


@pytest.mark.parametrize("scheme", [WESTERN_SCHEME, JAPANESE_SCHEME, (BLACK, *WESTERN_SCHEME[1:])])
def test_a_well_scrambled_cube_in_a_usual_scheme_leaves_no_doubt(scheme):
    cube = Cube(CUBE.facelets, scheme)
    status = estimate_state(views_of(rgb_of(cube)))
    assert (status.scan.cube, status.if_mirrored) == (cube, ())
    assert estimate_state(mirrored_views(cube)).if_mirrored == (cube,)


@pytest.fixture(scope="module")
def in_a_mirror(tmp_path_factory):
    pictures = [np.fliplr(picture) for picture in jumbled(face_pictures(LIGHT.colours))]
    return save_pictures(pictures, tmp_path_factory.mktemp("mirrored"))


def test_a_scan_that_may_be_mirrored_says_so(cuberig, in_a_mirror, tmp_path):
    ran = cuberig("scan", in_a_mirror, "--save", tmp_path / "saved.json", "--json")
    assert (ran.status, ran.json["if_mirrored"]) == (0, [LIGHT.facelets])
    assert ran.json["facelets"] != LIGHT.facelets
    assert "only if the pictures are not mirrored" in ran.err
    assert cuberig("scan", tmp_path / "saved.json", "--json").json["if_mirrored"] == [
        LIGHT.facelets
    ]
    for word, cube in (("--mirrored", LIGHT.facelets), ("--not-mirrored", ran.json["facelets"])):
        said = cuberig("scan", in_a_mirror, word, "--json").json
        assert (said["facelets"], said["if_mirrored"]) == (cube, [])


def test_no_rig_starts_until_the_mirroring_is_settled(cuberig, in_a_mirror, typing):
    ran = cuberig(*RUN, "--scan", in_a_mirror, "--yes")
    assert (ran.status, ran.json["error"]["code"]) == (3, "maybe-mirrored")
    assert cuberig(*RUN, "--scan", in_a_mirror, "--mirrored").json["facelets"] == LIGHT.facelets
    typing("y")
    assert "Does writing look backwards" in cuberig(*RUN[:-1], "--scan", in_a_mirror).err


def test_nor_does_a_programs(in_a_mirror):
    found = api.scan(in_a_mirror)
    assert [cube.facelets for cube in found.if_mirrored] == [LIGHT.facelets]
    for cube in (found.cube, api.solve(found.cube, method="layered").cube.apply("x")):
        with pytest.raises(api.AmbiguityError):
            api.run(cube, "six-stepper", "sim://")
    settled = api.scan(in_a_mirror, mirrored=True).cube
    assert api.run(settled, "six-stepper", "sim://", method="layered").solved


@pytest.mark.parametrize("option", [["--mirrored"], ["--order", "ULFRBD"], ["--pick", 2]])
def test_a_rigs_camera_refuses_the_options_of_a_scan_by_hand(cuberig, option):
    assert cuberig(*RUN, "--camera", "sim://", *option).json["error"]["code"] == "usage"


def test_a_rigs_camera_that_mirrors_is_set_in_its_file(cuberig, tmp_path, monkeypatch):
    rig = tmp_path / "rig.toml"
    rig.write_text(edited_rig_text("cubotino", ("[camera]", "[camera]\nmirrored = true")))
    demo = ["demo", "--rig", rig, "--seed", 9, "--method", "layered", "--json"]
    assert cuberig(*demo).json["scanned"] == CUBE.facelets
    monkeypatch.setattr("cuberig.pipeline.cameras.virtual.unmirrored", lambda frame, _mount: frame)
    assert cuberig(*demo).status == 4


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ([*RUN, "--scramble", "R", "--pick", 2, "--not-mirrored"], "--pick and --mirrored"),
        (["solve", "--scramble", "R", "--first", "red", "--time-ms", 9], "--time-ms"),
        (["scramble", "--yes", "--method", "layered"], "--yes"),
        (["stack", "--timeout", 3], "--timeout"),
        ([*RUN[:3], "--dry-run", "--scramble", "R", "--camera", 0, "--json"], "not opened"),
    ],
)
def test_an_option_with_no_use_is_named(cuberig, command, named):
    ran = cuberig(*command)
    assert (ran.status, named in ran.err) == (0, True)


@pytest.mark.parametrize(
    "twice", [["solve", "--scramble"], ["solve", "--file"], ["scan", "--camera"]]
)
def test_a_second_source_is_not_dropped(cuberig, twice):
    assert "given several" in cuberig(*twice, "R", twice[1], "U").err


@pytest.mark.slow
@pytest.mark.parametrize(
    "other", [seeded_cube(3), CUBE.apply([Move("R", 1)])], ids=["other", "turned"]
)
def test_sources_that_show_two_cubes_are_refused(cuberig, tmp_path, other):
    video = save_video(CUBE, tmp_path / "cube.avi")
    photos = save_pictures(face_pictures(other.colours), tmp_path / "other")
    (readings := tmp_path / "other.json").write_text(json.dumps(rgb_of(other).tolist()))
    same = save_pictures(face_pictures(CUBE.colours), tmp_path / "same")
    for sources in (
        (photos, video),
        (save_video(other, tmp_path / "other.avi"), video),
        (readings, same),
    ):
        assert cuberig("scan", *sources, "--json").json["error"]["code"] == "changed-cube"
    assert cuberig("scan", same, video, "--json").json["facelets"] == CUBE.facelets


def test_the_faces_of_a_saved_scan_that_photos_replace_are_named(cuberig, tmp_path):
    before = save_pictures(face_pictures(CUBE.colours), tmp_path / "before")
    cuberig("scan", before, "--save", tmp_path / "scan.json")
    turned = CUBE.apply([Move("U", 1)])
    after = save_pictures(face_pictures(turned.colours), tmp_path / "after")
    ran = cuberig("scan", tmp_path / "scan.json", after, "--json")
    assert ran.json["facelets"] == turned.facelets
    assert [f"before/{n}.jpg" in ran.err for n in range(1, 7)] == [
        False,
        True,
        True,
        False,
        True,
        True,
    ]


def repainted(**new):
    """CUBE with the colours of these letters replaced."""
    paints = {"black": (28, 28, 30), "purple": (115, 50, 165), "pink": (245, 120, 180)}
    named = {"black": BLACK, "purple": PURPLE_OR_PINK, "pink": PURPLE_OR_PINK}
    scheme = [
        named[new[c.letter]]._replace(rgb=paints[new[c.letter]]) if c.letter in new else c
        for c in WESTERN_SCHEME
    ]
    return Cube(CUBE.facelets, tuple(scheme))


@pytest.mark.parametrize(
    "new", [{"W": "black"}, {"O": "purple"}, {"R": "pink"}, {"W": "black", "O": "pink"}], ids=str
)
def test_black_purple_and_pink_are_colours_of_their_own(cuberig, tmp_path, new):
    cube = repainted(**new)
    photos = save_pictures(face_pictures(cube.colours, body=Body.WHITE), tmp_path / "photos")
    scanned = cuberig("scan", photos, "--save", tmp_path / "scan.json", "--json").json
    assert (scanned["colors"], scanned["if_mirrored"]) == (letters(cube), [])
    assert cuberig("scan", tmp_path / "scan.json", "--json").json["colors"] == letters(cube)
    top = "black" if "W" in new else "white"
    assert f"the {top} centre on top and the green" in cuberig(*RUN, scanned["colors"]).err
    [face] = cuberig("detect", photos / "1.jpg", "--json").json["faces"]
    assert sorted(face["colors"]) == sorted(letters(cube)[:9])


def test_a_correction_names_a_colour_and_is_saved(cuberig, tmp_path):
    readings, saved = tmp_path / "readings.json", tmp_path / "scan.json"
    readings.write_text(json.dumps(rgb_of(CUBE).tolist()))
    fixing = ["--order", "URFDLB", "--fix", "2:2,2=pink", "--save", saved, "--json"]
    expected = letters(CUBE).replace("R", "P")
    assert cuberig("scan", readings, *fixing).json["colors"] == expected
    assert cuberig("scan", saved, "--order", "URFDLB", "--json").json["colors"] == expected


@pytest.mark.parametrize("top", ["black", "blanc"])
def test_cameras_that_see_no_centre_take_other_names_and_colours(cuberig, top):
    state = " ".join(colour.name for colour in CUBE.colours).replace("white", top)
    ran = cuberig(*RUN, state, "--camera", "sim://", "--camera", "sim://").json
    assert (ran["solved"], ran["attempts"]) == (True, 1)
