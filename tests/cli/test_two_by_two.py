import json

import pytest

import cuberig as api
from cuberig.pipeline.record import stored_runs
from cuberig.solver.model.geometry import TWO
from tests.support import letters, refused, seeded_cube

CUBE = letters(seeded_cube(3, TWO))
POCKET = ["--rig", "cubotino-pocket"]


def test_a_scramble_makes_the_state_that_it_gives(cuberig, referee):
    answer = cuberig("scramble", "--size", 2, "--seed", 1, "--json").json
    assert referee.apply(api.Cube(size=2).facelets, answer["moves"]) == answer["facelets"]
    on_rig = cuberig("scramble", *POCKET, "--port", "sim://", "--seed", 1, "--json").json
    assert (on_rig["facelets"], on_rig["reached"]) == (answer["facelets"], True)


@pytest.mark.parametrize(
    "words",
    [
        ["run", "--rig", "cubotino", "--port", "COM99", CUBE],
        ["run", *POCKET, "--port", "COM99", letters(seeded_cube(1))],
        ["run", *POCKET, "--port", "COM99", "--size", 3, "--scramble", "R"],
        ["run", "--rig", "cubotino", "--port", "sim://", "--camera", "sim://", "--goal", CUBE],
        ["plan", "--rig", "cubotino", CUBE],
        ["solve", "--size", 3, CUBE],
        ["demo", "--rig", "cubotino", "--size", 2],
        ["demo", *POCKET, "--puzzle", "stack"],
    ],
    ids=range(8),
)
def test_the_wrong_size_is_refused_before_a_port_is_opened(cuberig, words):
    ran = cuberig(*words, "--json", "--verbose")
    assert (ran.status, ran.json["error"]["code"]) == (2, "wrong-size")
    assert "connecting" not in ran.err


def test_a_stopped_run_is_resumed(cuberig):
    assert cuberig("run", *POCKET, "--port", "sim://?unplug=12", CUBE).status == 4
    [stored] = stored_runs()
    assert json.loads(stored.path.read_text())["format"] == 2
    wrong = cuberig(
        "run", "--rig", "cubotino", "--port", "sim://", "--resume-id", stored.id, "--pick", 1
    )
    assert (wrong.status, stored_runs()) == (2, [stored])
    ran = cuberig("run", *POCKET, "--port", "sim://", "--resume", "--pick", 1, "--json")
    assert (ran.json["solved"], stored_runs()) == (True, [])


def test_the_api():
    cube = api.Cube(size=2).apply("R U x D'")
    assert (cube.size, len(cube.colors), api.Cube(str(cube))) == (2, 24, cube)
    assert cube.apply(api.solve(cube).moves).is_solved
    assert api.run(api.Cube.random(1, size=2), "cubotino-pocket", "sim://").solved
    with refused("wrong-size"):
        api.Cube(str(cube), size=3)
    with refused("usage"):
        api.Cube(size=4)
