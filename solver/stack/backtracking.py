"""Three plain searches, which try all 24 orientations of each cube. They suit up to 8 cubes."""

from collections.abc import Iterator

from cuberig.common.errors import CuberigError
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.placement import poses
from cuberig.solver.stack.puzzle import Puzzle, Stack

MOST_PART_STACKS = 1_000_000


def _taller(puzzle: Puzzle, stack: Stack, clock: Deadline) -> Iterator[Stack]:
    """The stack with the next cube on it, in each way that repeats no colour."""
    clock.tick()
    shown = {pair for sides in stack for pair in enumerate(sides)}
    for sides in poses(puzzle.cubes[len(stack)]):
        if shown.isdisjoint(enumerate(sides)):
            yield (*stack, sides)


def recursive(puzzle: Puzzle, clock: Deadline, stack: Stack = ()) -> Iterator[Stack]:
    if len(stack) == len(puzzle.cubes):
        yield stack
    else:
        for taller in _taller(puzzle, stack, clock):
            yield from recursive(puzzle, clock, taller)


def iterative(puzzle: Puzzle, clock: Deadline) -> Iterator[Stack]:
    untried: list[Stack] = [()]
    while untried:
        stack = untried.pop()
        if len(stack) == len(puzzle.cubes):
            yield stack
        else:
            untried.extend(_taller(puzzle, stack, clock))


def breadth_first(puzzle: Puzzle, clock: Deadline) -> Iterator[Stack]:
    level: list[Stack] = [()]
    for _ in puzzle.cubes:
        lower, level = level, []
        for stack in lower:
            level.extend(_taller(puzzle, stack, clock))
            if len(level) > MOST_PART_STACKS:
                raise CuberigError(
                    "memory-limit",
                    f"Breadth-first search holds at most {MOST_PART_STACKS:,} part-built stacks, "
                    "and stopped before it had an answer. Use the graph method.",
                )
    yield from level
