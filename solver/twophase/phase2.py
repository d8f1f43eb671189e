"""The second phase: put every piece home with U, D and half turns."""

from cuberig.solver.twophase.coordinates import ORDERS_OF_EIGHT, ORDERS_OF_FOUR
from cuberig.solver.twophase.cost_model import CostTable
from cuberig.solver.twophase.jit import helper, prefetch
from cuberig.solver.twophase.moves import MAY_FOLLOW, PHASE_TWO_TURNS, RUN_ENDED
from cuberig.solver.twophase.nodes import LONGEST_PHASE_TWO, Record, Workspace, charge, cost_after
from cuberig.solver.twophase.pruning import distance_at
from cuberig.solver.twophase.symmetry import Array
from cuberig.solver.twophase.tables import Tables

# A node's untried turns, until they have been worked out.
_UNLISTED = -1


@helper
def quick_distance(tables: Tables, corners: int, middle_edges: int) -> int:
    """A bound from a small table, which shows most second phases to be hopeless."""
    return distance_at(tables.phase_two_quick, corners * ORDERS_OF_FOUR + middle_edges)


@helper
def _entry(tables: Tables, corners: int, outer_edges: int) -> int:
    packed = tables.corner_classes[corners]
    entry: int = (packed >> 4) * ORDERS_OF_EIGHT + tables.outer_edge_seen[outer_edges, packed & 15]
    return entry


@helper
def finish(tables: Tables, prices: CostTable, work: Workspace, depth: int, board: Record) -> None:
    """Search on from `work.tail[0]`, which the first `depth` of `work.turns` lead to."""
    start = work.tail[0]
    shortest = max(
        quick_distance(tables, start.corners, start.middle_edges),
        distance_at(tables.phase_two, _entry(tables, start.corners, start.outer_edges)),
    )
    for length in range(shortest, min(LONGEST_PHASE_TWO, board.most_turns - depth) + 1):
        start.untried, made = _UNLISTED, 0
        while made >= 0:
            node = work.tail[made]
            if node.untried == 0 or node.cost + prices.phase_two[length - made] >= board.best:
                made -= 1
            elif made == length:
                _offer(work, depth, length, node.cost + prices.finish[node.state], board)
                made -= 1
            elif node.untried == _UNLISTED:
                node.untried = _hopeful_turns(tables, node, length - made - 1, work.trials)
            else:
                _next_child(tables, prices, node, work.tail[made + 1])
                made += 1


@helper
def _hopeful_turns(tables: Tables, node: Record, left: int, trials: Array) -> int:
    """A bit for each turn after which `left` more might solve the cube."""
    count = 0
    for turn in PHASE_TWO_TURNS:
        corners = tables.corner_turns[node.corners, turn]
        middle = tables.four_edge_turns[node.middle_edges, turn]
        if MAY_FOLLOW[node.turn, turn] and quick_distance(tables, corners, middle) <= left:
            entry = _entry(tables, corners, tables.outer_edge_turns[node.outer_edges, turn])
            prefetch(tables.phase_two, entry >> 1)
            trials[count].entry, trials[count].turn = entry, turn
            count += 1
    turns = 0
    for index in range(count):
        turns |= (distance_at(tables.phase_two, trials[index].entry) <= left) << trials[index].turn
    return turns


@helper
def _next_child(tables: Tables, prices: CostTable, node: Record, child: Record) -> None:
    turn = 0
    while not node.untried >> turn & 1:
        turn += 1
    node.untried ^= 1 << turn
    child.corners = tables.corner_turns[node.corners, turn]
    child.middle_edges = tables.four_edge_turns[node.middle_edges, turn]
    child.outer_edges = tables.outer_edge_turns[node.outer_edges, turn]
    child.untried = _UNLISTED
    charge(prices, node, turn, cost_after(prices, node, RUN_ENDED[node.turn, turn]), child)


@helper
def _offer(work: Workspace, depth: int, length: int, cost: int, board: Record) -> None:
    """Keep the solution in place of the dearest one kept, if it is cheap enough."""
    if cost < board.best:
        result = _dearest(work.found)
        result.cost, result.length = cost, depth + length
        result.view_number = work.levels[0, 0].view_number
        for made in range(depth):
            result.turns[made] = work.turns[made]
        for made in range(length):
            result.turns[depth + made] = work.tail[made + 1].turn
        board.best = min(board.best, _dearest(work.found).cost)


@helper
def _dearest(results: Array) -> Record:
    dearest = 0
    for index in range(len(results)):
        if results[index].cost > results[dearest].cost:
            dearest = index
    return results[dearest]
