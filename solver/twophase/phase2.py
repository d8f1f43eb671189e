"""Phase 2: IDA* from G1 to the solved cube, with U, D and half turns."""

from cuberig.solver.costs.axial import AXIAL_ENDED, CANONICAL_NEXT, NO_TURN, Array
from cuberig.solver.costs.state_graph import IMPOSSIBLE
from cuberig.solver.jit import inline, prefetch
from cuberig.solver.records import Record
from cuberig.solver.twophase.coordinates import N_PERM_4, N_PERM_8
from cuberig.solver.twophase.nodes import charge, cost_after, is_over, state_after, transition
from cuberig.solver.twophase.pruning import MAX_DISTANCE, PHASE2_FOLD
from cuberig.solver.twophase.symmetry import PHASE2_TURNS

# The value of `untried` before a node is expanded.
_UNEXPANDED = -1


@inline
def search_phase2(
    tables: Record, costs: Record, work: Record, shared: Record, depth: int, index: int
) -> None:
    """Search on from a node of phase 1 that is in G1, and from its twin if it has premoves."""
    leaf, start = work.levels[depth, index], work.path[0]
    for is_twin in range(1 + (work.task.premoves > 0)):
        corner_perm, slice_sorted = leaf.corner_perm, leaf.slice_sorted
        if is_twin:
            corner_perm = tables.corner_twin[corner_perm, leaf.joint]
            slice_sorted = tables.slice_twin[slice_sorted, leaf.joint]
        shortest = _quick_bound(tables, corner_perm, slice_sorted)
        if leaf.cost + costs.h2[shortest] >= shared.best or is_over(work.task, shared):
            continue
        ud_edges = tables.ud_edges_merge[leaf.u_edges, leaf.d_edges % N_PERM_4]
        if is_twin:
            ud_edges = tables.ud_edges_twin[ud_edges, leaf.joint]
        offset = _prune_offset(tables, corner_perm, ud_edges)
        shortest = max(shortest, tables.phase2_prune[offset])
        work.path[0] = leaf
        start.corner_perm, start.slice_sorted, start.ud_edges = corner_perm, slice_sorted, ud_edges
        for length in range(shortest, min(MAX_DISTANCE, shared.max_turns - (depth - 1)) + 1):
            start.untried, ply = _UNEXPANDED, 0
            while ply >= 0:
                node = work.path[ply]
                if node.untried == 0 or node.cost + costs.h2[length - ply] >= shared.best:
                    ply -= 1
                elif ply == length:
                    if node.ud_edges == 0:  # The folded table cannot tell.
                        _gather_turns(work, depth, index, length, is_twin)
                        _record_solution(costs, work, shared, depth - 1 + length)
                    ply -= 1
                elif node.untried == _UNEXPANDED:
                    node.untried = _unpruned_turns(tables, node, length - ply - 1, work.offsets)
                else:
                    _next_child(tables, costs, node, work.path[ply + 1])
                    ply += 1


@inline
def _quick_bound(tables: Record, corner_perm: int, slice_sorted: int) -> int:
    """A lower bound from the small corner-slice table, which rejects most nodes."""
    distance: int = tables.corner_slice_prune[corner_perm * N_PERM_4 + slice_sorted]
    return distance


@inline
def _prune_offset(tables: Record, corner_perm: int, ud_edges: int) -> int:
    sym = tables.corner_sym[corner_perm]
    offset: int = (sym >> 4) * N_PERM_8 + tables.ud_edges_conj[ud_edges, sym & 15]
    return offset // PHASE2_FOLD


@inline
def _unpruned_turns(tables: Record, node: Record, togo: int, offsets: Array) -> int:
    """A bit mask of the turns after which `togo` more might solve the cube."""
    turns = 0
    for turn in PHASE2_TURNS:
        corner_perm = tables.corner_move[node.corner_perm, turn]
        slice_sorted = tables.slice_move[node.slice_sorted, turn]
        if (
            CANONICAL_NEXT[node.turn, turn]
            and _quick_bound(tables, corner_perm, slice_sorted) <= togo
        ):
            ud_edges = tables.ud_edges_move[node.ud_edges, turn]
            offsets[turn] = _prune_offset(tables, corner_perm, ud_edges)
            prefetch(tables.phase2_prune, offsets[turn])
            turns |= 1 << turn
    for turn in PHASE2_TURNS:
        if turns >> turn & 1:
            turns ^= (tables.phase2_prune[offsets[turn]] > togo) << turn
    return turns


@inline
def _next_child(tables: Record, costs: Record, node: Record, child: Record) -> None:
    turn = 0
    while not node.untried >> turn & 1:
        turn += 1
    node.untried ^= 1 << turn
    child.corner_perm = tables.corner_move[node.corner_perm, turn]
    child.slice_sorted = tables.slice_move[node.slice_sorted, turn]
    child.ud_edges = tables.ud_edges_move[node.ud_edges, turn]
    child.untried = _UNEXPANDED
    charge(costs, node, turn, cost_after(costs, node, turn), child)


@inline
def _gather_turns(work: Record, depth: int, index: int, length: int, is_twin: int) -> None:
    """Put phase 1, phase 2 and the premoves in `work.turns`, in that order."""
    premoves = work.task.premoves
    phase1 = depth - 1 - premoves
    for ply in range(length):
        work.turns[phase1 + ply] = work.path[ply + 1].turn
    for level in range(depth, 0, -1):
        node = work.levels[level, index]
        if level > premoves + 1:
            work.turns[level - premoves - 2] = node.turn
        elif level <= premoves:
            work.turns[phase1 + length + level - 1] = node.turn
        index = node.parent
    work.turns[phase1 + length] += 2 * is_twin


@inline
def _record_solution(costs: Record, work: Record, shared: Record, length: int) -> None:
    """Replace the worst of the top k solutions, if the one in `work.turns` is cheap enough."""
    cost = _total_cost(costs, work.turns, length)
    if cost < shared.best:
        solution = _worst(work.top_k)
        solution.cost, solution.length, solution.variant = cost, length, work.task.variant
        for ply in range(length):
            solution.turns[ply] = work.turns[ply]
        shared.best = min(shared.best, _worst(work.top_k).cost)


@inline
def _total_cost(costs: Record, turns: Array, length: int) -> int:
    """Premoves were charged from a guessed state, so a whole solution is costed again."""
    cost, state = 0, costs.start
    for ply in range(length):
        last = turns[ply - 1] if ply else NO_TURN
        if not CANONICAL_NEXT[last, turns[ply]]:
            return IMPOSSIBLE
        if ply + 1 == length or AXIAL_ENDED[turns[ply], turns[ply + 1]] < NO_TURN:
            axial = AXIAL_ENDED[last, turns[ply]]
            cost += transition(costs, state, axial).cost
            state = state_after(costs, state, axial)
    return cost + int(costs.finish[state])


@inline
def _worst(solutions: Array) -> Record:
    worst = 0
    for index in range(len(solutions)):
        if solutions[index].cost > solutions[worst].cost:
            worst = index
    return solutions[worst]
