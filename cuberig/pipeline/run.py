"""The run job: solve a cube on a rig and, where there is a camera, check it and try again."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from cuberig.common.errors import InputError, Remedy, RigError, ScanError
from cuberig.common.progress import Listener
from cuberig.pipeline.bench import Bench, Chore, Prompt
from cuberig.pipeline.cameras.sources import bench_for
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import RunJournal
from cuberig.pipeline.run_request import RunRequest, scheme_to_load, with_cube
from cuberig.pipeline.scan import ScanRequest, scan
from cuberig.pipeline.session import Session, connect, stoppable
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import (
    SolveRequest,
    SolverOptions,
    plan_solution,
    resolve_method,
    solve,
    warm_up,
)
from cuberig.pipeline.stopwatch import Stopwatch
from cuberig.robot.controllers.ports import SIMULATED, is_simulated
from cuberig.robot.planning.planner import MotionPlan, Planner, RigState
from cuberig.solver.model.colours import WESTERN_SCHEME, Scheme
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.goals import goal_for
from cuberig.solver.model.legend import in_english
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.validation import validate
from cuberig.solver.model.wording import grip

if TYPE_CHECKING:
    from cuberig.pipeline.cameras.scan import RigScan

MOST_ATTEMPTS = 3
# A cube this near its goal is solved sooner once a scan's turns are undone.
_NEAR_TURNS = 10
# The hints of other refusals are for someone who holds the camera.
_MISAIMED = ("camera-moved", "wrong-view")
_CHECK_ALL = "Check for a jam, how it was loaded, the light, and the camera's pose in the rig file."


@dataclass(frozen=True)
class RunResult:
    """`plans` has one for each attempt, and `seconds` is the time that they took.

    A plan begins with any turns that a scan made and did not undo. `timing` is the seconds of each
    part of the whole run, without the waits for the user.

    `rescanned` is the camera's last view, and `checked_by` says who vouches for `solved`. Where
    it is None, `solved` means only that the controller finished every action or, if it
    `is_timed`, that each was given its time. With a `goal`, it means that the cube is in that
    state.
    """

    cube: Cube
    plans: tuple[MotionPlan, ...]
    seconds: float
    rescanned: Cube | None
    solved: bool
    checked_by: str | None
    goal: Cube | None = None
    is_timed: bool = False
    timing: Mapping[str, float] = field(default_factory=dict)

    def verdict(self) -> str:
        """Raises `RigError` unless it is `solved`."""
        aim = _aim_in_words(self.goal)
        if not self.solved:
            cause = f"The cube is not {aim} after attempt {len(self.plans)}."
            raise RigError("not-solved", cause, hint=Remedy.CALIBRATE)
        if self.checked_by:
            return f"{aim.capitalize()}, as checked by the {self.checked_by}."
        if self.is_timed:
            return (
                "The moves were sent and timed, but this controller does not confirm that they "
                "were made. No camera checked the cube."
            )
        return "Every move was made. No camera checked the cube."


def run(request: RunRequest, listener: JobListener, bench: Bench | None = None) -> RunResult:
    """Raises `HaltedError`, with an account of how far it got, if it is stopped or cut short.

    A `bench` takes the place of the request's port and cameras.
    """
    planner = Planner(request.rig)
    warm_up(request.options, planner, request.may_use_vision)
    request = with_cube(request, listener)
    rig, port, cameras = request.rig, request.port_to_open, request.cameras or ()
    if cameras == (SIMULATED,) and is_simulated(port) and not rig.has_camera:
        bench = bench or SimBench(rig, port, request.cube)
        if isinstance(bench, SimBench) and not request.cube:
            listener.simulated("This rig has no camera, so show the cube to one by hand.")
            shown = ScanRequest(pictures=bench.shown_by_hand(), order="URFDLB", mirrored=False)
            request = replace(request, cube=scan(shown, listener).cube)
    chosen_bench = (
        nullcontext(bench) if bench else bench_for(rig, port, cameras, listener, request.cube)
    )
    with chosen_bench as opened:
        return _run_on(opened, planner, request, listener)


def planned(request: RunRequest, listener: JobListener) -> RunRequest:
    """The same with its cube and plan, where those need no rig, to be shown before it is run."""
    request = with_cube(request, listener)
    if request.cube is None:
        return request
    to_solve = SolveRequest(request.cube, request.options, Planner(request.rig))
    return replace(request, plan=plan_solution(to_solve, listener))


def _run_on(
    bench: Bench, planner: Planner, request: RunRequest, listener: JobListener
) -> RunResult:
    cube, options, stopwatch = request.cube, request.options, Stopwatch()
    resumed = request.resumed.path if request.resume else None
    # What can be refused is planned first, so that nothing moves for a job that cannot be done.
    with stoppable(Phase.PLANNING):
        listener.entered(Phase.PLANNING)
        scheme = scheme_to_load(request, planner, len(bench.cameras), listener)
        attempts, plan = _Attempts(planner, options, scheme, listener), request.plan
        if plan and not (cube and attempts.is_goal(cube.apply(plan.moves))):
            raise InputError(
                "stale-plan", "This plan was made for another cube.", hint="Plan again."
            )
        if cube:
            validate(cube.colours)
            if plan or options.max_moves is not None or options.goal or options.first_colour:
                plan = attempts.plan(cube, planner.loaded, plan)
        listener.cancel.check()
    with connect(planner, bench, listener, stopwatch) as session:
        if cube and not plan:
            # The solver has loaded while the board booted, and the user has yet to load the cube.
            session.enter(Phase.PLANNING)
            plan = attempts.plan(cube, planner.loaded)
        session.load(_loading_prompt(request, scheme))
        if not request.dry_run:
            session.journal = RunJournal(request.rig, bench.port, options.goal, listener, resumed)
        if cube and plan:
            session.set_state(cube)
            attempts.make(session, plan)
        else:
            found = attempts.look(session, Phase.SCANNING)
            cube = found.cube
            attempts.solve_from(session, found)
        seen = attempts.check(session) if bench.cameras else None
        reached = seen is None or attempts.is_goal(seen)
        solved = reached and not bench.refutes(options.goal)
        if reached:
            session.finish()
    return RunResult(
        cube,
        tuple(attempts.plans),
        round(attempts.seconds, 3),
        seen,
        solved,
        bench.witness or ("camera" if seen else None),
        options.goal,
        session.is_timed,
        stopwatch.read(),
    )


class _Attempts:
    """A run's plans so far, and the seconds that they took."""

    def __init__(
        self, planner: Planner, options: SolverOptions, scheme: Scheme | None, listener: JobListener
    ) -> None:
        self._planner, self._options, self._listener = planner, options, listener
        self._scheme = in_english(scheme or WESTERN_SCHEME)
        self.plans: list[MotionPlan] = []
        self.seconds = 0.0

    def is_goal(self, cube: Cube) -> bool:
        return cube.has_pattern(goal_for(cube, self._options.goal))

    def plan(self, cube: Cube, start: RigState, given: MotionPlan | None = None) -> MotionPlan:
        request = SolveRequest(cube, self._options, self._planner, start)
        plan = given or plan_solution(request, self._listener)
        self._listener.planned(cube, plan)
        return plan

    def make(self, session: Session, plan: MotionPlan, after: MotionPlan | None = None) -> None:
        self.plans.append(after.then(plan) if after else plan)
        session.enter(Phase.TURNING)
        self.seconds += session.carry_out(plan, "Turning")

    def solve_from(self, session: Session, found: "RigScan") -> None:
        session.enter(Phase.PLANNING)
        self.seconds += found.seconds
        self.make(session, self.plan(found.as_left, session.rig_state), found.turning)

    def check(self, session: Session) -> Cube:
        """Look, and solve again, until the cube is right or no attempt is left."""
        while self._tries_again((found := self.look(session, Phase.CHECKING)).cube):
            aim = _aim_in_words(self._options.goal)
            self._listener.notice(f"The cube is not {aim}: a turn must have slipped. Trying again.")
            self.solve_from(session, found)
        return found.cube

    def look(self, session: Session, phase: Phase) -> "RigScan":
        # Imported here so that a run with no camera does not wait for OpenCV.
        from cuberig.pipeline.cameras.scan import scan_in_rig

        for last_try in (False, True):
            try:
                found = scan_in_rig(session, self._scheme, phase, self._goes_on)
            except ScanError as error:
                cause, hints = (
                    error.cause,
                    error.hints if error.code in _MISAIMED else (_CHECK_ALL,),
                )
                if not last_try:
                    self._listener.notice(f"{cause} Looking again.")
            else:
                session.set_state(found.as_left)
                return found
        session.clear_state()
        cause += f" The cube is not known to be {_aim_in_words(self._options.goal)}."
        raise RigError("rig-scan-failed", cause).add_hints(*hints)

    def _tries_again(self, cube: Cube) -> bool:
        return not self.is_goal(cube) and len(self.plans) < MOST_ATTEMPTS

    def _goes_on(self, cube: Cube, turns: Moves) -> bool:
        """Whether to solve from where a scan has left the cube, since undoing it gains nothing."""
        if not self._tries_again(cube):
            return False
        if not turns:
            return True
        if self._options.max_moves is not None:
            return False
        method = resolve_method(self._options, self._listener, cube.shape)
        at_once = SolverOptions(method, time_ms=0, threads=1, goal=self._options.goal)
        quiet = Listener(self._listener.cancel)
        return len(solve(SolveRequest(cube, at_once), quiet).moves) > _NEAR_TURNS


def _aim_in_words(goal: Cube | None) -> str:
    return "solved" if goal is None or goal.is_solved else "in the state asked for"


def _loading_prompt(request: RunRequest, scheme: Scheme | None) -> Prompt:
    # A stopped run may have left the cube any way round, so this request cannot be waived.
    reload = request.resume and request.rig.rotates_cube
    cube = "cube" if request.rig.shape.centres else request.rig.shape.name
    put = f"Take the {cube} out, and put it back" if reload else f"Put the {cube} in the rig"
    if request.cube and not request.cube.shape.centres:
        text = f"{put} with {grip(request.cube)}. The front is {request.rig.front}."
        return Prompt(Chore.LOAD, text, reload)
    if scheme is None:
        return Prompt(Chore.LOAD, f"{put}, any way round.", reload)
    top, front = scheme[Face.U.number], scheme[Face.F.number]
    text = f"{put} with the {top} centre on top and the {front} centre facing {request.rig.front}."
    return Prompt(Chore.LOAD, text, reload)
