"""Pausing, stopping and following a run, as a front end on another thread does."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import CameraError, HaltedError, InputError, RigError
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.rehearsal import rehearsal
from cuberig.pipeline.run import Job, run_job
from cuberig.pipeline.session import connect
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.sim.build import build_mechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.parsing.notation import parse_moves
from tests.support import scrambled

CUBE = scrambled("R U F' L2")


class FrontEnd(JobListener):
    """Presses pause after some actions, or stop on entering a phase."""

    def __init__(self, pause_after=(), stop_in=None):
        super().__init__()
        self.pause_after, self.stop_in = pause_after, stop_in
        self.pause, self.resting = threading.Event(), threading.Event()
        self.states, self.turns, self.sent, self.phases = [], [], [], []

    def should_pause(self):
        return self.pause.is_set()

    def paused(self, at_rest):
        (self.resting.set if at_rest else self.resting.clear)()

    def entered(self, phase):
        self.phases.append(phase)
        if phase is self.stop_in:
            self.cancel.cancel()

    def acknowledged(self, action, turns, cube):
        self.turns += turns
        if cube:
            self.states.append(cube)
            if len(self.states) in self.pause_after:
                self.pause.set()

    def traffic(self, direction, line):
        self.sent += [line] * (direction == ">")


def job_on(name, port="sim://"):
    rig = load_rig(name)
    return Job(
        rig, port, CUBE, mechanism=build_mechanism(rig, CUBE), options=SolverOptions("layered")
    )


@pytest.mark.parametrize("name", ["cubotino", "six-stepper", "two-gripper", "own-sketch"])
def test_a_pause_rests_on_the_acknowledged_state_and_goes_on(name):
    job, user = job_on(name), FrontEnd(pause_after=[2])
    with ThreadPoolExecutor() as thread:
        run = thread.submit(run_job, job, user)
        try:
            assert user.resting.wait(60)
            assert len(user.states) <= 3
            assert job.mechanism.holds(user.states[-1])
        finally:
            user.pause.clear()
    assert run.result().solved
    assert run.result().seconds == pytest.approx(run.result().plans[0].seconds, rel=0.1)
    assert CUBE.apply(user.turns).is_solved


@pytest.mark.parametrize("seed", range(6))
def test_pauses_on_a_noisy_line_repeat_and_skip_nothing(seed):
    job = job_on("cubotino", f"sim://?seed={seed}&lose=0.002&echo=0.1&delay=0.03")
    user = FrontEnd(pause_after=range(1, 99, 3))
    user.paused = lambda at_rest: user.pause.clear()
    assert run_job(job, user).solved


@pytest.mark.parametrize("code", ["stopped", "link-lost"])
def test_a_pause_can_end_in_a_stop_or_a_lost_link(code, monkeypatch):
    user = FrontEnd(pause_after=[2])

    def unplugged(*_):
        raise OSError("gone")

    def paused(at_rest):
        if code == "stopped":
            user.cancel.cancel()
        else:
            monkeypatch.setattr("cuberig.robot.sim.protocol_sim.Serial.write", unplugged)

    user.paused = paused
    with pytest.raises(HaltedError, match=r"turning: [23] of .* none is in doubt") as caught:
        run_job(job_on("cubotino"), user)
    assert caught.value.code == code


@pytest.mark.parametrize("phase", Phase)
def test_a_stop_in_any_phase_names_it(phase):
    job, user = rehearsal(load_rig("cubotino"), 1, cube=CUBE), FrontEnd(stop_in=phase)
    job = replace(job, cube=None, options=SolverOptions("layered"))
    with pytest.raises(HaltedError, match=rf"^Stopped.* {phase}\b") as caught:
        run_job(job, user)
    assert caught.value.code == "stopped"
    assert job.mechanism.fault is None
    assert phase is Phase.PLANNING or "RELEASE" in user.sent[-1]


def test_an_account_counts_the_whole_scan():
    job = rehearsal(load_rig("cubotino"), 1)
    pictures = iter(range(3))

    def failing_camera():
        if next(pictures, None) is None:
            raise CameraError("camera-lost", "No pictures.")
        return job.cameras[0]()

    with pytest.raises(HaltedError, match=r"No pictures\. The rig was scanning: \d+ of") as caught:
        run_job(replace(job, cameras=(failing_camera,)), JobListener())
    assert (caught.value.code, caught.value.done >= 7) == ("camera-lost", True)


def test_a_stop_does_not_wait_for_the_action_to_end():
    job, user = job_on("two-gripper"), FrontEnd()
    lines = []
    user.traffic = lambda direction, line: lines.append(f"{direction} {line}")
    # Only while a WAIT is unanswered, so a driver that looked between replies would never stop.
    user.cancel = CancelToken(lambda: user.states and re.match(r"> \d+ WAIT", lines[-1]))
    with pytest.raises(HaltedError, match=r"turning: 1 of .* in doubt: 2 "):
        run_job(job, user)


def test_a_paced_simulator_takes_its_time():
    began = time.monotonic()
    result = run_job(job_on("cubotino", "sim://?pace=100"), JobListener())
    assert time.monotonic() - began > result.seconds / 100
    with pytest.raises(RigError, match="at least 1"):
        run_job(job_on("cubotino", "sim://?pace=0"), JobListener())


def test_a_plan_made_earlier_is_the_one_carried_out():
    job = job_on("cubotino")
    plan = Planner(job.rig).plan(CUBE, parse_moves("L L F U' R'"))
    assert run_job(replace(job, plan=plan), JobListener()).plans == (plan,)
    with pytest.raises(InputError, match="another cube"):
        run_job(replace(job, plan=plan, cube=scrambled("R")), JobListener())


@pytest.mark.parametrize("name", ["cubotino", "two-gripper", "four-gripper"])
def test_several_cubes_go_through_one_connection(name):
    job = job_on(name)
    planner = Planner(job.rig)
    with connect(planner, job.port, job.mechanism, JobListener(), loading=None) as session:
        for moves in map(parse_moves, ("R F", "B U2 D")):
            session.load("Load it.", Cube())
            session.carry_out(planner.plan(Cube(), moves))
            session.unload("Take it out.")
            assert job.mechanism.holds(Cube().apply(moves))
