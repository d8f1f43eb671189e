"""The constraint solver of the graph method: backtracking with forward checking.

Each edge is a Boolean variable, left (0) or taken (1). It is in three cardinality constraints:
those of its cube and of the colours at its ends. `advance` runs interpreted, or compiled by Numba.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from cuberig.solver.stack.deadline import Deadline

UNSET = -1
FOUND, PAUSED, FINISHED = range(3)

# Decisions between checks of the deadline.
_INTERPRETED_BATCH, _COMPILED_BATCH = 100, 20_000
# Loading Numba takes as long as this many interpreted decisions, so small searches do without.
_DECISIONS_BEFORE_COMPILING = 10_000

# Two opposite faces of a cube, in sorted order.
Edge = tuple[str, str]


class Capacity(NamedTuple):
    """The most faces of one colour that may be on the edges left, and on the edges taken."""

    left: int
    taken: int


class _SearchState(NamedTuple):
    """Flat lists, or arrays once the search is compiled."""

    constraints: Any  # Three for each edge.
    starts: Any  # Where each constraint's edges begin in `members`.
    members: Any
    capacity: Any  # [2 * constraint + value]: how many more of its edges may get that value.
    values: Any
    trail: Any  # The assigned edges, in order.
    decisions: Any  # The trail's positions that were branched on, first as 1 and then as 0.
    cursor: Any  # The trail's propagated and total lengths, the depth, and 1 after a solution.
    weight: Any  # Branching weights, indexed like `capacity`.


def advance(state: _SearchState, max_decisions: int) -> int:
    """Resume the search until the next solution, or for at most this many decisions."""
    constraints, starts, members, capacity, values, trail, decisions, cursor, weight = state
    propagated, length, depth, conflict = cursor[0], cursor[1], cursor[2], cursor[3] == 1
    while True:
        # A constraint with no capacity for one value forces the other on its remaining edges.
        while propagated < length and not conflict:
            edge = trail[propagated]
            propagated += 1
            value = values[edge]
            for end in range(3 * edge, 3 * edge + 3):
                constraint = constraints[end]
                capacity[2 * constraint + value] -= 1
                if capacity[2 * constraint + value] < 0:
                    conflict = True
                elif capacity[2 * constraint + value] == 0:
                    for other in members[starts[constraint] : starts[constraint + 1]]:
                        if values[other] == UNSET:
                            values[other] = 1 - value
                            trail[length] = other
                            length += 1

        if conflict:
            while depth > 0 and values[trail[decisions[depth - 1]]] == 0:
                depth -= 1
            if depth == 0:
                return FINISHED
            mark = decisions[depth - 1]
            for edge in trail[mark:propagated]:
                for end in range(3 * edge, 3 * edge + 3):
                    capacity[2 * constraints[end] + values[edge]] += 1
            for edge in trail[mark:length]:
                values[edge] = UNSET
            values[trail[mark]] = 0
            propagated, length, conflict = mark, mark + 1, False
            continue

        found = length == len(values)
        if found or max_decisions == 0:
            cursor[0], cursor[1], cursor[2], cursor[3] = propagated, length, depth, found
            return FOUND if found else PAUSED

        # Branch on the edge that propagates most in both branches. A value weighs heavily where
        # a constraint has little capacity for it, and many edges that would then be forced.
        for at in range(0, len(capacity), 2):
            leave, take = capacity[at], capacity[at + 1]
            if leave and take:
                weight[at], weight[at + 1] = take / (leave * leave), leave / (take * take)
        best, best_score = 0, -1.0
        for edge in range(len(values)):
            if values[edge] == UNSET:
                at = 3 * edge
                a, b, c = 2 * constraints[at], 2 * constraints[at + 1], 2 * constraints[at + 2]
                score = weight[a] + weight[b] + weight[c]
                score *= weight[a + 1] + weight[b + 1] + weight[c + 1]
                if score > best_score:
                    best, best_score = edge, score
        values[best], trail[length], decisions[depth] = 1, best, length
        length += 1
        depth += 1
        max_decisions -= 1


def solutions(
    cubes: Sequence[Sequence[Edge]],
    limits: Mapping[str, Capacity],
    deadline: Deadline,
    report: bool = False,
) -> Iterator[tuple[Edge, ...]]:
    """Each distinct way to take one edge of every cube within the limits."""
    state = _initial_state(cubes, limits)
    if state is None:
        return
    edges = [edge for cube in cubes for edge in cube]
    resume: Callable[..., int] = advance
    batch, spent = _INTERPRETED_BATCH, 0
    while (outcome := resume(state, batch)) != FINISHED:
        deadline.tick(_fraction_done(state) if report else None)
        if outcome == FOUND:
            yield tuple(edge for edge, value in zip(edges, state.values, strict=True) if value)
        elif resume is advance:
            spent += batch
            is_loaded = _compiled.cache_info().currsize
            # A search that seems nearly over is given longer, but that is only an estimate.
            is_long = spent >= _DECISIONS_BEFORE_COMPILING * (1 + _fraction_done(state))
            if (is_loaded or is_long) and (compiled := _compiled()):
                resume, state, batch = compiled, _as_arrays(state), _COMPILED_BATCH


def _initial_state(
    cubes: Sequence[Sequence[Edge]], limits: Mapping[str, Capacity]
) -> _SearchState | None:
    """The state before any decision, or None if the limits cannot be met."""
    constraint_of = {colour: len(cubes) + number for number, colour in enumerate(limits)}
    constraints = [
        constraint
        for number, cube in enumerate(cubes)
        for one, other in cube
        for constraint in (number, constraint_of[one], constraint_of[other])
    ]
    capacity = [n for limit in (*((len(c) - 1, 1) for c in cubes), *limits.values()) for n in limit]
    if min(capacity) < 0:
        return None
    members: list[list[int]] = [[] for _ in range(len(capacity) // 2)]
    for end, constraint in enumerate(constraints):
        members[constraint].append(end // 3)

    # An edge that repeats an earlier one of its cube is never taken.
    values = [0 if edge in cube[:n] else UNSET for cube in cubes for n, edge in enumerate(cube)]
    for end, constraint in enumerate(constraints):
        for value in (0, 1):
            if capacity[2 * constraint + value] == 0 and values[end // 3] == UNSET:
                values[end // 3] = 1 - value
    trail = [edge for edge, value in enumerate(values) if value != UNSET]
    return _SearchState(
        constraints,
        starts=[0, *accumulate(map(len, members))],
        members=[edge for constraint in members for edge in constraint],
        capacity=capacity,
        values=values,
        trail=trail + [0] * (len(values) - len(trail)),
        decisions=[0] * len(values),
        cursor=[0, len(trail), 0, 0],
        weight=[0.0] * len(capacity),
    )


def _fraction_done(state: _SearchState) -> float:
    """A rough estimate, which assumes that both branches of a decision are equal work."""
    path = (state.values[state.trail[mark]] for mark in state.decisions[: state.cursor[2]])
    return sum(0.5**depth for depth, value in enumerate(path, 1) if value == 0)


def _as_arrays(state: _SearchState) -> _SearchState:
    import numpy as np

    dtypes = [np.uint32] * 3 + [np.int32] * 2 + [np.uint32, np.int64, np.int64, np.float32]
    return _SearchState(*(np.array(part, dtype) for part, dtype in zip(state, dtypes, strict=True)))


@cache
def _compiled() -> Callable[..., int] | None:
    try:
        from cuberig.solver.jit import kernel
    except ImportError:
        return None
    return kernel(advance)
