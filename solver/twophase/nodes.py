"""What the two phases share: the nodes of their trees, and the board where threads meet."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.jit import inline
from cuberig.solver.twophase.move_costs import IMPOSSIBLE
from cuberig.solver.twophase.moves import AXIAL_ENDED, NO_TURN
from cuberig.solver.twophase.pruning import MAX_DISTANCE
from cuberig.solver.twophase.symmetry import Array

# One record of an array. Fields are unsigned so that indexing with them needs no sign check.
Record: TypeAlias = Any

NODE = np.dtype(
    [
        ("cost", "i4"),
        ("parent_cost", "i4"),  # Before the last turn, which the next may join in one run.
        ("state", "u2"),
        ("parent_state", "u2"),
        ("turn", "u1"),
        ("distance", "u1"),
        ("corner_perm", "u2"),
        ("slice_sorted", "u2"),
        # The first phase only. Flip-slice and twist are as seen through the symmetry.
        ("flipslice", "u2"),
        ("twist", "u2"),
        ("symmetry", "u1"),
        ("mask", "u1"),
        ("visited", "?"),
        ("parent", "u2"),
        # The root only.
        ("variant", "u1"),
        ("u_edges", "u2"),
        ("d_edges", "u2"),
        # The second phase only.
        ("ud_edges", "u2"),
        ("untried", "i4"),  # A bit for each turn.
    ],
    align=True,
)

# A child whose distance is on its way from memory.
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
    """One thread's memory.

    At each depth, `levels` has `filled` nodes, `taken` of them expanded, and `expanded` in all.
    `top_k` keeps the cheapest solutions so far.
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
    """Note in `child` that it is `node` after this turn, and has cost that much in all."""
    axial = AXIAL_ENDED[node.turn, turn]
    child.state = costs.after[node.parent_state if axial >= NO_TURN else node.state, axial]
    child.turn, child.cost = turn, cost
    child.parent_state, child.parent_cost = node.state, node.cost
