"""The cheapest ways to make each axial move from each pose of a rig.

A rig has several ways to make a move, and the best depends on the moves to come. Its exact state
after some moves is therefore a cost vector, with one cost for each rig state.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cuberig.solver.costs.axial import (
    AXES,
    AXIAL_MOVES,
    IN_RIG_FRAME,
    N_AXIAL,
    N_ROT,
    TURNS,
    Array,
    axial_index,
    reoriented,
)
from cuberig.solver.costs.state_graph import IMPOSSIBLE, StateGraph

# How many ways to make one axial move from one pose are kept.
ALTERNATIVES = 12


class CostVectors(NamedTuple):
    """Sparse cost vectors. The last axis lists rig states, and what it costs to reach each."""

    states: Array
    costs: Array

    @classmethod
    def at(cls, states: Array) -> "CostVectors":
        return cls(states[..., None], np.zeros((*states.shape, 1), np.int32))

    def cheapest(self, count: int) -> "CostVectors":
        """Exactly `count` entries, the cheapest first, and no state at a possible cost twice."""
        keys = self.states.astype(np.int64) << 32 | self.costs.clip(max=IMPOSSIBLE)
        padding = np.full((*keys.shape[:-1], count), IMPOSSIBLE)
        states, costs = np.divmod(np.sort(np.concatenate([keys, padding], -1)), 2**32)
        costs[..., 1:][states[..., 1:] == states[..., :-1]] = IMPOSSIBLE
        costs, states = np.divmod(np.sort(costs << 32 | states)[..., :count], 2**32)
        return CostVectors(states.astype(np.int32), costs.astype(np.int32))

    def least(self, to_go: Array) -> Array:
        """The least total, given the cost to go from each rig state."""
        least: Array = (self.costs + to_go[self.states]).min(axis=-1)
        return least.clip(max=IMPOSSIBLE)


class MoveCosts(NamedTuple):
    """Cost vectors for an upright cube, indexed [pose, axial move, alternative].

    The last pose is none of the rig's own. It stands for all the states in which a plan may end,
    which is where the solution of an inverse cube begins.
    """

    states: Array
    costs: Array

    @property
    def possible(self) -> Array:
        """Whether the rig can make each axial move."""
        possible: Array = self.costs[-1, :, 0] < IMPOSSIBLE
        return possible

    def from_states(self, states: Array, axials: Array | int) -> CostVectors:
        pose, held = np.divmod(states, N_ROT)
        case = pose, IN_RIG_FRAME[held, axials]
        return CostVectors(reoriented(held[..., None], self.states[case]), self.costs[case])

    def after(self, vectors: CostVectors, axials: Array, count: int = ALTERNATIVES) -> CostVectors:
        """Each vector of a list, after one more axial move."""
        states, costs = self.from_states(vectors.states, axials[:, None])
        totals = costs + vectors.costs[..., None]
        return CostVectors(*(a.reshape(len(a), -1) for a in (states, totals))).cheapest(count)


def reachable(graph: StateGraph) -> Array:
    """Whether each state can be reached from pose 0 with an upright cube."""
    reached: Array = np.arange(len(graph.is_end)) == 0
    while not reached[onward := graph.heads[reached[graph.tails]]].all():
        reached[onward] = True
    return reached


def build_move_costs(graph: StateGraph, ends: Array) -> MoveCosts:
    """`ends` are the states that the last pose stands for."""
    origins = (*range(0, len(ends), N_ROT), ends)
    setups = np.array([graph.reversed.to_go(origin) for origin in origins])

    # Setups, and then one action that makes the whole move.
    whole = [
        CostVectors(heads, setups[:, tails] + costs).cheapest(ALTERNATIVES)
        for tails, heads, costs in graph.by_move
    ]
    single, best = _stacked(whole), whole.copy()
    for axial, first, last in _splits():
        in_parts = single.after(best[first], np.full(len(setups), last))
        best[axial] = CostVectors(*np.concatenate([best[axial], in_parts], -1)).cheapest(
            ALTERNATIVES
        )
    return _stacked(best)


def _stacked(by_axial: list[CostVectors]) -> MoveCosts:
    return MoveCosts(*np.stack(by_axial, axis=2))


@cache
def _splits() -> list[tuple[int, int, int]]:
    """Each split of an axial move into a smaller one and a turn, the smallest moves first."""
    size = [sum(2 - turn.quarters % 2 for turn in axial) for axial in AXIAL_MOVES]
    splits = [
        (axial, first, last)
        for first, last in product(range(N_AXIAL), range(len(TURNS)))
        if AXES[first] == AXES[last]
        and (axial := axial_index(AXIAL_MOVES[first] + AXIAL_MOVES[last])) is not None
        and size[axial] == size[first] + size[last]
    ]
    return sorted(splits, key=lambda part: size[part[0]])
