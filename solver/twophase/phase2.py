"""Phase 2: IDA* from G1 to the solved cube, with U, D and half turns."""

from cuberig.solver.jit import inline, prefetch
from cuberig.solver.twophase.coordinates import N_PERM_4, N_PERM_8
from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.moves import AXIAL_ENDED, CANONICAL_NEXT, IN_PHASE2, PHASE2_TURNS
from cuberig.solver.twophase.nodes import Record, Workspace, apply_move_cost, cost_after
from cuberig.solver.twophase.pruning import MAX_DISTANCE, distance_at
from cuberig.solver.twophase.symmetry import Array
from cuberig.solver.twophase.tables import Tables

# The value of `untried` before a node is expanded.
_UNEXPANDED = -1


@inline
def _quick_bound(tables: Tables, corner_perm: int, slice_sorted: int) -> int:
    """A lower bound from the small corner-slice table, which rejects most nodes."""
    return distance_at(tables.corner_slice_prune, corner_perm * N_PERM_4 + slice_sorted)


@inline
def _prune_offset(tables: Tables, corner_perm: int, ud_edges: int) -> int:
    sym = tables.corner_sym[corner_perm]
    offset: int = (sym >> 4) * N_PERM_8 + tables.ud_edges_conj[ud_edges, sym & 15]
    return offset


@inline
def is_promising(tables: Tables, costs: CostTable, node: Record, best: int) -> bool:
    """Whether a new phase 1 solution ends at this node, and phase 2 might make it the best."""
    if node.distance or node.visited or IN_PHASE2[node.turn]:
        return False
    distance = _quick_bound(tables, node.corner_perm, node.slice_sorted)
    return distance <= MAX_DISTANCE and node.cost + costs.h2[distance] < best


@inline
def search_phase2(tables: Tables, costs: CostTable, work: Workspace, depth: int) -> None:
    """Search from `work.path[0]`, the node after the first `depth` of `work.turns`."""
    start, shared = work.path[0], work.shared[0]
    shortest = max(
        _quick_bound(tables, start.corner_perm, start.slice_sorted),
        distance_at(tables.phase2_prune, _prune_offset(tables, start.corner_perm, start.ud_edges)),
    )
    for length in range(shortest, min(MAX_DISTANCE, shared.max_turns - depth) + 1):
        start.untried, ply = _UNEXPANDED, 0
        while ply >= 0:
            node = work.path[ply]
            if node.untried == 0 or node.cost + costs.h2[length - ply] >= shared.best:
                ply -= 1
            elif ply == length:
                _record_solution(work, depth, length, node.cost + costs.finish[node.state], shared)
                ply -= 1
            elif node.untried == _UNEXPANDED:
                node.untried = _unpruned_turns(tables, node, length - ply - 1, work.candidates)
            else:
                _next_child(tables, costs, node, work.path[ply + 1])
                ply += 1


@inline
def _unpruned_turns(tables: Tables, node: Record, togo: int, candidates: Array) -> int:
    """A bit mask of the turns after which `togo` more might solve the cube."""
    count = 0
    for turn in PHASE2_TURNS:
        corner_perm = tables.corner_move[node.corner_perm, turn]
        slice_sorted = tables.slice_move[node.slice_sorted, turn]
        if (
            CANONICAL_NEXT[node.turn, turn]
            and _quick_bound(tables, corner_perm, slice_sorted) <= togo
        ):
            offset = _prune_offset(tables, corner_perm, tables.ud_edges_move[node.ud_edges, turn])
            prefetch(tables.phase2_prune, offset >> 1)
            candidates[count].offset, candidates[count].turn = offset, turn
            count += 1
    turns = 0
    for index in range(count):
        candidate = candidates[index]
        turns |= (distance_at(tables.phase2_prune, candidate.offset) <= togo) << candidate.turn
    return turns


@inline
def _next_child(tables: Tables, costs: CostTable, node: Record, child: Record) -> None:
    turn = 0
    while not node.untried >> turn & 1:
        turn += 1
    node.untried ^= 1 << turn
    child.corner_perm = tables.corner_move[node.corner_perm, turn]
    child.slice_sorted = tables.slice_move[node.slice_sorted, turn]
    child.ud_edges = tables.ud_edges_move[node.ud_edges, turn]
    child.untried = _UNEXPANDED
    apply_move_cost(costs, node, turn, cost_after(costs, node, AXIAL_ENDED[node.turn, turn]), child)


@inline
def _record_solution(work: Workspace, depth: int, length: int, cost: int, shared: Record) -> None:
    """Replace the worst of the top k solutions, if this one is cheap enough."""
    if cost < shared.best:
        solution = _worst(work.top_k)
        solution.cost, solution.length = cost, depth + length
        solution.variant = work.levels[0, 0].variant
        for ply in range(depth):
            solution.turns[ply] = work.turns[ply]
        for ply in range(length):
            solution.turns[depth + ply] = work.path[ply + 1].turn
        shared.best = min(shared.best, _worst(work.top_k).cost)


@inline
def _worst(solutions: Array) -> Record:
    worst = 0
    for index in range(len(solutions)):
        if solutions[index].cost > solutions[worst].cost:
            worst = index
    return solutions[worst]
