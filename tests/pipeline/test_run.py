import numpy as np
import pytest

from cuberig.common.errors import ScanError
from cuberig.pipeline.cameras.scan import scan_in_rig
from cuberig.pipeline.cameras.virtual import VirtualCamera
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.run import MOST_ATTEMPTS, run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.scan import plan_scan
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import invert, simplify
from cuberig.solver.parsing.state import read_state
from tests.support import edited_rig, loaded, refused, rigs_where, run_on, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")

ONE_OF_EACH_KIND = {
    (rig.mechanism, len(rig.joints), rig.size): rig.name
    for rig in map(load_rig, rigs_where(lambda rig: rig.has_camera))
}


def watched(rig, seed, port="sim://", cube=None, cameras=1):
    return SimBench(rig, port, cube, cameras, seed)


def run_typed(rig, seed, port, cube, **fields):
    return run_on(watched(rig, seed, port, cube), cube, **fields)


@pytest.mark.slow
@pytest.mark.parametrize("name", ONE_OF_EACH_KIND.values())
def test_a_hidden_cube_is_scanned_solved_and_checked(name):
    result = run_on(watched(load_rig(name), 4), options=SolverOptions("layered"))
    assert result.cube == seeded_cube(4, load_rig(name).shape)
    assert (result.solved, result.rescanned.is_solved, len(result.plans)) == (True, True, 1)


@pytest.mark.slow
def test_the_camera_may_look_from_elsewhere():
    rig = edited_rig("cubotino", ('face = "U"', 'face = "R"'), ('top = "B"', 'top = "D"'))
    assert run_on(watched(rig, 5)).solved


def test_a_camera_mounted_other_than_the_file_says_is_refused():
    bench = watched(load_rig("cubotino"), 5)
    turned = edited_rig("cubotino", ('top = "B"', 'top = "R"')).camera
    bench.cameras = [VirtualCamera(bench.mechanism, turned, 0).capture]
    with refused("rig-scan-failed"):
        run_on(bench)


def test_a_rig_without_a_camera_says_so():
    with refused("no-camera"):
        watched(load_rig("cubotino").model_copy(update={"camera": None}), 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["popsicle", "six-stepper", "two-gripper"])
def test_a_slipped_turn_is_seen_and_solved_again(name):
    result = run_typed(load_rig(name), 1, "sim://?slip=1", scrambled("R U F"))
    assert (result.solved, len(result.plans)) == (True, 2)


def test_without_a_camera_a_slip_is_still_no_false_solved():
    assert not run(
        RunRequest(load_rig("cubotino"), "sim://?slip=2", scrambled("R U F")), JobListener()
    ).solved


@pytest.mark.slow
def test_solving_again_is_bounded():
    port = "sim://?slip=" + ",".join(map(str, range(1, 20)))
    result = run_typed(load_rig("cubotino"), 1, port, scrambled("R"))
    assert (result.solved, len(result.plans)) == (False, MOST_ATTEMPTS)


@pytest.mark.slow
def test_a_camera_blind_to_centres_needs_real_colours():
    cube = read_state(scrambled("R").facelets.translate(str.maketrans("URFDLB", "123456")))
    with refused("unknown-colour"):
        run_typed(load_rig("six-stepper"), 1, "sim://", cube)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["six-stepper", "five-stepper", "own-sketch"])
def test_any_one_slip_while_restoring_a_solved_cube_shows_in_the_last_look(name):
    planner = Planner(load_rig(name))
    plan = plan_scan(planner, planner.loaded)
    restoring = [move for action in plan.restore.actions for move in action.moves]
    for n in range(len(restoring)):
        left = Cube().apply([*invert(restoring), *restoring[:n], *restoring[n + 1 :]])
        assert len({left.facelets[sticker] for sticker in plan.last_look.stickers}) > 1


@pytest.mark.slow
@pytest.mark.parametrize("from_the_end", [0, 6])
def test_a_slip_after_the_last_picture_of_a_check_is_no_false_solved(from_the_end):
    rig = load_rig("five-stepper")
    plan = plan_scan(Planner(rig), Planner(rig).loaded)
    turns = 1 + sum(len(a.moves) for step in (*plan.shots, plan.restore) for a in step.actions)
    bench = watched(rig, 2, f"sim://?slip={turns - from_the_end}", scrambled("R"))
    result = run_on(bench, scrambled("R"))
    assert (result.solved, bench.mechanism.is_solved, len(result.plans)) == (True, True, 2)


def run_noting_turns(bench, **fields):
    user, made = JobListener(), {phase: [] for phase in Phase}
    user.entered = lambda phase: setattr(user, "phase", phase)
    user.acknowledged = lambda action, turns, cube: made[user.phase].extend(turns)
    return run_on(bench, listener=user, **fields), made


