"""Kociemba's coordinates, and their move and conjugation tables.

A coordinate is an integer that describes one aspect of a cube. The slice is the layer between U
and D. Kernels take a cube as its `CUBIES`: the sticker in the first place of each of the 20 slots.
"""

from itertools import combinations, permutations
from math import comb, factorial

import numpy as np

from cuberig.solver.costs.axial import Array
from cuberig.solver.jit import inline, kernel
from cuberig.solver.model.pieces import CORNERS, EDGES
from cuberig.solver.twophase.symmetry import SOLVED, SYMMETRIES, TURN_PERMS, conjugate

N_TWIST = 3**7
N_FLIP = 2**11
N_SLICE = comb(12, 4)
N_PERM_4 = factorial(4)
N_PERM_8 = factorial(8)

CUBIES = np.array([slot[0] for slot in (*CORNERS.slots, *EDGES.slots)])
_FIRST_EDGE = len(CORNERS.slots)
# The layers that `four_edges` knows.
U_EDGES, D_EDGES, SLICE_EDGES = range(3)

# For each sticker: its cubie, and its position among that cubie's stickers.
_PIECE, _ORIENTATION = np.zeros((2, 54), np.uint8)
for _orbit in (CORNERS, EDGES):
    _PIECE[np.array(_orbit.slots)] = np.arange(len(_orbit.slots))[:, None]
    _ORIENTATION[np.array(_orbit.slots)] = np.arange(_orbit.sides)

# The rank of each set of four edge slots, given as a bit mask. The slice's own four are 0.
_COMBINATION_RANK = np.zeros(2**12, np.uint16)
_COMBINATION_RANK[(1 << np.array([*combinations(range(11, -1, -1), 4)])).sum(1)] = range(N_SLICE)
# The rank of each order of four pieces, given as a number in base 4.
_ORDER_RANK = np.zeros(4**4, np.uint8)
_ORDER_RANK[np.array([*permutations(range(4))]) @ (64, 16, 4, 1)] = range(N_PERM_4)

_NAMES = "twist flip corner_perm ud_edges u_edges d_edges slice_sorted ud_slice"
_COORDINATES = np.dtype([(name, "u2") for name in _NAMES.split()])


@inline
def twist(cube: Array) -> int:
    """Corner orientation, 0 to 2186. The last corner follows from the others."""
    value = 0
    for slot in range(7):
        value = 3 * value + _ORIENTATION[cube[slot]]
    return value


@inline
def flip(cube: Array) -> int:
    """Edge orientation, 0 to 2047. The last edge follows from the others."""
    value = 0
    for slot in range(11):
        value = 2 * value + _ORIENTATION[cube[_FIRST_EDGE + slot]]
    return value


@inline
def corner_perm(cube: Array) -> int:
    """Corner permutation, 0 to 40319."""
    return _permutation_rank(cube, 0)


@inline
def four_edges(cube: Array, layer: int) -> int:
    """The slots of a layer's four edges, times 24, plus their order. One move table serves all."""
    slots = order = 0
    for slot in range(12):
        piece = _PIECE[cube[_FIRST_EDGE + slot]]
        is_in_layer = piece // 4 == layer
        slots |= is_in_layer << slot
        order = (order << 2 * is_in_layer) + is_in_layer * (piece % 4)
    value: int = _COMBINATION_RANK[slots] * N_PERM_4 + _ORDER_RANK[order]
    return value


@inline
def _permutation_rank(cube: Array, first: int) -> int:
    """The lexicographic rank of eight slots' pieces, from their Lehmer code."""
    rank = 0
    for slot in range(8):
        rank *= 8 - slot
        for later in range(slot + 1, 8):
            rank += _PIECE[cube[first + later]] < _PIECE[cube[first + slot]]
    return rank


@kernel
def _fill_coordinates(cubes: Array, coordinates: Array) -> None:
    for index in range(len(cubes)):
        cube, each = cubes[index], coordinates[index]
        each.twist, each.flip, each.corner_perm = twist(cube), flip(cube), corner_perm(cube)
        # It is the permutation of the eight U and D edges only in phase 2.
        each.ud_edges = _permutation_rank(cube, _FIRST_EDGE)
        each.u_edges, each.d_edges = four_edges(cube, U_EDGES), four_edges(cube, D_EDGES)
        each.slice_sorted = four_edges(cube, SLICE_EDGES)
        each.ud_slice = each.slice_sorted // N_PERM_4


def coordinate(name: str, cubes: Array) -> Array:
    """The value of one coordinate, for each row of 54 stickers."""
    coordinates = np.empty(len(cubes), _COORDINATES)
    _fill_coordinates(np.ascontiguousarray(cubes[:, CUBIES], np.uint8), coordinates)
    return coordinates[name]


def representatives(name: str, turns: Array) -> Array:
    """One cube for each value that the coordinate reaches under these turns, in order of value."""
    cubes = frontier = SOLVED[None]
    values = coordinate(name, cubes)
    while len(frontier):
        turned = frontier[:, TURN_PERMS[turns]].reshape(-1, 54)
        reached, first = np.unique(coordinate(name, turned), return_index=True)
        unseen = ~np.isin(reached, values)
        frontier = turned[first[unseen]]
        cubes, values = np.vstack([cubes, frontier]), np.append(values, reached[unseen])
    return cubes[np.argsort(values)]


def move_table(name: str, cubes: Array) -> Array:
    """[cube, turn]: the coordinate after the turn."""
    return np.stack([coordinate(name, cubes[:, turned]) for turned in TURN_PERMS], 1)


def twin_table(name: str, cubes: Array) -> Array:
    """[cube, face]: the coordinate with a half turn of the face as a premove."""
    return np.stack([coordinate(name, turned[cubes]) for turned in TURN_PERMS[1::3]], 1)


def conj_table(name: str, cubes: Array) -> Array:
    """[cube, symmetry]: the coordinate of the conjugated cube."""
    return np.stack([coordinate(name, conjugate(symmetry, cubes)) for symmetry in SYMMETRIES], 1)
