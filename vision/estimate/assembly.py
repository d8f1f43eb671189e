"""The ways that six pictured faces could fit together: 30 orders, times 4 rotations of each."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.cubies import ORBITS
from cuberig.solver.model.geometry import rotated_face
from cuberig.vision.estimate.piece_assignment import shown_faces
from cuberig.vision.frame import Floats

Indices = NDArray[np.intp]

ROTATIONS = np.array([rotated_face(quarters) for quarters in range(4)])
# Picture 0 is put on top, and picture 1 in front or, with picture 2 in front, underneath.
_ORDERS = [(0, *rest) for rest in permutations(range(1, 6)) if rest[1] == 1 or rest[1:3] == (2, 1)]


class Assembly(NamedTuple):
    """One way to lay the samples on a cube.

    Sticker n is sample `sources[n]`, face f has colour `colours[f]`, and `costs` is by sticker and
    face. No legal cube laid this way costs less than `floor`.
    """

    floor: float
    sources: Indices
    colours: Indices
    costs: Floats


def assemblies(costs: Floats, centres: Indices, limit: float) -> Iterator[Assembly]:
    """Those whose floor is within the limit, lowest first.

    `costs` is by picture, cell and colour, and `centres` holds the colour of each picture's centre.
    """
    rotations = [_distinct_rotations(face) for face in costs]
    found = []
    for order in _ORDERS:
        colours = centres[list(order)]
        floors = _floors([rotations[picture][1][..., colours] for picture in order])
        found += [(floors[*turns], order, tuple(turns)) for turns in np.argwhere(floors <= limit)]
    for floor, order, turns in sorted(found):
        laid = list(zip(order, turns, strict=True))
        colours = centres[list(order)]
        yield Assembly(
            float(floor),
            np.concatenate([9 * picture + rotations[picture][0][turn] for picture, turn in laid]),
            colours,
            np.concatenate([rotations[picture][1][turn] for picture, turn in laid])[:, colours],
        )


def _distinct_rotations(costs: Floats) -> tuple[Indices, Floats]:
    """The cells and costs of each rotation that looks different.

    Rotations that look alike share their lowest costs, so merging them hides no rival cube.
    """
    labels = costs.argmin(axis=1)
    count = len({tuple(labels[cells]) for cells in ROTATIONS})
    merged = [costs[ROTATIONS[first::count]].min(axis=0) for first in range(count)]
    return ROTATIONS[:count], np.array(merged)


def _floors(faces: list[Floats]) -> Floats:
    """For every combination of rotations, the cost if each slot could have its favourite piece."""
    total = np.zeros([len(face) for face in faces])
    for kind in ORBITS:
        for slot in kind.slots:
            ways = np.zeros([1] * 6 + [24])
            for sticker, shown in zip(slot, shown_faces(kind).T, strict=True):
                face, cell = divmod(sticker, 9)
                shape = [-1 if axis == face else 1 for axis in range(6)]
                ways = ways + faces[face][:, cell, shown].reshape(*shape, 24)
            total += ways.min(axis=-1)
    return total
