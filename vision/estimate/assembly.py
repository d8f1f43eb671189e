"""The ways to assemble six observed faces into a cube: 30 orders, times 4 rotations of each."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.cubies import ORBITS
from cuberig.vision.estimate.piece_assignment import facelet_table
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import ROTATIONS

# Face 0 is put on top, and face 1 in front or, with face 2 in front, underneath.
_ORDERS = [(0, *rest) for rest in permutations(range(1, 6)) if rest[1] == 1 or rest[1:3] == (2, 1)]


class Assembly(NamedTuple):
    """One placement of the faces, with a lower bound on the cost of any legal cube so placed.

    Facelet n is `landmark_of[n]`, face f has component `colours[f]`, and `costs[n, f]` is the cost
    of facelet n having that colour.
    """

    lower_bound: float
    landmark_of: Indices
    colours: Indices
    costs: Floats


def assemblies(costs: Floats, centres: Indices, limit: float) -> Iterator[Assembly]:
    """The assemblies whose lower bound is within `limit`, lowest first.

    `costs` has axes (observed face, cell, component), and `centres` is each centre's component.
    """
    rotations = [_distinct_rotations(face_costs) for face_costs in costs]
    found = []
    for order in _ORDERS:
        colours = centres[list(order)]
        bounds = _lower_bounds([rotations[face][1][..., colours] for face in order])
        found += [(bounds[*turns], order, tuple(turns)) for turns in np.argwhere(bounds <= limit)]
    for lower_bound, order, turns in sorted(found):
        layout = list(zip(order, turns, strict=True))
        colours = centres[list(order)]
        yield Assembly(
            float(lower_bound),
            np.concatenate([9 * face + rotations[face][0][turn] for face, turn in layout]),
            colours,
            np.concatenate([rotations[face][1][turn] for face, turn in layout])[:, colours],
        )


def _distinct_rotations(costs: Floats) -> tuple[Indices, Floats]:
    """The cells and costs of each rotation that gives a different pattern.

    Merged rotations take their lowest costs, so that merging hides no competing cube.
    """
    labels = costs.argmin(axis=1)
    count = len({tuple(labels[cells]) for cells in ROTATIONS})
    merged = [costs[ROTATIONS[first::count]].min(axis=0) for first in range(count)]
    return ROTATIONS[:count], np.array(merged)


def _lower_bounds(faces: list[Floats]) -> Floats:
    """For each combination of rotations, the cost if every slot could take its cheapest cubie."""
    total = np.zeros([len(face) for face in faces])
    for orbit in ORBITS:
        for slot in orbit.slots:
            slot_costs = np.zeros([1] * 6 + [24])
            for facelet, shown in zip(slot, facelet_table(orbit).T, strict=True):
                face, cell = divmod(facelet, 9)
                shape = [-1 if axis == face else 1 for axis in range(6)]
                slot_costs = slot_costs + faces[face][:, cell, shown].reshape(*shape, 24)
            total += slot_costs.min(axis=-1)
    return total
