"""Tables of how many turns a pair of coordinates is from solved.

A row is a class of values that the symmetries make alike, and a column is a plain coordinate.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cuberig.solver.twophase.jit import helper, kernel
from cuberig.solver.twophase.moves import TURNS
from cuberig.solver.twophase.symmetry import TURN_SEEN, Array

# Few entries lie deeper than this in the first phase, and deeper second phases are not tried.
DEEPEST = 10
# Enough to keep the cores busy, and for Ctrl-C to be heard between them.
_SHARES = 64
# Flags an entry that has a neighbour at the depth in hand. Unlike a test, it needs no branch.
_FLAG = 16


class Grid(NamedTuple):
    """How turns move about a table.

    `row_turns[row, turn]` is the next row times 16, plus the symmetry that leads into its class.
    The next column is then `columns[turn, symmetry, column]`.
    """

    row_turns: Array
    columns: Array


def grid_of(row_turns: Array, column_turns: Array, columns_seen: Array) -> Grid:
    columns = columns_seen[column_turns].transpose(1, 2, 0)
    return Grid(
        np.ascontiguousarray(row_turns, np.uint32), np.ascontiguousarray(columns, np.uint16)
    )


def measure(grid: Grid, step: Callable[[], None]) -> Array:
    """Search outwards from entry 0. Whatever lies beyond `DEEPEST` is given one more than that."""
    rows = len(grid.row_turns)
    table = np.full((rows, grid.columns.shape[-1]), DEEPEST + 1, np.uint8)
    table[0, 0] = 0
    fresh = np.arange(rows) == 0
    for depth in range(DEEPEST):
        reached = np.zeros(rows, bool)
        in_shares(partial(_sweep, grid, table, depth, fresh, reached), rows)
        fresh = reached
        step()
    return table


def in_shares(work: Callable[[Array], None], rows: int) -> None:
    """Have every core work on some of the rows."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(work, np.array_split(np.arange(rows), _SHARES)))


@kernel
def _sweep(grid: Grid, table: Array, depth: int, fresh: Array, reached: Array, rows: Array) -> None:
    """Mark the entries of `rows` that are one turn beyond `depth`.

    Each row reads its neighbours and writes only itself, so threads need no locks.
    """
    for row in rows:
        here, near_fresh = table[row], False
        for turn in range(grid.row_turns.shape[1]):
            neighbour, symmetry = divmod(grid.row_turns[row, turn], 16)
            if fresh[neighbour]:
                there, columns, near_fresh = table[neighbour], grid.columns[turn, symmetry], True
                for column in range(len(here)):
                    here[column] |= (there[columns[column]] % _FLAG == depth) * _FLAG
        reached[row] = near_fresh and _settle(here, depth + 1)


@helper
def _settle(row: Array, depth: int) -> bool:
    """Give flagged entries this depth, unless they are nearer. Returns whether any now has it."""
    for column in range(len(row)):
        distance = row[column] % _FLAG
        row[column] = min(distance, depth) if row[column] >= _FLAG else distance
    return depth in row


def packed(table: Array) -> Array:
    """At four bits an entry, for `distance_at`."""
    entries = table.ravel()
    pairs: Array = entries[1::2] << 4
    pairs |= entries[::2]
    return pairs


@helper
def distance_at(table: Array, entry: int) -> int:
    distance: int = table[entry >> 1] >> 4 * (entry & 1) & 15
    return distance


# [direction, turn]. A direction is a set of turns: none, one, or all those about some axes.
# An entry has the first direction that includes every turn that leads closer.
DIRECTIONS = np.array(
    [[False] * len(TURNS)]
    + [[turn == only for turn in TURNS] for only in TURNS]
    + [
        [turn.face.axis in axes for turn in TURNS]
        for count in (1, 2, 3)
        for axes in combinations(range(3), count)
    ]
)
_ANYWHERE = len(DIRECTIONS) - 1

# The deepest entries are seldom visited, and a byte has no room for their directions.
_SIGNPOSTS = [
    (0, 0),
    *((far, direction) for far in range(1, DEEPEST) for direction in range(len(DIRECTIONS))),
    (DEEPEST, _ANYWHERE),
    (DEEPEST + 1, _ANYWHERE),
]
DISTANCE, _DIRECTION = np.array(_SIGNPOSTS, np.uint8).T.copy()


def _first_including(turns: Array) -> Array:
    """The direction for each set of turns."""
    direction: Array = (turns[..., None, :] <= DIRECTIONS).all(axis=-1).argmax(axis=-1)
    return direction


# [signpost, symmetry]: the direction for a cube that has the signpost when seen through that.
DIRECTION = _first_including(DIRECTIONS[:, TURN_SEEN])[_DIRECTION].astype(np.uint8)


def signposts_of(grid: Grid, distances: Array) -> Array:
    blanks = np.searchsorted(DISTANCE, range(DEEPEST + 2)).astype(np.uint8)
    signposts = np.empty_like(distances)
    in_shares(partial(_point, grid, distances, blanks, _widenings(), signposts), len(distances))
    return signposts.ravel()


def _widenings() -> Array:
    """[turn, signpost, whether the turn leads closer]: the signpost once that is known."""
    same = np.arange(len(_SIGNPOSTS))
    added = np.eye(len(TURNS), dtype=bool)[:, None] | DIRECTIONS[_DIRECTION]
    wider = same - _DIRECTION + _first_including(added)
    return np.stack(np.broadcast_arrays(same, wider), axis=-1).astype(np.uint8)


@kernel
def _point(
    grid: Grid, distances: Array, blanks: Array, widenings: Array, signposts: Array, rows: Array
) -> None:
    for row in rows:
        here, posts = distances[row], signposts[row]
        for column in range(len(here)):
            posts[column] = blanks[here[column]]
        for turn in range(len(widenings)):
            neighbour, symmetry = divmod(grid.row_turns[row, turn], 16)
            there, columns = distances[neighbour], grid.columns[turn, symmetry]
            widened = widenings[turn]
            for column in range(len(here)):
                closer = np.uint8(there[columns[column]] < here[column])
                posts[column] = widened[posts[column], closer]
