"""The lowest-cost legal cubes, by branch and bound over assignments of cubies to slots."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.cubies import facelets_of
from cuberig.solver.model.geometry import FACES, shape_of
from cuberig.solver.model.pieces import ORBITS_OF, Cubie, Orbit, parity
from cuberig.vision.frame import Floats, Indices


class BudgetExceededError(Exception):
    """So many cubes fit about equally well that the search was abandoned."""


class SearchBudget:
    """The nodes left to expand. All assemblies share it, so that a hopeless scan ends soon."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise BudgetExceededError


class _Assignment(NamedTuple):
    cost: float
    cubies: tuple[Cubie, ...]


@cache
def facelet_table(orbit: Orbit) -> Indices:
    """The face that each of a slot's facelets shows, for each entry of `orbit.by_letters`."""
    return np.array([[FACES.index(letter) for letter in letters] for letters in orbit.by_letters])


def legal_cubes(costs: Floats, limit: float, budget: SearchBudget) -> Iterator[tuple[float, str]]:
    """The cost and facelets of the best legal cube and its runners-up, if within `limit`.

    `costs[facelet, face]` is the cost of that facelet having that face's colour.
    """
    # Setting up takes about as long as this many nodes.
    budget.spend(100)
    orbits = ORBITS_OF[shape := shape_of(costs)]
    tables = [
        costs[np.array(orbit.slots)[:, None], facelet_table(orbit)].sum(axis=2) for orbit in orbits
    ]
    slack = limit - sum(table.min(axis=1).sum() for table in tables)
    by_orbit = [
        _best_assignments(orbit, table, slack, budget)
        for orbit, table in zip(orbits, tables, strict=True)
    ]
    for odd in (0, 1):
        for parts in product(*(best[odd] for best in by_orbit)):
            if (cost := sum(part.cost for part in parts)) <= limit:
                yield cost, facelets_of(*(part.cubies for part in parts), shape=shape)


def _best_assignments(
    orbit: Orbit, table: Floats, slack: float, budget: SearchBudget
) -> tuple[list[_Assignment], list[_Assignment]]:
    """The two cheapest even and two cheapest odd permutations whose total twist is zero."""
    minima = table.min(axis=1)
    choices = [
        sorted(
            pair for pair in zip(row, orbit.by_letters.values(), strict=True) if pair[0] <= slack
        )
        for row in (table - minima[:, None]).tolist()
    ]
    # Most constrained slot first, so that dead ends show early.
    order = sorted(range(len(choices)), key=lambda slot: len(choices[slot]))
    best: tuple[list[_Assignment], list[_Assignment]] = ([], [])
    chosen = [Cubie(0, 0)] * len(order)

    floor = float(minima.sum())

    def branch(depth: int, used: int, excess: float) -> None:
        nonlocal slack
        budget.spend()
        if depth == len(order):
            if orbit.total_orientation(chosen) == 0:
                kept = best[parity(chosen)]
                kept[:] = sorted([*kept, _Assignment(floor + excess, tuple(chosen))])[:2]
                if all(len(two) == 2 for two in best):
                    # Ties are cut off too: hidden stickers make millions of them.
                    slack = max(two[1].cost for two in best) - floor - 1e-6
            return
        for extra, cubie in choices[order[depth]]:
            if excess + extra > slack:
                break
            if not used >> cubie.piece & 1:
                chosen[order[depth]] = cubie
                branch(depth + 1, used | 1 << cubie.piece, excess + extra)

    if slack >= 0:
        branch(0, 0, 0.0)
    return best
