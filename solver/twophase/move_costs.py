"""The cost of each axial move from each state of a rig, by shortest paths in its graph.

A rig state is a pose times 24, plus the index of the cube's orientation. Costs are milliseconds.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.moves import Moves, invert
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation, face_turns
from cuberig.solver.problem import RigGraph
from cuberig.solver.twophase.moves import AXIAL_MOVES, N_AXIAL, TURNS, axial_index
from cuberig.solver.twophase.symmetry import Array

IMPOSSIBLE = 2**29
N_ROT = len(ORIENTATIONS)

# How many ways to make one axial move from one rig state are kept.
_ALTERNATIVES = 12
# The inverse of each axial move. The last entry maps -1, which is no move, to itself.
_INVERSE = np.array([*(axial_index(invert(axial)) for axial in AXIAL_MOVES), -1], np.int32)


class MoveCosts(NamedTuple):
    """The cheapest ways to make each axial move, and the cost to `finish` from each rig state.

    `to` and `cost` are indexed [axial move, rig state, alternative]. Only the poses in which a turn
    leaves the rig are kept, and pose 0, which stands for the start.
    """

    to: Array
    cost: Array
    finish: Array

    def at_start(self) -> Array:
        """[sequence, rig state]: the cost vector of one empty sequence."""
        return np.where(np.arange(len(self.finish)) == 0, 0, IMPOSSIBLE).astype(np.int32)[None]

    def backward(self, axial: int, cost_to_go: Array) -> Array:
        """[rig state, sequence]: the cost to go, with this axial move before each sequence."""
        least: Array = (self.cost[axial, :, :, None] + cost_to_go[self.to[axial]]).min(axis=1)
        return least.clip(max=IMPOSSIBLE)

    def forward(self, axials: Array, so_far: Array) -> Array:
        """[sequence, rig state]: the cost vectors, with one more axial move on each sequence."""
        least = np.full_like(so_far, IMPOSSIBLE)
        cases, rig_states = np.nonzero(so_far < IMPOSSIBLE)
        totals = so_far[cases, rig_states, None] + self.cost[axials[cases], rig_states]
        indices = cases[:, None] * least.shape[1] + self.to[axials[cases], rig_states]
        np.minimum.at(least.ravel(), indices.ravel(), totals.ravel())
        return least


def build_move_costs(rig: RigGraph, inverse: bool) -> MoveCosts:
    """The rig's move costs. `inverse` reverses its graph, for solutions of the inverse cube."""
    edges = _edges(rig)
    size = (edges[:2].max() // N_ROT + 1) * N_ROT
    starts = [ORIENTATIONS.index(rig.held)]
    reached = np.flatnonzero(_shortest_paths(size, starts, *edges[:3]) < IMPOSSIBLE)
    ends = reached[np.isin(reached // N_ROT, rig.end_poses)].tolist()
    if inverse:
        edges = np.array([edges[1], edges[0], edges[2], _INVERSE[edges[3]]])
        starts, ends = ends, starts
    before, after, cost, _ = edges[:, edges[3] < 0]
    turn_before, turn_after, turn_cost, turn_axial = edges[:, edges[3] >= 0]
    poses, kept_pose = np.unique(turn_after // N_ROT, return_inverse=True)
    kept_after = (kept_pose + 1) * N_ROT + turn_after % N_ROT

    # From each kept pose, upright: steps that turn no layer, and then one that does.
    origins = [starts, *([pose * N_ROT] for pose in poses)]
    upright = np.full((len(origins), N_AXIAL, len(origins) * N_ROT), IMPOSSIBLE, np.int32)
    for least, origin in zip(upright, origins, strict=True):
        totals = _shortest_paths(size, origin, before, after, cost)[turn_before] + turn_cost
        np.minimum.at(least.ravel(), turn_axial * least.shape[1] + kept_after, totals)

    to_end = _shortest_paths(size, ends, after, before, cost)
    finish = np.append(np.full(N_ROT, to_end[starts].min()), to_end.reshape(-1, N_ROT)[poses])
    single = _for_all_orientations(upright, finish)
    for axial, first, last in _splits():
        in_parts = single.forward(np.full(len(origins), last), _keep_cheapest(upright[:, first]))
        upright[:, axial] = np.minimum(upright[:, axial], in_parts)
    return _for_all_orientations(upright, finish)


def reoriented(orientation: Array, rig_state: Array) -> Array:
    """The rig state reached if the cube starts in that orientation instead of upright."""
    pose, held = np.divmod(rig_state, N_ROT)
    return np.asarray(pose * N_ROT + _orientation_products()[orientation, held])


def cheapest(costs: Array, count: int) -> tuple[Array, Array]:
    """The indices and values of the `count` least costs along the last axis."""
    indices = np.argpartition(costs, count - 1)[..., :count]
    return indices, np.take_along_axis(costs, indices, -1)


def _keep_cheapest(costs: Array) -> Array:
    kept = np.full_like(costs, IMPOSSIBLE)
    np.put_along_axis(kept, *cheapest(costs, _ALTERNATIVES), axis=-1)
    return kept


def _for_all_orientations(upright: Array, finish: Array) -> MoveCosts:
    """Extend costs for an upright cube, indexed [pose, axial move, rig state reached]."""
    in_rig_frame = np.argsort(oriented_axials(), axis=1)
    to, cost = (part[:, in_rig_frame] for part in cheapest(upright, _ALTERNATIVES))
    to = reoriented(np.arange(N_ROT)[:, None, None], to)
    to, cost = (part.reshape(len(finish), N_AXIAL, -1).swapaxes(0, 1) for part in (to, cost))
    return MoveCosts(to, cost, finish)


def _shortest_paths(
    size: int, origins: list[int], tails: Array, heads: Array, cost: Array
) -> Array:
    """Bellman-Ford: the least cost of reaching each rig state from any origin."""
    least = np.full(size, IMPOSSIBLE, np.int32)
    least[origins] = 0
    while ((totals := least[tails] + cost) < least[heads]).any():
        np.minimum.at(least, heads, totals)
    return least


def _edges(rig: RigGraph) -> Array:
    """Each step in each orientation. Rows: state before, state after, cost, axial move or -1."""
    before, after, moves, seconds = zip(*rig.steps, strict=True)
    turns, orientation, axial = np.array([_effect(each) for each in moves]).T[:, :, None]
    cost = 1000 * (np.array(seconds)[:, None] + rig.penalty_seconds * turns)
    orientations = np.arange(N_ROT)
    rows = np.broadcast_arrays(
        N_ROT * np.array(before)[:, None] + orientations,
        reoriented(orientations, N_ROT * np.array(after)[:, None] + orientation),
        cost.round().clip(min=1),
        np.where(axial < 0, -1, oriented_axials()[orientations, axial]),
    )
    return np.array(rows, np.int32).reshape(len(rows), -1)


@cache
def _effect(moves: Moves) -> tuple[int, int, int]:
    """From upright: how many faces turn, the orientation reached, and the axial move or -1."""
    turns, rotated = face_turns(moves)
    axial = axial_index(turns)
    return len(turns), ORIENTATIONS.index(rotated), -1 if axial is None else axial


@cache
def _orientation_products() -> Array:
    """[first, second]: the orientation after both rotations."""
    products = [
        ORIENTATIONS.index(Orientation(*map(first.face_at, second)))
        for first, second in product(ORIENTATIONS, repeat=2)
    ]
    return np.reshape(products, (N_ROT, N_ROT))


@cache
def oriented_axials() -> Array:
    """[orientation, axial move in the rig's frame]: the same move in the cube's frame."""
    turns = (face_turns(axial, held)[0] for held, axial in product(ORIENTATIONS, AXIAL_MOVES))
    return np.array([axial_index(each) for each in turns]).reshape(N_ROT, N_AXIAL)


@cache
def _splits() -> list[tuple[int, int, int]]:
    """Each split of an axial move into a smaller one and a turn, the smallest moves first."""
    size = [sum(2 - turn.quarters % 2 for turn in axial) for axial in AXIAL_MOVES]
    splits = [
        (axial, first, last)
        for first, last in product(range(N_AXIAL), range(len(TURNS)))
        if AXIAL_MOVES[first][0].face.axis == TURNS[last].face.axis
        and (axial := axial_index(AXIAL_MOVES[first] + AXIAL_MOVES[last])) is not None
        and size[axial] == size[first] + size[last]
    ]
    return sorted(splits, key=lambda part: size[part[0]])
