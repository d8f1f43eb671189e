"""What the two phases share: the nodes of their trees, and the board where threads meet."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.jit import helper
from cuberig.solver.twophase.move_costs import IMPOSSIBLE
from cuberig.solver.twophase.moves import NO_TURN, RUN_ENDED
from cuberig.solver.twophase.pruning import DEEPEST
from cuberig.solver.twophase.symmetry import Array

# One record of an array. Fields are unsigned so that indexing with them needs no sign check.
Record: TypeAlias = Any

NODE = np.dtype(
    [
        ("cost", "i4"),
        ("earlier_cost", "i4"),  # Before the last turn, which the next may join in one run.
        ("state", "u2"),
        ("earlier_state", "u2"),
        ("turn", "u1"),
        ("distance", "u1"),
        ("corners", "u2"),
        ("middle_edges", "u2"),
        # The first phase only. Flip-slice and twist are as seen through the symmetry.
        ("flip_slice", "u2"),
        ("twist", "u2"),
        ("symmetry", "u1"),
        ("direction", "u1"),
        ("seen_before", "?"),
        ("parent", "u2"),
        # The root only.
        ("view_number", "u1"),
        ("top_edges", "u2"),
        ("bottom_edges", "u2"),
        # The second phase only.
        ("outer_edges", "u2"),
        ("untried", "i4"),  # A bit for each turn.
    ],
    align=True,
)

# A child whose distance is on its way from memory.
TRIAL = np.dtype([("entry", "u4"), ("cost", "i4"), ("parent", "u2"), ("turn", "u1")], align=True)

BOARD = np.dtype(
    [
        ("best", "i8"),  # The cost to beat. Threads may race to lower it, which only wastes work.
        ("enough", "i8"),  # A cost at which to stop.
        ("most_turns", "i8"),
        ("threads", "i8"),
        ("abandoned", "?"),
    ],
    align=True,
)

BATCH = 48
LONGEST_PHASE_ONE = 30
LONGEST_PHASE_TWO = DEEPEST

RESULT = np.dtype(
    [
        ("cost", "i8"),
        ("length", "i8"),
        ("view_number", "i8"),
        ("turns", "u1", LONGEST_PHASE_ONE + LONGEST_PHASE_TWO),
    ],
    align=True,
)


class Workspace(NamedTuple):
    """One thread's memory.

    At each depth, `levels` has `filled` nodes, `taken` of them expanded, and `expanded` in all.
    `found` keeps the cheapest solutions so far.
    """

    levels: Array
    filled: Array
    taken: Array
    expanded: Array
    trials: Array
    tail: Array
    turns: Array
    found: Array

    @classmethod
    def allocate(cls, solutions: int) -> "Workspace":
        depths, children = LONGEST_PHASE_ONE + 1, BATCH * NO_TURN
        found = np.zeros(solutions, RESULT)
        found["cost"] = IMPOSSIBLE
        return cls(
            np.empty((depths, children), NODE),
            np.empty(depths, np.uint16),
            np.empty(depths, np.uint16),
            np.zeros(depths, np.int64),
            np.empty(children, TRIAL),
            np.empty(LONGEST_PHASE_TWO + 1, NODE),
            np.empty(LONGEST_PHASE_ONE, np.uint8),
            found,
        )


@helper
def cost_after(prices: CostTable, node: Record, run: int) -> int:
    joins = run >= NO_TURN
    state = node.earlier_state if joins else node.state
    cost: int = (node.earlier_cost if joins else node.cost) + prices.cost[state, run]
    return cost


@helper
def charge(prices: CostTable, node: Record, turn: int, cost: int, child: Record) -> None:
    """Note in `child` that it is `node` after this turn, and has cost that much in all."""
    run = RUN_ENDED[node.turn, turn]
    child.state = prices.after[node.earlier_state if run >= NO_TURN else node.state, run]
    child.turn, child.cost = turn, cost
    child.earlier_state, child.earlier_cost = node.state, node.cost
