"""The inner loop of the graph method. It runs as it stands, or compiled by Numba.

Each edge is to be left (0) or taken (1), and belongs to three groups: its cube and the colours at
its two ends. `room[2 * group + value]` is how many more of a group's edges may get that value.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from cuberig.solver.stack.deadline import Deadline

OPEN = -1
FOUND, PAUSED, FINISHED = range(3)


def advance(
    groups: Any,
    starts: Any,
    members: Any,
    room: Any,
    values: Any,
    trail: Any,
    guesses: Any,
    cursor: Any,
    pull: Any,
    most_guesses: int,
) -> int:
    """Search on from where the last call stopped. The arguments are lists or arrays.

    `trail` holds the edges that have a value, in order, and `guesses` the places in it of those
    that were guessed, first as 1 and then as 0. `cursor` holds how much of the trail is counted
    in `room`, its length, the number of guesses, and whether the last call found a choice.
    """
    counted, length, depth, stuck = cursor[0], cursor[1], cursor[2], cursor[3] == 1
    while True:
        # A group with no room for one value forces the other on the rest of its edges.
        while counted < length and not stuck:
            edge = trail[counted]
            counted += 1
            value = values[edge]
            for end in range(3 * edge, 3 * edge + 3):
                group = groups[end]
                room[2 * group + value] -= 1
                if room[2 * group + value] < 0:
                    stuck = True
                elif room[2 * group + value] == 0:
                    for other in members[starts[group] : starts[group + 1]]:
                        if values[other] == OPEN:
                            values[other] = 1 - value
                            trail[length] = other
                            length += 1

        if stuck:
            while depth > 0 and values[trail[guesses[depth - 1]]] == 0:
                depth -= 1
            if depth == 0:
                return FINISHED
            place = guesses[depth - 1]
            for edge in trail[place:counted]:
                for end in range(3 * edge, 3 * edge + 3):
                    room[2 * groups[end] + values[edge]] += 1
            for edge in trail[place:length]:
                values[edge] = OPEN
            values[trail[place]] = 0
            counted, length, stuck = place, place + 1, False
            continue

        found = length == len(values)
        if found or most_guesses == 0:
            cursor[0], cursor[1], cursor[2], cursor[3] = counted, length, depth, found
            return FOUND if found else PAUSED

        # Guess the edge that forces the most whichever way it goes. A value pulls hard on a group
        # that has little room for it and many edges that would then be forced.
        for at in range(0, len(room), 2):
            leave, take = room[at], room[at + 1]
            if leave and take:
                pull[at], pull[at + 1] = take / (leave * leave), leave / (take * take)
        best, best_score = 0, -1.0
        for edge in range(len(values)):
            if values[edge] == OPEN:
                a, b, c = 2 * groups[3 * edge], 2 * groups[3 * edge + 1], 2 * groups[3 * edge + 2]
                score = (pull[a] + pull[b] + pull[c]) * (pull[a + 1] + pull[b + 1] + pull[c + 1])
                if score > best_score:
                    best, best_score = edge, score
        values[best], trail[length], guesses[depth] = 1, best, length
        length += 1
        depth += 1
        most_guesses -= 1


# Two opposite faces of a cube, in sorted order.
Edge = tuple[str, str]

# The guesses made between looks at the clock. Loading Numba takes as long as some 10,000
# interpreted guesses, so a search is compiled only once it has shown that it is no small one.
_INTERPRETED_GUESSES, _COMPILED_GUESSES = 100, 20_000
_GUESSES_BEFORE_COMPILING = 10_000


class Limit(NamedTuple):
    """The most faces of one colour that may be on the edges left, and on the edges taken."""

    left: int
    taken: int


class _State(NamedTuple):
    """The arguments of `advance`."""

    groups: Any
    starts: Any
    members: Any
    room: Any
    values: Any
    trail: Any
    guesses: Any
    cursor: Any
    pull: Any


def choices(
    cubes: Sequence[Sequence[Edge]],
    limits: Mapping[str, Limit],
    clock: Deadline,
    report: bool = False,
) -> Iterator[tuple[Edge, ...]]:
    """Each choice once, even where a cube has two edges alike. `report` tells the share done."""
    state = _start(cubes, limits)
    if state is None:
        return
    edges = [edge for cube in cubes for edge in cube]
    kernel: Callable[..., int] = advance
    batch, spent = _INTERPRETED_GUESSES, 0
    while (outcome := kernel(*state, batch)) != FINISHED:
        clock.tick(_share_done(state) if report else None)
        if outcome == FOUND:
            yield tuple(edge for edge, value in zip(edges, state.values, strict=True) if value)
        elif kernel is advance:
            spent += batch
            is_loaded = _compiled.cache_info().currsize
            # A search that seems nearly over is given longer, but the share is only a guess.
            is_long = spent >= _GUESSES_BEFORE_COMPILING * (1 + _share_done(state))
            if (is_loaded or is_long) and (compiled := _compiled()):
                kernel, state, batch = compiled, _as_arrays(state), _COMPILED_GUESSES


def _start(cubes: Sequence[Sequence[Edge]], limits: Mapping[str, Limit]) -> _State | None:
    """None if the limits cannot be met."""
    group_of = {colour: len(cubes) + number for number, colour in enumerate(limits)}
    groups = [
        group
        for number, cube in enumerate(cubes)
        for one, other in cube
        for group in (number, group_of[one], group_of[other])
    ]
    room = [n for limit in (*((len(c) - 1, 1) for c in cubes), *limits.values()) for n in limit]
    if min(room) < 0:
        return None
    members: list[list[int]] = [[] for _ in range(len(room) // 2)]
    for end, group in enumerate(groups):
        members[group].append(end // 3)

    # An edge that repeats an earlier one of its cube is never taken.
    values = [0 if edge in cube[:n] else OPEN for cube in cubes for n, edge in enumerate(cube)]
    for end, group in enumerate(groups):
        for value in (0, 1):
            if room[2 * group + value] == 0 and values[end // 3] == OPEN:
                values[end // 3] = 1 - value
    trail = [edge for edge, value in enumerate(values) if value != OPEN]
    return _State(
        groups,
        starts=[0, *accumulate(map(len, members))],
        members=[edge for group in members for edge in group],
        room=room,
        values=values,
        trail=trail + [0] * (len(values) - len(trail)),
        guesses=[0] * len(values),
        cursor=[0, len(trail), 0, 0],
        pull=[0.0] * len(room),
    )


def _share_done(state: _State) -> float:
    """A rough figure: it takes the two values of each guess to be equally much work."""
    path = (state.values[state.trail[place]] for place in state.guesses[: state.cursor[2]])
    return sum(0.5**depth for depth, value in enumerate(path, 1) if value == 0)


def _as_arrays(state: _State) -> _State:
    import numpy as np

    kinds = [np.uint32] * 3 + [np.int32] * 2 + [np.uint32, np.int64, np.int64, np.float32]
    return _State(*(np.array(part, kind) for part, kind in zip(state, kinds, strict=True)))


@cache
def _compiled() -> Callable[..., int] | None:
    try:
        from numba import njit
    except ImportError:
        return None
    # Numba refuses to cache when it finds no folder that it may write to.
    with suppress(RuntimeError):
        return njit(cache=True, nogil=True, error_model="numpy")(advance)
    return njit(nogil=True, error_model="numpy")(advance)
