"""Phase 1: IDA* to the subgroup G1, where twist, flip and ud_slice are all 0.

An iteration finds every phase 1 solution within a cost bound, and tries phase 2 after each. It is
depth-first, but expands nodes in batches: the pruning table is far larger than the CPU cache, and
the look-ups of a batch can be prefetched together.
"""

import numpy as np

from cuberig.solver.jit import inline, kernel, prefetch
from cuberig.solver.twophase import coordinates, nodes
from cuberig.solver.twophase.coordinates import N_FLIP, N_PERM_4, N_TWIST
from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.moves import AXIAL_ENDED, CANONICAL_NEXT, MERGES, NO_TURN
from cuberig.solver.twophase.nodes import BATCH, MAX_DEPTH, NODE, Record, Workspace
from cuberig.solver.twophase.phase2 import is_promising, search_phase2
from cuberig.solver.twophase.pruning import ENTRY_DISTANCE, ENTRY_MASK, MOVE_MASKS
from cuberig.solver.twophase.symmetry import MOVE_CONJ, SYM_MULT, Array
from cuberig.solver.twophase.tables import Tables

# Leaving G1 and returning to it takes at least this many turns.
_SHORTEST_DETOUR = 5
# Threads divide the nodes among them at this depth.
_SPLIT_DEPTH = 3

# [slack class, move mask, last turn]: the turns to try. With no slack under the bound, only those
# in the mask; with a little, also those that merge with the last turn; with more, all of them.
_CLOSER = MOVE_MASKS[:, None] & CANONICAL_NEXT
_ALLOWED = np.array(np.broadcast_arrays(_CLOSER, _CLOSER | MERGES, CANONICAL_NEXT))
_SUCCESSORS = np.argsort(~_ALLOWED, kind="stable").astype(np.uint8)
_SUCCESSOR_COUNTS = _ALLOWED.sum(axis=-1, dtype=np.uint8)


