"""Read typed cube states and goals: sticker lists, labelled faces, nets and piece lists."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from cuberig.common.errors import FilledRemedy, Hint, InputError, Remedy
from cuberig.common.words import did_you_mean, listed
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import SOLVED_FACELETS, Cube
from cuberig.solver.model.face_order import STANDARD, Layout, arrange, layout_of
from cuberig.solver.model.geometry import FACES, SHAPES, THREE, TWO, Face, Shape, shape_of
from cuberig.solver.model.moves import has_move, permute, rotation
from cuberig.solver.model.orientation import face_turns
from cuberig.solver.model.pieces import stickers_of
from cuberig.solver.model.validation import is_legal, validate
from cuberig.solver.parsing import tokens
from cuberig.solver.parsing.notation import looks_like_moves, parse_moves
from cuberig.solver.parsing.tokens import Symbol

FACE_LABELS = {
    **{face.lower(): face for face in FACES},
    **{face.word: face for face in FACES},
    "up": Face.U,
    "down": Face.D,
}
LABEL = re.compile(rf"\b({'|'.join(FACE_LABELS)})(?: face)?[\"']? *[:=]", re.IGNORECASE | re.ASCII)
_OTHER_SIZES = {6 * size**2: size for size in (4, 5, 6, 7)}
# The slots of a piece list, in Michael Reid's order.
_REID_SLOTS = "UF UR UB UL DF DR DB DL FR FL BR BL UFR URB UBL ULF DRF DFL DLB DBR"
_SIDE_FACES = (Face.F, Face.R, Face.B, Face.L)


def read_state(text: str, order: str | None = None) -> Cube:
    """The cube that the text describes, or an `InputError` that says what is wrong with it.

    Stickers are letters, digits or names, face after face in `order` (URFDLB unless given).
    An unfolded net, or faces with labels such as "front:", carry their own order.
    """
    layout_of(order := order or STANDARD)
    if len(text) > tokens.MOST_CHARACTERS:
        raise tokens.too_long("This state")
    text = "\n".join(lines := tokens.plain_lines(text))
    if (pieces := tokens.piece_names(text)) and not _are_rows_of_a_2x2(pieces, order):
        return _read_pieces(pieces)
    if LABEL.search(text):
        return _read_labelled(text)
    rows = [row for row in tokens.find_symbols(lines) if row]
    typed = _colours([symbol for row in rows for symbol in row], text)
    shape = shape_of(typed)
    if [len(row) for row in rows] == [n * shape.size for n in (1, 4, 1) for _ in range(shape.size)]:
        return _read_net(typed, rows)
    return validate(arrange(typed, layout_of(order, shape)), typed)


def _colours(symbols: Sequence[Symbol], text: str) -> list[Colour]:
    colours = tokens.colours_of([symbol.text for symbol in symbols])
    count, counts = len(colours), Counter(colours)
    if count == THREE.count:
        return colours
    size, is_even = _OTHER_SIZES.get(count), len(set(counts.values())) == 1
    # A scramble may well have 24 turns, and then has primes or uneven counts.
    is_cube = is_even and (size or (count == TWO.count and "' " not in text))
    shape = TWO if 0 < abs(count - TWO.count) <= TWO.cells else THREE
    odd = [f"{n} of {colour}" for colour, n in counts.items() if n != shape.cells]
    if looks_like_moves(text) and not is_cube:
        hint: Hint = Remedy.GIVE_AS_MOVES
    elif count == TWO.count:
        return colours
    elif size:
        hint = f"That is a {size}x{size} cube's number, and cuberig solves the 2x2 and the 3x3."
    elif 0 < len(odd) <= 3:
        hint = f"Each colour needs {shape.cells}, and this has {listed(odd)}."
    else:
        hint = "Give 9 for each face, or 4 for a 2x2, row by row, in the order U R F D L B."
    raise InputError("sticker-count", f"Found {count} stickers, not {shape.count}.", hint=hint)


def _are_rows_of_a_2x2(words: Sequence[str], order: str) -> bool:
    """In face letters, those can look like twelve edges."""
    letters = "".join(words)
    return (
        len(words) == 12
        and len(letters) == TWO.count
        and is_legal(arrange(tokens.colours_of(letters), layout_of(order, TWO)))
    )


def _read_pieces(pieces: Sequence[str]) -> Cube:
    for shape in SHAPES.values():
        # A 2x2 has only the corners.
        slots = [slot for slot in _REID_SLOTS.split() if shape.centres or len(slot) == 3]
        if list(map(len, pieces)) == list(map(len, slots)):
            places = (place for slot in slots for place in stickers_of(slot, shape))
            shown, solved = dict(zip(places, chain(*pieces), strict=True)), Cube.solved(shape)
            letters = [shown.get(n, letter) for n, letter in enumerate(solved.facelets)]
            return validate(tokens.colours_of(letters))
    cause = "This is a list of pieces, but not of 12 edges and then 8 corners, or a 2x2's 8."
    hint = f"Name the piece in each of these slots, in this order: {_REID_SLOTS}."
    raise InputError("sticker-count", cause, hint=hint)


def _read_labelled(text: str) -> Cube:
    before, *parts = LABEL.split(text)
    faces = [FACE_LABELS[label.lower()] for label in parts[::2]]
    unlabelled, *rows = tokens.find_symbols([before, *parts[1::2]])
    if unlabelled or sorted(faces) != sorted(FACES):
        hint = "Start each of the six faces with its label, once each, or leave all labels out."
        raise InputError("face-labels", f"The labels name {listed(faces)}.", hint=hint)
    shape = TWO if sum(len(row) == TWO.cells for row in rows) > 3 else THREE
    for face, row in zip(faces, rows, strict=True):
        if len(row) != shape.cells:
            cause = f"The {face} face has {len(row)} stickers, not {shape.cells}."
            size = _OTHER_SIZES.get(6 * len(row)) if len(set(map(len, rows))) == 1 else None
            hint = f"cuberig does not solve the {size}x{size}." if size else "Count them again."
            raise InputError("sticker-count", cause, shape.on(face), hint=hint)
    typed = _colours([symbol for row in rows for symbol in row], text)
    return validate(arrange(typed, layout_of("".join(faces), shape)))


def _read_net(typed: Sequence[Colour], rows: Sequence[Sequence[Symbol]]) -> Cube:
    """Read a net, whose top and bottom join whichever side face they line up with."""
    size = (shape := shape_of(typed)).size
    starts = [symbol.column for symbol in rows[size][::size]]
    top, bottom = (
        min(range(4), key=lambda side: abs(starts[side] - row[0].column))
        for row in (rows[size - 1], rows[2 * size])
    )
    readings = [arrange(typed, _net_layout(shape, top, bottom))]
    if top == bottom == 0:
        # Pasting often strips the indentation, so this may be the usual cross.
        readings.insert(0, arrange(typed, _net_layout(shape, 1, 1)))
    legal = [reading for reading in readings if is_legal(reading)]
    if len(legal) == 2 and legal[0] != permute(legal[1], [rotation(Face.U, 1)]):
        raise InputError(
            "unclear-net",
            "The top and bottom of this net could join its first or its second side face.",
            hint="Indent them to sit over the second, with the sides in the order left, front, "
            "right, back.",
        )
    return validate((legal or readings)[0])


def _net_layout(shape: Shape, top: int, bottom: int) -> Layout:
    sides, size = [_SIDE_FACES[(side - top) % 4] for side in range(4)], shape.size
    band = [n for row in range(size) for side in sides for n in shape.on(side)[size * row :][:size]]
    return [*shape.on(Face.U), *band, *shape.view(Face.D, sides[bottom])]


def scrambled(text: str, start: Cube) -> Cube:
    """The cube after these moves, which must be ones that it has."""
    moves = parse_moves(text)
    if inner := [move for move in moves if not has_move(start.shape, move)]:
        cause = f"A {start.shape.name} has no middle layer, so it has no move {inner[0]}."
        raise InputError("bad-moves", cause, hint="Use U, R, F, D, L and B, and x, y and z.")
    return start.apply(moves)


PATTERNS = {
    "solved": "",
    "checkerboard": "U2 D2 R2 L2 F2 B2",
    "six-spots": "U D' R L' F B' U D'",
    "four-spots": "F2 B2 U D' R2 L2 U D'",
    "cube-in-cube": "F L F U' R U F2 L2 U' L' B D' B' L2 U",
    "superflip": "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2",
}


def read_goal(text: str) -> Cube:
    """The pattern of that name, the state that those moves make from solved, or a typed state.

    Patterns and moves give a 3x3, whose corners are the goal for a 2x2.
    """
    try:
        return read_state(text)
    except InputError as error:
        fault = error
    name = "-".join(text.lower().replace("_", " ").split())
    # If it only starts like moves, their error says more than "no such pattern".
    is_short = len(text) < len(SOLVED_FACELETS) and 1 < len(text.split()) < TWO.count - 1
    if (
        name in PATTERNS
        or looks_like_moves(text)
        or (is_short and looks_like_moves(text.split()[0]))
    ):
        # As turns of the faces, since a goal cannot move the centres.
        return Cube().apply(face_turns(parse_moves(PATTERNS.get(name, text)))[0])
    # A mistyped 2x2 has about its number of symbols, and few kinds. A misspelt name has many.
    symbols = "".join(text.replace(",", " ").split())
    miscount = abs(len(symbols) - TWO.count)
    is_2x2 = not miscount or (miscount <= TWO.cells and len(set(symbols)) <= len(FACES) + 1)
    if len(text) < len(SOLVED_FACELETS) and not is_2x2:
        cause = f"The goal {text!r} is not a pattern, moves or a cube's stickers."
        hint = f"{did_you_mean(name, PATTERNS)} The patterns are {listed(PATTERNS)}."
        raise InputError("unknown-goal", cause, hint=hint.strip())
    fault.cause = f"The goal cannot be used. {fault.cause}"
    # The order that can be given is the cube's, not the goal's.
    reorder = "Give a goal's faces in URFDLB order, or with labels."
    hints = [reorder if isinstance(hint, FilledRemedy) else hint for hint in fault.hints]
    fault.hints = ()
    raise fault.add_hints(*dict.fromkeys(hints))
