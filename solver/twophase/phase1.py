"""The first phase: turn every piece the right way round, with the middle edges in their layer.

A pass finds every way to do so within a bound on the cost, and tries a second phase after each.
It goes depth first but a batch of nodes at a time: the table is far larger than the processor's
cache, and a batch's look-ups can all be on their way at once.
"""

import numpy as np

from cuberig.solver.twophase import coordinates
from cuberig.solver.twophase.coordinates import FLIPS, ORDERS_OF_FOUR, TWISTS
from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.jit import helper, kernel, prefetch
from cuberig.solver.twophase.moves import IN_PHASE_TWO, JOINS, MAY_FOLLOW, NO_TURN, RUN_ENDED
from cuberig.solver.twophase.nodes import (
    BATCH,
    LONGEST_PHASE_ONE,
    LONGEST_PHASE_TWO,
    NODE,
    Record,
    Workspace,
    charge,
    cost_after,
)
from cuberig.solver.twophase.phase2 import finish, quick_distance
from cuberig.solver.twophase.pruning import DIRECTION, DIRECTIONS, DISTANCE
from cuberig.solver.twophase.symmetry import COMBINED, TURN_SEEN, Array
from cuberig.solver.twophase.tables import Tables

# Once the first phase is done, leaving it and coming back takes at least this many turns.
_SHORTEST_DETOUR = 5
# Threads share out the nodes at this depth.
_SHARING_DEPTH = 3

# [means, direction, last turn]: the turns to try, and how many they are. A node with no means must
# follow its signpost, one with some can also join a turn to its last, and one with more is free.
_CLOSER = DIRECTIONS[:, None] & MAY_FOLLOW
_WORTH_TRYING = np.array(np.broadcast_arrays(_CLOSER, _CLOSER | JOINS, MAY_FOLLOW))
_CHOICES = np.argsort(~_WORTH_TRYING, kind="stable").astype(np.uint8)
_CHOICE_COUNTS = _WORTH_TRYING.sum(axis=-1, dtype=np.uint8)


