"""The layered search's state: the position of one sticker of each piece.

Twenty bytes, moved by a single `bytes.translate`, make pure Python fast enough to search.
"""

from cuberig.solver.layered.stages import STAGES, StageSpec
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import ORBITS, sticker_homes, stickers_of

Positions = bytes

PIECES = tuple(dict.fromkeys(piece for stage in STAGES for piece in stage.pieces))
HOME: Positions = bytes(stickers_of(piece)[0] for piece in PIECES)
SPAN = {
    stage: slice(first := PIECES.index(stage.pieces[0]), first + len(stage.pieces))
    for stage in STAGES
}

_FIRST_IN_SLOT = {sticker: slot[0] for orbit in ORBITS for slot in orbit.slots for sticker in slot}
SLOT_OF = bytes(_FIRST_IN_SLOT.get(sticker, sticker) for sticker in range(256))


def positions_of(cube: Cube) -> Positions:
    """The positions on a legal cube."""
    return bytes(map(sticker_homes(cube).index, HOME))


def case_of(stage: StageSpec, positions: Positions) -> bytes:
    """The part of the state that a stage looks at. It is `HOME[SPAN[stage]]` once done."""
    own = positions[SPAN[stage]]
    return own.translate(SLOT_OF) if stage.ignores_orientation else own


def unsolved(stage: StageSpec, case: bytes) -> set[int]:
    """Which of the stage's four pieces have not reached its goal."""
    return {piece for piece, home in enumerate(HOME[SPAN[stage]]) if case[piece] != home}
