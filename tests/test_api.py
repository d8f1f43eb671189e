import logging
import pickle
from threading import Event

import numpy as np
import pytest
from PIL import Image

import cuberig
from cuberig import Cube
from cuberig.api import _unwrapped
from cuberig.common.errors import CuberigError, HaltedError
from cuberig.vision.draw.render import render_corner
from tests.support import refused
from tests.vision.filming import filmed, lingering, streaming

CUBE = Cube.random(5)
QUICK = Cube().apply("R U F2")


def test_a_cube_is_a_value():
    assert Cube(str(CUBE)) == Cube(CUBE.facelets) == Cube(" ".join(CUBE.colors)) == Cube.random(5)
    assert eval(repr(CUBE)) == pickle.loads(pickle.dumps(CUBE)) == CUBE
    assert len({Cube(), Cube().apply(["R", "R'"]), Cube().apply("x"), CUBE}) == 3
    assert Cube().apply("x").is_solved
    assert Cube().apply("x").colors[4] == "green"


def test_an_impossible_cube_is_refused_with_its_stickers():
    letters = list(Cube().facelets)
    letters[7] = "F"
    with pytest.raises(cuberig.InputError) as caught:
        Cube("".join(letters))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.code, str(copy)) == (caught.type, caught.value.code, str(caught.value))
    assert 7 in copy.stickers


def test_an_error_with_arguments_of_its_own_crosses_processes():
    copy = pickle.loads(pickle.dumps(HaltedError(CuberigError("stopped", "Stopped."), 1, 2)))
    assert (copy.code, str(copy), copy.started) == ("stopped", "Stopped.", 2)


@pytest.mark.parametrize(("method", "stages"), [("fast", 0), ("layered", 7)])
def test_solve(method, stages):
    solution = cuberig.solve(CUBE.facelets, method=method)
    assert CUBE.apply(solution.moves).is_solved
    assert CUBE.apply(str(solution)).is_solved
    assert (solution.method, len(solution.stages)) == (method, stages)


@pytest.mark.parametrize("goal", ["checkerboard", Cube().apply("M2 E2 S2")])
def test_solve_to_a_goal(goal):
    assert QUICK.apply(cuberig.solve(QUICK, goal=goal).moves) == Cube().apply("M2 E2 S2")


@pytest.mark.parametrize(
    ("options", "code"),
    [({"method": "layered", "max_moves": 5}, "limit-not-met"), ({"method": "quick"}, "usage")],
)
def test_what_solve_cannot_do(options, code):
    with refused(code):
        cuberig.solve(CUBE, **options)


@pytest.mark.parametrize(("options", "named"), [({"moves": 5}, "max_moves"), ({"goal": 5}, "Cube")])
def test_a_wrong_keyword_or_type_is_named(options, named):
    with pytest.raises(TypeError, match=named):
        cuberig.solve(CUBE, **options)


@pytest.mark.parametrize(
    "slip",
    [
        lambda: Cube(CUBE),
        lambda: CUBE.apply(CUBE),
        lambda: cuberig.solve(CUBE, time_ms="100"),
        lambda: cuberig.run(CUBE, "cubotino", None),
    ],
)
def test_a_value_of_the_wrong_type_is_named(slip):
    with pytest.raises(TypeError, match=r", not (Cube|str|NoneType)\.$"):
        slip()


def test_a_run_makes_its_plan(caplog):
    plan, steps = cuberig.plan(QUICK, "cubotino", method="layered"), []
    with caplog.at_level(logging.INFO, "cuberig"):
        run = cuberig.run(
            QUICK, "cubotino", "sim://", method="layered", progress=lambda *step: steps.append(step)
        )
    assert QUICK.apply(plan.moves).is_solved
    assert (run.solved, run.checked_by, run.actions) == (True, "simulator", plan.actions)
    assert ("Turning", len(plan.actions), len(plan.actions)) in steps
    assert "white centre on top" in caplog.text


@pytest.mark.slow
def test_a_run_can_scan_for_itself():
    run = cuberig.run(None, "cubotino", "sim://", cameras=["sim://"])
    assert run.solved
    assert run.cube.apply(run.moves).is_solved
    assert not run.cube.is_solved


def test_a_run_can_be_stopped():
    stop = Event()

    def progress(task, done, total):
        if task == "Turning" and done == 2:
            stop.set()

    with pytest.raises(cuberig.RigError) as caught:
        cuberig.run(CUBE, "six-stepper", "sim://", method="layered", stop=stop, progress=progress)
    assert caught.value.code == "stopped"


@pytest.mark.parametrize("confirm", [None, lambda request: False, lambda request: "no"])
def test_a_real_rig_does_nothing_unless_confirmed(confirm, tmp_path):
    with pytest.raises(cuberig.InputError) as caught:
        cuberig.run(QUICK, "two-gripper", str(tmp_path / "port"), method="layered", confirm=confirm)
    assert caught.value.code == "not-confirmed"


def corners(cube):
    random = np.random.default_rng(1)
    halves = (_unwrapped(half).colours[:27] for half in (cube, cube.apply("x2 y'")))
    return [render_corner([colour.rgb for colour in half], random) for half in halves]


def test_scan_takes_arrays_and_files(tmp_path):
    first, second = corners(CUBE)
    Image.fromarray(first).save(tmp_path / "first.png")
    assert cuberig.scan(tmp_path / "first.png", second, channels="RGB").cube == CUBE
    assert cuberig.scan(first[..., ::-1], second[..., ::-1], channels="BGR").cube == CUBE
    with refused("bad-picture", "channels"):
        cuberig.scan(first, second)
    with refused("missing-faces"):
        cuberig.scan(second, channels="RGB")


@pytest.mark.parametrize(
    "source", [["a.jpg"], np.zeros((9, 9)), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8), 0]
)
def test_scan_refuses_what_is_not_a_picture(source):
    with refused("bad-picture"):
        cuberig.scan(source)


@pytest.mark.slow
def test_scan_watches_a_camera():
    with streaming(lingering(filmed(_unwrapped(CUBE)))) as url:
        assert cuberig.scan(camera=url).cube == CUBE


def test_an_ambiguous_scan_has_no_cube():
    with pytest.raises(cuberig.AmbiguityError):
        _ = cuberig.Scan(candidates=(CUBE, QUICK), doubtful=()).cube


def test_stack_takes_cubes_in_any_form():
    cubes = ["RBGYBY", "RGGYBB", "YBRGYR", "YGBRRR"]
    [stack] = cuberig.stack(cubes)
    for side in range(4):
        assert {cube.faces[side] for cube in stack} == set("RGBY")
    assert cuberig.stack("\n".join(cubes)) == cuberig.stack(map(list, cubes)) == [stack]
    assert len(cuberig.stack(every=True)) == 8
    assert cuberig.stack(["AAAAAA", "AAAAAB"]) == []
