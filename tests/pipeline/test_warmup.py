from threading import Event, current_thread, main_thread

import pytest

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.errors import CuberigError
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve, warm_up
from cuberig.pipeline.warmup import WARM_UPS
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.solver.layered import solver
from tests.support import refused, run_on, scrambled

LAYERED = SolverOptions("layered")
REQUEST = SolveRequest(scrambled("R U"), LAYERED)


@pytest.fixture
def may_finish(monkeypatch):
    """The solver's preparation reports, and then goes on until this is set."""
    event = Event()

    def prepare(rig, listener):
        event.rig = rig
        listener.notice("Building.")
        listener.progress("Tables", 1, 2)
        while not event.wait(0.01):
            listener.cancel.check()

    monkeypatch.setattr(solver, "prepare", prepare)
    return event


def test_a_solve_waits_and_hears_the_reports_on_its_own_thread(may_finish):
    user, heard = JobListener(), []
    user.notice = lambda text: heard.append((text, current_thread()))
    user.progress = lambda *report: may_finish.set()
    warm_up(LAYERED)
    assert solve(REQUEST, user).moves
    assert may_finish.is_set()
    assert heard == [("Building.", main_thread())]


def test_a_solve_that_waits_can_be_stopped_and_so_can_the_warm_up(may_finish):
    warm_up(LAYERED)
    with pytest.raises(Cancelled):
        solve(REQUEST, JobListener(CancelToken(lambda: True)))
    WARM_UPS["layered", REQUEST.cube.shape].stop()
    assert solve(REQUEST).moves
    assert not may_finish.is_set()


def test_a_warm_up_that_fails_costs_the_solve_nothing(monkeypatch):
    def prepare(rig, listener):
        raise CuberigError("no-room", "No room.")

    monkeypatch.setattr(solver, "prepare", prepare)
    warm_up(LAYERED)
    assert solve(REQUEST).moves


@pytest.mark.parametrize(
    ("typed", "last_phase"), [(True, Phase.HOMING), (False, Phase.SCANNING)], ids=str
)
def test_a_run_does_not_wait_for_the_solver_until_it_has_a_cube(may_finish, typed, last_phase):
    rig, user, phases = load_rig("cubotino"), JobListener(), []
    user.entered = lambda phase: may_finish.is_set() or phases.append(phase)
    user.progress = lambda task, *_: task == "Tables" and may_finish.set()
    bench = SimBench(rig, cube=REQUEST.cube, cameras=int(not typed), seed=1)
    assert run_on(bench, REQUEST.cube if typed else None, user, options=LAYERED).solved
    assert phases[-2:] == [last_phase, Phase.PLANNING]
    assert may_finish.rig == Planner(rig).graph


def test_a_run_that_can_be_refused_is_planned_before_anything_moves():
    user, phases = JobListener(), []
    user.entered = phases.append
    with refused("limit-not-met"):
        bench = SimBench(load_rig("cubotino"), cube=REQUEST.cube)
        run_on(bench, REQUEST.cube, user, options=SolverOptions("layered", max_moves=1))
    assert phases == [Phase.PLANNING]
