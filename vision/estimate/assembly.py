"""The ways that six pictured faces could fit together: 30 orders, times 4 rotations of each."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.cubies import ORBITS
from cuberig.solver.model.geometry import rotated_face
from cuberig.vision.estimate.piece_assignment import facelet_table
from cuberig.vision.frame import Floats

Indices = NDArray[np.intp]

ROTATIONS = np.array([rotated_face(quarters) for quarters in range(4)])
# Face 0 is put on top, and face 1 in front or, with face 2 in front, underneath.
_ORDERS = [(0, *rest) for rest in permutations(range(1, 6)) if rest[1] == 1 or rest[1:3] == (2, 1)]


class Assembly(NamedTuple):
    """One way to lay the samples on a cube.

    Sticker n is sample `landmark_of[n]`, face f has colour `colours[f]`, and `costs` is by sticker and
    face. No legal cube laid this way costs less than `lower_bound`.
    """

    lower_bound: float
    landmark_of: Indices
    colours: Indices
    costs: Floats


def assemblies(costs: Floats, centres: Indices, limit: float) -> Iterator[Assembly]:
    """Those whose floor is within the limit, lowest first.

    `costs` is by picture, cell and colour, and `centres` holds the colour of each picture's centre.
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
    """The cells and costs of each rotation that looks different.

    Rotations that look alike share their lowest costs, so merging them hides no rival cube.
    """
    labels = costs.argmin(axis=1)
    count = len({tuple(labels[cells]) for cells in ROTATIONS})
    merged = [costs[ROTATIONS[first::count]].min(axis=0) for first in range(count)]
    return ROTATIONS[:count], np.array(merged)


def _lower_bounds(faces: list[Floats]) -> Floats:
    """For every combination of rotations, the cost if each slot could have its favourite piece."""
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
