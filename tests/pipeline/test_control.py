"""Pausing, stopping and following a run, as a front end on another thread does."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import CameraError, HaltedError
from cuberig.pipeline.bench import Chore, Prompt
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.session import connect
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.parsing.notation import parse_moves
from tests.support import refused, run_on, scrambled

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


def bench_of(name, port="sim://", cameras=0):
    return SimBench(load_rig(name), port, CUBE, cameras, seed=1)


def run_layered(bench, user, cube=CUBE):
    return run_on(bench, cube, user, options=SolverOptions("layered"))


@pytest.mark.parametrize("name", ["cubotino", "six-stepper", "two-gripper", "own-sketch"])
def test_a_pause_rests_on_the_acknowledged_state_and_goes_on(name):
    bench, user = bench_of(name), FrontEnd(pause_after=[2])
    with ThreadPoolExecutor() as thread:
        running = thread.submit(run_layered, bench, user)
        try:
            assert user.resting.wait(60)
            assert len(user.states) <= 3
            assert bench.mechanism.holds(user.states[-1])
        finally:
            user.pause.clear()
    assert running.result().solved
    assert running.result().seconds == pytest.approx(running.result().plans[0].seconds, rel=0.1)
    assert CUBE.apply(user.turns).is_solved


@pytest.mark.parametrize("seed", range(6))
def test_pauses_on_a_noisy_line_repeat_and_skip_nothing(seed):
    bench = bench_of("cubotino", f"sim://?seed={seed}&lose=0.002&echo=0.1&delay=0.03")
    user = FrontEnd(pause_after=range(1, 99, 3))
    user.paused = lambda at_rest: user.pause.clear()
    assert run_layered(bench, user).solved


@pytest.mark.parametrize("code", ["stopped", "link-lost"])
def test_a_pause_can_end_in_a_stop_or_a_lost_link(code, monkeypatch):
    user = FrontEnd(pause_after=[2])

    def unplugged(*_):
        raise OSError("gone")

    def paused(at_rest):
        if code == "stopped":
            user.cancel.cancel()
        else:
            monkeypatch.setattr("cuberig.robot.sim.port.SimPort.write", unplugged)

    user.paused = paused
    with pytest.raises(HaltedError, match=r"turning: [23] of .* none is in doubt") as caught:
        run_layered(bench_of("cubotino"), user)
    assert caught.value.code == code


@pytest.mark.parametrize("phase", Phase)
def test_a_stop_in_any_phase_names_it(phase):
    bench, user = bench_of("cubotino", cameras=1), FrontEnd(stop_in=phase)
    with pytest.raises(HaltedError, match=rf"^Stopped.* {phase}\b") as caught:
        run_layered(bench, user, cube=None)
    assert caught.value.code == "stopped"
    assert bench.mechanism.fault is None
    assert phase is Phase.PLANNING or "RELEASE" in user.sent[-1]


def test_an_account_counts_the_whole_scan():
    bench, pictures = bench_of("cubotino", cameras=1), iter(range(3))
    [capture] = bench.cameras

    def failing_camera():
        if next(pictures, None) is None:
            raise CameraError("camera-lost", "No pictures.")
        return capture()

    bench.cameras = [failing_camera]
    with refused("camera-lost", r"scanning: \d+ of") as caught:
        run_on(bench)
    assert caught.value.done >= 7


def test_a_stop_does_not_wait_for_the_action_to_end():
    bench, user = bench_of("two-gripper"), FrontEnd()
    lines = []
    user.traffic = lambda direction, line: lines.append(f"{direction} {line}")
    # Only while a WAIT is unanswered, so a driver that looked between replies would never stop.
    user.cancel = CancelToken(lambda: user.states and re.match(r"> \d+ WAIT", lines[-1]))
    with pytest.raises(HaltedError, match=r"turning: 1 of .* in doubt: 2 "):
        run_layered(bench, user)


def test_a_paced_simulator_sleeps_for_its_share_of_the_simulated_time(monkeypatch):
    clock = SimpleNamespace(seconds=0.0, monotonic=lambda: clock.seconds)
    clock.sleep = lambda seconds: setattr(clock, "seconds", clock.seconds + seconds)
    monkeypatch.setattr("cuberig.robot.sim.port.time", clock)
    result = run_layered(bench_of("cubotino", "sim://?pace=4"), JobListener())
    # Booting, homing and parking take a few seconds more.
    assert result.seconds < 4 * clock.seconds < result.seconds + 6
    with refused("port-unavailable", "pace"):
        run_layered(bench_of("cubotino", "sim://?pace=0"), JobListener())


def test_a_plan_made_earlier_is_the_one_carried_out():
    bench = bench_of("cubotino")
    plan = Planner(bench.rig).plan(CUBE, parse_moves("L L F U' R'"))
    assert run_on(bench, CUBE, plan=plan).plans == (plan,)
    with refused("stale-plan"):
        run_on(bench, scrambled("R"), plan=plan)


@pytest.mark.parametrize("name", ["cubotino", "two-gripper", "four-gripper"])
def test_several_cubes_go_through_one_connection(name):
    bench = bench_of(name)
    planner = Planner(bench.rig)
    with connect(planner, bench, JobListener()) as session:
        for moves in map(parse_moves, ("R F", "B U2 D")):
            bench.mechanism.cube = Cube()
            session.load(Prompt(Chore.LOAD, "Load it."))
            session.carry_out(planner.plan(Cube(), moves))
            session.unload(Prompt(Chore.OTHER, "Take it out."))
            assert bench.mechanism.holds(Cube().apply(moves))
