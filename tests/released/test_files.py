"""Files as a release stored them open whole. The samples are frozen: never edit one."""

import json
import shutil

import pytest

from tests.support import ROOT, letters, scrambled, seeded_cube

FILES = ROOT / "tests/released/files"
CALIBRATED = FILES / "rigs/calibrated.toml"


def dry_run(cuberig, rig, scramble):
    ran = cuberig("run", "--rig", rig, "--dry-run", "--scramble", scramble, "--json")
    assert ran.json["solved"]
    return ran.json["traffic"]


def on_the_pins(traffic):
    """The commands sent, with each channel written as the first pin that it was given."""
    commands = [line.partition("*")[0].split()[2:] for line in traffic if line.startswith(">")]
    pins = {words[1]: f"pin{words[2]}" for words in commands if words[0] in ("SERVO", "STEPPER")}
    parts = ([word.partition("=") for word in words] for words in commands)
    return {" ".join(pins.get(a, a) + b + c for a, b, c in words) for words in parts}


@pytest.mark.usefixtures("tables")
@pytest.mark.parametrize(
    ("name", "commands"),
    [
        (
            "calibrated",
            "SERVO pin9 9 1000 1950 0, SERVO pin10 10 550 2450 0, "
            "MOVE pin9=1620 +1200 pin10=1500 +1200, MOVE pin10=2400 +700, "
            "MOVE pin9=1950 +300 pin10=1450 +800 pin10=1500 +200",
        ),
        (
            "holder",
            "SERVO pin9 9 1000 1900 0, SERVO pin10 10 550 2450 2000, "
            "MOVE pin10=600 +700, MOVE pin9=1900 +300 pin10=1550 +800 pin10=1500 +200",
        ),
        (
            "turntable",
            "SERVO pin6 6 1286 1988 0, STEPPER pin2 2 5 8 1 0 150 250 20000, "
            "MOVE pin6=1750 +100 pin2=160 +5 pin2=-10 +5 pin6=1988 +100 pin6=1750 +100",
        ),
        (
            "steppers",
            "STEPPER pin3 3 2 8 0 1 1600 3600 40000, STEPPER pin7 7 13 0 1 1 1600 3600 40000, "
            "MOVE pin3=204 +10 pin3=-4 +10",
        ),
        (
            "grippers",
            "SERVO pin3 3 550 2450 0, SERVO pin6 6 1100 2420 0, SERVO pin9 9 1100 1800 0, "
            "MOVE pin3=2450 +500 pin3=2400 +50",
        ),
    ],
)
def test_a_rig_file_still_means_the_same_on_the_wire(cuberig, name, commands):
    sent = on_the_pins(dry_run(cuberig, FILES / f"rigs/{name}.toml", "D'"))
    assert {*commands.split(", "), "ARM 4200"} <= sent


@pytest.mark.usefixtures("tables")
def test_a_sketch_is_still_spoken_to_the_same_way(cuberig):
    assert dry_run(cuberig, FILES / "rigs/plain.toml", "R") == ["< ready", "> R'", "< done R'"]


def test_a_saved_scan_keeps_its_mirroring(cuberig):
    answer = cuberig("scan", FILES / "scan-mirrored.json", "--json").json
    assert (answer["colors"], min(answer["confidence"]) > 0.9) == (letters(seeded_cube(9)), True)


@pytest.mark.parametrize("name", ["scan-mirrored", "scan-picked", "scan-with-fix"])
def test_a_saved_scan_loses_nothing_when_it_is_saved_again(cuberig, tmp_path, name):
    before = json.loads((FILES / f"{name}.json").read_text())
    ran = cuberig("scan", FILES / f"{name}.json", "--save", tmp_path / "again.json", "--json")
    after = json.loads((tmp_path / "again.json").read_text())
    assert ran.json["colors"] == before["colors"]
    for key in ("colors", "order", "mirrored", "views"):
        assert after[key] == before[key]


def test_a_stored_run_record_is_found_and_resumed(cuberig, state_folder):
    state_folder.mkdir(exist_ok=True)
    shutil.copy(FILES / "sim-cubotino.json", state_folder)
    stored = json.loads((FILES / "sim-cubotino.json").read_text())["candidates"]
    resume = ["run", "--rig", CALIBRATED, "--port", "sim://", "--resume", "--json"]
    assert cuberig(*resume).json["candidates"] == stored
    resumed = cuberig(*resume, "--pick", 2, "--method", "layered").json
    assert (resumed["facelets"], resumed["solved"]) == (stored[1], True)


def test_a_stored_run_record_keeps_its_goal(cuberig, state_folder):
    state_folder.mkdir(exist_ok=True)
    shutil.copy(FILES / "run-with-goal.json", state_folder / "sim-cubotino.json")
    resume = ["run", "--rig", "cubotino", "--port", "sim://", "--resume", "--pick", 1]
    moves = cuberig(*resume, "--method", "layered", "--json").json["moves"]
    assert scrambled(f"R {moves}") == scrambled("U")
