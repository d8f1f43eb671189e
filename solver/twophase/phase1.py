"""Phase 1: IDA* to the subgroup G1, where twist, flip and ud_slice are all 0.

A solution is A P B, where P is phase 2. The last few turns, B, are chosen first and made on the
cube as premoves, and then A leads into G1. That gives several times as many phase 1 solutions of
each length as A alone. B starts with a quarter turn that leaves G1, and only the clockwise one is
searched: its anticlockwise twin has the same A.

The search is depth-first, but makes children in batches, by loops with few branches. The pruning
table is far larger than the CPU cache, and the look-ups of a batch then overlap.

Level 0 holds a seed, the next levels the premoves, and the one after them the roots of A.
"""

import numpy as np

from cuberig.solver.costs.axial import CANONICAL_NEXT, MERGES, NO_TURN, TURNS, Array
from cuberig.solver.jit import inline, kernel, prefetch
from cuberig.solver.records import Record
from cuberig.solver.twophase import coordinates
from cuberig.solver.twophase.coordinates import N_FLIP, N_PERM_4, N_TWIST, four_edges
from cuberig.solver.twophase.nodes import BATCH, MAX_DEPTH, charge, cost_after, is_over
from cuberig.solver.twophase.phase2 import search_phase2
from cuberig.solver.twophase.pruning import ALL_MOVES, ENTRY_DISTANCE, ENTRY_MASK, MOVE_MASKS
from cuberig.solver.twophase.symmetry import IN_PHASE2, MOVE_CONJ, SYM_MULT, TURN_PERMS

# Premoves are tried only if they leave A this many turns. One cube in 16 is as near to G1.
TURNS_AFTER_PREMOVES = 8
MOST_PREMOVES = 8
# Leaving G1 and returning to it takes at least this many turns.
_SHORTEST_DETOUR = 5
_MAY_JOIN = ~IN_PHASE2[:NO_TURN] & [turn.quarters == 1 for turn in TURNS]

# [slack class, move mask, last turn]: the turns to try. With no slack under the bound, only those
# in the mask; with a little, also those that merge with the last turn; with more, all of them.
_CLOSER = MOVE_MASKS[:, None] & CANONICAL_NEXT
_ALLOWED = np.array(np.broadcast_arrays(_CLOSER, _CLOSER | MERGES, CANONICAL_NEXT))
_SUCCESSORS = np.argsort(~_ALLOWED, kind="stable").astype(np.uint8)
_SUCCESSOR_COUNTS = _ALLOWED.sum(axis=-1, dtype=np.uint8)


@kernel
def ida_iteration(tables: Record, costs: Record, work: Record, shared: Record) -> None:
    """Do `work.task`, and try phase 2 after each phase 1 solution. Results go to `work.top_k`."""
    tables, costs, work, shared = tables[()], costs[()], work[()], shared[()]
    premoves, depth = work.task.premoves, 0
    _seed(costs, work)
    while depth >= 0 and not is_over(work.task, shared):
        if work.taken[depth] == work.filled[depth] or depth == MAX_DEPTH:
            depth -= 1
            continue
        if depth == premoves:
            count = _prune(tables, costs, work, _list_roots(tables, work, depth))
            _make_roots(tables, costs, work, depth, count)
        elif depth < premoves:
            count = _make_premoves(costs, work, depth, _list_turns(costs, work, depth))
        else:
            count = _list_turns(costs, work, depth)
            _apply_turns(tables, work, depth, count)
            count = _prune(tables, costs, work, count)
            _make_children(tables, costs, work, depth, count)
        depth += 1
        work.taken[depth], work.filled[depth] = 0, count
        work.nodes += count
        for index in range(count):
            node = work.levels[depth, index]
            if not (node.distance or node.visited or IN_PHASE2[node.turn]):
                search_phase2(tables, costs, work, shared, depth, index)


@kernel
def distance_to_g1(tables: Record, cube: Array, scratch: Record) -> int:
    _locate(tables[()], cube, scratch[()])
    distance: int = ENTRY_DISTANCE[tables[()].phase1_prune[_offset(scratch[()])]]
    return distance


@inline
def _seed(costs: Record, work: Record) -> None:
    seed, premoves = work.levels[0, 0], work.task.premoves
    seed.cost, seed.state, seed.turn, seed.mask = 0, costs.unknown, NO_TURN, ALL_MOVES
    seed.distance = premoves + TURNS_AFTER_PREMOVES if premoves else 0
    seed.visited = costs.h1[seed.distance] <= work.task.floor
    work.filled[0], work.taken[0] = 1, 0


@inline
def _list_turns(costs: Record, work: Record, depth: int) -> int:
    """Take a batch of nodes, and list the turns that their costs allow."""
    count, parent, bound = np.uint64(0), work.taken[depth], work.task.bound
    while parent < work.filled[depth] and count + NO_TURN <= BATCH:
        node = work.levels[depth, parent]
        if node.distance or node.cost + costs.h1[_SHORTEST_DETOUR] <= bound:
            case = _slack_class(costs, node, bound), node.mask, node.turn
            for choice in range(_SUCCESSOR_COUNTS[case]):
                turn, candidate = _SUCCESSORS[case][choice], work.candidates[count]
                cost = cost_after(costs, node, turn)
                candidate.parent, candidate.turn, candidate.cost = parent, turn, cost
                nearest = node.distance - MOVE_MASKS[node.mask, turn]
                count += np.uint64(cost + costs.h1[nearest] <= bound)
        parent += 1
    work.taken[depth] = parent
    return int(count)


