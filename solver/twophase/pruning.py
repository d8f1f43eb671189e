"""Pruning tables: for each pair of coordinates, the distance from the goal in turns.

Rows are the classes of a symmetry-reduced coordinate, and columns a raw coordinate.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cuberig.solver.costs.axial import TURNS, Array
from cuberig.solver.jit import inline, kernel
from cuberig.solver.twophase.symmetry import MOVE_CONJ

# Few phase 1 entries are further than this, and longer phase 2 solutions are not searched.
MAX_DISTANCE = 10
# So many entries of the phase 2 table share a byte. Little is lost, since 98% are out of reach.
PHASE2_FOLD = 4
# Enough to keep the cores busy, and to notice Ctrl-C between chunks.
_CHUNKS = 64
# Flags an entry that has a neighbour at the current depth, which avoids a branch.
_FLAG = 16


class SymMoveTable(NamedTuple):
    """The move table for a pruning table's rows and columns.

    `row_move[row, turn]` is the next row times 16, plus the symmetry to its class representative.
    The next column is then `columns[turn, symmetry, column]`.
    """

    row_move: Array
    columns: Array


def sym_move_table(row_move: Array, column_move: Array, column_conj: Array) -> SymMoveTable:
    columns = np.empty((column_move.shape[1], *column_conj.T.shape), np.uint16)
    for turn, moved in enumerate(column_move.T):
        columns[turn] = column_conj[moved].T
    return SymMoveTable(row_move.astype(np.uint32, "C"), columns)


def fill_distances(moves: SymMoveTable, space: Array, step: Callable[[], None]) -> Array:
    """Breadth-first search from entry 0, in the first bytes of `space`.

    Entries beyond `MAX_DISTANCE` get one more than that.
    """
    rows, columns = len(moves.row_move), moves.columns.shape[-1]
    table = space[: rows * columns].reshape(rows, columns)
    table[:], table[0, 0] = MAX_DISTANCE + 1, 0
    frontier = np.arange(rows) == 0
    for depth in range(MAX_DISTANCE):
        reached = np.zeros(rows, bool)
        _in_parallel(partial(_bfs_step, moves, table, depth, frontier, reached), rows)
        frontier = reached
        step()
    return table


def _in_parallel(work: Callable[[Array], None], rows: int) -> None:
    """Split the rows among all cores."""
    # Compiled on this thread, whose freed memory the later compilations can use again.
    work(np.arange(0))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(work, np.array_split(np.arange(rows), _CHUNKS)))


@kernel
def _bfs_step(
    moves: SymMoveTable, table: Array, depth: int, frontier: Array, reached: Array, rows: Array
) -> None:
    """Mark the entries of `rows` that are one turn beyond `depth`.

    Each row reads its neighbours and writes only itself, so threads need no locks.
    """
    for row in rows:
        here, near_frontier = table[row], False
        for turn in range(moves.row_move.shape[1]):
            neighbour, symmetry = divmod(moves.row_move[row, turn], 16)
            if frontier[neighbour]:
                there, columns = table[neighbour], moves.columns[turn, symmetry]
                near_frontier = True
                for column in range(len(here)):
                    here[column] |= (there[columns[column]] % _FLAG == depth) * _FLAG
        reached[row] = near_frontier and _resolve_flags(here, depth + 1)


@inline
def _resolve_flags(row: Array, depth: int) -> bool:
    """Give flagged entries this depth, unless they are nearer. Returns whether any has it."""
    for column in range(len(row)):
        distance = row[column] % _FLAG
        row[column] = min(distance, depth) if row[column] >= _FLAG else distance
    return depth in row


def fold(table: Array, folded: Array) -> None:
    """Keep the least of each run of entries, which is still a lower bound for all of them."""
    folded[:] = MAX_DISTANCE + 1
    for column in table.reshape(len(folded), -1).T:
        np.minimum(folded, column, out=folded)


# [mask, turn]. A move mask holds no turn, one turn, or all turns about some axes. An entry has the
# first mask that covers every turn that reduces its distance.
MOVE_MASKS = np.array(
    [[False] * len(TURNS)]
    + [[turn == only for turn in TURNS] for only in TURNS]
    + [
        [turn.face.axis in axes for turn in TURNS]
        for count in (1, 2, 3)
        for axes in combinations(range(3), count)
    ]
)
ALL_MOVES = len(MOVE_MASKS) - 1

# (distance, mask) for each byte value. The furthest are seldom visited, and get no useful mask.
_ENTRIES = [
    (0, 0),
    *((distance, mask) for distance in range(1, MAX_DISTANCE) for mask in range(len(MOVE_MASKS))),
    (MAX_DISTANCE, ALL_MOVES),
    (MAX_DISTANCE + 1, ALL_MOVES),
]
ENTRY_DISTANCE, _MASK = np.array(_ENTRIES, np.uint8).T.copy()
_FIRST_ENTRY = np.searchsorted(ENTRY_DISTANCE, range(MAX_DISTANCE + 2)).astype(np.uint8)
_CLOSER_BELOW = _FIRST_ENTRY[ENTRY_DISTANCE]


def _smallest_mask(turns: Array) -> Array:
    """The first move mask that covers each set of turns."""
    mask: Array = (turns[..., None, :] <= MOVE_MASKS).all(axis=-1).argmax(axis=-1)
    return mask


# [entry, symmetry]: the entry's move mask, conjugated back from the class representative.
ENTRY_MASK = _smallest_mask(MOVE_MASKS[:, MOVE_CONJ])[_MASK].astype(np.uint8)


def add_move_masks(moves: SymMoveTable, table: Array) -> None:
    """Make the phase 1 table, in which each byte encodes a distance and a move mask."""
    for row in table:
        _FIRST_ENTRY.take(row, out=row)
    _in_parallel(partial(_fill_masks, moves, table, _mask_updates()), len(table))


def _mask_updates() -> Array:
    """[turn, entry, whether the turn leads closer]: the entry with its mask widened to suit."""
    same = np.arange(len(_ENTRIES))
    added = np.eye(len(TURNS), dtype=bool)[:, None] | MOVE_MASKS[_MASK]
    wider = same - _MASK + _smallest_mask(added)
    return np.stack(np.broadcast_arrays(same, wider), axis=-1).astype(np.uint8)


@kernel
def _fill_masks(moves: SymMoveTable, table: Array, updates: Array, rows: Array) -> None:
    """Entries sort by distance whatever their masks, so rows can be rewritten in any order."""
    for row in rows:
        here = table[row]
        for turn in range(len(updates)):
            neighbour, symmetry = divmod(moves.row_move[row, turn], 16)
            there, columns = table[neighbour], moves.columns[turn, symmetry]
            update = updates[turn]
            for column in range(len(here)):
                entry = here[column]
                here[column] = update[
                    entry, np.uint8(there[columns[column]] < _CLOSER_BELOW[entry])
                ]
