"""Kociemba's coordinates, and their move and conjugation tables.

A coordinate is an integer that describes one aspect of a cube. Each function takes an array with
one cube in each row. The slice is the layer between U and D.
"""

from collections.abc import Callable
from itertools import combinations
from math import factorial

import numpy as np

from cuberig.solver.model.cubies import CORNERS, EDGES
from cuberig.solver.twophase.symmetry import SOLVED, SYMMETRIES, TURN_PERMS, Array, conjugate

Coordinate = Callable[[Array], Array]

N_TWIST = 3**7
N_FLIP = 2**11
N_PERM_4 = factorial(4)
N_PERM_8 = factorial(8)

_CORNER_SLOTS = np.array([slot[0] for slot in CORNERS.slots])
_EDGE_SLOTS = np.array([slot[0] for slot in EDGES.slots])

# For each sticker: its cubie, and its position among that cubie's stickers.
_PIECE, _ORIENTATION = np.zeros((2, 54), np.uint8)
for _orbit in (CORNERS, EDGES):
    _PIECE[np.array(_orbit.slots)] = np.arange(len(_orbit.slots))[:, None]
    _ORIENTATION[np.array(_orbit.slots)] = np.arange(_orbit.sides)

# The rank of each set of four edge slots, given as a bit mask. The slice's own four are 0.
_COMBINATION_RANK = np.zeros(2**12, np.int64)
for _rank, _slots in enumerate(combinations(range(11, -1, -1), 4)):
    _COMBINATION_RANK[sum(1 << slot for slot in _slots)] = _rank


def twist(cubes: Array) -> Array:
    """Corner orientation, 0 to 2186. The last corner follows from the others."""
    return _from_digits(_ORIENTATION[cubes[:, _CORNER_SLOTS[:-1]]], 3)


def flip(cubes: Array) -> Array:
    """Edge orientation, 0 to 2047. The last edge follows from the others."""
    return _from_digits(_ORIENTATION[cubes[:, _EDGE_SLOTS[:-1]]], 2)


def corner_perm(cubes: Array) -> Array:
    """Corner permutation, 0 to 40319."""
    return _permutation_rank(_PIECE[cubes[:, _CORNER_SLOTS]])


def ud_edges(cubes: Array) -> Array:
    """Permutation of the eight U and D edges. It is defined only in phase 2."""
    return _permutation_rank(_PIECE[cubes[:, _EDGE_SLOTS[:8]]])


def slice_sorted(cubes: Array) -> Array:
    """The slots of the four slice edges, times 24, plus their permutation."""
    return _four_edges(cubes, 2)


def u_edges(cubes: Array) -> Array:
    """Like `slice_sorted`, and with the same move table, but not 0 when solved."""
    return _four_edges(cubes, 0)


def d_edges(cubes: Array) -> Array:
    return _four_edges(cubes, 1)


def ud_slice(cubes: Array) -> Array:
    return slice_sorted(cubes) // N_PERM_4


def _four_edges(cubes: Array, layer: int) -> Array:
    pieces = _PIECE[cubes[:, _EDGE_SLOTS]]
    chosen = pieces // 4 == layer
    perm = _permutation_rank(pieces[chosen].reshape(-1, 4))
    coordinate: Array = _COMBINATION_RANK[_from_digits(chosen, 2)] * N_PERM_4 + perm
    return coordinate


def _from_digits(digits: Array, base: int) -> Array:
    number: Array = digits @ base ** np.arange(digits.shape[1])
    return number


def _permutation_rank(perms: Array) -> Array:
    """The lexicographic rank of each row, from its Lehmer code."""
    size = perms.shape[1]
    first, second = np.triu_indices(size, 1)
    weights = np.array([factorial(size - 1 - position) for position in first])
    rank: Array = (perms[:, first] > perms[:, second]) @ weights
    return rank


def representatives(coordinate: Coordinate, turns: Array) -> Array:
    """One cube for each value that the coordinate reaches under these turns, in order of value."""
    cubes = frontier = SOLVED[None]
    values = coordinate(cubes)
    while len(frontier):
        turned = frontier[:, TURN_PERMS[turns]].reshape(-1, 54)
        reached, first = np.unique(coordinate(turned), return_index=True)
        unseen = ~np.isin(reached, values)
        frontier = turned[first[unseen]]
        cubes, values = np.vstack([cubes, frontier]), np.append(values, reached[unseen])
    return cubes[np.argsort(values)]


def move_table(coordinate: Coordinate, cubes: Array) -> Array:
    """[cube, turn]: the coordinate after the turn."""
    return np.stack([coordinate(cubes[:, turned]) for turned in TURN_PERMS], 1).astype(np.uint16)


def conj_table(coordinate: Coordinate, cubes: Array) -> Array:
    """[cube, symmetry]: the coordinate of the conjugated cube."""
    columns = [coordinate(conjugate(symmetry, cubes)) for symmetry in SYMMETRIES]
    return np.stack(columns, 1).astype(np.uint16)
