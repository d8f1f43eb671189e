"""Estimate what further turns will cost, from random walks of a rig's automaton."""

from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from cuberig.solver.costs.axial import (
    AXIAL_ENDED,
    CANONICAL_NEXT,
    IN_RIG_FRAME,
    N_ROT,
    NO_TURN,
    Array,
    reoriented,
)

_WALKS = 1000
# Random turns that are discarded at the start of a walk, and those that are then measured.
_WARM_UP, HORIZON = 2, 16


class Walks(NamedTuple):
    """[step, walk]: the cost that each turn adds, and whether it merges with the last."""

    added: Array
    merged: Array

    def totals(self, quantile: float) -> Array:
        """That quantile of the cost of 0, 1, 2, ... turns."""
        totals = np.sort(self.added.cumsum(axis=0), axis=1)
        return np.append(0, totals[:, int(quantile * _WALKS)]).astype(np.int32)

    def turn_cost(self, merging: bool, quantile: float) -> int:
        return int(np.quantile(self.added[self.merged == merging], quantile))


def random_walks(transitions: Array, allowed: Array) -> Walks:
    """Canonical sequences of the `allowed` turns."""
    random = default_rng(0)
    may_follow = CANONICAL_NEXT & allowed
    followers, counts = np.argsort(~may_follow, axis=1, kind="stable"), may_follow.sum(axis=1)
    last = np.full(_WALKS, NO_TURN)
    now = earlier = np.zeros((2, _WALKS), int)
    added, merged = [], []
    for _ in range(_WARM_UP + HORIZON):
        turn = followers[last, random.integers(counts[last])]
        axial = AXIAL_ENDED[last, turn]
        state, total = np.where(axial < NO_TURN, now, earlier)
        step = transitions[state // N_ROT, IN_RIG_FRAME[state % N_ROT, axial]]
        after = reoriented(state % N_ROT, step["after"])
        last, earlier, now = turn, now, np.array([after, total + step["cost"]])
        added.append(now[1] - earlier[1])
        merged.append(axial >= NO_TURN)
    return Walks(np.array(added[_WARM_UP:]), np.array(merged[_WARM_UP:]))
