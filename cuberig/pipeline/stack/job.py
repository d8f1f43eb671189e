"""The stack job: read the cubes, search, and build the stack on a rig if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cuberig.common.cancel import Cancelled
from cuberig.common.errors import CuberigError
from cuberig.pipeline.listener import JobListener
from cuberig.solver.model.moves import Moves
from cuberig.solver.stack import solve
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.puzzle import Puzzle, Stack
from cuberig.solver.stack.solve import Counts, StackMethod

if TYPE_CHECKING:
    from cuberig.pipeline.bench import Bench
    from cuberig.robot.mechanisms.base import Rig


@dataclass(frozen=True)
class StackRequest:
    """The cubes are a `puzzle`, or so many `cubes` to be read from `photos` or by a `camera`.

    The simulated camera looks at whichever are given. Where `count` or `obstacle` is None, it is
    worked out only for a puzzle that is small enough for that to be quick.
    """

    puzzle: Puzzle | None = None
    photos: Sequence[Path] = ()
    camera: str | None = None
    cubes: int | None = None
    timeout: float | None = None
    method: StackMethod = StackMethod.GRAPH
    time_ms: int | None = None
    list_all: bool = False
    up_to_symmetry: bool = False
    count: bool | None = False
    obstacle: bool | None = False
    rig: "Rig | None" = None
    port: str = ""


@dataclass(frozen=True)
class StackRun:
    """What a rig did: the rotations into the poses, and the time that it moved for.

    `checked_by` says who vouches for `solved`. Where it is None, that means only that the
    controller finished every action.
    """

    moves: Moves
    seconds: float
    solved: bool
    checked_by: str | None


@dataclass
class StackResult:
    """What was known when the search ended, or an `error` cut it short. None is not known."""

    puzzle: Puzzle
    solvable: bool | None = None
    stacks: list[Stack] = field(default_factory=list)
    counts: Counts | None = None
    obstacle: tuple[int, ...] = ()
    error: CuberigError | None = None
    run: StackRun | None = None


def stack(
    request: StackRequest, listener: JobListener, bench: "Bench | None" = None
) -> StackResult:
    """A `bench` takes the place of the request's rig, port and camera."""
    if request.rig or bench:
        from cuberig.pipeline.stack.run import run_stack

        result = run_stack(request, listener, bench)
        if result.run:
            return result
    else:
        result = StackResult(puzzle_of(request, listener))
    try:
        _search(request, Deadline(request.time_ms, listener), result)
    except Cancelled:
        result.error = CuberigError("stopped", "Stopped before the search had finished.")
    except CuberigError as error:
        result.error = error
    return result


def puzzle_of(request: StackRequest, listener: JobListener) -> Puzzle:
    if request.puzzle:
        return request.puzzle
    # Imported here so that typed cubes do not wait for OpenCV.
    from cuberig.pipeline.stack.scan import scan_by_hand

    return scan_by_hand(request, listener)


def _search(request: StackRequest, deadline: Deadline, result: StackResult) -> None:
    puzzle, method = result.puzzle, request.method

    def is_wanted(choice: bool | None) -> bool:
        return len(puzzle.cubes) <= solve.SMALL if choice is None else choice

    found = solve.find_stack(puzzle, method, deadline)
    result.solvable, result.stacks = bool(found), [found] if found else []
    if is_wanted(request.count):
        result.counts = solve.count_stacks(puzzle, method, deadline) if found else Counts(0, 0)
    if found and request.list_all:
        result.stacks = solve.all_stacks(puzzle, method, deadline, request.up_to_symmetry)
    if not found and is_wanted(request.obstacle):
        result.obstacle = solve.minimal_unsolvable_subset(puzzle, deadline)
