"""The legal cubes that best fit a table of costs, found by placing whole pieces."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.cubies import ORBITS, Cubie, Orbit, facelets_of, parity
from cuberig.solver.model.geometry import FACES
from cuberig.vision.frame import Floats


class TooUnclearError(Exception):
    """So many cubes fit about as well that the search was given up."""


class SearchBudget:
    """Steps of search left. Shared by a whole scan, so that a hopeless one ends soon."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self) -> None:
        self.steps -= 1
        if self.steps < 0:
            raise TooUnclearError


class _Filling(NamedTuple):
    cost: float
    pieces: tuple[Cubie, ...]


@cache
def shown_faces(kind: Orbit) -> NDArray[np.intp]:
    """A row for each way to fill a slot, as in `kind.by_letters`: the face each sticker shows."""
    return np.array([[FACES.index(letter) for letter in letters] for letters in kind.by_letters])


def legal_cubes(
    costs: Floats, limit: float, allowance: SearchBudget
) -> Iterator[tuple[float, str]]:
    """Cubes that cost at most `limit`: always the best, and its nearest rivals if they do too.

    `costs[sticker, face]` is the price of that sticker having that face's colour.
    """
    tables = [
        costs[np.array(kind.slots)[:, None], shown_faces(kind)].sum(axis=2) for kind in ORBITS
    ]
    spare = limit - sum(table.min(axis=1).sum() for table in tables)
    corners, edges = (
        _best_fillings(kind, table, spare, allowance)
        for kind, table in zip(ORBITS, tables, strict=True)
    )
    for odd in (0, 1):
        for some_corners, some_edges in product(corners[odd], edges[odd]):
            if (cost := some_corners.cost + some_edges.cost) <= limit:
                yield cost, facelets_of(some_corners.pieces, some_edges.pieces)


def _best_fillings(
    kind: Orbit, table: Floats, spare: float, allowance: SearchBudget
) -> tuple[list[_Filling], list[_Filling]]:
    """The two cheapest even and the two cheapest odd ways to use each piece once, untwisted."""
    floor = table.min(axis=1)
    choices = [
        sorted(way for way in zip(row, kind.by_letters.values(), strict=True) if way[0] <= spare)
        for row in (table - floor[:, None]).tolist()
    ]
    # Surest slots first, so that dead ends show early.
    order = sorted(range(len(choices)), key=lambda slot: len(choices[slot]))
    best: tuple[list[_Filling], list[_Filling]] = ([], [])
    chosen = [Cubie(0, 0)] * len(order)

    def fill(depth: int, used: int, spent: float) -> None:
        allowance.spend()
        if depth == len(order):
            if kind.total_twist(chosen) == 0:
                rivals = best[parity(chosen)]
                rivals[:] = sorted([*rivals, _Filling(spent + floor.sum(), tuple(chosen))])[:2]
            return
        for extra, placed in choices[order[depth]]:
            if spent + extra > spare:
                break
            if not used >> placed.piece & 1:
                chosen[order[depth]] = placed
                fill(depth + 1, used | 1 << placed.piece, spent + extra)

    if spare >= 0:
        fill(0, 0, 0.0)
    return best