def root_nodes(tables: Tables, cubes: Array) -> Array:
    """The root node for each cube."""
    roots = np.zeros(len(cubes), NODE)
    roots["variant"], roots["turn"] = range(len(cubes)), NO_TURN
    roots["corner_perm"] = coordinates.corner_perm(cubes)
    roots["u_edges"] = coordinates.u_edges(cubes)
    roots["slice_sorted"] = slice_sorted = coordinates.slice_sorted(cubes)
    roots["d_edges"] = coordinates.d_edges(cubes)
    sym = tables.flipslice_sym[slice_sorted // N_PERM_4 * N_FLIP + coordinates.flip(cubes)]
    roots["flipslice"], roots["symmetry"] = sym >> 4, sym & 15
    roots["twist"] = twist = tables.twist_conj[coordinates.twist(cubes), sym & 15]
    entries = tables.phase1_prune[(sym >> 4) * N_TWIST + twist]
    roots["distance"], roots["mask"] = ENTRY_DISTANCE[entries], ENTRY_MASK[entries, sym & 15]
    return roots


@kernel
def ida_iteration(
    tables: Tables,
    costs: CostTable,
    root: Record,
    work: Workspace,
    floor: int,
    bound: int,
    exhaustive: bool,
) -> bool:
    """Search this thread's share of the phase 1 solutions with `floor` < cost <= `bound`.

    Returns whether to continue. Solutions go to `work.top_k`. An `exhaustive` iteration does not
    stop on reaching the target cost.
    """
    shared = work.shared[0]
    work.levels[0, 0] = root
    work.levels[0, 0].visited = costs.h1[root.distance] <= floor
    work.filled[0], work.taken[0], depth = 1, 0, 0
    while depth >= 0:
        satisfied = shared.best <= shared.target and not exhaustive
        if shared.stopped or satisfied or bound >= shared.best:
            return False
        first = work.taken[depth]
        if first == work.filled[depth] or depth == MAX_DEPTH:
            depth -= 1
            continue
        last = work.taken[depth] = min(first + BATCH, work.filled[depth])
        work.expanded[depth] += last - first
        for index in range(first, last):
            if is_promising(tables, costs, work.levels[depth, index], shared.best):
                _start_phase2(tables, work, depth, index)
                search_phase2(tables, costs, work, depth)
        count = _expand(tables, costs, work, depth, first, bound)
        if depth + 1 == _SPLIT_DEPTH:
            count = _keep_share(work.candidates, count, work.thread, shared.threads)
        depth += 1
        work.taken[depth] = 0
        work.filled[depth] = _prune(tables, costs, work, depth, count, floor, bound)
    return True


@inline
def _expand(
    tables: Tables, costs: CostTable, work: Workspace, depth: int, first: int, bound: int
) -> int:
    """List a batch's candidate children, prefetch their pruning entries, and count them."""
    count, level = np.uint64(0), work.levels[depth]
    for parent in range(first, work.taken[depth]):
        node = level[parent]
        if node.distance == 0 and node.cost + costs.h1[_SHORTEST_DETOUR] > bound:
            continue
        max_cost = bound - costs.h1[max(node.distance - 1, 0)]
        case = _slack_class(costs, node, bound), node.mask, node.turn
        for choice in range(_SUCCESSOR_COUNTS[case]):
            turn = _SUCCESSORS[case][choice]
            cost = nodes.cost_after(costs, node, AXIAL_ENDED[node.turn, turn])
            if cost <= max_cost:
                conj_turn = MOVE_CONJ[node.symmetry, turn]
                sym = tables.flipslice_move[node.flipslice, conj_turn]
                twist = tables.twist_conj[tables.twist_move[node.twist, conj_turn], sym & 15]
                offset = (sym >> 4) * N_TWIST + twist
                prefetch(tables.phase1_prune, offset)
                candidate = work.candidates[count]
                candidate.offset, candidate.cost = offset, cost
                candidate.parent, candidate.turn = parent, turn
                count += np.uint64(1)
    return int(count)


@inline
def _slack_class(costs: CostTable, node: Record, bound: int) -> int:
    slack: int = bound - node.cost - costs.h1[node.distance]
    return (slack >= costs.merge_cost) + (slack >= costs.new_axis_cost)


@inline
def _keep_share(candidates: Array, count: int, thread: int, threads: int) -> int:
    kept = 0
    for index in range(count):
        candidates[kept] = candidates[index]
        kept += candidates[index].offset % threads == thread
    return kept


@inline
def _prune(
    tables: Tables, costs: CostTable, work: Workspace, depth: int, size: int, floor: int, bound: int
) -> int:
    """Make nodes at this depth of the candidates within the bound, and count them."""
    kept = 0
    for index in range(size):
        candidate = work.candidates[index]
        entry = tables.phase1_prune[candidate.offset]
        distance = ENTRY_DISTANCE[entry]
        f_cost = candidate.cost + costs.h1[distance]
        if f_cost > bound:
            continue
        node, child = work.levels[depth - 1, candidate.parent], work.levels[depth, kept]
        kept += 1
        sym = tables.flipslice_move[node.flipslice, MOVE_CONJ[node.symmetry, candidate.turn]]
        child.flipslice, child.symmetry = sym >> 4, SYM_MULT[node.symmetry, sym & 15]
        prefetch(tables.flipslice_move, child.flipslice * NO_TURN)
        prefetch(tables.flipslice_move, child.flipslice * NO_TURN + NO_TURN - 1)
        child.twist = candidate.offset - child.flipslice * N_TWIST
        child.corner_perm = tables.corner_move[node.corner_perm, candidate.turn]
        child.slice_sorted = tables.slice_move[node.slice_sorted, candidate.turn]
        child.distance, child.mask = distance, ENTRY_MASK[entry, child.symmetry]
        child.parent = candidate.parent
        child.visited = (
            node.visited
            and f_cost <= floor
            and _ALLOWED[_slack_class(costs, node, floor), node.mask, node.turn, candidate.turn]
        )
        nodes.apply_move_cost(costs, node, candidate.turn, candidate.cost, child)
    return kept


@inline
def _start_phase2(tables: Tables, work: Workspace, depth: int, index: int) -> None:
    """Recover the turns that lead to a node, and the edge coordinates that phase 1 omits."""
    work.path[0] = work.levels[depth, index]
    for level in range(depth, 0, -1):
        node = work.levels[level, index]
        work.turns[level - 1], index = node.turn, node.parent
    u_edges, d_edges = work.levels[0, 0].u_edges, work.levels[0, 0].d_edges
    for ply in range(depth):
        u_edges = tables.slice_move[u_edges, work.turns[ply]]
        d_edges = tables.slice_move[d_edges, work.turns[ply]]
    work.path[0].ud_edges = tables.ud_edges_merge[u_edges, d_edges % N_PERM_4]
