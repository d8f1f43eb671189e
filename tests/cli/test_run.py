import io
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial

from cuberig.cli.app import COMMANDS
from cuberig.cli.inputs import MOST_FILE_BYTES
from cuberig.robot.config.rig_file import load_rig, rig_text, shipped_rigs
from tests.support import seeded_cube


def test_plan_fields(cuberig):
    assert cuberig("plan", "--rig", "cubotino", "--scramble", "F D'", "--json").json == {
        "facelets": cuberig("solve", "--scramble", "F D'", "--json").json["facelets"],
        "moves": "D F'",
        "actions": ["turn +1", "flip", "turn -1"],
        "seconds": 3.5,
    }


@pytest.mark.slow
@pytest.mark.usefixtures("first_answer")
@pytest.mark.parametrize("rig", shipped_rigs())
@pytest.mark.parametrize("scramble", ["R U F' L2 D B", ""])
def test_run_on_the_simulator(cuberig, rig, scramble):
    # Each rig's fast search is tested with its mechanism. Building its cost model takes seconds.
    cube = ["--scramble", scramble, "--method", "layered"]
    ran = cuberig("run", "--rig", rig, "--port", "sim://", *cube, "--json")
    assert (ran.status, ran.json["solved"], ran.json["checked_by"]) == (0, True, "simulator")


def test_a_run_takes_one_cube_from_a_file(cuberig, tmp_path):
    run = ["run", "--rig", "six-stepper", "--dry-run", "--json", "--file", tmp_path / "cube.txt"]
    state = seeded_cube(1).facelets
    run[-1].write_text(f"# mine\n{state}\n")
    assert cuberig(*run).json["facelets"] == state
    run[-1].write_text(f"{state}\n{state}\n")
    assert "holds 2 cubes" in cuberig(*run).json["error"]["message"]


def test_standard_input_has_a_size_limit(cuberig, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"U" * (MOST_FILE_BYTES + 1))))
    assert cuberig("solve", "--file", "-", "--json").json["error"]["code"] == "file-too-large"


def test_a_dry_run_opens_no_real_port(cuberig, monkeypatch):
    opened, for_url = [], serial.serial_for_url
    monkeypatch.setattr(
        serial, "serial_for_url", lambda url, **rest: opened.append(url) or for_url(url, **rest)
    )
    ran = cuberig("run", "--rig", "cubotino", "--port", "COM99", "--dry-run", "--scramble", "F D'")
    assert (ran.status, opened) == (0, [])
    for part in ("turn +1, flip, turn -1", "MOVE s0=1000 +600*", "3 actions, 3.5 s"):
        assert part in ran.out


def test_a_missing_port_is_a_rig_fault(cuberig, tmp_path):
    ran = cuberig(
        "run", "--rig", "cubotino", "--port", tmp_path / "tty", "--yes", "--scramble", "R", "--json"
    )
    assert (ran.status, ran.json["error"]["code"]) == (4, "port-unavailable")


def test_demo_fields(cuberig):
    ran = cuberig("demo", "--seed", 3, "--json")
    assert (ran.status, ran.json["solved"], ran.json["scanned"]) == (
        0,
        True,
        seeded_cube(3).facelets,
    )
    assert ran.json["seconds"] > len(ran.json["moves"].split())


def test_rigs(cuberig):
    assert [line.split()[0] for line in cuberig("rigs").out.splitlines()] == shipped_rigs()
    assert cuberig("rigs", "cubotino").out == rig_text("cubotino")


@pytest.mark.parametrize("command", [*(command.__name__ for command in COMMANDS), "firmware"])
def test_help_has_an_example(cuberig, command):
    assert f"Example: cuberig {command}" in cuberig(command, "--help").out


def test_two_cameras(cuberig):
    run = ["run", "--port", "sim://", "--camera", "sim://", "--camera", "sim://", "--json", "--rig"]
    assert cuberig(*run, "six-stepper").json["solved"]
    assert cuberig(*run, "cubotino").json["error"]["code"] == "no-camera"


@pytest.mark.parametrize(
    "where", [["--port", "sim://"], ["--dry-run"], ["--port", "COM99", "--yes"]]
)
def test_a_camera_that_cannot_see_into_the_rig_scans_by_hand(cuberig, monkeypatch, tmp_path, where):
    asked, rig = [], tmp_path / "blind.toml"
    rig.write_text(re.sub(r"\[camera\][^[]*", "", rig_text("cubotino")))

    def shown_by_hand(request, listener):
        asked.append(request.camera)
        return SimpleNamespace(cube=seeded_cube(1))

    monkeypatch.setattr("cuberig.pipeline.run_request.scan", shown_by_hand)
    real = "COM99" in where
    ran = cuberig("run", "--rig", rig if real else "cubotino", "--camera", 0, *where)
    assert asked == ["0"]
    assert ran.status == (4 if real else 0)


@pytest.mark.parametrize("name", shipped_rigs())
def test_no_shipped_rig_has_a_wait_that_is_too_short(name):
    assert load_rig(name).warnings == []


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("cubotino", "open_flip"),
        ("cubotino", "turn_quarter"),
        ("two-gripper", "jaw"),
        ("two-gripper", "rotate_half"),
    ],
)
@pytest.mark.parametrize("wait", [0, 0.005])
def test_a_wait_that_no_servo_could_meet_is_warned_of(cuberig, tmp_path, name, key, wait):
    rig = tmp_path / "hasty.toml"
    rig.write_text(re.sub(f"(?m)^{key} = .*", f"{key} = {wait}", rig_text(name)))
    for command in (["plan"], ["run", "--dry-run"]):
        ran = cuberig(*command, "--rig", rig, "--scramble", "R", "--method", "layered", "--json")
        assert (ran.status, re.findall(r"seconds\.(\w+) is too short", ran.err)) == (0, [key])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "command", [["rigs", "cubotino"], ["stack"], ["stack", "--json"], ["--help"]]
)
def test_output_to_a_full_disk_is_an_error_and_no_traceback(command):
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run(
            [sys.executable, "-m", "cuberig", *command],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert (ran.returncode, ran.stderr.count("\n"), "No space" in ran.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    "command",
    ["solve --file", "solve", "scan", "detect", "stack --scan", "stack --check", "firmware export"],
)
def test_an_overlong_path_is_bad_input(cuberig, command):
    assert cuberig(*command.split(), "x" * 5000).status == 2


def test_closed_standard_input_holds_no_cube(cuberig, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert cuberig("solve", "-", "--json").json["error"]["code"] == "no-states"
