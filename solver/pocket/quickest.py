"""The quickest way for a rig to solve a 2x2, exactly: Dijkstra's algorithm from both ends.

A node is a pose and the cube as it lies in the rig. Cubes are lettered by their fixed corner, so
the solved one is a single state whichever way round it is. Nodes are expanded in batches.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cuberig.common.cancel import CancelToken
from cuberig.solver.costs.axial import Array
from cuberig.solver.model.cube import FIXED_CORNER, Cube
from cuberig.solver.model.cubies import sticker_homes
from cuberig.solver.model.geometry import TWO
from cuberig.solver.model.moves import OUTER, Moves, invert, permutation
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.model.pieces import ORBITS_OF
from cuberig.solver.problem import RigGraph

[_CORNERS] = ORBITS_OF[TWO]
_SLOTS = np.array(_CORNERS.slots)
_FIXED = _CORNERS.names.index(FIXED_CORNER)
# A cube is the home of each slot's first sticker. The others' homes follow it round its corner.
_SLOT_OF, _SIDE_OF = np.divmod(np.argsort(_SLOTS.ravel()), 3)
_ROUND_CORNER = np.array([_SLOTS[_SLOT_OF, (_SIDE_OF + side) % 3] for side in range(3)], np.uint8)
# A node's key has five bits for each slot, and the pose above them.
_SHIFTS, _POSE_SHIFT = 5 * np.arange(8), 40
_NEVER = 2**62
# Most children are settled already, and on four grippers all of a batch's would not fit in memory.
_MOST_PARENTS = 2**15


def _table(moves: Moves) -> Array:
    return np.frombuffer(permutation(moves, TWO), np.uint8)[: TWO.count]


class _Substitutions:
    """Numbered changes to a key's slots, which are looked up two slots at a time.

    In each, a slot's corner goes to `slots[slot]`, and its home becomes `homes[slot, home]`.
    """

    def __init__(self, slots: Array, homes: Array) -> None:
        single = np.zeros((len(homes), 8, 32), np.int64)
        single[..., : TWO.count] = homes.astype(np.int64) << _SHIFTS[slots][..., None]
        pairs = single[:, 1::2, :, None] | single[:, ::2, None]
        self._tables = pairs.swapaxes(0, 1).reshape(4, -1)

    def apply(self, numbers: Array, keys: Array) -> Array:
        rows, changed = numbers << 10, np.zeros_like(keys)
        for pair, table in enumerate(self._tables):
            changed |= table.take(rows | keys >> 10 * pair & 1023)
        return changed


# Numbered by the home of the fixed slot's sticker, which each makes that slot's own.
_ROTATIONS = np.array([_table(hold.rotations) for hold in ORIENTATIONS])
_RELETTERINGS = _Substitutions(
    np.arange(8), _ROTATIONS[np.argsort((_SLOTS[_FIXED, 0] == _ROTATIONS).argmax(axis=1)), None]
)


class _Steps(NamedTuple):
    """A rig's steps, forwards or undone. `leaving[pose]` lists some, and is padded with -1.

    A step's `effect` is its number among the `effects` that actions have on the cube.
    """

    leaving: Array
    heads: Array
    costs: Array
    effect: Array
    effects: _Substitutions

    def after(self, keys: Array, steps: Array) -> Array:
        moved = self.effects.apply(self.effect[steps], keys)
        cubes = _RELETTERINGS.apply(moved >> _SHIFTS[_FIXED] & 31, moved)
        return np.asarray(self.heads[steps] << _POSE_SHIFT | cubes)


class _Frontier:
    """One end's search. Each array has rows of keys, of costs, and of the steps that led there."""

    def __init__(self, steps: _Steps, undone: _Steps, seeds: Array) -> None:
        self._steps, self._undone = steps, undone
        self._settled = np.array([np.sort(seeds), 0 * seeds, np.full_like(seeds, -1)])
        self.queue = self._children(self._settled)

    @property
    def radius(self) -> int:
        """Every node that costs less is settled."""
        return int(self.queue[1].min(initial=_NEVER))

    def costs_of(self, keys: Array) -> Array:
        found = self._settled.take(self._settled[0].searchsorted(keys), axis=1, mode="clip")
        return np.where(found[0] == keys, found[1], _NEVER)

    def expand(self) -> Array:
        """Settle the nodes that no other in the queue could improve on. Returns their children."""
        is_due = self.queue[1] < self.radius + self._steps.costs.min()
        due = self.queue[:, is_due]
        due = due[:, due[1].argsort()]
        due = due[:, np.unique(due[0], return_index=True)[1]]
        due = due[:, self.costs_of(due[0]) == _NEVER]
        self._settled = np.insert(self._settled, self._settled[0].searchsorted(due[0]), due, axis=1)
        parts = np.array_split(due, 1 + due.shape[1] // _MOST_PARENTS, axis=1)
        children = np.hstack([self._children(part) for part in parts])
        self.queue = np.hstack([self.queue[:, ~is_due], children])
        return children

    def path(self, key: int, step: int = -1) -> list[int]:
        """The steps back to a seed, from a settled node or, given its `step`, from a child."""
        keys, steps = np.array([key]), []
        while step >= 0 or (step := self._settled[2, self._settled[0].searchsorted(keys[0])]) >= 0:
            steps.append(int(step))
            keys, step = self._undone.after(keys, np.array([step])), -1
        return steps

    def _children(self, nodes: Array) -> Array:
        """Those that are not settled."""
        leaving = self._steps.leaving[nodes[0] >> _POSE_SHIFT]
        parents, steps = np.nonzero(leaving >= 0)[0], leaving[leaving >= 0]
        keys = self._steps.after(nodes[0, parents], steps)
        # Binary searches are several times as fast in order.
        order = keys.argsort()
        new = order[self.costs_of(keys[order]) == _NEVER]
        parents, steps = parents[new], steps[new]
        return np.array([keys[new], nodes[1, parents] + self._steps.costs[steps], steps])


def quickest_steps(rig: RigGraph, pose: int, cube: Cube, cancel: CancelToken) -> list[int] | None:
    """Indices in `rig.steps`, for a cube as it lies in the rig. None if it cannot be solved."""
    forwards, backwards = _steps_of(rig)
    start = _keys(np.array([pose]), np.array(sticker_homes(cube))[_SLOTS[:, 0]])
    ends = _keys(np.array(rig.end_poses), _SLOTS[:, 0])
    if start[0] in ends:
        return []
    outward, inward = _Frontier(forwards, backwards, start), _Frontier(backwards, forwards, ends)
    least, best = _NEVER, None
    near, far, children = outward, inward, outward.queue
    while True:
        totals = children[1] + far.costs_of(children[0])
        if totals.min(initial=_NEVER) < least:
            key, _, step = children[:, totals.argmin()]
            paths = {near: near.path(key, step), far: far.path(key)}
            least, best = int(totals.min()), paths[outward][::-1] + paths[inward]
        # Any quicker path would have a step between the two settled sets, and those are all seen.
        if outward.radius + inward.radius >= least:
            return best
        cancel.check()
        near, far = sorted((outward, inward), key=lambda end: end.queue.size)
        children = near.expand()


def _keys(poses: Array, cubes: Array) -> Array:
    return np.asarray(poses << _POSE_SHIFT | (cubes.astype(np.int64) << _SHIFTS).sum(axis=-1))


@lru_cache(maxsize=8)
def _steps_of(rig: RigGraph) -> tuple[_Steps, _Steps]:
    before, after, moves, seconds = zip(*rig.steps, strict=True)
    # In microseconds, and one more for each turn, so that of equal plans the shorter is taken.
    turns = [sum(move.depths == OUTER for move in each) for each in moves]
    costs = (np.array(seconds) * 1e6).round().astype(np.int64).clip(min=1) + turns

    distinct = list(dict.fromkeys(moves))
    effect = np.array(list(map(distinct.index, moves)))

    def steps(tails: Array, heads: Array, effects: list[Moves]) -> _Steps:
        leaving = np.full((max(before + after) + 1, np.bincount(tails).max()), -1)
        for pose, row in enumerate(leaving):
            own = np.flatnonzero(tails == pose)
            row[: len(own)] = own
        to = np.array(list(map(_table, effects)))[:, _SLOTS[:, 0]]
        moved = _Substitutions(_SLOT_OF[to], _ROUND_CORNER[-_SIDE_OF[to] % 3])
        return _Steps(leaving, heads, costs, effect, moved)

    tails, heads = np.array(before), np.array(after)
    return steps(tails, heads, distinct), steps(heads, tails, list(map(invert, distinct)))
