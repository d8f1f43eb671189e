"""The cheapest path through a rig's states that makes a given sequence of turns.

It is dynamic programming, from the last axial move back to the first. A rig may make a move in
parts, so within one there is a cost to go for each remainder of it, and each rig state.
"""

from functools import cache

import numpy as np

from cuberig.solver.costs.axial import AXIAL_MOVES, N_ROT, Array, axial_index, axial_indices
from cuberig.solver.costs.state_graph import (
    IMPOSSIBLE,
    SETUP,
    StateGraph,
    state_graph,
    state_number,
)
from cuberig.solver.model.moves import Moves, invert
from cuberig.solver.problem import RigGraph, Start

# The index of an axial move, or None when nothing remains.
Remainder = int | None


def cheapest_steps(rig: RigGraph, start: Start, moves: Moves) -> list[int] | None:
    """Indices in `rig.steps` that make a simplified sequence of turns, or None if none can."""
    graph, state = state_graph(rig), state_number(start)
    runs = [*axial_indices(moves), None]
    tables: list[dict[Remainder, Array]] = [{None: graph.to_go(graph.is_end)}]
    for run, next_run in zip(runs[-2::-1], runs[::-1], strict=False):
        tables.append(_costs_to_go(graph, run, tables[-1][next_run]))
    if tables[-1][runs[0]][state] >= IMPOSSIBLE:
        return None

    steps = []
    for run, to_go in zip(runs, reversed(tables), strict=True):
        remainder = run
        while not graph.is_end[state] if run is None else remainder is not None:
            edge, remainder = _best_edge(graph, state, remainder, to_go)
            steps.append(edge // N_ROT)
            state = graph.heads[edge]
    return steps


def _costs_to_go(graph: StateGraph, run: Remainder, when_done: Array) -> dict[Remainder, Array]:
    """For each remainder of a move: the least cost of it and all later moves, from each state."""
    to_go: dict[Remainder, Array] = {None: when_done}
    to_go |= {part: np.full_like(when_done, IMPOSSIBLE) for part in _parts(run)}
    lowered: set[Remainder] = {None}
    while lowered:
        earlier, lowered = lowered, set()
        for remainder in _parts(run):
            least = to_go[remainder].copy()
            for made, left in _parts(remainder).items():
                if left in earlier or left in lowered:
                    tails, heads, costs = graph.by_move[made]
                    np.minimum.at(least, tails, to_go[left][heads] + costs)
            if not np.array_equal(least, to_go[remainder]):
                to_go[remainder] = graph.with_setups(least)
                lowered.add(remainder)
    return to_go


def _best_edge(
    graph: StateGraph, state: int, remainder: Remainder, to_go: dict[Remainder, Array]
) -> tuple[int, Remainder]:
    after = _parts(remainder) | {SETUP: remainder}
    edges = np.flatnonzero(graph.tails == state).tolist()
    choices = [(edge, after[graph.axials[edge]]) for edge in edges if graph.axials[edge] in after]
    return min(choices, key=lambda c: graph.costs[c[0]] + to_go[c[1]][graph.heads[c[0]]])


@cache
def _parts(remainder: Remainder) -> dict[int, Remainder]:
    """Each axial move of the same layers, and what remains once it is made."""
    turns = () if remainder is None else AXIAL_MOVES[remainder]
    return {
        made: axial_index(turns + invert(part))
        for made, part in enumerate(AXIAL_MOVES)
        if {move.layer for move in part} <= {move.layer for move in turns}
    }
