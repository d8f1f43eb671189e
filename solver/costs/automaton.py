"""A rig's costs as a finite automaton, so that a search needs one table look-up a turn.

There are too many cost vectors to list, so the automaton's states are a sample of them, in each of
the 24 orientations. Vectors are compared by what a set of probe sequences costs from each, and a
move leads to the sample nearest to the exact vector. For a rig with one state, it is exact.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from cuberig.solver.costs.axial import AXES, IN_CUBE_FRAME, N_AXIAL, N_ROT, TURNS, Array, reoriented
from cuberig.solver.costs.move_costs import ALTERNATIVES, CostVectors, MoveCosts
from cuberig.solver.costs.state_graph import IMPOSSIBLE
from cuberig.solver.jit import kernel

SAMPLES, _SAMPLE_LENGTH = 256, 6
_PROBES, _PROBE_LENGTH = 96, 3
# The branching factor of canonical sequences.
_BRANCHING = 13.3

# `after` is a sample times 24, plus the rotation that the move gives the cube.
TRANSITION = np.dtype([("cost", "i4"), ("after", "u2")], align=True)


class Automaton(NamedTuple):
    """Rows are the samples, and then the poses, in which it may start. The cube is upright.

    `transitions` is indexed [row, axial move]. `vectors` has each row's cost vector.
    """

    transitions: Array
    vectors: CostVectors


def build_automaton(move_costs: MoveCosts, is_reachable: Array) -> Automaton:
    random = default_rng(0)
    samples, last_axials = _sample_vectors(move_costs, random)
    poses = CostVectors.at(N_ROT * np.arange(len(move_costs.costs))).cheapest(ALTERNATIVES)
    vectors = CostVectors(*np.concatenate([samples, poses], axis=1))
    probes, first_axials = _probes(move_costs, random)
    held = reoriented(np.arange(N_ROT)[:, None], samples.states[:, None]).reshape(-1, ALTERNATIVES)
    held_costs = samples.costs.repeat(N_ROT, axis=0)
    last_axes = AXES[IN_CUBE_FRAME[:, last_axials]].T.ravel()

    transitions = np.zeros((len(vectors.states), N_AXIAL), TRANSITION)
    for axis in range(3):
        # Only a move about another axis can follow.
        suffixes = probes[:, AXES[first_axials] != axis]
        states = np.flatnonzero(is_reachable[held[:, 0]] & (last_axes == axis))
        known = _totals(CostVectors(held[states], held_costs[states]), suffixes)
        for axial in np.flatnonzero(axis == AXES).tolist():
            true = _totals(vectors, _preceded_by(axial, move_costs, suffixes))
            nearest = _nearest(true, known)
            difference = (true - known[nearest]).mean(axis=1).round().clip(min=1)
            column = transitions[:, axial]
            column["after"] = states[nearest]
            column["cost"] = np.where(true.max(axis=1) < IMPOSSIBLE, difference, IMPOSSIBLE)
    return Automaton(transitions, vectors)


def _nearest(rows: Array, known: Array) -> Array:
    """For each row, the known one that differs from it most nearly by a constant."""
    rows, known = ((a - a.mean(axis=1, keepdims=True)).astype(np.float32) for a in (rows, known))
    nearest: Array = (rows @ known.T - (known**2).sum(axis=1) / 2).argmax(axis=1)
    return nearest


def _sample_vectors(move_costs: MoveCosts, random: Generator) -> tuple[CostVectors, Array]:
    """The vectors after random sequences, less their least costs, and the last move of each."""
    vectors = CostVectors.at(np.zeros(SAMPLES, int))
    for axials in _random_axials(move_costs, SAMPLES, _SAMPLE_LENGTH, random):
        vectors = move_costs.after(vectors, axials)
    costs = vectors.costs
    return vectors._replace(costs=np.where(costs < IMPOSSIBLE, costs - costs[:, :1], costs)), axials


def _probes(move_costs: MoveCosts, random: Generator) -> tuple[Array, Array]:
    """The cost of each probe, indexed [rig state, probe], and its first axial move."""
    costs = np.zeros((N_ROT * len(move_costs.costs), _PROBES), np.int32)
    for axials in _random_axials(move_costs, _PROBES, _PROBE_LENGTH, random):
        for axial in set(axials.tolist()):
            costs[:, axials == axial] = _preceded_by(axial, move_costs, costs[:, axials == axial])
    return costs, axials


def _random_axials(
    move_costs: MoveCosts, count: int, length: int, random: Generator
) -> list[Array]:
    """Random sequences, weighted towards cheap moves as solutions are. One array for each step."""
    cheapest = move_costs.costs[:-1, :, 0]
    typical = np.median(cheapest[:, IN_CUBE_FRAME], axis=(0, 1))
    weights = _BRANCHING ** -(typical / np.median(typical[: len(TURNS)])).clip(max=4)
    weights *= move_costs.possible
    steps, axes = [], np.full(count, -1)
    for _ in range(length):
        chances = weights * (axes[:, None] != AXES) / random.exponential(size=(count, N_AXIAL))
        steps.append(chances.argmax(axis=1))
        axes = AXES[steps[-1]]
    return steps


def _preceded_by(axial: int, move_costs: MoveCosts, to_go: Array) -> Array:
    """[rig state, sequence]: the cost to go, with this axial move before each sequence."""
    return _totals(move_costs.from_states(np.arange(len(to_go)), axial), to_go)


def _totals(vectors: CostVectors, to_go: Array) -> Array:
    """[vector, sequence]: the least total, given each sequence's cost from each rig state."""
    totals = np.full((len(vectors.costs), to_go.shape[1]), IMPOSSIBLE, np.int32)
    states, costs, to_go = (np.ascontiguousarray(array, np.int32) for array in (*vectors, to_go))
    _min_plus(states, costs, to_go, totals)
    return totals


@kernel
def _min_plus(states: Array, costs: Array, to_go: Array, totals: Array) -> None:
    for row in range(len(states)):
        least = totals[row]
        for entry in range(states.shape[1]):
            cost, onward = costs[row, entry], to_go[states[row, entry]]
            for column in range(len(least)):
                least[column] = min(least[column], np.int32(cost + onward[column]))
