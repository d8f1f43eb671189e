"""From a cube to the moves that solve it, by either method."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from cuberig.common.errors import CuberigError, InputError, ReplayError
from cuberig.pipeline.listener import JobListener
from cuberig.solver.layered.solver import LayeredSolution, solve_layered
from cuberig.solver.model.colours import WESTERN_SCHEME, face_of_colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import relative_to
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.validation import validate

if TYPE_CHECKING:
    from cuberig.solver.twophase.move_costs import RigGraph

MOST_TIME_MS = 24 * 60 * 60 * 1000
MOST_MOVES = 1000
MOST_THREADS = 1024


class Method(StrEnum):
    FAST = "fast"
    LAYERED = "layered"


@dataclass(frozen=True)
class SolverOptions:
    """None leaves a choice to cuberig. With no `goal`, the goal is the solved cube.

    `max_moves` alone stops at the first solution that short, and `time_ms` is spent improving.
    A `first_colour` implies the layered method.
    """

    method: Method | None = None
    first_colour: str | None = None
    time_ms: int | None = None
    max_moves: int | None = None
    threads: int | None = None
    goal: Cube | None = None

    def __post_init__(self) -> None:
        if self.method == Method.FAST and self.first_colour is not None:
            raise InputError(
                "usage", "Only the layered method has a first layer. Leave out one of the two."
            )
        for name, value, least, most in (
            ("time in milliseconds", self.time_ms, 0, MOST_TIME_MS),
            ("limit on moves", self.max_moves, 0, MOST_MOVES),
            ("number of threads", self.threads, 1, MOST_THREADS),
        ):
            if value is not None and not least <= value <= most:
                raise InputError("usage", f"The {name} must be from {least} to {most:,}.")


@dataclass(frozen=True)
class SolveResult:
    """`moves` take `cube` to the goal. `layered` has the stages, if that was the method.

    They are the best that was found even if they miss a limit, which `limit_error` then explains.
    """

    cube: Cube
    moves: Moves
    method: Method
    layered: LayeredSolution | None = None
    limit_error: CuberigError | None = None


class SolvingInterrupted(KeyboardInterrupt):
    """The search was stopped, and `solution` is the best that it had found."""

    def __init__(self, solution: SolveResult) -> None:
        super().__init__()
        self.solution = solution


def resolve_method(options: SolverOptions, listener: JobListener) -> SolverOptions:
    """The same, with the method that will be used. The watcher hears if that is a fallback."""
    from cuberig.pipeline.tables import fast_solver_fault

    if options.method == Method.LAYERED or options.first_colour is not None:
        return replace(options, method=Method.LAYERED)
    if fault := fast_solver_fault():
        listener.notice(f"{fault}, so cuberig is using the layered solver.")
    return replace(options, method=Method.LAYERED if fault else Method.FAST)


def find_solution(
    cube: Cube,
    options: SolverOptions | None = None,
    listener: JobListener | None = None,
    mechanics: "RigGraph | None" = None,
) -> SolveResult:
    """A solution that has been replayed on the model: short or, given `mechanics`, quick.

    The fast method's first use builds its tables, and tells the watcher how that is going.
    """
    listener = listener or JobListener()
    options = resolve_method(options or SolverOptions(), listener)
    task = cube
    if options.goal:
        task = relative_to(validate(options.goal.colours), validate(cube.colours))
        if options.goal.scheme not in (WESTERN_SCHEME, cube.scheme):
            listener.notice(
                "The goal's centres differ from the cube's, so each of its colours is taken to "
                "mean the cube's centre on the same side."
            )
    if options.method == Method.LAYERED:
        colour = options.first_colour
        stages = solve_layered(
            task, None if colour is None else face_of_colour(colour, cube.scheme)
        )
        return _replayed(SolveResult(cube, stages.moves, Method.LAYERED, stages), options)

    from cuberig.pipeline.tables import ready_tables
    from cuberig.solver.twophase.search import Limits, SearchInterrupted, solve_fast

    seconds = None if options.time_ms is None else options.time_ms / 1000
    limits = Limits(seconds, options.max_moves, options.threads)
    try:
        moves = solve_fast(
            ready_tables(listener), task, limits, mechanics, listener.raise_if_stopped
        )
    except SearchInterrupted as stop:
        solution = _replayed(SolveResult(cube, stop.moves, Method.FAST), options)
        raise SolvingInterrupted(solution) from None
    return _replayed(SolveResult(cube, moves, Method.FAST), options)


def _replayed(solution: SolveResult, options: SolverOptions) -> SolveResult:
    cube, turns = solution.cube, len(solution.moves)
    if cube.apply(solution.moves).facelets != (options.goal or Cube()).facelets:
        raise ReplayError("solution", cube.facelets)
    if options.max_moves is None or turns <= options.max_moves:
        return solution
    remedy = "more time" if solution.method == Method.FAST else "use the fast method"
    message = (
        f"No solution within the limit of {options.max_moves} was found: the best has {turns} "
        f"{'turn' if turns == 1 else 'turns'}. Allow more moves, or {remedy}."
    )
    return replace(solution, limit_error=CuberigError("limit-not-met", message))
