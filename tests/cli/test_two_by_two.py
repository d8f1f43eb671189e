import json

import pytest

import cuberig as api
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import RunJournal, stored_runs
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig
from cuberig.solver.model.geometry import TWO
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.state import read_goal
from tests.support import edited_rig, letters, refused, run_on, seeded_cube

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
        ["demo", "--rig", "popsicle", "--size", 2],
        ["demo", *POCKET, "--puzzle", "stack"],
    ],
    ids=range(8),
)
def test_the_wrong_size_is_refused_before_a_port_is_opened(cuberig, words):
    ran = cuberig(*words, "--json", "--verbose")
    assert (ran.status, ran.json["error"]["code"]) == (2, "wrong-size")
    assert "connecting" not in ran.err


@pytest.mark.parametrize("cube", [None, seeded_cube(3, TWO)], ids=["scan", "check"])
def test_a_camera_that_can_never_see_enough_is_refused_before_anything_moves(cube):
    rig = edited_rig("cubotino-pocket", ("[camera]", '[camera]\nhidden = ["U1", "U2", "U3", "U4"]'))
    user, phases = JobListener(), []
    user.entered = phases.append
    with refused("cannot-plan"):
        run_on(SimBench(rig, cube=cube, cameras=1), cube, user)
    assert phases == [Phase.PLANNING]


def test_more_time_is_not_offered_for_a_solution_that_is_the_shortest(cuberig):
    ran = cuberig("solve", "--size", 2, "--scramble", "R U", "--max-moves", 1, "--json")
    assert (ran.status, ran.json["moves"]) == (1, "U' R'")
    assert "No solution is shorter" in ran.json["error"]["message"]


def test_a_stopped_run_is_resumed(cuberig):
    assert cuberig("run", *POCKET, "--port", "sim://?unplug=12", CUBE).status == 4
    [stored] = stored_runs()
    assert json.loads(stored.path.read_text())["format"] == 2
    assert len(stored.record.cubes) > 1
    wrong = cuberig(
        "run", "--rig", "cubotino", "--port", "sim://", "--resume-id", stored.id, "--json"
    )
    assert (wrong.json["error"]["code"], stored_runs()) == ("wrong-size", [stored])
    ran = cuberig("run", *POCKET, "--port", "sim://", "--resume", "--pick", 1, "--json")
    assert (ran.json["solved"], stored_runs()) == (True, [])


def test_a_record_keeps_the_colours_when_the_fixed_corner_moves():
    cube, goal, turns = seeded_cube(3, TWO), read_goal("R U"), parse_moves("D2")
    journal = RunJournal(load_rig("cubotino-pocket"), "sim://", goal, JobListener(), None)
    cube = cube.apply(parse_moves("L"))
    journal.save([cube, cube.apply(turns)], [turns], ["turn +2"])
    [stored] = stored_runs()
    assert set(stored.record.cubes) == {cube.apply(parse_moves("D " * n)) for n in range(4)}
    assert stored.record.goal_cube in map(goal.corners.held, ORIENTATIONS)


@pytest.mark.slow
def test_the_pocket_scans_sees_a_slip_and_solves_again():
    bench = SimBench(load_rig("cubotino-pocket"), "sim://?slip=2", cameras=1, seed=5)
    result = run_on(bench)
    assert (result.cube, result.solved, len(result.plans)) == (seeded_cube(5, TWO), True, 2)


@pytest.mark.slow
def test_a_3x3_in_the_pocket_is_never_turned():
    bench = SimBench(load_rig("cubotino-pocket"), cube=seeded_cube(1), cameras=1, seed=1)
    with refused("rig-scan-failed"):
        run_on(bench)
    assert bench.mechanism.holds(seeded_cube(1))


@pytest.mark.slow
def test_the_demo(cuberig):
    answer = cuberig("demo", "--size", 2, "--seed", 4, "--json").json
    assert (answer["solved"], answer["scanned"]) == (True, seeded_cube(4, TWO).facelets)


def test_the_api():
    cube = api.Cube(size=2).apply("R U x D'")
    assert (cube.size, len(cube.colors), api.Cube(str(cube))) == (2, 24, cube)
    assert cube.apply(api.solve(cube).moves).is_solved
    assert api.run(api.Cube.random(1, size=2), "cubotino-pocket", "sim://").solved
    with refused("wrong-size"):
        api.Cube(str(cube), size=3)
    with refused("usage"):
        api.Cube(size=4)
