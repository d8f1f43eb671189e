"""Coordinates: numbers that each describe one aspect of a cube, and are 0 when it is solved.

Every function here reads many cubes at once, one in each row.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from math import factorial

import numpy as np

from cuberig.solver.model.cubies import CORNERS, EDGES
from cuberig.solver.twophase.symmetry import SOLVED, SYMMETRIES, TURNED, Array, seen_through

Coordinate = Callable[[Array], Array]

TWISTS = 3**7
FLIPS = 2**11
ORDERS_OF_FOUR = factorial(4)
ORDERS_OF_EIGHT = factorial(8)

_CORNER_SLOTS = np.array([slot[0] for slot in CORNERS.slots])
_EDGE_SLOTS = np.array([slot[0] for slot in EDGES.slots])

# For each sticker: the piece that it is on, and which of that piece's sides it is.
_PIECE, _SIDE = np.zeros((2, 54), np.uint8)
for _kind in (CORNERS, EDGES):
    _PIECE[np.array(_kind.slots)] = np.arange(len(_kind.slots))[:, None]
    _SIDE[np.array(_kind.slots)] = np.arange(_kind.sides)

# Numbers the ways to choose four edge slots, given as bits. The middle layer's four are 0.
_CHOICE = np.zeros(2**12, np.int64)
_CHOICE[[sum(1 << slot for slot in four) for four in combinations(range(11, -1, -1), 4)]] = range(
    495
)


def twist(cubes: Array) -> Array:
    """Which way round the corners are. The last follows from the others."""
    return _number(_SIDE[cubes[:, _CORNER_SLOTS[:-1]]], 3)


def flip(cubes: Array) -> Array:
    """Which way round the edges are. The last follows from the others."""
    return _number(_SIDE[cubes[:, _EDGE_SLOTS[:-1]]], 2)


def corners(cubes: Array) -> Array:
    """The order of the corners."""
    return _rank(_PIECE[cubes[:, _CORNER_SLOTS]])


def outer_edges(cubes: Array) -> Array:
    """The order of the U and D edges, once the middle edges are in their layer."""
    return _rank(_PIECE[cubes[:, _EDGE_SLOTS[:8]]])


def middle_edges(cubes: Array) -> Array:
    """The slots that hold the four middle edges, times 24, plus their order."""
    return _four_edges(cubes, 2)


def top_edges(cubes: Array) -> Array:
    """Like `middle_edges`, and changed by turns in the same way, but not 0 when solved."""
    return _four_edges(cubes, 0)


def bottom_edges(cubes: Array) -> Array:
    return _four_edges(cubes, 1)


def middle_slots(cubes: Array) -> Array:
    return middle_edges(cubes) // ORDERS_OF_FOUR


def _four_edges(cubes: Array, layer: int) -> Array:
    pieces = _PIECE[cubes[:, _EDGE_SLOTS]]
    chosen = pieces // 4 == layer
    order = _rank(pieces[chosen].reshape(-1, 4))
    coordinate: Array = _CHOICE[_number(chosen, 2)] * ORDERS_OF_FOUR + order
    return coordinate


def _number(digits: Array, base: int) -> Array:
    number: Array = digits @ base ** np.arange(digits.shape[1])
    return number


def _rank(orders: Array) -> Array:
    """The place of each row among the orders of its items, as a dictionary would list them."""
    first, second, weights = _inversions(orders.shape[1])
    rank: Array = (orders[:, first] > orders[:, second]) @ weights
    return rank


@cache
def _inversions(size: int) -> tuple[Array, Array, Array]:
    first, second = np.triu_indices(size, 1)
    return first, second, np.array([factorial(size - 1 - place) for place in first])


def examples(coordinate: Coordinate, turns: Array) -> Array:
    """A cube for each value that the coordinate takes under these turns, in order of value."""
    cubes = newest = SOLVED[None]
    values = coordinate(cubes)
    while len(newest):
        turned = newest[:, TURNED[turns]].reshape(-1, 54)
        reached, first = np.unique(coordinate(turned), return_index=True)
        unseen = ~np.isin(reached, values)
        newest = turned[first[unseen]]
        cubes, values = np.vstack([cubes, newest]), np.append(values, reached[unseen])
    return cubes[np.argsort(values)]


def after_turns(coordinate: Coordinate, cubes: Array) -> Array:
    """[cube, turn]: the coordinate after the turn."""
    return np.stack([coordinate(cubes[:, turned]) for turned in TURNED], 1).astype(np.uint16)


def through_symmetries(coordinate: Coordinate, cubes: Array) -> Array:
    """[cube, symmetry]: the coordinate as seen through the symmetry."""
    seen = [coordinate(seen_through(symmetry, cubes)) for symmetry in SYMMETRIES]
    return np.stack(seen, 1).astype(np.uint16)
