"""Move indices: the 18 face turns, and the 45 axial moves (one or two turns about one axis)."""

from itertools import product

import numpy as np

from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import Move, Moves, simplify

TURNS = tuple(Move(face.value, quarters) for face in FACES for quarters in (1, 2, 3))
# The previous turn, at the root of a search.
NO_TURN = len(TURNS)

# Phase 2 stays in the subgroup G1 = <U, D, R2, L2, F2, B2>.
IN_PHASE2 = np.array([turn.face.axis == 0 or turn.quarters == 2 for turn in TURNS] + [False])
PHASE2_TURNS = np.flatnonzero(IN_PHASE2)

# Opposite faces commute, so only the canonical order is searched: U, R or F first.
_PAIRS = [(a, b) for a, b in product(TURNS[:9], TURNS[9:]) if a.face.axis == b.face.axis]
AXIAL_MOVES: tuple[Moves, ...] = (*((turn,) for turn in TURNS), *_PAIRS)
N_AXIAL = _ILLEGAL = len(AXIAL_MOVES)
_AXIAL_INDEX = {frozenset(axial): number for number, axial in enumerate(AXIAL_MOVES)}


def axial_index(turns: Moves) -> int | None:
    """The index in `AXIAL_MOVES`, or None if the turns cancel or are not about one axis."""
    return _AXIAL_INDEX.get(frozenset(simplify(turns)))


def _axial_ended(last: Move | None, turn: Move) -> int:
    if last is None or last.face.axis != turn.face.axis:
        return TURNS.index(turn)
    return AXIAL_MOVES.index((last, turn)) if (last, turn) in _PAIRS else _ILLEGAL


# [last turn, turn]: the axial move that the turn completes, if it may follow.
AXIAL_ENDED = np.array(
    [[_axial_ended(last, turn) for turn in TURNS] for last in (*TURNS, None)], np.uint8
)
CANONICAL_NEXT = AXIAL_ENDED != _ILLEGAL
# [last turn, turn]: whether the two merge into one axial move.
MERGES = CANONICAL_NEXT & (AXIAL_ENDED >= NO_TURN)
