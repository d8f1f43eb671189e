"""A rig's graph with the cube's orientation added, as arrays for shortest paths.

A rig state is a pose times 24, plus the index of the cube's orientation. Costs are milliseconds.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from cuberig.solver.costs.axial import (
    IN_CUBE_FRAME,
    INVERSE,
    N_AXIAL,
    N_ROT,
    Array,
    axial_index,
    reoriented,
)
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.orientation import ORIENTATIONS, face_turns
from cuberig.solver.problem import RigGraph, Start

IMPOSSIBLE = 2**29
# The axial move of a setup, which is an edge that turns no layer.
SETUP = -1


@dataclass(frozen=True, eq=False)
class StateGraph:
    """Edge `24 * n + orientation` is the rig's step n. `axials` name the cube's own faces.

    A plan may finish in the states where `is_end`.
    """

    tails: Array
    heads: Array
    costs: Array
    axials: Array
    is_end: Array

    @cached_property
    def reversed(self) -> "StateGraph":
        """Its paths are those of this graph, undone."""
        axials = np.where(self.axials == SETUP, SETUP, INVERSE[self.axials])
        return replace(self, tails=self.heads, heads=self.tails, axials=axials)

    def to_go(self, goals: Array | int) -> Array:
        """The cost of reaching any of these states from each state, by setups alone."""
        costs = np.full(len(self.is_end), IMPOSSIBLE, np.int32)
        costs[goals] = 0
        return self.with_setups(costs)

    def with_setups(self, to_go: Array) -> Array:
        """Lower each state's cost to go, in place, by allowing setups first (Bellman-Ford)."""
        order, rounds = self._setups
        least = to_go[order]
        steps = [(least[: len(heads)], heads, costs) for heads, costs in rounds]
        before = b""
        while (now := least.tobytes()) != before:
            before = now
            for tails, heads, costs in steps:
                # Nothing wraps, but this mode is twice as fast as checking bounds.
                np.minimum(tails, least.take(heads, mode="wrap") + costs, out=tails)
        to_go[order] = least
        return to_go

    @cached_property
    def _setups(self) -> tuple[Array, list[tuple[Array, Array]]]:
        """The states, those with the most setups first, and rounds of one setup from each.

        A round has the heads and costs for the first so many states, as places in that order.
        """
        edges = np.flatnonzero(self.axials == SETUP)
        order = np.argsort(-np.bincount(self.tails[edges], minlength=len(self.is_end)))
        place, rounds = np.argsort(order), []
        while len(edges):
            _, first = np.unique(place[self.tails[edges]], return_index=True)
            rounds.append((place[self.heads[edges[first]]], self.costs[edges[first]]))
            edges = np.delete(edges, first)
        return order, rounds[::-1]

    @cached_property
    def by_move(self) -> list[tuple[Array, Array, Array]]:
        """For each axial move: the tails, heads and costs of the edges that make it."""
        chosen = (self.axials == axial for axial in range(N_AXIAL))
        return [(self.tails[each], self.heads[each], self.costs[each]) for each in chosen]


def state_number(start: Start) -> int:
    return N_ROT * start.pose + ORIENTATIONS.index(start.held)


@lru_cache(maxsize=8)
def state_graph(rig: RigGraph) -> StateGraph:
    before, after, moves, seconds = zip(*rig.steps, strict=True)
    turns, rotated, axial = np.array([_effect(each) for each in moves]).T[:, :, None]
    milliseconds = 1000 * (np.array(seconds)[:, None] + rig.penalty_seconds * turns)
    held = np.arange(N_ROT)
    tails, heads, costs, axials = (
        column.ravel()
        for column in np.broadcast_arrays(
            N_ROT * np.array(before)[:, None] + held,
            reoriented(held, N_ROT * np.array(after)[:, None] + rotated),
            # No edge is free, so that a cheapest path has no loop.
            milliseconds.round().clip(min=1).astype(np.int32),
            np.where(axial == SETUP, axial, IN_CUBE_FRAME[held, axial]),
        )
    )
    poses = np.arange(N_ROT * (max(before + after) + 1)) // N_ROT
    return StateGraph(tails, heads, costs, axials, np.isin(poses, rig.end_poses))


@cache
def _effect(moves: Moves) -> tuple[int, int, int]:
    """From upright: how many faces turn, the orientation reached, and the axial move."""
    turns, rotated = face_turns(moves)
    axial = axial_index(turns)
    return len(turns), ORIENTATIONS.index(rotated), SETUP if axial is None else axial
