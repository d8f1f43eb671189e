import sys
from unittest.mock import Mock

import pytest

from benchmarks.faults import defective, trial
from cuberig.common.errors import HaltedError, RigError
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.record import stored_runs
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.controllers.sketch.twin import SimSketch
from cuberig.solver.model.cube import Cube
from cuberig.solver.parsing.notation import parse_moves
from tests.support import edited_rig, refused, run_on, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")

CUBE = seeded_cube(7)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", shipped_rigs())
def test_a_faulty_line_ends_solved_or_with_a_true_account(name, seed):
    assert trial(name, seed).lies == []


@pytest.mark.parametrize("seed", [446, 665, 991])
def test_marlins_ok_when_it_is_for_a_damaged_line_or_comes_twice_or_before_a_restart(seed):
    assert trial("marlin-six-stepper", seed).lies == []


class CtrlC(JobListener):
    def __init__(self, at_action):
        super().__init__()
        self.at_action = at_action
        self.sent = []

    def progress(self, task, done, total):
        if done == self.at_action:
            raise KeyboardInterrupt

    def traffic(self, direction, line):
        self.sent += [line] * (direction == ">")


def test_ctrl_c_stops_the_motors_in_mid_turn():
    rig, user = load_rig("six-stepper"), CtrlC(5)
    bench = SimBench(rig, cube=CUBE)
    with pytest.raises(
        HaltedError,
        match=r"Stopped\. The rig was turning: 5 of \d+ actions were finished; in doubt: 6 ",
    ):
        run_on(bench, CUBE, user)
    assert not bench.mechanism.is_square
    assert not any("MOVE" in line for line in user.sent[user.sent.index("!") :])
    assert "RELEASE" in user.sent[-1]


@pytest.mark.parametrize("at_action", [3, 4, 9])
def test_grippers_keep_holding_after_ctrl_c(at_action):
    rig, user = load_rig("two-gripper"), CtrlC(at_action)
    bench = SimBench(rig, cube=CUBE)
    with pytest.raises(HaltedError):
        run_on(bench, CUBE, user)
    assert bench.mechanism.fault is None
    assert not any("RELEASE" in line for line in user.sent)


@pytest.mark.parametrize(
    ("fault", "code"), [("unplug=3", "link-lost"), ("reset=3", "board-reset"), ("jam=9", "mishap")]
)
def test_a_stopped_run_names_its_doubt_and_can_be_resumed(cuberig, fault, code):
    command = ["run", "--rig", "six-stepper", "--json", "--port"]
    stopped = cuberig(*command, f"sim://?{fault}", CUBE.facelets)
    assert (stopped.status, stopped.json["error"]["code"]) == (4, code)
    assert "in doubt: " in stopped.json["error"]["message"]

    asked = cuberig(*command, "sim://", "--resume")
    assert (asked.status, len(asked.json["candidates"]) > 1) == (3, True)
    resumed = cuberig(*command, "sim://", "--resume", "--pick", 2)
    assert (resumed.json["solved"], resumed.json["facelets"]) == (True, asked.json["candidates"][1])
    assert cuberig(*command, "sim://", "--resume").json["error"]["code"] == "nothing-to-resume"


def test_a_resumed_run_keeps_its_goal(cuberig):
    goal = scrambled("U2 D2 R2 L2 F2 B2")
    command = ["run", "--rig", "cubotino", "--json", "--port"]
    assert cuberig(*command, "sim://?unplug=9", CUBE.facelets, "--goal", goal.facelets).status == 4
    resumed = cuberig(*command, "sim://", "--resume", "--pick", 1).json
    assert resumed["solved"]
    assert Cube(resumed["facelets"]).apply(parse_moves(resumed["moves"])) == goal


@pytest.mark.parametrize("pausing", [False, True])
@pytest.mark.parametrize(
    ("defect", "code"), [("stalls", "board-stalled"), ("over-counts", "board-miscount")]
)
def test_a_board_that_goes_wrong_is_stopped_with_a_true_account(defect, code, pausing):
    rig, user = load_rig("six-stepper"), CtrlC(None)
    bench = SimBench(rig, cube=CUBE)
    rests = []
    user.paused = rests.append
    user.should_pause = lambda: pausing and not rests and str(user.sent).count("MOVE") > 4
    with defective(defect, 3), refused(code, f"{2 + (defect != 'stalls')} of .* finished"):
        run_on(bench, CUBE, user)
    assert "!" in user.sent
    assert bench.mechanism.cube in stored_runs()[-1].record.cubes


def test_an_action_is_given_as_long_as_it_needs():
    slow = [("start_steps_per_second = ", "start_steps_per_second = 10 #"), ("= 746", "= 10")]
    rig = edited_rig("six-stepper", *slow, ("revolution = 200", "revolution = 1600"))
    assert run_on(SimBench(rig, cube=scrambled("R2")), scrambled("R2")).seconds > 60


def test_an_own_sketch_is_sent_each_move_once():
    rig = edited_rig(
        "own-sketch", ('reply = "ok"', 'reply = "done {move}"'), ("# greeting", "greeting")
    )
    user = CtrlC(None)
    assert run(RunRequest(rig, "sim://", scrambled("R U2")), user).solved
    assert user.sent == ["U2", "R'"]


