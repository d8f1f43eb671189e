"""The search's records and buffers, which both phases use."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cuberig.solver.jit import inline
from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.move_costs import IMPOSSIBLE
from cuberig.solver.twophase.moves import AXIAL_ENDED, NO_TURN
from cuberig.solver.twophase.pruning import MAX_DISTANCE
from cuberig.solver.twophase.symmetry import Array

# One record of an array. Fields are unsigned so that indexing with them needs no sign check.
Record: TypeAlias = Any

NODE = np.dtype(
    [
        ("cost", "i4"),
        ("parent_cost", "i4"),  # Needed if the next turn merges with the last.
        ("state", "u2"),  # In the cost automaton.
        ("parent_state", "u2"),
        ("turn", "u1"),
        ("distance", "u1"),
        ("corner_perm", "u2"),
        ("slice_sorted", "u2"),
        # Phase 1 only. Flipslice and twist are conjugated by the symmetry.
        ("flipslice", "u2"),
        ("twist", "u2"),
        ("symmetry", "u1"),
        ("mask", "u1"),
        ("visited", "?"),  # By an earlier iteration.
        ("parent", "u2"),
        # The root only.
        ("variant", "u1"),
        ("u_edges", "u2"),
        ("d_edges", "u2"),
        # Phase 2 only.
        ("ud_edges", "u2"),
        ("untried", "i4"),  # A bit for each turn.
    ],
    align=True,
)

# A child whose pruning entry, at `offset`, is being prefetched.
CANDIDATE = np.dtype(
    [("offset", "u4"), ("cost", "i4"), ("parent", "u2"), ("turn", "u1")], align=True
)

SHARED_STATE = np.dtype(
    [
        ("best", "i8"),  # The cost to beat. Threads may race to lower it, which only wastes work.
        ("target", "i8"),  # A cost at which to stop.
        ("max_turns", "i8"),
        ("threads", "i8"),
        ("stopped", "?"),
    ],
    align=True,
)

BATCH = 48
MAX_DEPTH = 30

SOLUTION = np.dtype(
    [
        ("cost", "i8"),
        ("length", "i8"),
        ("variant", "i8"),
        ("turns", "u1", MAX_DEPTH + MAX_DISTANCE),
    ],
    align=True,
)


class Workspace(NamedTuple):
    """One thread's buffers, and the one-record `shared` array that all threads see.

    At each depth of phase 1, `levels` holds `filled` nodes, of which `taken` are expanded;
    `expanded` is the running total. `turns` is the current phase 1 solution, `path` the phase 2
    stack, and `top_k` the cheapest solutions so far.
    """

    levels: Array
    filled: Array
    taken: Array
    expanded: Array
    candidates: Array
    path: Array
    turns: Array
    top_k: Array
    shared: Array
    thread: int

    @classmethod
    def allocate(cls, solutions: int, shared: Array, thread: int) -> "Workspace":
        depths, children = MAX_DEPTH + 1, BATCH * NO_TURN
        top_k = np.zeros(solutions, SOLUTION)
        top_k["cost"] = IMPOSSIBLE
        return cls(
            np.empty((depths, children), NODE),
            np.empty(depths, np.uint16),
            np.empty(depths, np.uint16),
            np.zeros(depths, np.int64),
            np.empty(children, CANDIDATE),
            np.empty(MAX_DISTANCE + 1, NODE),
            np.empty(MAX_DEPTH, np.uint8),
            top_k,
            shared,
            thread,
        )


@inline
def cost_after(costs: CostTable, node: Record, axial: int) -> int:
    merges = axial >= NO_TURN
    state = node.parent_state if merges else node.state
    cost: int = (node.parent_cost if merges else node.cost) + costs.cost[state, axial]
    return cost


@inline
def apply_move_cost(costs: CostTable, node: Record, turn: int, cost: int, child: Record) -> None:
    """Set the child's turn, total cost and state in the cost automaton."""
    axial = AXIAL_ENDED[node.turn, turn]
    child.state = costs.after[node.parent_state if axial >= NO_TURN else node.state, axial]
    child.turn, child.cost = turn, cost
    child.parent_state, child.parent_cost = node.state, node.cost
