"""Teaching a rig's cameras, and running with its devices or with pictures saved from them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig, rig_text
from tests.support import edited_rig_text, face_pictures, jumbled, save_pictures, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")
BOTH = ("--camera", "1.png", "--camera", "2.png")


@pytest.fixture(autouse=True)
def a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(rig_text("six-stepper"), encoding="utf-8")
    photograph(seeded_cube(1))


def photograph(cube):
    """The cameras of one seed are always in the same places."""
    bench = SimBench(load_rig("six-stepper"), cube=cube, cameras=2, seed=1)
    for number, capture in enumerate(bench.cameras, 1):
        Image.fromarray(capture()).save(f"{number}.png", compress_level=0)


def with_devices(folder, *devices):
    edits = [
        (f'"{way}"\n', f'"{way}"\ndevice = {device!r}\n')
        for way, device in zip(("above", "below"), devices, strict=True)
    ]
    (path := Path(folder, "devices.toml")).write_text(edited_rig_text("six-stepper", *edits))
    return path


def test_cameras_taught_on_saved_pictures_read_another_cube(cuberig, typing, state_folder):
    typing("", "")
    ran = cuberig("calibrate", "--rig", "mine.toml", *BOTH)
    assert (ran.status, "Saved camera 1 and camera 2" in ran.out) == (0, True)
    shown = np.array(Image.open(state_folder / "outline-camera_2.png"))
    x, y = np.multiply(load_rig("mine.toml").cameras[1].outline[0], shown.shape[1::-1]).astype(int)
    assert shown[y - 12, x].tolist() == [60, 255, 120]

    photograph(seeded_cube(2))
    ran = cuberig("run", "--rig", "mine.toml", "--dry-run", *BOTH, "--json")
    assert (ran.json["facelets"], ran.json["checked_by"]) == (seeded_cube(2).facelets, "simulator")
    assert "white centre on top" in ran.err


def test_corrections_are_saved_and_mistakes_are_explained(cuberig, typing):
    typing("", "q")
    assert cuberig("calibrate", "--rig", "mine.toml", *BOTH).status == 130
    first, second = load_rig("mine.toml").cameras
    assert second.outline is None

    x, y = 100 * np.array(first.outline[2]) + 1
    mistakes = ("what", "hide D1", "1 99,1", "1,2 3,4")
    typing(*mistakes, f"3 {x:.0f},{y:.0f}", "hide r2", "show U1", "turn", "", "q")
    said = " ".join(cuberig("calibrate", "--rig", "mine.toml", *BOTH).out.split())
    assert all(words in said for words in ("U1 to U9", "No cube has its", "That is 2 corners"))
    changed = load_rig("mine.toml").cameras[0]
    assert set(changed.hidden) ^ set(first.hidden) == {"R2", "U1"}
    assert np.array(changed.outline[:4]) == pytest.approx(np.array(first.outline[2:6]), abs=0.01)


def test_an_outline_that_fits_no_cube_cannot_be_kept(cuberig, typing):
    Image.new("RGB", (160, 120), "grey").save("wall.png")
    typing("", "q")
    ran = cuberig("calibrate", "--rig", "mine.toml", "--camera", "wall.png")
    assert (ran.status, "Move the corners" in ran.out) == (130, True)
    assert Path("mine.toml").read_text(encoding="utf-8") == rig_text("six-stepper")


def test_a_folder_stands_in_for_a_camera_that_is_shown_each_face(cuberig):
    folder = save_pictures(jumbled(face_pictures(seeded_cube(3).colours)), Path("saved"))
    ran = cuberig("run", "--rig", "cubotino", "--dry-run", "--camera", folder, "--json")
    assert ran.json["facelets"] == seeded_cube(3).facelets


def test_saved_pictures_in_a_rig_file_are_found_beside_it(cuberig, tmp_path, monkeypatch):
    rig = with_devices(tmp_path, "1.png", "2.png")
    monkeypatch.chdir(tmp_path.parent)
    assert (
        cuberig("run", "--rig", rig, "--dry-run", "--json").json["facelets"]
        == seeded_cube(1).facelets
    )


def test_a_mistyped_folder_is_not_replaced_by_a_virtual_camera(cuberig):
    ran = cuberig("run", "--rig", with_devices(".", "tpo/", "botom/"), "--dry-run")
    assert (ran.status, '"tpo/" is no camera' in ran.err) == (2, True)


def test_a_dry_run_has_virtual_cameras_for_the_files_devices_unless_told_none(cuberig):
    run = ("run", "--rig", with_devices(".", 0, 1), "--port", "sim://?slip=1", "--scramble", "R U")
    assert cuberig(*run, "--json").json["attempts"] == 2
    assert cuberig(*run, "--json", "--camera", "none").lines[0]["attempts"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("run", "--port", "COM9", *BOTH), "nothing moved"),
        (("run", "--dry-run", "--camera", "1.png", "--camera", "0"), "camera 2"),
        (("run", "--dry-run", "--camera", "1.png", "--camera", "3.png"), "3.png does not exist"),
        (("calibrate", "--teach"), "no camera a device"),
        (("calibrate", "--camera", "0"), "no port was given"),
        (("calibrate",), "No port was given"),
    ],
)
def test_cameras_that_cannot_serve_are_refused(cuberig, arguments, cause):
    ran = cuberig(*arguments, "--rig", "mine.toml")
    assert (ran.status, cause in " ".join(ran.err.split())) == (2, True)