def roots_of(tables: Tables, cubes: Array) -> Array:
    """The node that each view's search starts from."""
    roots = np.zeros(len(cubes), NODE)
    roots["view_number"], roots["turn"] = range(len(cubes)), NO_TURN
    roots["corners"] = coordinates.corners(cubes)
    roots["top_edges"] = coordinates.top_edges(cubes)
    roots["middle_edges"] = middle = coordinates.middle_edges(cubes)
    roots["bottom_edges"] = coordinates.bottom_edges(cubes)
    packed = tables.flip_slice_classes[middle // ORDERS_OF_FOUR * FLIPS + coordinates.flip(cubes)]
    roots["flip_slice"], roots["symmetry"] = packed >> 4, packed & 15
    roots["twist"] = twist = tables.twist_seen[coordinates.twist(cubes), packed & 15]
    signposts = tables.phase_one[(packed >> 4) * TWISTS + twist]
    roots["distance"], roots["direction"] = DISTANCE[signposts], DIRECTION[signposts, packed & 15]
    return roots


@kernel
def search_pass(
    tables: Tables,
    prices: CostTable,
    root: Record,
    searched: int,
    bound: int,
    thorough: bool,
    thread: int,
    work: Workspace,
    boards: Array,
) -> bool:
    """This thread's share of the first phases that cost over `searched` and up to `bound`.

    Returns whether to go on. Solutions go to `work.found`. A `thorough` pass does not stop just
    because one is good enough.
    """
    board = boards[0]
    work.levels[0, 0] = root
    work.levels[0, 0].seen_before = prices.phase_one[root.distance] <= searched
    work.filled[0], work.taken[0], depth = 1, 0, 0
    while depth >= 0:
        satisfied = board.best <= board.enough and not thorough
        if board.abandoned or satisfied or bound >= board.best:
            return False
        first = work.taken[depth]
        if first == work.filled[depth] or depth == LONGEST_PHASE_ONE:
            depth -= 1
            continue
        last = work.taken[depth] = min(first + BATCH, work.filled[depth])
        work.expanded[depth] += last - first
        for index in range(first, last):
            if _is_promising(tables, prices, work.levels[depth, index], board):
                _hand_over(tables, work, depth, index)
                finish(tables, prices, work, depth, board)
        trials = _try_turns(tables, prices, work.levels[depth], first, last, bound, work.trials)
        if depth + 1 == _SHARING_DEPTH:
            trials = _keep_share(work.trials, trials, thread, board.threads)
        depth += 1
        work.taken[depth] = 0
        work.filled[depth] = _keep_near(tables, prices, work, depth, trials, searched, bound)
    return True


@helper
def _try_turns(
    tables: Tables,
    prices: CostTable,
    nodes: Array,
    first: int,
    last: int,
    bound: int,
    trials: Array,
) -> int:
    """List the turns that the nodes might afford, and send for the signposts after them."""
    count = np.uint64(0)
    for parent in range(first, last):
        node = nodes[parent]
        if node.distance == 0 and node.cost + prices.phase_one[_SHORTEST_DETOUR] > bound:
            continue
        affordable = bound - prices.phase_one[max(node.distance - 1, 0)]
        case = _means(prices, node, bound), node.direction, node.turn
        for choice in range(_CHOICE_COUNTS[case]):
            turn = _CHOICES[case][choice]
            cost = cost_after(prices, node, RUN_ENDED[node.turn, turn])
            if cost <= affordable:
                seen = TURN_SEEN[node.symmetry, turn]
                packed = tables.flip_slice_turns[node.flip_slice, seen]
                twist = tables.twist_seen[tables.twist_turns[node.twist, seen], packed & 15]
                entry = (packed >> 4) * TWISTS + twist
                prefetch(tables.phase_one, entry)
                trial = trials[count]
                trial.entry, trial.cost, trial.parent, trial.turn = entry, cost, parent, turn
                count += np.uint64(1)
    return int(count)


@helper
def _means(prices: CostTable, node: Record, bound: int) -> int:
    spare: int = bound - node.cost - prices.phase_one[node.distance]
    return (spare >= prices.join) + (spare >= prices.new_run)


@helper
def _keep_share(trials: Array, count: int, thread: int, threads: int) -> int:
    kept = 0
    for index in range(count):
        trials[kept] = trials[index]
        kept += trials[index].entry % threads == thread
    return kept


@helper
def _keep_near(
    tables: Tables,
    prices: CostTable,
    work: Workspace,
    depth: int,
    count: int,
    searched: int,
    bound: int,
) -> int:
    """Make nodes at this depth of the trials that can still finish within the bound."""
    kept = 0
    for index in range(count):
        trial = work.trials[index]
        signpost = tables.phase_one[trial.entry]
        distance = DISTANCE[signpost]
        hoped = trial.cost + prices.phase_one[distance]
        if hoped > bound:
            continue
        node, child = work.levels[depth - 1, trial.parent], work.levels[depth, kept]
        kept += 1
        packed = tables.flip_slice_turns[node.flip_slice, TURN_SEEN[node.symmetry, trial.turn]]
        child.flip_slice, child.symmetry = packed >> 4, COMBINED[node.symmetry, packed & 15]
        prefetch(tables.flip_slice_turns, child.flip_slice * NO_TURN)
        prefetch(tables.flip_slice_turns, child.flip_slice * NO_TURN + NO_TURN - 1)
        child.twist = trial.entry - child.flip_slice * TWISTS
        child.corners = tables.corner_turns[node.corners, trial.turn]
        child.middle_edges = tables.four_edge_turns[node.middle_edges, trial.turn]
        child.distance, child.direction = distance, DIRECTION[signpost, child.symmetry]
        child.parent = trial.parent
        child.seen_before = (
            node.seen_before
            and hoped <= searched
            and _WORTH_TRYING[_means(prices, node, searched), node.direction, node.turn, trial.turn]
        )
        charge(prices, node, trial.turn, trial.cost, child)
    return kept


@helper
def _is_promising(tables: Tables, prices: CostTable, node: Record, board: Record) -> bool:
    """Whether a new first phase ends here, with a second that might make it the best."""
    if node.distance or node.seen_before or IN_PHASE_TWO[node.turn]:
        return False
    distance = quick_distance(tables, node.corners, node.middle_edges)
    return distance <= LONGEST_PHASE_TWO and node.cost + prices.phase_two[distance] < board.best


@helper
def _hand_over(tables: Tables, work: Workspace, depth: int, index: int) -> None:
    """Recover the turns that lead to a node, and the edges that the first phase does not follow."""
    work.tail[0] = work.levels[depth, index]
    for level in range(depth, 0, -1):
        node = work.levels[level, index]
        work.turns[level - 1], index = node.turn, node.parent
    top, bottom = work.levels[0, 0].top_edges, work.levels[0, 0].bottom_edges
    for made in range(depth):
        top = tables.four_edge_turns[top, work.turns[made]]
        bottom = tables.four_edge_turns[bottom, work.turns[made]]
    work.tail[0].outer_edges = tables.outer_edges[top, bottom % ORDERS_OF_FOUR]
