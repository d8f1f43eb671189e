"""A rig's costs in the form that the search reads, and their cache on disk."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path

import numpy as np

from cuberig.common.errors import InputError
from cuberig.common.files import cache_folder
from cuberig.solver.costs.automaton import SAMPLES, TRANSITION, build_automaton
from cuberig.solver.costs.axial import (
    AXES,
    N_AXIAL,
    N_ROT,
    NO_TURN,
    ROT_MULT,
    TURNS,
    Array,
    axial_indices,
    reoriented,
)
from cuberig.solver.costs.heuristic import HORIZON, random_walks
from cuberig.solver.costs.move_costs import CostVectors, MoveCosts, build_move_costs, reachable
from cuberig.solver.costs.state_graph import IMPOSSIBLE, StateGraph, state_graph, state_number
from cuberig.solver.jit import source_checksum
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.problem import RigGraph, Start, Transition
from cuberig.solver.records import Record, load_record, record_of, save_record
from cuberig.solver.twophase.symmetry import VARIANTS, SearchVariant

# The pruning tables count turns, so the heuristic is a quantile of the cost of that many random
# turns. It is not admissible: a cheaper continuation is only found in a later iteration.
_PHASE1_QUANTILE = 0.4
_PHASE2_QUANTILE = 0.005
_TURN_QUANTILE = 0.3
# In turns. Each iteration then takes about three times as long as the last.
_BOUND_STEP = 0.45
# How many rig states `cost_of` follows at once.
_BEAM_WIDTH = 96
# Every change to a rig's waits makes a new file, so the oldest are deleted.
_MOST_FILES = 40

_START_ROW, _UNKNOWN_ROW = SAMPLES, SAMPLES + 1

# The automaton and the heuristic for one search variant, in which faces have that variant's names.
# A state is a row of `transitions` times 24, plus the cube's orientation.
COST_TABLE = np.dtype(
    [
        ("transitions", TRANSITION, (SAMPLES + 2, N_AXIAL)),  # Moves are in the rig's frame.
        ("finish", "i4", (SAMPLES + 2) * N_ROT),
        ("start", "u2"),
        ("unknown", "u2"),  # Stands for the state before the premoves, and charges a typical turn.
        ("h1", "i4", HORIZON + 1),  # Estimates the cost of so many more turns of phase 1.
        ("h2", "i4", HORIZON + 1),
        ("new_axis_cost", "i4"),  # Estimates a turn that starts an axial move.
        ("merge_cost", "i4"),  # And one that completes it.
    ],
    align=True,
)


class CostModel:
    """A cost table for each search variant, from one start, and the step between IDA* bounds."""

    def __init__(self, rig: RigGraph, start: Start) -> None:
        graph, (forward, inverse) = state_graph(rig), rig_costs(rig)
        self._start = state_number(start)
        self._move_costs = MoveCosts(forward["move_states"], forward["move_costs"])
        self._finish = graph.to_go(graph.is_end)
        # The solution of an inverse cube is costed backwards, from any end to the real start.
        to_start = graph.reversed.to_go(self._start)
        to_start = np.append(to_start, [to_start[graph.is_end].min()] * N_ROT)
        any_end = len(graph.is_end)
        directions = (
            _Direction(forward, self._start, self._finish),
            _Direction(inverse, any_end, to_start),
        )
        self.cost_tables = tuple(directions[v.inverse].cost_table(v) for v in VARIANTS)
        costs = forward["transitions"]["cost"]
        unit = np.gcd.reduce(costs[costs < IMPOSSIBLE])
        self.bound_step = int(np.ceil(_BOUND_STEP * forward["h1"][8] / 8 / unit) * unit)

    @property
    def faces(self) -> tuple[Face, ...]:
        """The faces that the rig can turn."""
        return tuple(face for face in FACES if self._move_costs.possible[3 * face.number])

    def costs_of(self, solutions: Sequence[Moves]) -> Array:
        """The cost of each simplified sequence, as opposed to the automaton's estimate."""
        runs = [axial_indices(moves) for moves in solutions]
        so_far = CostVectors.at(np.full(len(runs), self._start)).cheapest(_BEAM_WIDTH)
        for axials in np.array([*zip_longest(*runs, fillvalue=-1)]):
            going = axials >= 0
            vectors = CostVectors(so_far.states[going], so_far.costs[going])
            onward = self._move_costs.after(vectors, axials[going], _BEAM_WIDTH)
            so_far.states[going], so_far.costs[going] = onward
        return so_far.least(self._finish)


