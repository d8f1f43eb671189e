"""The solve job: from a cube to the moves that solve it and, given a rig, to its actions."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from cuberig.common.cancel import Cancelled
from cuberig.common.errors import CuberigError, InputError, ReplayError
from cuberig.common.progress import Listener
from cuberig.common.words import counted, listed
from cuberig.pipeline.warmup import WARM_UPS
from cuberig.solver.layered.solver import LayeredSolution
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import relative_to
from cuberig.solver.model.geometry import THREE, Shape
from cuberig.solver.model.goals import goal_for
from cuberig.solver.model.legend import face_of_colour, in_english
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.validation import validate
from cuberig.solver.problem import Limits, Problem, Start
from cuberig.solver.registry import FAST, LAYERED, SOLVERS, load_solver

if TYPE_CHECKING:
    from cuberig.robot.planning.planner import MotionPlan, Planner, RigState

MOST_TIME_MS = 24 * 60 * 60 * 1000
MOST_MOVES = 1000
MOST_THREADS = 1024


@dataclass(frozen=True)
class SolverOptions:
    """None leaves a choice to cuberig. With no `goal`, the goal is the solved cube.

    `max_moves` alone stops at the first solution that short, and `time_ms` is spent improving.
    A `first_colour` implies the layered method.
    """

    method: str | None = None
    first_colour: str | None = None
    time_ms: int | None = None
    max_moves: int | None = None
    threads: int | None = None
    goal: Cube | None = None

    def __post_init__(self) -> None:
        if self.method not in (None, *SOLVERS):
            cause = f"There is no method {self.method!r}."
            raise InputError("usage", cause, hint=f"Use {listed(SOLVERS, 'or')}.")
        if self.method not in (None, LAYERED) and self.first_colour is not None:
            cause = "Only the layered method has a first layer."
            raise InputError("usage", cause, hint="Leave out one of the two.")
        for name, value, least, most in (
            ("time in milliseconds", self.time_ms, 0, MOST_TIME_MS),
            ("limit on moves", self.max_moves, 0, MOST_MOVES),
            ("number of threads", self.threads, 1, MOST_THREADS),
        ):
            if value is not None and not least <= value <= most:
                raise InputError("usage", f"The {name} must be from {least} to {most:,}.")

    @property
    def chosen_method(self) -> str:
        return self.method or (FAST if self.first_colour is None else LAYERED)


@dataclass(frozen=True)
class SolveRequest:
    """With a `planner`, the aim is its rig's least time from `start`, and not the fewest turns."""

    cube: Cube
    options: SolverOptions = field(default_factory=SolverOptions)
    planner: "Planner | None" = None
    start: "RigState | None" = None


@dataclass(frozen=True)
class SolveResult:
    """`moves` take `cube` to the goal. `layered` has the stages, if that was the method.

    They are the best that was found, even if the search `was_cancelled` or missed a limit.
    """

    cube: Cube
    moves: Moves
    method: str
    layered: LayeredSolution | None
    plan: "MotionPlan | None"
    limit_error: CuberigError | None
    was_cancelled: bool

    def complete(self) -> Self:
        """Raise unless this is what was asked for. No rig makes any other."""
        if self.was_cancelled:
            raise Cancelled
        if self.limit_error:
            raise self.limit_error
        return self


def solve(request: SolveRequest, listener: Listener | None = None) -> SolveResult:
    """A solution that has been replayed on the model. A solver's first use may build tables."""
    listener = listener or Listener()
    cube, planner, options = request.cube, request.planner, request.options
    if planner:
        planner.rig.require_size(cube)
    method, goal = resolve_method(options, listener, cube.shape), goal_for(cube, options.goal)
    seconds = None if options.time_ms is None else options.time_ms / 1000
    colour = options.first_colour
    problem = Problem(
        cube if options.goal is None else _relative_to_goal(cube, options.goal, listener),
        Limits(seconds, options.max_moves, options.threads),
        planner.graph if planner else None,
        planner.start_in_graph(request.start) if planner else Start(),
        None if colour is None else face_of_colour(colour, cube.scheme),
    )
    moves, layered, steps = load_solver(method, cube.shape).solve(problem, listener)
    if not cube.apply(moves).has_pattern(goal):
        raise ReplayError("solution", cube.facelets)
    plan = planner.plan(cube, moves, request.start, steps) if planner else None
    missed = _limit_error(len(moves), options.max_moves, method, cube.shape)
    return SolveResult(cube, moves, method, layered, plan, missed, listener.cancel.is_cancelled)


def plan_solution(request: SolveRequest, listener: Listener | None = None) -> "MotionPlan":
    """For a request that has a planner: the quickest plan found, for its rig to make."""
    plan = solve(request, listener).complete().plan
    assert plan is not None
    return plan


def warm_up(
    options: SolverOptions,
    planner: "Planner | None" = None,
    beside_vision: bool = True,
    shape: Shape = THREE,
) -> None:
    """Start to load what such a solve needs, and return at once. A rig has its own `shape`."""
    shape = planner.rig.shape if planner else shape
    WARM_UPS[options.chosen_method, shape].start(planner, beside_vision)


def resolve_method(options: SolverOptions, listener: Listener, shape: Shape) -> str:
    """The method that will be used. The listener hears if that is a fallback."""
    method = options.chosen_method
    WARM_UPS[method, shape].wait(listener)
    try:
        load_solver(method, shape)
    except CuberigError as error:
        listener.notice(f"{error.cause} cuberig is using the layered solver.")
        return LAYERED
    return method


def _relative_to_goal(cube: Cube, goal: Cube, listener: Listener) -> Cube:
    """The cube that is solved by the same moves as take `cube` to the `goal`."""
    aim = goal_for(validate(cube.colours), validate(goal.colours))
    if not cube.shape.centres:
        if aim.is_solved and not goal.is_solved:
            listener.notice("That pattern moves no corners, so on a 2x2 it is the solved cube.")
    elif in_english(goal.scheme) not in (WESTERN_SCHEME, in_english(cube.scheme)):
        listener.notice(
            "The goal's centres differ from the cube's, so each of its colours is taken to "
            "mean the cube's centre on the same side."
        )
    return relative_to(aim, cube)


def _limit_error(turns: int, limit: int | None, method: str, shape: Shape) -> CuberigError | None:
    if limit is None or turns <= limit:
        return None
    cause = f"The best solution found has {counted(turns, 'turn')}, over the limit of {limit}."
    hint = f"Allow more moves, or {'use the fast method' if method == LAYERED else 'more time'}."
    if method == FAST and not shape.centres:
        hint = "No solution is shorter, so allow more moves."
    return CuberigError("limit-not-met", cause, hint=hint)
