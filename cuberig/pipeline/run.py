"""Solve a cube on a rig and, where there is a camera, check it and try again."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cuberig.common.errors import InputError, RigError, ScanError
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.session import Session, connect, stoppable
from cuberig.pipeline.solve import SolverOptions, plan_solution
from cuberig.robot.controllers.ports import is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.planner import MotionPlan, Planner, RigState
from cuberig.robot.planning.scan import plan_scan
from cuberig.robot.sim.build import build_mechanism
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.solver.model.colours import WESTERN_SCHEME, Scheme
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face

if TYPE_CHECKING:
    from cuberig.pipeline.rig_scan import Capture

MOST_ATTEMPTS = 3


@dataclass(frozen=True)
class Job:
    """Give a `cube`, the rig's `cameras` in the order of its file, or both.

    `mechanism` stands behind a simulated port; by default it is loaded with `cube`. `plan` is one
    already made for `cube`. `resumed` says that the cube is in the rig from a run that stopped.
    """

    rig: Rig
    port: str
    cube: Cube | None = None
    cameras: "tuple[Capture, ...]" = ()
    mechanism: SimMechanism | None = None
    options: SolverOptions = field(default_factory=SolverOptions)
    record: Path | None = None
    plan: MotionPlan | None = None
    resumed: bool = False


@dataclass(frozen=True)
class RunResult:
    """`plans` has one for each attempt, and `seconds` is the time that they took.

    `rescanned` is the camera's last view, and `checked_by` says who vouches for `solved`. Where
    it is None, `solved` means only that the board finished every action. With a `goal`, it means
    that the cube is in that state.
    """

    cube: Cube
    plans: tuple[MotionPlan, ...]
    seconds: float
    rescanned: Cube | None
    solved: bool
    checked_by: str | None
    goal: Cube | None = None

    @property
    def verdict(self) -> str:
        aim = _aim_in_words(self.goal)
        if not self.solved:
            return f"The cube is not {aim} after attempt {len(self.plans)}."
        if self.checked_by:
            return f"{aim.capitalize()}, as checked by the {self.checked_by}."
        return "Every move was made. No camera checked the cube."


def loading_instruction(rig: Rig, scheme: Scheme | None, reload: bool = False) -> str:
    put = "Take the cube out, and put it back" if reload else "Put the cube in the rig"
    if scheme is None:
        return f"{put}, any way round."
    return (
        f"{put} with the {scheme[Face.U.number]} centre on top and the "
        f"{scheme[Face.F.number]} centre facing {rig.front}."
    )


def run_job(job: Job, listener: JobListener) -> RunResult:
    """Raises `HaltedError`, with an account of how far it got, if it is stopped or cut short."""
    planner, cube, plans = Planner(job.rig), job.cube, []
    goal = job.options.goal or Cube()
    mechanism = None
    if is_simulated(job.port):
        mechanism = job.mechanism or build_mechanism(job.rig, cube or Cube())
        goal = Cube(goal.facelets, mechanism.cube.scheme)

    def plan_for(state: Cube, start: RigState, given: MotionPlan | None = None) -> None:
        plans.append(given or plan_solution(state, planner, job.options, start, listener))
        listener.cancel.check()
        listener.planned(state, plans[-1])

    def turn(unplanned: Cube | None) -> float:
        if unplanned:
            session.enter(Phase.PLANNING)
            plan_for(unplanned, session.rig_state)
            session.enter(Phase.TURNING)
        return session.carry_out(plans[-1], "Turning")

    # Planned before the port is opened, so that nothing moves for a job that cannot be done.
    with stoppable(Phase.PLANNING):
        listener.entered(Phase.PLANNING)
        scheme = _scheme_to_load(job, planner)
        listener.cancel.check()
        if job.plan and (not cube or cube.apply(job.plan.moves).facelets != goal.facelets):
            raise InputError("stale-plan", "This plan was made for another cube. Plan again.")
        if cube:
            plan_for(cube, planner.loaded, job.plan)
    reload = job.resumed and job.rig.rotates_cube
    loading = loading_instruction(job.rig, scheme, reload)
    if mechanism and cube:
        listener.notice(loading)
    with connect(planner, job.port, mechanism, listener, loading, reload) as session:
        session.record, session.goal = job.record, job.options.goal
        if cube is None:
            session.clear_state()
            cube = _look(session, job, scheme, Phase.SCANNING)
        session.set_state(cube)
        seconds, seen, reached = turn(None if plans else cube), None, True
        while job.cameras:
            seen = _look(session, job, scheme, Phase.CHECKING)
            session.set_state(seen)
            reached = seen.facelets == goal.facelets
            if reached or len(plans) == MOST_ATTEMPTS:
                break
            aim = _aim_in_words(job.options.goal)
            listener.notice(f"The cube is not {aim}: a turn must have slipped. Trying again.")
            seconds += turn(seen)
        solved = reached and (mechanism is None or mechanism.holds(goal))
        if reached:
            session.clear_state()
    checked_by = "simulator" if mechanism else "camera" if seen else None
    seconds = round(seconds, 3)
    return RunResult(cube, tuple(plans), seconds, seen, solved, checked_by, job.options.goal)


def _aim_in_words(goal: Cube | None) -> str:
    return "solved" if goal is None or goal.is_solved else "in the state asked for"


def _scheme_to_load(job: Job, planner: Planner) -> Scheme | None:
    """The colours that must face each way, or None if the camera will see for itself."""
    if job.cube is None and not job.cameras:
        raise InputError("usage", "A run needs a cube's state, or a camera to read it with.")
    # A goal is painted in its own colours only if the cube is loaded the same way round.
    model = job.cube or job.options.goal
    scheme = model.scheme if model else None
    if not job.cameras or plan_scan(planner, planner.loaded, len(job.cameras)).sees_every_centre:
        return scheme
    if scheme and {colour.name for colour in scheme} != {colour.name for colour in WESTERN_SCHEME}:
        raise InputError(
            "unknown-colour",
            "This rig's camera cannot see every centre, so it must be told their colours. Type "
            "the cube in W, Y, R, O, G and B, or leave out --camera.",
        )
    return scheme or WESTERN_SCHEME


def _look(session: Session, job: Job, scheme: Scheme | None, phase: Phase) -> Cube:
    # Imported here so that a run with no camera does not wait for OpenCV.
    from cuberig.pipeline.rig_scan import scan_in_rig

    for last_try in (False, True):
        try:
            return scan_in_rig(session, job.cameras, scheme or WESTERN_SCHEME, phase)
        except ScanError as error:
            cause = error.message.partition(". ")[0]
            if not last_try:
                session.listener.notice(f"{cause}. Looking again.")
    session.clear_state()
    raise RigError(
        "rig-scan-failed",
        f"{cause}. The cube is not known to be {_aim_in_words(job.options.goal)}. Check for a jam, "
        "the way it was loaded, the light, and the camera's pose in the rig file.",
    )