@inline
def _slack_class(costs: Record, node: Record, bound: int) -> int:
    slack: int = bound - node.cost - costs.h1[node.distance]
    return int(slack >= costs.merge_cost) + int(slack >= costs.new_axis_cost)


@inline
def _apply_turns(tables: Record, work: Record, depth: int, count: int) -> None:
    for index in range(count):
        candidate = work.candidates[index]
        node = work.levels[depth, candidate.parent]
        turn = MOVE_CONJ[node.symmetry, candidate.turn]
        candidate.sym = sym = tables.flipslice_move[node.flipslice, turn]
        candidate.twist = tables.twist_conj[tables.twist_move[node.twist, turn], sym & 15]
        prefetch(tables.phase1_prune, _offset(candidate))


@inline
def _offset(candidate: Record) -> int:
    offset: int = (candidate.sym >> 4) * N_TWIST + candidate.twist
    return offset


@inline
def _prune(tables: Record, costs: Record, work: Record, count: int) -> int:
    """List in `work.kept` the candidates that are within the bound, and count them."""
    kept, bound = np.uint64(0), work.task.bound
    for index in range(count):
        candidate = work.candidates[index]
        candidate.entry = entry = tables.phase1_prune[_offset(candidate)]
        work.kept[kept] = index
        kept += np.uint64(candidate.cost + costs.h1[ENTRY_DISTANCE[entry]] <= bound)
    return int(kept)


@inline
def _make_children(tables: Record, costs: Record, work: Record, depth: int, count: int) -> None:
    for index in range(count):
        candidate, child = work.candidates[work.kept[index]], work.levels[depth + 1, index]
        node, turn = work.levels[depth, candidate.parent], candidate.turn
        _place(tables, candidate, SYM_MULT[node.symmetry, candidate.sym & 15], child)
        child.corner_perm = tables.corner_move[node.corner_perm, turn]
        child.slice_sorted = tables.slice_move[node.slice_sorted, turn]
        child.u_edges = tables.slice_move[node.u_edges, turn]
        child.d_edges = tables.slice_move[node.d_edges, turn]
        child.joint, floor = node.joint, work.task.floor
        charge(costs, node, turn, candidate.cost, child)
        child.visited = (
            _was_within(costs, node, child, floor)
            and _ALLOWED[_slack_class(costs, node, floor), node.mask, node.turn, turn]
        )


@inline
def _place(tables: Record, candidate: Record, symmetry: int, child: Record) -> None:
    child.flipslice, child.twist, child.symmetry = candidate.sym >> 4, candidate.twist, symmetry
    prefetch(tables.flipslice_move, child.flipslice * NO_TURN)
    prefetch(tables.flipslice_move, child.flipslice * NO_TURN + NO_TURN - 1)
    child.distance, child.mask = (
        ENTRY_DISTANCE[candidate.entry],
        ENTRY_MASK[candidate.entry, symmetry],
    )
    child.parent = candidate.parent


@inline
def _was_within(costs: Record, node: Record, child: Record, floor: int) -> bool:
    return bool(node.visited and child.cost + costs.h1[child.distance] <= floor)


@inline
def _make_premoves(costs: Record, work: Record, depth: int, count: int) -> int:
    made = 0
    for index in range(count):
        candidate, child = work.candidates[index], work.levels[depth + 1, made]
        node = work.levels[depth, candidate.parent]
        charge(costs, node, candidate.turn, candidate.cost, child)
        child.parent, child.distance, child.mask = candidate.parent, node.distance - 1, ALL_MOVES
        child.joint = node.joint if depth else candidate.turn // 3
        child.visited = _was_within(costs, node, child, work.task.floor)
        made += depth > 0 or _MAY_JOIN[candidate.turn]
    return made


@inline
def _list_roots(tables: Record, work: Record, depth: int) -> int:
    """Make each sequence of premoves on the cube, its last turn first."""
    count = work.taken[depth] = work.filled[depth]
    for index in range(count):
        cube, ancestor = work.cubes[index], index
        for slot in range(len(cube)):
            cube[slot] = work.task.cube[slot]
        for level in range(depth, 0, -1):
            turned = TURN_PERMS[work.levels[level, ancestor].turn]
            for slot in range(len(cube)):
                cube[slot] = turned[cube[slot]]
            ancestor = work.levels[level, ancestor].parent
        candidate = work.candidates[index]
        candidate.parent, candidate.cost = index, work.levels[depth, index].cost
        _locate(tables, cube, candidate)
        prefetch(tables.phase1_prune, _offset(candidate))
    return int(count)


@inline
def _locate(tables: Record, cube: Array, candidate: Record) -> None:
    ud_slice = four_edges(cube, coordinates.SLICE_EDGES) // N_PERM_4
    candidate.sym = sym = tables.flipslice_sym[ud_slice * N_FLIP + coordinates.flip(cube)]
    candidate.twist = tables.twist_conj[coordinates.twist(cube), sym & 15]


@inline
def _make_roots(tables: Record, costs: Record, work: Record, depth: int, count: int) -> None:
    for index in range(count):
        candidate, root = work.candidates[work.kept[index]], work.levels[depth + 1, index]
        node, cube = work.levels[depth, candidate.parent], work.cubes[candidate.parent]
        _place(tables, candidate, candidate.sym & 15, root)
        root.corner_perm = coordinates.corner_perm(cube)
        root.slice_sorted = four_edges(cube, coordinates.SLICE_EDGES)
        root.u_edges = four_edges(cube, coordinates.U_EDGES)
        root.d_edges = four_edges(cube, coordinates.D_EDGES)
        root.cost, root.state, root.turn, root.joint = node.cost, costs.start, NO_TURN, node.joint
        root.visited = _was_within(costs, node, root, work.task.floor)
