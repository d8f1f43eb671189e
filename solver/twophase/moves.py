"""The 18 face turns as numbers, and the 45 runs: what can be turned about one axis."""

from itertools import product

import numpy as np

from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import Move, Moves, simplify

TURNS = tuple(Move(face.value, quarters) for face in FACES for quarters in (1, 2, 3))
# Stands for the turn before the first.
NO_TURN = len(TURNS)

# The second phase keeps to turns that twist and flip nothing, and leave the middle edges between.
IN_PHASE_TWO = np.array([turn.face.axis == 0 or turn.quarters == 2 for turn in TURNS] + [False])
PHASE_TWO_TURNS = np.flatnonzero(IN_PHASE_TWO)

# Of two opposite faces, U, R or F always comes first, so that no sequence is tried twice.
_PAIRS = [(a, b) for a, b in product(TURNS[:9], TURNS[9:]) if a.face.axis == b.face.axis]
RUNS: tuple[Moves, ...] = (*((turn,) for turn in TURNS), *_PAIRS)
NO_RUN = len(RUNS)
_RUN_NUMBER = {frozenset(run): number for number, run in enumerate(RUNS)}


def run_number(turns: Moves) -> int | None:
    """None if the turns cancel out, or are not all about one axis."""
    return _RUN_NUMBER.get(frozenset(simplify(turns)))


def _run_ended(last: Move | None, turn: Move) -> int:
    if last is None or last.face.axis != turn.face.axis:
        return TURNS.index(turn)
    return RUNS.index((last, turn)) if (last, turn) in _PAIRS else NO_RUN


# [last turn, turn]: the run that the turn ends, or `NO_RUN` if it may not follow.
RUN_ENDED = np.array(
    [[_run_ended(last, turn) for turn in TURNS] for last in (*TURNS, None)], np.uint8
)
MAY_FOLLOW = RUN_ENDED != NO_RUN
# [last turn, turn]: whether the two make one run.
JOINS = MAY_FOLLOW & (RUN_ENDED >= NO_TURN)
