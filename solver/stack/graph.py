"""The opposite-face graph method.

Each pair of opposite faces is an edge between two colours. A stack hides one edge of each cube,
shows one at the front and back, and the third at the left and right. Each of the two sets that
show must touch every colour twice, so it is a 2-factor: cycles, each with two directions.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from cuberig.solver.stack.csp import Capacity, Edge, solutions
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.puzzle import Faces, Puzzle, Stack, colour_counts

# One edge of each cube.
Edges = tuple[Edge, ...]
# A cycle's cubes, each with its edge's colours in the direction of travel.
Cycle = dict[int, tuple[str, str]]


def stacks(puzzle: Puzzle, deadline: Deadline) -> Iterator[Stack]:
    for front_back, left_right in edge_pairs(puzzle.cubes, deadline):
        for fronts in _directed(front_back):
            for lefts in _directed(left_right):
                deadline.tick()
                yield tuple(fronts[cube] + lefts[cube] for cube in range(len(puzzle.cubes)))


def count(puzzle: Puzzle, deadline: Deadline) -> tuple[int, int]:
    """How many stacks there are, and how many up to symmetry, without enumerating them."""
    total = twice_the_classes = 0
    for pair in edge_pairs(puzzle.cubes, deadline):
        one, other = (2 ** sum(len(cycle) > 1 for cycle in _cycles(edges)) for edges in pair)
        total += one * other
        # A symmetry reverses all the cycles of a set, or exchanges the two sets.
        one, other = max(1, one // 2), max(1, other // 2)
        twice_the_classes += one * (other + (pair[0] == pair[1]))
    return total, twice_the_classes // 2


def edge_pairs(cubes: Sequence[Faces], deadline: Deadline) -> Iterator[tuple[Edges, Edges]]:
    """Each way to pick the front-back and left-right edges with no colour more than twice in one.

    There may be more colours than cubes. The hidden edges are chosen first, since they are the
    most constrained: a colour with only four faces, for example, can hide none.
    """
    edges = [[_edge(cube[n], cube[n + 1]) for n in (0, 2, 4)] for cube in cubes]
    counts = colour_counts(cubes)
    spare = len(counts) - len(cubes)
    hiding = {colour: Capacity(4, n - max(0, 4 - 4 * spare)) for colour, n in counts.items()}
    options = list(edges)

    # With six faces of each colour, the hidden set is like the other two. One cube's hidden edge
    # can then be fixed, and the sets exchanged afterwards, for a third of the work.
    pivot = next((n for n, cube in enumerate(edges) if len(set(cube)) == 3), None)
    exchangeable = False
    if pivot is not None and not spare and set(counts.values()) == {6}:
        exchangeable, options[pivot] = True, edges[pivot][:1]
        for colour in (colour for edge in edges[pivot][1:] for colour in edge):
            hiding[colour] = Capacity(hiding[colour].left - 1, 2)

    for hidden in solutions(options, hiding, deadline, report=True):
        shown = [_without(cube, edge) for cube, edge in zip(edges, hidden, strict=True)]
        for front_back in solutions(shown, dict.fromkeys(counts, Capacity(2, 2)), deadline):
            rest = zip(shown, front_back, strict=True)
            yield front_back, tuple(_without(cube, edge)[0] for cube, edge in rest)
            if exchangeable:
                yield from ((front_back, hidden), (hidden, front_back))


def _edge(one: str, other: str) -> Edge:
    return (one, other) if one <= other else (other, one)


def _without(edges: list[Edge], edge: Edge) -> list[Edge]:
    at = edges.index(edge)
    return edges[:at] + edges[at + 1 :]


def _cycles(edges: Edges) -> Iterator[Cycle]:
    cubes_at = defaultdict(set)
    for cube, edge in enumerate(edges):
        for colour in edge:
            cubes_at[colour].add(cube)
    for colour in list(cubes_at):
        cycle: Cycle = {}
        while cubes_at[colour]:
            cube = min(cubes_at[colour])
            one, other = edges[cube]
            cycle[cube] = (one, other) if one == colour else (other, one)
            cubes_at[one].discard(cube)
            cubes_at[other].discard(cube)
            colour = cycle[cube][1]
        if cycle:
            yield cycle


def _directed(edges: Edges) -> Iterator[Cycle]:
    """Every way to direct the edges so that each colour comes first once and second once."""
    ways = [
        [cycle, {cube: (b, a) for cube, (a, b) in cycle.items()}] if len(cycle) > 1 else [cycle]
        for cycle in _cycles(edges)
    ]
    for cycles in product(*ways):
        yield {cube: edge for cycle in cycles for cube, edge in cycle.items()}
