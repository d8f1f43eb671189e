"""Indices for the 18 face turns, the 45 axial moves and the cube's 24 orientations.

An axial move is one or two turns about one axis. A rig may make them in any order, or together.
"""

from itertools import groupby, product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import Move, Moves, invert, simplify
from cuberig.solver.model.orientation import ORIENTATIONS

Array: TypeAlias = NDArray[Any]

TURNS = tuple(Move(face.value, quarters) for face in FACES for quarters in (1, 2, 3))
# The previous turn, at the start of a sequence.
NO_TURN = len(TURNS)
# Opposite faces commute, so only the canonical order is listed: U, R or F first.
_PAIRS = [(a, b) for a, b in product(TURNS[:9], TURNS[9:]) if a.face.axis == b.face.axis]
AXIAL_MOVES: tuple[Moves, ...] = (*((turn,) for turn in TURNS), *_PAIRS)
N_AXIAL = _ILLEGAL = len(AXIAL_MOVES)
AXES = np.array([axial[0].face.axis for axial in AXIAL_MOVES])
_AXIAL_INDEX = {frozenset(axial): number for number, axial in enumerate(AXIAL_MOVES)}


def axial_index(turns: Moves) -> int | None:
    """The index in `AXIAL_MOVES`, or None if the turns cancel or are not about one axis."""
    return _AXIAL_INDEX.get(frozenset(simplify(turns)))


def axial_indices(moves: Moves) -> list[int]:
    """A simplified sequence of face turns, as axial moves."""
    return [_AXIAL_INDEX[frozenset(run)] for _, run in groupby(moves, lambda move: move.face.axis)]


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
INVERSE = np.array([axial_index(invert(axial)) for axial in AXIAL_MOVES])

N_ROT = len(ORIENTATIONS)
# [orientation, side of the rig]: the cube's own face on that side.
_FACE_AT = np.array([[held.face_at(side).number for side in FACES] for held in ORIENTATIONS])
# [first, second]: the orientation after both rotations.
ROT_MULT = (_FACE_AT[:, _FACE_AT, None].swapaxes(2, 3) == _FACE_AT).all(-1).argmax(-1).astype("u1")


def _in_cube_frame() -> Array:
    ends = np.array([(TURNS.index(axial[0]), TURNS.index(axial[-1])) for axial in AXIAL_MOVES]).T
    by_ends = np.zeros((len(TURNS), len(TURNS)), np.uint8)
    by_ends[*ends] = by_ends[*ends[::-1]] = range(N_AXIAL)
    first, last = (3 * _FACE_AT[:, turns // 3] + turns % 3 for turns in ends)
    return np.asarray(by_ends[first, last])


# [orientation, axial move]: the same move, named from the rig's sides or from the cube's own faces.
IN_CUBE_FRAME = _in_cube_frame()
IN_RIG_FRAME = np.argsort(IN_CUBE_FRAME).astype(np.uint8)


def reoriented(orientation: Array | int, state: Array) -> Array:
    """The state reached if the cube starts in that orientation instead of upright.

    A state is any number times 24, plus an orientation.
    """
    held = state % N_ROT
    return np.asarray(state - held + ROT_MULT[orientation, held])
