"""Find a stack, all of them, their number, or the reason that there is none.

Every function raises `TimeUpError` if its deadline passes before it has an answer.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from cuberig.common.errors import CuberigError, ReplayError
from cuberig.solver.stack import backtracking, graph
from cuberig.solver.stack.deadline import Deadline, TimeUpError
from cuberig.solver.stack.placement import placements, poses
from cuberig.solver.stack.puzzle import Puzzle, Stack, is_right, symmetries

MOST_LISTED = 100_000
# Up to this many cubes the whole search is quick, so extra results are computed by default.
SMALL = 8
_MOST_COMPARED = 2000


class StackMethod(StrEnum):
    GRAPH = "graph"
    RECURSIVE = "recursive"
    ITERATIVE = "iterative"
    BREADTH_FIRST = "breadth-first"


_SEARCHES: dict[StackMethod, Callable[[Puzzle, Deadline], Iterator[Stack]]] = {
    StackMethod.GRAPH: graph.stacks,
    StackMethod.RECURSIVE: backtracking.recursive,
    StackMethod.ITERATIVE: backtracking.iterative,
    StackMethod.BREADTH_FIRST: backtracking.breadth_first,
}


class Counts(NamedTuple):
    """The number of stacks whose visible sides differ, and of their symmetry classes."""

    stacks: int
    up_to_symmetry: int


def each_stack(
    puzzle: Puzzle, method: StackMethod = StackMethod.GRAPH, deadline: Deadline | None = None
) -> Iterator[Stack]:
    """Every stack whose visible sides differ, each checked against the cubes as it is found."""
    possible = [poses(cube) for cube in puzzle.cubes]
    for stack in _SEARCHES[method](puzzle, deadline or Deadline()):
        if not is_right(stack) or any(s not in p for s, p in zip(stack, possible, strict=True)):
            raise ReplayError("stack", " ".join(",".join(cube) for cube in puzzle.cubes))
        yield stack


def find_stack(
    puzzle: Puzzle, method: StackMethod = StackMethod.GRAPH, deadline: Deadline | None = None
) -> Stack | None:
    """Of `some_stacks`, the one with the fewest hand turns. None if the puzzle has no solution."""
    if is_right(as_entered := tuple(cube[:4] for cube in puzzle.cubes)):
        return as_entered
    found = some_stacks(puzzle, method, deadline)
    return min(found, key=lambda stack: (hand_turns(puzzle, stack), stack), default=None)


def some_stacks(
    puzzle: Puzzle, method: StackMethod = StackMethod.GRAPH, deadline: Deadline | None = None
) -> list[Stack]:
    """Stacks to choose among: a small puzzle's first 2,000, or a large one's first.

    That first one comes with its symmetries. A puzzle with no solution has none.
    """
    search = each_stack(puzzle, method, deadline)
    if (first := next(search, None)) is None:
        return []
    found = list(symmetries(first))
    if len(puzzle.cubes) <= SMALL:
        with suppress(TimeUpError):
            found.extend(islice(search, _MOST_COMPARED))
    return list(dict.fromkeys(found))


def all_stacks(
    puzzle: Puzzle,
    method: StackMethod = StackMethod.GRAPH,
    deadline: Deadline | None = None,
    up_to_symmetry: bool = False,
) -> list[Stack]:
    """Every stack, or one of each symmetry class, sorted by the number of hand turns."""

    def effort(stack: Stack) -> tuple[int, Stack]:
        return hand_turns(puzzle, stack), stack

    found = list(islice(each_stack(puzzle, method, deadline), MOST_LISTED + 1))
    if len(found) > MOST_LISTED:
        cause = f"There are more than {MOST_LISTED:,} stacks, too many to list."
        raise CuberigError("too-many-stacks", cause, hint="Count them.")
    if up_to_symmetry:
        found = [min(symmetries(stack), key=effort) for stack in found if _is_canonical(stack)]
    return sorted(found, key=effort)


def count_stacks(
    puzzle: Puzzle, method: StackMethod = StackMethod.GRAPH, deadline: Deadline | None = None
) -> Counts:
    if method is StackMethod.GRAPH:
        return Counts(*graph.count(puzzle, deadline or Deadline()))
    total = classes = 0
    for stack in each_stack(puzzle, method, deadline):
        total += 1
        classes += _is_canonical(stack)
    return Counts(total, classes)


def minimal_unsolvable_subset(puzzle: Puzzle, deadline: Deadline | None = None) -> tuple[int, ...]:
    """Indices of cubes that cannot be stacked together, found by a deletion filter.

    Without any one of them the others can be stacked. It is empty if the puzzle has a solution.
    """
    deadline = deadline or Deadline()

    def can_stack(numbers: list[int]) -> bool:
        return any(graph.edge_pairs([puzzle.cubes[n] for n in numbers], deadline))

    subset = list(range(len(puzzle.cubes)))
    if can_stack(subset):
        return ()
    for number in range(len(puzzle.cubes)):
        if not can_stack(others := [n for n in subset if n != number]):
            subset = others
    return tuple(subset)


def hand_turns(puzzle: Puzzle, stack: Stack) -> int:
    return sum(len(placement.orientation.rotations) for placement in placements(puzzle, stack))


def _is_canonical(stack: Stack) -> bool:
    return stack == min(symmetries(stack))
