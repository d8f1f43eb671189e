"""A rig as the search is told of it, and what each run of turns costs from each of its stances.

A stance is a pose times 24, plus the number of the cube's orientation. Costs are milliseconds.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.moves import Moves, invert
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation, face_turns
from cuberig.solver.problem import RigGraph
from cuberig.solver.twophase.moves import RUNS, TURNS, run_number
from cuberig.solver.twophase.symmetry import Array

IMPOSSIBLE = 2**29
HOLDS = len(ORIENTATIONS)

# How many ways to make one run from one stance are kept.
_WAYS = 12
# The run that undoes each run. The last entry keeps -1, which is no run, as it is.
_UNDOING = np.array([*(run_number(invert(run)) for run in RUNS), -1], np.int32)


class MoveCosts(NamedTuple):
    """The cheapest ways to make each run: `to` and `cost` are indexed [run, stance, way].

    Only the poses in which a turn leaves the rig are kept, and pose 0, which stands for the start.
    """

    to: Array
    cost: Array
    finish: Array

    def at_start(self) -> Array:
        """[case, stance], for one case that has made no run yet."""
        return np.where(np.arange(len(self.finish)) == 0, 0, IMPOSSIBLE).astype(np.int32)[None]

    def back(self, run: int, onward: Array) -> Array:
        """[stance, case]: the cost of this run and then a sequel, given that of the sequel."""
        least: Array = (self.cost[run, :, :, None] + onward[self.to[run]]).min(axis=1)
        return least.clip(max=IMPOSSIBLE)

    def forth(self, runs: Array, so_far: Array) -> Array:
        """[case, stance]: the cost of getting to each stance, after one more run in each case."""
        least = np.full_like(so_far, IMPOSSIBLE)
        cases, stances = np.nonzero(so_far < IMPOSSIBLE)
        offers = so_far[cases, stances, None] + self.cost[runs[cases], stances]
        places = cases[:, None] * least.shape[1] + self.to[runs[cases], stances]
        np.minimum.at(least.ravel(), places.ravel(), offers.ravel())
        return least


def ways_of(mechanics: RigGraph, backwards: bool) -> MoveCosts:
    """`backwards` runs the rig from its end to its start, to price solutions of the inverse."""
    edges = _edges(mechanics)
    stances = (edges[:2].max() // HOLDS + 1) * HOLDS
    starts = [ORIENTATIONS.index(mechanics.held)]
    reached = np.flatnonzero(_flood(stances, starts, *edges[:3]) < IMPOSSIBLE)
    ends = reached[np.isin(reached // HOLDS, mechanics.end_poses)].tolist()
    if backwards:
        edges = np.array([edges[1], edges[0], edges[2], _UNDOING[edges[3]]])
        starts, ends = ends, starts
    before, after, cost, _ = edges[:, edges[3] < 0]
    turn_before, turn_after, turn_cost, turn_run = edges[:, edges[3] >= 0]
    poses, kept_pose = np.unique(turn_after // HOLDS, return_inverse=True)
    kept_after = (kept_pose + 1) * HOLDS + turn_after % HOLDS

    # From each kept pose, upright: steps that turn no layer, and then one that does.
    origins = [starts, *([pose * HOLDS] for pose in poses)]
    at_once = np.full((len(origins), len(RUNS), len(origins) * HOLDS), IMPOSSIBLE, np.int32)
    for least, origin in zip(at_once, origins, strict=True):
        offers = _flood(stances, origin, before, after, cost)[turn_before] + turn_cost
        np.minimum.at(least.ravel(), turn_run * least.shape[1] + kept_after, offers)

    to_end = _flood(stances, ends, after, before, cost)
    finish = np.append(np.full(HOLDS, to_end[starts].min()), to_end.reshape(-1, HOLDS)[poses])
    single = _in_every_hold(at_once, finish)
    for run, first, last in _parts():
        in_parts = single.forth(np.full(len(origins), last), _shortlisted(at_once[:, first]))
        at_once[:, run] = np.minimum(at_once[:, run], in_parts)
    return _in_every_hold(at_once, finish)


def reheld(hold: Array, stance: Array) -> Array:
    """The stance, had the cube been in that orientation to begin with instead of upright."""
    result: Array = stance - stance % HOLDS + _holds_combined()[hold, stance % HOLDS]
    return result


def cheapest(costs: Array, count: int) -> tuple[Array, Array]:
    """Along the last axis: the places of the least costs, and those costs."""
    places = np.argpartition(costs, count - 1)[..., :count]
    return places, np.take_along_axis(costs, places, -1)


def _shortlisted(costs: Array) -> Array:
    kept = np.full_like(costs, IMPOSSIBLE)
    np.put_along_axis(kept, *cheapest(costs, _WAYS), axis=-1)
    return kept


def _in_every_hold(upright: Array, finish: Array) -> MoveCosts:
    """From [pose, run, stance reached] with the cube upright."""
    as_rig_sees = np.argsort(runs_held(), axis=1)
    to, cost = (part[:, as_rig_sees] for part in cheapest(upright, _WAYS))
    to = reheld(np.arange(HOLDS)[:, None, None], to)
    to, cost = (part.reshape(len(finish), len(RUNS), -1).swapaxes(0, 1) for part in (to, cost))
    return MoveCosts(to, cost, finish)


def _flood(stances: int, origins: list[int], sources: Array, targets: Array, cost: Array) -> Array:
    """The least cost of reaching each stance along these edges."""
    least = np.full(stances, IMPOSSIBLE, np.int32)
    least[origins] = 0
    while ((offers := least[sources] + cost) < least[targets]).any():
        np.minimum.at(least, targets, offers)
    return least


def _edges(mechanics: RigGraph) -> Array:
    """Rows of stance before, stance after, cost, and run or -1: each step, in each orientation."""
    before, after, moves, seconds = zip(*mechanics.steps, strict=True)
    turns, hold, run = np.array([_effect(each) for each in moves]).T[:, :, None]
    cost = 1000 * (np.array(seconds)[:, None] + mechanics.penalty_seconds * turns)
    holds = np.arange(HOLDS)
    rows = np.broadcast_arrays(
        HOLDS * np.array(before)[:, None] + holds,
        reheld(holds, HOLDS * np.array(after)[:, None] + hold),
        cost.round().clip(min=1),
        np.where(run < 0, -1, runs_held()[holds, run]),
    )
    return np.array(rows, np.int32).reshape(len(rows), -1)


@cache
def _effect(moves: Moves) -> tuple[int, int, int]:
    """From upright: how many faces turn, the orientation reached, and the run or -1."""
    turns, rotated = face_turns(moves)
    run = run_number(turns)
    return len(turns), ORIENTATIONS.index(rotated), -1 if run is None else run


@cache
def _holds_combined() -> Array:
    """[first, second]: the orientation after the rotations that lead to one and to the other."""
    return np.array(
        [
            [
                ORIENTATIONS.index(Orientation(first.face_at(up), first.face_at(front)))
                for up, front in ORIENTATIONS
            ]
            for first in ORIENTATIONS
        ]
    )


@cache
def runs_held() -> Array:
    """[orientation, run as the rig sees it]: the run of the cube's own faces."""
    return np.array([[run_number(face_turns(r, hold)[0]) for r in RUNS] for hold in ORIENTATIONS])


@cache
def _parts() -> list[tuple[int, int, int]]:
    """Each way to make a run from a smaller one and one more turn, the smallest runs first."""
    size = [sum(2 - turn.quarters % 2 for turn in run) for run in RUNS]
    parts = [
        (run, first, last)
        for first, last in product(range(len(RUNS)), range(len(TURNS)))
        if RUNS[first][0].face.axis == TURNS[last].face.axis
        and (run := run_number(RUNS[first] + RUNS[last])) is not None
        and size[run] == size[first] + size[last]
    ]
    return sorted(parts, key=lambda part: size[part[0]])
