"""Three simple searches, which try all 24 orientations of each cube. They suit up to 8 cubes."""

from collections.abc import Iterator

from cuberig.common.errors import CuberigError
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.placement import poses
from cuberig.solver.stack.puzzle import Puzzle, Stack

MAX_FRONTIER = 1_000_000


def _children(puzzle: Puzzle, stack: Stack, deadline: Deadline) -> Iterator[Stack]:
    """The stack with the next cube on it, in each way that repeats no colour."""
    deadline.tick()
    shown = {pair for sides in stack for pair in enumerate(sides)}
    for sides in poses(puzzle.cubes[len(stack)]):
        if shown.isdisjoint(enumerate(sides)):
            yield (*stack, sides)


def recursive(puzzle: Puzzle, deadline: Deadline, stack: Stack = ()) -> Iterator[Stack]:
    if len(stack) == len(puzzle.cubes):
        yield stack
    else:
        for child in _children(puzzle, stack, deadline):
            yield from recursive(puzzle, deadline, child)


def iterative(puzzle: Puzzle, deadline: Deadline) -> Iterator[Stack]:
    frontier: list[Stack] = [()]
    while frontier:
        stack = frontier.pop()
        if len(stack) == len(puzzle.cubes):
            yield stack
        else:
            frontier.extend(_children(puzzle, stack, deadline))


def breadth_first(puzzle: Puzzle, deadline: Deadline) -> Iterator[Stack]:
    level: list[Stack] = [()]
    for _ in puzzle.cubes:
        lower, level = level, []
        for stack in lower:
            level.extend(_children(puzzle, stack, deadline))
            if len(level) > MAX_FRONTIER:
                cause = f"Breadth-first search holds at most {MAX_FRONTIER:,} partial stacks."
                raise CuberigError("memory-limit", cause, hint="Use the graph method.")
    yield from level