class _Direction:
    """The part of the model that the three variants of a cube, or of its inverse, share."""

    def __init__(self, stored: Record, start: int, to_finish: Array) -> None:
        self._stored, (pose, self._held) = stored, divmod(start, N_ROT)
        rows = [*range(SAMPLES), SAMPLES + pose, SAMPLES + pose]
        self._transitions = stored["transitions"][rows]
        unknown = self._transitions["cost"][_UNKNOWN_ROW]
        typical = stored["new_axis_cost"] + stored["merge_cost"] * (np.arange(N_AXIAL) >= NO_TURN)
        np.copyto(unknown, typical, where=unknown < IMPOSSIBLE, casting="unsafe")
        states = reoriented(np.arange(N_ROT)[:, None], stored["states"][rows, None])
        self._finish = CostVectors(states, stored["costs"][rows, None]).least(to_finish)

    def cost_table(self, variant: SearchVariant) -> Record:
        # [orientation in the variant's names]: the same in the real cube's.
        real = ROT_MULT[ORIENTATIONS.index(variant.orientation)]
        held = np.argsort(real)[self._held]
        table = np.zeros((), COST_TABLE)
        table["transitions"], table["finish"] = self._transitions, self._finish[:, real].ravel()
        table["start"], table["unknown"] = N_ROT * _START_ROW + held, N_ROT * _UNKNOWN_ROW + held
        table["h2"] = self._stored["h2"][variant.orientation.up.axis]
        for name in ("h1", "new_axis_cost", "merge_cost"):
            table[name] = self._stored[name]
        return table


@cache
def turn_count_model(faces: tuple[Face, ...]) -> CostModel:
    """The face-turn metric on these faces: every turn costs one `bound_step`."""
    steps = tuple(Transition(0, 0, (turn,), 1) for turn in TURNS if turn.face in faces)
    return CostModel(RigGraph(steps), Start())


@lru_cache(maxsize=8)
def rig_costs(rig: RigGraph) -> tuple[Record, Record]:
    """All that holds from any start, for the cube and for its inverse. It is kept on disk."""
    graph = state_graph(rig)
    parts = (graph.tails, graph.heads, graph.costs, graph.axials, graph.is_end)
    digest = sha256(source_checksum().to_bytes(4) + b"".join(map(bytes, parts))).hexdigest()
    path = cache_folder() / f"costs-{digest[:20]}.npy"
    stored = load_record(path)
    if stored is None or stored["digest"] != digest:
        is_reachable = reachable(graph)
        forward, inverse = (_build(each, is_reachable) for each in (graph, graph.reversed))
        stored = record_of(digest=digest, forward=forward, inverse=inverse)
        _keep(stored, path)
    # Windows cannot delete a file that is mapped.
    stored = stored.copy()
    return stored["forward"], stored["inverse"]


def _build(graph: StateGraph, is_reachable: Array) -> Record:
    move_costs = build_move_costs(graph, graph.is_end & is_reachable)
    transitions, vectors = build_automaton(move_costs, is_reachable)
    possible = move_costs.possible[:NO_TURN]
    walks, is_half = random_walks(transitions, possible), [turn.quarters == 2 for turn in TURNS]
    in_phase2 = (possible & ((AXES[:NO_TURN] == axis) | is_half) for axis in range(3))
    return record_of(
        move_states=move_costs.states,
        move_costs=move_costs.costs,
        transitions=transitions,
        states=vectors.states,
        costs=vectors.costs,
        h1=walks.totals(_PHASE1_QUANTILE),
        h2=[random_walks(transitions, turns).totals(_PHASE2_QUANTILE) for turns in in_phase2],
        new_axis_cost=walks.turn_cost(False, _TURN_QUANTILE),
        merge_cost=walks.turn_cost(True, _TURN_QUANTILE),
    )


def _keep(stored: Record, path: Path) -> None:
    """A folder that cannot be written only costs the next process a second."""
    with suppress(InputError, OSError):
        save_record(stored, path)
        files = sorted(path.parent.glob("costs-*.npy*"), key=lambda file: file.stat().st_mtime)
        for file in files[:-_MOST_FILES]:
            file.unlink()
