"""The search's records and buffers, and how a turn is charged."""

import numpy as np

from cuberig.solver.costs.axial import AXIAL_ENDED, IN_RIG_FRAME, N_ROT, NO_TURN, ROT_MULT
from cuberig.solver.jit import inline
from cuberig.solver.records import Record
from cuberig.solver.twophase.coordinates import CUBIES
from cuberig.solver.twophase.pruning import MAX_DISTANCE

# Fields are unsigned so that indexing with them needs no sign check.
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
        ("u_edges", "u2"),
        ("d_edges", "u2"),
        ("flipslice", "u2"),
        ("twist", "u2"),
        ("parent", "u2"),
        ("symmetry", "u1"),
        ("mask", "u1"),
        ("visited", "?"),  # By an earlier iteration.
        ("joint", "u1"),  # The face of the first premove.
        # Phase 2 only.
        ("ud_edges", "u2"),
        ("untried", "i4"),  # A bit for each turn.
    ],
    align=True,
)

# A child that may yet be pruned. `sym` is its flipslice sym-coordinate.
CANDIDATE = np.dtype(
    [
        ("cost", "i4"),
        ("sym", "u4"),
        ("twist", "u2"),
        ("parent", "u2"),
        ("turn", "u1"),
        ("entry", "u1"),
    ],
    align=True,
)

# One IDA* iteration: the phase 1 solutions with `floor` < cost <= `bound`, that have this many
# premoves. An `exhaustive` one does not stop on reaching the target cost.
TASK = np.dtype(
    [
        ("variant", "i8"),
        ("cube", "u1", len(CUBIES)),
        ("premoves", "i8"),
        ("floor", "i8"),
        ("bound", "i8"),
        ("exhaustive", "?"),
    ],
    align=True,
)

# What all threads see.
SHARED_STATE = np.dtype(
    [
        ("best", "i8"),  # The cost to beat. Threads may race to lower it, which only wastes work.
        ("target", "i8"),  # A cost at which to stop.
        ("max_turns", "i8"),
        ("stopped", "?"),
    ],
    align=True,
)

# The most children that are made at once.
BATCH = 256
MAX_DEPTH = 30
TOP_K = 8

SOLUTION = np.dtype(
    [
        ("cost", "i8"),
        ("length", "i8"),
        ("variant", "i8"),
        ("turns", "u1", MAX_DEPTH + MAX_DISTANCE),
    ],
    align=True,
)

# One thread's buffers.
WORKSPACE = np.dtype(
    [
        ("task", TASK),
        # Each depth of phase 1 has `filled` nodes, of which `taken` are expanded.
        ("levels", NODE, (MAX_DEPTH + 1, BATCH)),
        ("filled", "u2", MAX_DEPTH + 1),
        ("taken", "u2", MAX_DEPTH + 1),
        ("nodes", "i8"),  # The running total.
        ("candidates", CANDIDATE, BATCH),
        ("kept", "u2", BATCH),  # The candidates that pruning leaves.
        ("cubes", "u1", (BATCH, len(CUBIES))),  # After the premoves.
        ("path", NODE, MAX_DISTANCE + 1),  # Phase 2's stack.
        ("offsets", "u4", NO_TURN),  # Of the phase 2 entries that are being prefetched.
        ("turns", "u1", MAX_DEPTH + MAX_DISTANCE),
        ("top_k", SOLUTION, TOP_K),  # The cheapest solutions so far. Unused places cost -1.
    ],
    align=True,
)


@inline
def is_over(task: Record, shared: Record) -> bool:
    satisfied = shared.best <= shared.target and not task.exhaustive
    return bool(shared.stopped or satisfied or task.bound >= shared.best)


@inline
def transition(costs: Record, state: int, axial: int) -> Record:
    return costs.transitions[state // N_ROT, IN_RIG_FRAME[state % N_ROT, axial]]


@inline
def state_after(costs: Record, state: int, axial: int) -> int:
    after: int = transition(costs, state, axial).after
    return after - after % N_ROT + int(ROT_MULT[state % N_ROT, after % N_ROT])


@inline
def cost_after(costs: Record, node: Record, turn: int) -> int:
    axial = AXIAL_ENDED[node.turn, turn]
    state = node.parent_state if axial >= NO_TURN else node.state
    cost: int = node.parent_cost if axial >= NO_TURN else node.cost
    return cost + int(transition(costs, state, axial).cost)


@inline
def charge(costs: Record, node: Record, turn: int, cost: int, child: Record) -> None:
    """Set the child's turn, total cost and state in the cost automaton."""
    axial = AXIAL_ENDED[node.turn, turn]
    child.state = state_after(costs, node.parent_state if axial >= NO_TURN else node.state, axial)
    child.turn, child.cost = turn, cost
    child.parent_state, child.parent_cost = node.state, node.cost
