"""The ways to assemble six observed faces into a cube: 30 orders, times 4 rotations of each."""

import heapq
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.cube import ARRANGEMENTS
from cuberig.solver.model.geometry import FACES, SHAPE_BY_CELLS, Shape, view
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.model.pieces import ORBITS_OF
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.piece_assignment import facelet_table
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import rotations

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


class _Rotations(NamedTuple):
    """A face's distinct rotations, each as rows of landmarks."""

    landmarks: list[Indices]
    # Axes: rotation, cell, component. A rotation that is lacking costs infinitely much.
    costs: Floats


class _Layout(NamedTuple):
    """An order of the faces. For each place, the two parts of its `_Rotations`."""

    order: list[int]
    rotations: list[list[Indices]]
    costs: Floats


class Assembler:
    """The assemblies that keep every certain adjacency. `costs` is by (landmark, component).

    A 2x2's adjacencies are left to the caller, since they may be of a face that looks the same.
    """

    def __init__(self, data: Association, costs: Floats) -> None:
        labels = np.where(data.visible, costs.argmin(axis=1), -1).reshape(6, -1)
        shape = self._shape = data.shape
        periods = [_period(face, shape) for face in labels]

        @cache
        def merged(face: int, turns: frozenset[int]) -> _Rotations:
            return _merged_rotations(face, turns, periods[face], costs, shape)

        if data.known_layout:
            allowed = [(tuple(range(6)), [{0}] * 6)]
        else:
            allowed = [(order, _allowed_turns(data, order)) for order in ARRANGEMENTS]
        self._layouts = [
            _layout(order, [merged(face, frozenset(turns[face])) for face in order])
            for order, turns in allowed
            if all(turns)
        ]
        self._bounds: dict[tuple[int, tuple[int, ...]], tuple[float, Floats]] = {}

    def assemblies(self, scheme: Indices, limit: float) -> Iterator[Assembly]:
        """Those with a lower bound within `limit`, lowest first.

        `scheme` is the component of each observed face's centre or, on a 2x2, of each side.
        """
        has_centres = bool(self._shape.centres)
        colours = [scheme[layout.order] if has_centres else scheme for layout in self._layouts]
        # The set of cubies, and so the bound, is the same however the centres are turned.
        keys = [(n, _arrangement(tuple(each.tolist()))) for n, each in enumerate(colours)]
        if new := [key for key in keys if key not in self._bounds]:
            tables = _lower_bounds([self._layouts[n].costs[..., colours[n]] for n, _ in new])
            self._bounds |= {key: (t.min(), t) for key, t in zip(new, tables, strict=True)}
        found = [
            _within(limit, bounds, n)
            for n, (least, bounds) in enumerate(map(self._bounds.__getitem__, keys))
            if least <= limit
        ]
        for lower_bound, n, turns in heapq.merge(*found):
            _, landmarks, costs = self._layouts[n]
            yield Assembly(
                lower_bound,
                [choices[turn] for choices, turn in zip(landmarks, turns, strict=True)],
                colours[n],
                costs[range(6), turns].reshape(-1, 6)[:, colours[n]],
            )


def _within(limit: float, bounds: Floats, layout: int) -> Iterator[tuple[float, int, list[int]]]:
    """Lowest first, and lazily: unclear colours can leave thousands."""
    turns, values = np.argwhere(bounds <= limit), bounds[bounds <= limit]
    return ((float(values[n]), layout, turns[n].tolist()) for n in values.argsort(kind="stable"))


def _allowed_turns(data: Association, order: tuple[int, ...]) -> list[set[int]]:
    """For each face, the quarter turns that bring its sides to the faces seen beside them."""
    places = np.argsort(order)[data.faces].tolist()
    needed: dict[int, set[int]] = {}
    for number, side, other, _, certain in data.borders:
        if certain and data.shape.centres:
            towards = _SIDE_TOWARDS.get((places[number], places[other]))
            turn = set() if towards is None else {(towards - side) % 4}
            needed[number] = needed.get(number, turn) & turn
    allowed = [set(range(4)) for _ in order]
    for number, turn in needed.items():
        allowed[order[places[number]]] &= {
            (t - own) % 4 for t in turn for own in data.turns[number]
        }
    return allowed


def _period(labels: Indices, shape: Shape) -> int:
    """The fewest quarter turns that leave a face looking the same. A hidden cell is -1."""
    for period in (1, 2):
        turned = labels[rotations(shape)[::period]]
        # Merging spreads a hidden cell to those that it turns onto: on a 2x2, to the whole face.
        if np.all((turned == turned.max(axis=0)) | (turned < 0) & bool(shape.centres)):
            return period
    return 4


def _merged_rotations(
    face: int, allowed: frozenset[int], period: int, costs: Floats, shape: Shape
) -> _Rotations:
    """Rotations that look alike are searched as one, or a solved cube would have 4096 of them."""
    distinct = [
        shape.cells * face + rotations(shape)[alike]
        for first in range(period)
        if (alike := [turn for turn in sorted(allowed) if turn % period == first])
    ]
    # Merged rotations take their lowest costs, so that merging hides no competing cube.
    table = np.full((4, shape.cells, 6), np.inf)
    table[: len(distinct)] = [costs[alike].min(axis=0) for alike in distinct]
    return _Rotations(distinct, table)


def _layout(order: tuple[int, ...], faces: list[_Rotations]) -> _Layout:
    return _Layout(list(order), [f.landmarks for f in faces], np.array([f.costs for f in faces]))


@cache
def _arrangement(colours: tuple[int, ...]) -> tuple[int, ...]:
    return min(tuple(colours[face] for face in hold) for hold in _HOLDS)


def _lower_bounds(layouts: list[Floats]) -> Floats:
    """By layout and each face's rotation, the cost if every slot could take its cheapest cubie."""
    # Layouts run along the last axis, where NumPy is fast.
    costs = np.stack(layouts, axis=-1)
    counts = np.isfinite(costs).any(axis=(2, 3, 4)).sum(axis=1).tolist()
    # The slots on the top face and the rest each involve only five faces, so they are summed apart.
    halves = [np.zeros(()), np.zeros(())]
    cells = costs.shape[2]
    for orbit in ORBITS_OF[SHAPE_BY_CELLS[cells]]:
        for slot in orbit.slots:
            faces = [facelet // cells for facelet in slot]
            joint = np.zeros(())
            for face, facelet, shown in zip(faces, slot, facelet_table(orbit).T, strict=True):
                shape = [counts[face] if other == face else 1 for other in range(6)]
                by_cubie = costs[face, : counts[face], facelet % cells].swapaxes(0, 1)[shown]
                joint = joint + by_cubie.reshape(24, *shape, -1)
            halves[0 in faces] = halves[0 in faces] + joint.min(axis=0)
    return np.ascontiguousarray(np.moveaxis(halves[0] + halves[1], -1, 0))
