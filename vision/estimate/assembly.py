"""The ways to assemble six observed faces into a cube: 30 orders, times 4 rotations of each."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.cubies import ORBITS
from cuberig.solver.model.geometry import FACES, view
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.piece_assignment import facelet_table
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import ROTATIONS

# Face 0 is put on top, and face 1 in front or, with face 2 in front, underneath.
_ORDERS = [(0, *rest) for rest in permutations(range(1, 6)) if rest[1] == 1 or rest[1:3] == (2, 1)]
# The side of a face, as it lies on the net, that borders another face.
_SIDE_TOWARDS = {
    (face.number, other.number): (1, 5, 7, 3).index(view(face, other)[1] % 9)
    for face in FACES
    for other in FACES
    if face.axis != other.axis
}
_HOLDS = [[hold.face_at(side).number for side in FACES] for hold in ORIENTATIONS]


class Assembly(NamedTuple):
    """One placement of the faces, with a lower bound on the cost of any legal cube so placed.

    Face f has component `colours[f]`, and `costs[n, f]` is the cost of facelet n having that
    colour. Each row of `choices[f]` is a way that landmarks may lie on face f; they look alike.
    """

    lower_bound: float
    choices: list[Indices]
    colours: Indices
    costs: Floats


class _Layout(NamedTuple):
    """An order of the faces. For each place, its distinct rotations as rows of landmarks."""

    order: list[int]
    rotations: list[list[Indices]]
    # Axes: place, rotation, cell, component. A rotation that is lacking costs infinitely much.
    costs: Floats


class Assembler:
    """The assemblies that keep every certain adjacency. `costs` is by (landmark, component)."""

    def __init__(self, data: Association, costs: Floats) -> None:
        labels = np.where(data.visible, costs.argmin(axis=1), -1).reshape(6, 9)
        periods = list(map(_period, labels))
        if data.known_layout:
            rotations = [[np.array([face.stickers])] for face in FACES]
            self._layouts = [_layout(list(range(6)), rotations, costs)]
        else:
            allowed = ((order, _allowed_turns(data, order)) for order in _ORDERS)
            self._layouts = [
                _layout(list(order), _merged_rotations(order, turns, periods), costs)
                for order, turns in allowed
                if all(turns)
            ]
        self._bounds: dict[tuple[int, tuple[int, ...]], Floats] = {}

    def assemblies(self, centres: Indices, limit: float) -> Iterator[Assembly]:
        """Those with a lower bound within `limit`, lowest first, given each centre's component."""
        found = []
        for n, layout in enumerate(self._layouts):
            colours = centres[layout.order]
            # The set of cubies, and so the bound, is the same however the centres are turned.
            key = n, _arrangement(tuple(colours.tolist()))
            if key not in self._bounds:
                self._bounds[key] = _lower_bounds(layout.costs[..., colours], layout)
            bounds = self._bounds[key]
            if bounds.min() <= limit:
                found += [(bounds[*at], n, at) for at in np.argwhere(bounds <= limit).tolist()]
        for lower_bound, n, turns in sorted(found):
            order, rotations, costs = self._layouts[n]
            yield Assembly(
                float(lower_bound),
                [choices[turn] for choices, turn in zip(rotations, turns, strict=True)],
                centres[order],
                costs[range(6), turns].reshape(54, 6)[:, centres[order]],
            )


def _allowed_turns(data: Association, order: tuple[int, ...]) -> list[set[int]]:
    """For each face, the quarter turns that bring its sides to the faces seen beside them."""
    places = np.argsort(order)[data.faces].tolist()
    needed: dict[int, set[int]] = {}
    for number, side, other, certain in data.borders:
        if certain:
            towards = _SIDE_TOWARDS.get((places[number], places[other]))
            turn = set() if towards is None else {(towards - side) % 4}
            needed[number] = needed.get(number, turn) & turn
    allowed = [set(range(4)) for _ in order]
    for number, turn in needed.items():
        allowed[order[places[number]]] &= {
            (t - own) % 4 for t in turn for own in data.turns[number]
        }
    return allowed


def _period(labels: Indices) -> int:
    """The fewest quarter turns that leave a face looking the same. A hidden cell is -1."""
    for period in (1, 2):
        turned = labels[ROTATIONS[::period]]
        if np.all((turned == turned.max(axis=0)) | (turned < 0)):
            return period
    return 4


def _merged_rotations(
    order: tuple[int, ...], allowed: list[set[int]], periods: list[int]
) -> list[list[Indices]]:
    """Rotations that look alike are searched as one, or a solved cube would have 4096 of them."""
    return [
        [
            9 * face + ROTATIONS[alike]
            for first in range(periods[face])
            if (alike := [turn for turn in allowed[face] if turn % periods[face] == first])
        ]
        for face in order
    ]


def _layout(order: list[int], rotations: list[list[Indices]], costs: Floats) -> _Layout:
    # Merged rotations take their lowest costs, so that merging hides no competing cube.
    table = np.full((6, 4, 9, 6), np.inf)
    for place, distinct in enumerate(rotations):
        table[place, : len(distinct)] = [costs[alike].min(axis=0) for alike in distinct]
    return _Layout(order, rotations, table)


@cache
def _arrangement(colours: tuple[int, ...]) -> tuple[int, ...]:
    return min(tuple(colours[face] for face in hold) for hold in _HOLDS)


def _lower_bounds(costs: Floats, layout: _Layout) -> Floats:
    """For each combination of rotations, the cost if every slot could take its cheapest cubie."""
    counts = list(map(len, layout.rotations))
    total = np.zeros(counts)
    for orbit in ORBITS:
        faces, cells = np.divmod(np.array(orbit.slots), 9)
        # Axes: slot, side of the slot, cubie, rotation.
        sides = costs[faces[..., None], :, cells[..., None], facelet_table(orbit).T]
        joint = sides[:, 0]
        for side in range(1, orbit.sides):
            joint = joint[..., None] + sides[:, side].reshape(-1, 24, *[1] * side, 4)
        for slot, table in zip(faces.tolist(), joint.min(axis=1), strict=True):
            table = table[*(slice(counts[face]) for face in slot)].transpose(np.argsort(slot))
            total += table.reshape([counts[face] if face in slot else 1 for face in range(6)])
    return total
