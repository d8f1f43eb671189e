"""Every 2x2 state's distance from solved in face turns, and a shortest solution from that table.

Turns of U, R and F leave the fixed corner alone, and reach every state. A state is the permutation
of the other seven corners, and the twists of six of them.
"""

from contextlib import suppress
from functools import cache
from itertools import count, permutations, product
from pathlib import Path

import numpy as np

from cuberig.common.errors import InputError
from cuberig.common.files import cache_folder
from cuberig.solver.costs.axial import Array
from cuberig.solver.model.cube import FIXED_CORNER, Cube
from cuberig.solver.model.geometry import FACES, TWO
from cuberig.solver.model.moves import Moves, turn
from cuberig.solver.model.pieces import ORBITS_OF
from cuberig.solver.records import Record, load_record, record_of, save_record

# Raise this whenever the table's contents change.
VERSION = 1

_TURNS = [
    turn(face, quarters) for face in FACES if face not in FIXED_CORNER for quarters in (1, 2, 3)
]
[_CORNERS] = ORBITS_OF[TWO]
_FREE = [slot for slot, name in enumerate(_CORNERS.names) if name != FIXED_CORNER]
_UNREACHED = 255


def shortest_solution(cube: Cube) -> Moves:
    table, moves = distance_table(), []
    distances, permutation_move, twist_move = (
        table[name] for name in ("distances", "permutation_move", "twist_move")
    )
    pieces, twists = _cubies(cube)
    permutation, twist = table["permutation_keys"].searchsorted(_key(pieces)), _twist_index(twists)
    while distances[permutation, twist]:
        nearest = distances[permutation_move[permutation], twist_move[twist]].argmin()
        permutation, twist = permutation_move[permutation, nearest], twist_move[twist, nearest]
        moves.append(_TURNS[nearest])
    return tuple(moves)


def distance_table() -> Record:
    """Its `distances` are by permutation and twist."""
    return _load_or_build(cache_folder() / f"pocket-{VERSION}.npy")


@cache
def _load_or_build(path: Path) -> Record:
    if (table := load_record(path)) is not None:
        # Windows cannot delete a file that is mapped.
        return table.copy()
    table = build_table()
    # A folder that cannot be written only costs the next process a second.
    with suppress(InputError):
        save_record(table, path)
    return table


def build_table() -> Record:
    """By breadth-first search."""
    orders = np.array(list(permutations(range(7))))
    twists = np.array([(*six, -sum(six) % 3) for six in product(range(3), repeat=6)])
    turned = [_cubies(Cube.solved(TWO).apply([move])) for move in _TURNS]
    keys = _key(orders)
    permutation_move = np.array([keys.searchsorted(_key(orders[:, to])) for to, _ in turned])
    twist_move = np.array([_twist_index((twists[:, to] + added) % 3) for to, added in turned])
    distances = np.full((len(orders), len(twists)), _UNREACHED, np.uint8)
    distances[0, 0] = 0
    for depth in count():
        frontier, near = distances == depth, np.zeros(distances.shape, bool)
        if not frontier.any():
            break
        for rows, columns in zip(permutation_move, twist_move, strict=True):
            near |= frontier[rows].take(columns, axis=1)
        distances[near & (distances == _UNREACHED)] = depth + 1
    return record_of(
        distances=distances,
        permutation_keys=keys,
        permutation_move=permutation_move.T.astype(np.uint16),
        twist_move=twist_move.T.astype(np.uint16),
    )


def _cubies(cube: Cube) -> tuple[Array, Array]:
    """For each free slot: which of the free corners is in it, and its twist."""
    cubies = _CORNERS.read(cube.facelets)
    pieces, twists = np.array([cubies[slot] for slot in _FREE]).T
    return np.asarray(np.searchsorted(_FREE, pieces)), twists


def _key(orders: Array) -> Array:
    """A number that sorts permutations as a dictionary would."""
    return orders @ 7 ** np.arange(6, -1, -1)


def _twist_index(twists: Array) -> Array:
    return twists[..., :6] @ 3 ** np.arange(5, -1, -1)