@pytest.fixture
def sketch_says(monkeypatch):
    """Give a function that changes whatever the simulated sketch says."""
    run_until = SimSketch.run_until

    def install(change):
        def changed(sketch, end):
            run_until(sketch, end)
            sketch.output = sketch.output and change(sketch.output)

        monkeypatch.setattr(SimSketch, "run_until", changed)

    return install


def test_an_own_sketch_that_gives_another_reply_is_not_sent_the_move_again(sketch_says):
    user = CtrlC(None)
    sketch_says(lambda said: said.replace(b"ok", b"done"))
    with refused("no-reply", r"U2 with 'ok'.*in doubt: 1 \(U2\)"):
        run(RunRequest(load_rig("own-sketch"), "sim://", scrambled("R U2")), user)
    assert user.sent == ["U2"]


def test_an_own_sketch_may_greet_after_noise(sketch_says):
    sketch_says(lambda said: said.replace(b"ready", b"\xffready"))
    rig = edited_rig("own-sketch", ("# greeting", "greeting"))
    assert run(RunRequest(rig, "sim://", scrambled("R")), JobListener()).solved


def test_an_own_sketch_that_restarts_or_never_greets():
    rig = edited_rig("own-sketch", ("# greeting", "greeting"))
    with refused("board-reset"):
        run(RunRequest(rig, "sim://?reset=5", CUBE), JobListener())
    with refused("no-greeting", "'ready'"):
        run(RunRequest(rig, "sim://?lose=1", CUBE), JobListener())


@pytest.mark.parametrize(
    ("port", "code"),
    [
        ("sim://?lose=1", "no-greeting"),
        ("sim://?loose=1", "port-unavailable"),
        ("sim://x", "port-unavailable"),
        ("hwgrep://(", "port-unavailable"),
        ("hwgrep://none&n", "port-unavailable"),
    ],
)
def test_a_dead_line_is_an_error_and_no_hang(port, code):
    with pytest.raises(RigError) as caught:
        run(RunRequest(load_rig("cubotino"), port, scrambled("R")), JobListener())
    assert caught.value.code == code


def test_an_own_sketchs_stale_reply_is_not_taken_for_the_next(sketch_says):
    sketch_says(lambda said: said * 2)
    assert run(RunRequest(load_rig("own-sketch"), "sim://", CUBE), JobListener()).solved


def test_an_own_sketch_that_greets_between_moves_has_restarted(sketch_says):
    rig, user = edited_rig("own-sketch", ("# greeting", "greeting")), CtrlC(None)
    sketch_says(lambda said: said.replace(b"ok\r\n", b"ok\r\nready\r\n"))
    with refused("board-reset"):
        run(RunRequest(rig, "sim://", scrambled("R U2")), user)
    assert user.sent == ["U2"]


def test_a_stop_while_the_port_is_sought_says_that_nothing_moved(monkeypatch):
    monkeypatch.setattr(
        "cuberig.robot.controllers.base.usb_ports", Mock(side_effect=KeyboardInterrupt)
    )
    with pytest.raises(HaltedError, match=r"while connecting\. Nothing moved"):
        run(RunRequest(load_rig("six-stepper"), "auto", CUBE), JobListener())


def test_the_drivers_go_off_after_a_stop_during_set_up():
    user = CtrlC(None)

    def traffic(direction, line):
        user.sent += [line] * (direction == ">")
        if direction == "<" and user.sent and " ARM " in user.sent[-1]:
            raise KeyboardInterrupt

    user.traffic = traffic
    with pytest.raises(HaltedError, match="was connecting"):
        run(RunRequest(load_rig("six-stepper"), "sim://", CUBE), user)
    assert "RELEASE" in user.sent[-1]


@pytest.mark.parametrize(("rig", "reloads"), [("cubotino", True), ("six-stepper", False)])
def test_resuming_with_yes_still_has_a_rotated_cube_reloaded(
    cuberig, real_port, typing, rig, reloads
):
    command = ["run", "--rig", rig, "--yes", "--method", "layered", "--port"]
    typing()
    stopped = cuberig(*command, f"{real_port}?unplug=6", CUBE.facelets)
    assert ("Take the cube out" in stopped.err) == reloads
    resumed = cuberig(*command, real_port, "--resume", "--pick", 1)
    assert ("put it back" in resumed.err, resumed.status) == (reloads, 2 if reloads else 0)
    if reloads:
        typing("")
        assert cuberig(*command, real_port, "--resume", "--pick", 1).status == 0


def test_a_program_that_exits_in_mid_run_stops_the_motors_and_does_exit():
    user = CtrlC(None)
    user.progress = lambda task, done, total: done == 5 and sys.exit()
    with pytest.raises(SystemExit):
        run_on(SimBench(load_rig("six-stepper"), cube=CUBE), CUBE, user)
    assert ("!" in user.sent, "RELEASE" in user.sent[-1]) == (True, True)
