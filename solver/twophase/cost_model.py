"""Estimate a rig's costs with one table look-up a turn.

A rig has several ways to make a turn, and which is best depends on the turns to come. So its true
*situation* after some turns is a cost for every stance, and there are too many of those to list.
A sample of situations stands in for them all. Each is known by what a set of probe sequences would
cost from it, and a run leads to the sample that prices the probes most nearly as the truth does.
On a rig with one stance, the estimate is exact.
"""

from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.moves import Moves
from cuberig.solver.problem import RigGraph, Transition
from cuberig.solver.twophase.move_costs import (
    HOLDS,
    IMPOSSIBLE,
    MoveCosts,
    cheapest,
    reheld,
    runs_held,
    ways_of,
)
from cuberig.solver.twophase.moves import (
    IN_PHASE_TWO,
    MAY_FOLLOW,
    NO_TURN,
    RUN_ENDED,
    RUNS,
    TURNS,
    run_number,
)
from cuberig.solver.twophase.symmetry import VARIANTS, Array, SearchVariant

_SAMPLES, _SAMPLE_RUNS = 256, 6
_PROBES, _PROBE_RUNS = 96, 3
_STANCES = 12
_AXES = np.array([run[0].face.axis for run in RUNS])
# About how many turns can follow a turn.
_BRANCHING = 13.3


class Automaton(NamedTuple):
    """`after` and `cost` are indexed [state, run], and `finish` [state]. State 0 is the start."""

    after: Array
    cost: Array
    finish: Array


def automaton_of(ways: MoveCosts) -> Automaton:
    random = np.random.default_rng(0)
    stances, extra, last_runs = _situations(ways, random)
    probes, first_runs = _probes(ways, random)
    # A situation is a state in each of the 24 orientations.
    held = reheld(np.arange(HOLDS)[:, None], stances[:, None]).reshape(-1, _STANCES)
    held_extra = extra.repeat(HOLDS, axis=0)
    last_axes = _AXES[runs_held()[:, last_runs]].T.ravel()
    finish = _priced(held, held_extra, ways.finish[:, None])[:, 0]
    # Nothing leads back to the start, nor to an orientation that the rig cannot bring about.
    reachable = (np.arange(len(held)) >= HOLDS) & (finish < IMPOSSIBLE)

    after, cost = np.zeros((2, len(stances), len(RUNS)), int)
    for axis in range(3):
        # Only a run about another axis can follow.
        sequels = probes[:, _AXES[first_runs] != axis]
        states = np.flatnonzero(reachable & (last_axes == axis))
        known = _priced(held[states], held_extra[states], sequels)
        for run in np.flatnonzero(axis == _AXES).tolist():
            true = _priced(stances, extra, ways.back(run, sequels))
            nearest = _nearest(true, known)
            after[:, run] = states[nearest]
            difference = (true - known[nearest]).mean(axis=1).round().clip(min=1)
            cost[:, run] = np.where(true.max(axis=1) < IMPOSSIBLE, difference, IMPOSSIBLE)

    as_rig_sees = np.argsort(runs_held(), axis=1)
    return Automaton(
        reheld(np.arange(HOLDS)[:, None], after[:, as_rig_sees]).reshape(-1, len(RUNS)),
        cost[:, as_rig_sees].reshape(-1, len(RUNS)),
        finish,
    )


def _nearest(rows: Array, known: Array) -> Array:
    """For each row, the known one that differs from it most nearly by a constant."""
    rows, known = ((a - a.mean(axis=1, keepdims=True)).astype(np.float32) for a in (rows, known))
    nearest: Array = (rows @ known.T - (known**2).sum(axis=1) / 2).argmax(axis=1)
    return nearest