def test_a_solve_starts_from_where_the_scan_left_the_cube():
    result, made = run_noting_turns(watched(load_rig("six-stepper"), 1))
    [plan] = result.plans
    assert (result.cube, result.solved) == (seeded_cube(1), True)
    assert simplify(made[Phase.SCANNING])
    assert not simplify(made[Phase.CHECKING])
    assert [move for action in plan.actions for move in action.moves] == [
        *made[Phase.SCANNING],
        *made[Phase.TURNING],
    ]
    assert result.cube.apply(plan.moves).is_solved
    assert result.seconds == pytest.approx(plan.seconds, rel=0.1)


@pytest.mark.parametrize(
    ("cube", "max_moves", "most"), [(scrambled("R U"), None, 2), (seeded_cube(1), 21, 21)]
)
def test_a_scan_is_undone_for_a_short_solution_or_a_limit_on_moves(cube, max_moves, most):
    bench = watched(load_rig("six-stepper"), 1, cube=cube)
    result, made = run_noting_turns(bench, options=SolverOptions(max_moves=max_moves))
    assert result.solved
    assert not simplify(made[Phase.SCANNING])
    assert len(result.plans[0].moves) <= most


def test_a_cube_that_cannot_be_read_is_left_as_it_was():
    bench = watched(load_rig("six-stepper"), 1)
    bench.cameras = [lambda: np.zeros((120, 160, 3), np.uint8)]
    with refused("rig-scan-failed"):
        run_on(bench)
    assert bench.mechanism.holds(seeded_cube(1))


@pytest.mark.slow
@pytest.mark.parametrize("turn", [2, -1])
def test_a_slip_in_a_scan_is_seen(turn):
    planner = Planner(load_rig("five-stepper"))
    turns = sum(len(action.moves) for action in plan_scan(planner, planner.loaded).showing.actions)
    bench = watched(planner.rig, 2, f"sim://?slip={turn % (turns + 1)}")
    with loaded(bench) as session, pytest.raises(ScanError):
        scan_in_rig(session, WESTERN_SCHEME, Phase.SCANNING, lambda cube, turns: True)


def test_the_timing_has_the_rigs_clock_and_no_wait_for_the_user(monkeypatch):
    clock, user = [0.0], JobListener()

    def takes(seconds):
        return lambda *_: clock.__setitem__(0, clock[0] + seconds)

    monkeypatch.setattr("cuberig.pipeline.stopwatch.perf_counter", lambda: clock[0])
    user.simulated, user.planned, user.acknowledged = takes(1000), takes(7), takes(100)
    planner = Planner(rig := load_rig("two-gripper"))
    result = run_on(watched(rig, 1), listener=user)
    [plan] = result.plans
    first, last = (plan_scan(planner, start) for start in (planner.loaded, plan.end))
    homing = (rig.homing(), rig.gripping(), rig.parking(last.restore.end.pose))
    planned = {
        "connect": 0,
        "home": sum(action.seconds for action in homing),
        "scan": first.showing.seconds,
        "think": 7,
        "turn": plan.seconds,
        "check": last.showing.seconds + last.restore.seconds,
    }
    assert result.timing == pytest.approx(planned, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_two_corner_cameras_scan_with_no_turns(seed):
    bench, user, made = watched(load_rig("six-stepper"), seed, cameras=2), JobListener(), []
    user.acknowledged = lambda action, turns, cube: made.extend(action.moves)
    result = run_on(bench, listener=user)
    assert (result.cube, result.solved) == (seeded_cube(seed), True)
    assert made == [move for action in result.plans[0].actions for move in action.moves]


@pytest.mark.parametrize(
    ("hidden", "turns"), [('"U5", "U1", "F3"', False), ('"U5", "U2", "F4"', True)]
)
def test_hidden_stickers_are_inferred_or_turned_into_view(hidden, turns):
    rig = edited_rig("six-stepper", ('"U5"', hidden))
    assert bool(plan_scan(Planner(rig), Planner(rig).loaded, 2).restore.moves) == turns
    assert run_on(watched(rig, 3, cameras=2)).cube == seeded_cube(3)


@pytest.mark.slow
def test_one_of_two_corner_cameras_falls_back_to_turns():
    rig = load_rig("six-stepper").model_copy(update={"camera": None})
    result = run_on(watched(rig, 1))
    assert (result.cube, result.solved) == (seeded_cube(1), True)


def test_swapped_cameras_are_refused():
    bench = watched(load_rig("six-stepper"), 1, cameras=2)
    bench.cameras = bench.cameras[::-1]
    with refused("rig-scan-failed"):
        run_on(bench)


def test_camera_and_simulator_check_against_the_goal():
    goal, rig = scrambled("R U F"), load_rig("cubotino")
    aiming = SolverOptions(goal=goal)
    bench = watched(rig, 1, "sim://?slip=1", Cube())
    result = run_on(bench, Cube(), options=aiming)
    assert (result.rescanned, len(result.plans), bench.mechanism.holds(goal)) == (goal, 2, True)
    assert result.verdict() == "In the state asked for, as checked by the simulator."
    assert not run(RunRequest(rig, "sim://?slip=1", Cube(), options=aiming), JobListener()).solved
