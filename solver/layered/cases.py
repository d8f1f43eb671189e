"""Case tables: the sequences that solve each case of each stage.

They replace the paper's flowcharts. Every sequence is applied once to the model, in every
orientation and after every set-up turn, and indexed by the case that it solves.
"""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import NamedTuple

from cuberig.solver.layered.stages import STAGES, StageSpec
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import sticker_homes
from cuberig.solver.model.geometry import THREE, Face
from cuberig.solver.model.moves import Moves, invert, permutation, simplify, turn
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation, face_turns
from cuberig.solver.model.pieces import ORBITS, stickers_of
from cuberig.solver.parsing.notation import parse_moves

# The search's state: the position of one sticker of each piece. Twenty bytes, moved by a single
# `bytes.translate`, make pure Python fast enough.
Positions = bytes

PIECES = tuple(dict.fromkeys(piece for stage in STAGES for piece in stage.pieces))
HOME: Positions = bytes(stickers_of(piece)[0] for piece in PIECES)
SPAN = {
    stage: slice(first := PIECES.index(stage.pieces[0]), first + len(stage.pieces))
    for stage in STAGES
}

_NOWHERE = 255
_FIRST_IN_SLOT = {sticker: slot[0] for orbit in ORBITS for slot in orbit.slots for sticker in slot}
SLOT_OF = bytes(_FIRST_IN_SLOT.get(sticker, sticker) for sticker in range(256))


def positions_of(cube: Cube) -> Positions:
    """The positions on a legal cube. A 2x2's are those of a 3x3 whose edges are nowhere.

    Its faces get their colours from the corner that it is held by, which is therefore at home.
    """
    shape = cube.shape
    # A rotation that is its own inverse, and exchanges the held corner and the fixed one.
    rotation = () if shape.centres else parse_moves("x2 y'")
    across, turned = permutation(rotation, shape), sticker_homes(cube.apply(rotation))
    homes = [across[turned[across[n]]] for n in range(shape.count)]
    places = [THREE.number[sticker] for sticker in shape.stickers]
    found = {places[home]: place for home, place in zip(homes, places, strict=True)}
    return bytes(found.get(home, _NOWHERE) for home in HOME)


def case_of(stage: StageSpec, positions: Positions) -> bytes:
    """The part of the state that a stage looks at. It is `HOME[SPAN[stage]]` once done."""
    own = positions[SPAN[stage]]
    return own.translate(SLOT_OF) if stage.ignores_orientation else own


def unsolved(stage: StageSpec, case: bytes) -> set[int]:
    """Which of the stage's four pieces have not reached its goal."""
    return {piece for piece, home in enumerate(HOME[SPAN[stage]]) if case[piece] != home}


class Macro(NamedTuple):
    """A set-up turn and a sequence, made in one orientation, with their `turns` and permutation."""

    hold: Orientation
    setup: Moves
    sequence: Moves
    purpose: str
    turns: Moves
    table: bytes


class Option(NamedTuple):
    """Macros that make progress. With a working slot, the last restores `piece` (0 to 3)."""

    macros: tuple[Macro, ...]
    piece: int | None = None


def options(stage: StageSpec, positions: Positions) -> list[Option]:
    """The options in an unfinished stage. None of them undoes earlier progress."""
    case = case_of(stage, positions)
    if stage.working_slot is None:
        return _layer_cases(stage)[case]
    return _insertions(stage, case) or _extractions(stage, case)


def derive_cases(stage: StageSpec) -> None:
    """Work out now what `options` would on its first call."""
    (_layer_cases if stage.working_slot is None else _slot_cases)(stage)


@cache
def _macros(stage: StageSpec) -> list[Macro]:
    up = Face.U if stage.working_slot else Face.D
    orientations = [hold for hold in ORIENTATIONS if hold.up == up]
    setups: list[Moves] = [()]
    if stage.setup:
        setups += [(turn(stage.setup, quarters),) for quarters in (1, 2, 3)]
    macros = []
    for text, purpose in stage.sequences.items():
        sequence = parse_moves(text)
        for hold, setup in product(orientations, setups):
            turns = simplify(face_turns(setup + sequence, hold)[0])
            macros.append(Macro(hold, setup, sequence, purpose, turns, permutation(turns)))
    return macros


@cache
def _slot_cases(stage: StageSpec) -> dict[tuple[int, int], list[tuple[Option, set[int]]]]:
    """By piece and position: the options that restore it, each with the pieces it disturbs."""
    homes = HOME[SPAN[stage]]
    cases = defaultdict(list)
    for macro in _macros(stage):
        slot = "".join(macro.hold.face_at(Face(side)) for side in stage.working_slot or "")
        piece = homes.index(SLOT_OF[stickers_of(slot)[0]])
        source = macro.table.index(homes[piece])
        # A set-up turn is useful only if it moves the piece.
        if not macro.setup or permutation(face_turns(macro.setup, macro.hold)[0])[source] != source:
            disturbs = unsolved(stage, case_of(stage, HOME.translate(macro.table)))
            cases[piece, source].append((Option((macro,), piece), disturbs))
    return dict(cases)


def _insertions(stage: StageSpec, case: bytes) -> list[Option]:
    to_solve = unsolved(stage, case)
    return [
        option
        for piece in to_solve
        for option, disturbs in _slot_cases(stage).get((piece, case[piece]), ())
        if disturbs <= to_solve
    ]


def _extractions(stage: StageSpec, case: bytes) -> list[Option]:
    """Options that first push a piece out, for when all are stuck in their own layer."""
    to_solve = unsolved(stage, case)
    pushes = [
        option.macros[0]
        for insertions in _slot_cases(stage).values()
        for option, disturbs in insertions
        if disturbs == {option.piece} and disturbs <= to_solve and not option.macros[0].setup
    ]
    return [
        Option((push, *option.macros), option.piece)
        for push in pushes
        for option in _insertions(stage, case.translate(push.table))
        if option.piece in to_solve
    ]


@cache
def _layer_cases(stage: StageSpec) -> dict[bytes, list[Option]]:
    """By breadth-first search, every shortest way to finish each case of a last-layer stage."""
    inverses = [(macro, permutation(invert(macro.turns))) for macro in _macros(stage)]
    cases = {case_of(stage, HOME): [Option(())]}
    frontier = {case_of(stage, HOME): HOME}
    while frontier:
        earlier: dict[bytes, Positions] = {}
        for (later, positions), (macro, undo) in product(frontier.items(), inverses):
            before = positions.translate(undo)
            case = case_of(stage, before)
            if case in earlier or case not in cases:
                earlier[case] = before
                ways = (Option((macro, *option.macros)) for option in cases[later])
                cases.setdefault(case, []).extend(ways)
        frontier = earlier
    return cases