def _situations(ways: MoveCosts, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """The start, then samples: the cheapest stances, their costs above the least, the last run."""
    start = ways.at_start()
    costs = start.repeat(_SAMPLES, axis=0)
    for runs in _random_runs(ways, _SAMPLES, _SAMPLE_RUNS, random):
        costs = ways.forth(runs, costs)
    costs = np.where(costs < IMPOSSIBLE, costs - costs.min(axis=1, keepdims=True), IMPOSSIBLE)
    distinct = list({(_AXES[runs[n]], costs[n].tobytes()): n for n in range(_SAMPLES)}.values())
    return *cheapest(np.vstack([start, costs[distinct]]), _STANCES), np.append(0, runs[distinct])


def _probes(ways: MoveCosts, random: np.random.Generator) -> tuple[Array, Array]:
    """What each probe costs, indexed [stance, probe], and the run that it begins with."""
    costs = np.zeros((len(ways.finish), _PROBES), np.int32)
    for runs in _random_runs(ways, _PROBES, _PROBE_RUNS, random):
        for run in np.unique(runs):
            costs[:, runs == run] = ways.back(run, costs[:, runs == run])
    return costs, runs


def _priced(stances: Array, extra: Array, onward: Array) -> Array:
    """[situation, case], from the cost of each case in each stance."""
    least: Array = (extra[:, :, None] + onward[stances]).min(axis=1)
    return least.clip(max=IMPOSSIBLE)


def _random_runs(
    ways: MoveCosts, count: int, length: int, random: np.random.Generator
) -> list[Array]:
    """Sequences such as cheap solutions are made of, a step of all of them at a time."""
    possible = ways.cost[:, 0].min(axis=1) < IMPOSSIBLE
    typical = np.median(ways.cost.min(axis=2), axis=1)
    weights = possible * _BRANCHING ** -(typical / np.median(typical[:NO_TURN])).clip(max=4)
    steps, axes = [], np.full(count, -1)
    for _ in range(length):
        chances = weights * (axes[:, None] != _AXES) / random.exponential(size=(count, len(RUNS)))
        steps.append(chances.argmax(axis=1))
        axes = _AXES[steps[-1]]
    return steps


# The tables count turns, not seconds. So the search hopes that the turns to come will be as cheap
# as this share of random sequences are, and leaves any that are cheaper still to a later pass.
_LUCK_IN_PHASE_ONE = 0.4
_LUCK_IN_PHASE_TWO = 0.005
_LUCK_IN_ONE_TURN = 0.3
# How much further each pass looks, in turns. A pass then takes about three times the last.
_STRIDE = 0.45
_SEQUENCES = 1000
# Turns that get a random sequence away from the start, and turns that it then goes on for.
_WARM_UP, _LONGEST_GUESS = 2, 12


class CostTable(NamedTuple):
    """An `Automaton` in one view's numbering, and the cost to hope for from n turns of a phase.

    `new_run` is the cost to hope for from a turn that begins a run; `join`, from its second.
    """

    after: Array
    cost: Array
    finish: Array
    phase_one: Array
    phase_two: Array
    new_run: int
    join: int


class CostModel(NamedTuple):
    """The prices of each view, and how much the search raises its bound with each pass."""

    views: tuple[CostTable, ...]
    stride: int
    ways: MoveCosts

    @property
    def faces(self) -> tuple[Face, ...]:
        """Those that can be turned."""
        return tuple(f for f in FACES if self.views[0].cost[0, 3 * f.number] < IMPOSSIBLE)

    def cost_of(self, moves: Moves) -> int:
        """Of a solution in which nothing cancels. Unlike the prices, this is no estimate."""
        so_far = self.ways.at_start()
        for _, run in groupby(moves, lambda move: move.face.axis):
            so_far = self.ways.forth(np.array([run_number(tuple(run))]), so_far)
        return int((so_far + self.ways.finish).min())


@cache
def turn_count_model(faces: tuple[Face, ...]) -> CostModel:
    """Every turn of these faces costs the same, one stride, and the others cannot be turned."""
    return build_cost_model(
        RigGraph(tuple(Transition(0, 0, (t,), 1) for t in TURNS if t.face in faces))
    )


@lru_cache(maxsize=8)
def build_cost_model(mechanics: RigGraph) -> CostModel:
    ways = [ways_of(mechanics, backwards) for backwards in (False, True)]
    automata = [automaton_of(each) for each in ways]
    views = tuple(_prices(automata[view.backwards], view) for view in VARIANTS)
    costs = automata[0].cost
    grain = np.gcd.reduce(costs[costs < IMPOSSIBLE])
    turn = views[0].phase_one[8] / 8
    return CostModel(views, int(np.ceil(_STRIDE * turn / grain) * grain), ways[0])


def _prices(automaton: Automaton, view: SearchVariant) -> CostTable:
    runs = [run_number(tuple(view.turns[TURNS.index(turn)] for turn in run)) for run in RUNS]
    after = np.ascontiguousarray(automaton.after[:, np.array(runs)], np.uint16)
    cost = np.ascontiguousarray(automaton.cost[:, np.array(runs)], np.int32)
    possible = cost[0, :NO_TURN] < IMPOSSIBLE
    added, joined = _random_turns(after, cost, possible)
    added_later, _ = _random_turns(after, cost, possible & IN_PHASE_TWO[:NO_TURN])
    return CostTable(
        after,
        cost,
        automaton.finish.astype(np.int32),
        _hopes(added, _LUCK_IN_PHASE_ONE),
        _hopes(added_later, _LUCK_IN_PHASE_TWO),
        new_run=int(np.quantile(added[~joined], _LUCK_IN_ONE_TURN)),
        join=int(np.quantile(added[joined], _LUCK_IN_ONE_TURN)),
    )


def _random_turns(after: Array, cost: Array, allowed: Array) -> tuple[Array, Array]:
    """[place, sequence]: what each turn of random sequences adds, and whether it joins the last."""
    random = np.random.default_rng(0)
    may_follow = MAY_FOLLOW & allowed
    followers, counts = np.argsort(~may_follow, axis=1, kind="stable"), may_follow.sum(axis=1)
    last = np.full(_SEQUENCES, NO_TURN)
    now = earlier = np.zeros((2, _SEQUENCES), int)
    added, joined = [], []
    for _ in range(_WARM_UP + _LONGEST_GUESS):
        turn = followers[last, random.integers(counts[last])]
        run = RUN_ENDED[last, turn]
        state, total = np.where(run < NO_TURN, now, earlier)
        last, earlier, now = turn, now, np.array([after[state, run], total + cost[state, run]])
        added.append(now[1] - earlier[1])
        joined.append(run >= NO_TURN)
    return np.array(added[_WARM_UP:]), np.array(joined[_WARM_UP:])


def _hopes(added: Array, luck: float) -> Array:
    """The cost of 0, 1, 2, ... further turns."""
    totals = np.sort(added.cumsum(axis=0), axis=1)
    return np.append(0, totals[:, int(luck * _SEQUENCES)]).astype(np.int32)
