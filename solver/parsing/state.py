"""Read typed cube states and goals: sticker lists, labelled faces, nets and piece lists."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from cuberig.common.errors import FilledRemedy, Hint, InputError, Remedy
from cuberig.common.words import did_you_mean, listed
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import SOLVED_FACELETS, Cube
from cuberig.solver.model.cubies import stickers_of
from cuberig.solver.model.face_order import STANDARD, Layout, arrange, layout_of
from cuberig.solver.model.geometry import FACES, Face, view
from cuberig.solver.model.moves import permute, rotation
from cuberig.solver.model.orientation import face_turns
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
_OTHER_SIZES = {6 * size**2: size for size in (2, 4, 5, 6, 7)}
# The slots of a piece list, in Michael Reid's order.
_REID_SLOTS = "UF UR UB UL DF DR DB DL FR FL BR BL UFR URB UBL ULF DRF DFL DLB DBR"
_NET_ROWS = [3, 3, 3, 12, 12, 12, 3, 3, 3]
_SIDE_FACES = (Face.F, Face.R, Face.B, Face.L)


def read_state(text: str, order: str | None = None) -> Cube:
    """The cube that the text describes, or an `InputError` that says what is wrong with it.

    Stickers are letters, digits or names, face after face in `order` (URFDLB unless given).
    An unfolded net, or faces with labels such as "front:", carry their own order.
    """
    layout = layout_of(order or STANDARD)
    if len(text) > tokens.MOST_CHARACTERS:
        raise tokens.too_long("This state")
    text = "\n".join(lines := tokens.plain_lines(text))
    if pieces := tokens.piece_names(text):
        return _read_pieces(pieces)
    if LABEL.search(text):
        return _read_labelled(text)
    rows = [row for row in tokens.find_symbols(lines) if row]
    typed = _colours([symbol for row in rows for symbol in row], text)
    if [len(row) for row in rows] == _NET_ROWS:
        return _read_net(typed, rows)
    return validate(arrange(typed, layout), typed)


def _colours(symbols: Sequence[Symbol], text: str) -> list[Colour]:
    colours = tokens.colours_of([symbol.text for symbol in symbols])
    if len(colours) == 54:
        return colours
    odd = [f"{count} of {colour}" for colour, count in Counter(colours).items() if count != 9]
    size = _OTHER_SIZES.get(len(colours))
    if looks_like_moves(text) and not (size and len(set(Counter(colours).values())) == 1):
        hint: Hint = Remedy.GIVE_AS_MOVES
    elif size:
        hint = f"That is a {size}x{size} cube's number, and cuberig solves only the 3x3."
    elif 0 < len(odd) <= 3:
        hint = f"Each colour needs 9, and this has {listed(odd)}."
    else:
        hint = "Give 9 for each face, row by row, in the order U R F D L B."
    raise InputError("sticker-count", f"Found {len(colours)} stickers, not 54.", hint=hint)


def _read_pieces(pieces: Sequence[str]) -> Cube:
    slots = _REID_SLOTS.split()
    if list(map(len, pieces)) != list(map(len, slots)):
        cause = "This is a list of pieces, but not of 12 edges and then 8 corners."
        hint = f"Name the piece in each of these slots, in this order: {_REID_SLOTS}."
        raise InputError("sticker-count", cause, hint=hint)
    shown = dict(zip(chain(*map(stickers_of, slots)), chain(*pieces), strict=True))
    return validate(tokens.colours_of([shown.get(n, c) for n, c in enumerate(SOLVED_FACELETS)]))


def _read_labelled(text: str) -> Cube:
    before, *parts = LABEL.split(text)
    faces = [FACE_LABELS[label.lower()] for label in parts[::2]]
    unlabelled, *rows = tokens.find_symbols([before, *parts[1::2]])
    if unlabelled or sorted(faces) != sorted(FACES):
        hint = "Start each of the six faces with its label, once each, or leave all labels out."
        raise InputError("face-labels", f"The labels name {listed(faces)}.", hint=hint)
    for face, row in zip(faces, rows, strict=True):
        if len(row) != 9:
            cause = f"The {face} face has {len(row)} stickers, not 9."
            size = _OTHER_SIZES.get(6 * len(row)) if len(set(map(len, rows))) == 1 else None
            hint = f"cuberig does not solve the {size}x{size}." if size else "Count them again."
            raise InputError("sticker-count", cause, face.stickers, hint=hint)
    typed = _colours([symbol for row in rows for symbol in row], text)
    return validate(arrange(typed, layout_of("".join(faces))))


def _read_net(typed: Sequence[Colour], rows: Sequence[Sequence[Symbol]]) -> Cube:
    """Read a net, whose top and bottom join whichever side face they line up with."""
    starts = [symbol.column for symbol in rows[3][::3]]
    top, bottom = (
        min(range(4), key=lambda side: abs(starts[side] - row[0].column))
        for row in (rows[2], rows[6])
    )
    readings = [arrange(typed, _net_layout(top, bottom))]
    if top == bottom == 0:
        # Pasting often strips the indentation, so this may be the usual cross.
        readings.insert(0, arrange(typed, _net_layout(1, 1)))
    legal = [reading for reading in readings if is_legal(reading)]
    if len(legal) == 2 and legal[0] != permute(legal[1], [rotation(Face.U, 1)]):
        raise InputError(
            "unclear-net",
            "The top and bottom of this net could join its first or its second side face.",
            hint="Indent them to sit over the second, with the sides in the order left, front, "
            "right, back.",
        )
    return validate((legal or readings)[0])


def _net_layout(top: int, bottom: int) -> Layout:
    sides = [_SIDE_FACES[(side - top) % 4] for side in range(4)]
    band = [side.stickers[3 * row + c] for row in range(3) for side in sides for c in range(3)]
    return [*Face.U.stickers, *band, *view(Face.D, sides[bottom])]


PATTERNS = {
    "solved": "",
    "checkerboard": "U2 D2 R2 L2 F2 B2",
    "six-spots": "U D' R L' F B' U D'",
    "four-spots": "F2 B2 U D' R2 L2 U D'",
    "cube-in-cube": "F L F U' R U F2 L2 U' L' B D' B' L2 U",
    "superflip": "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2",
}


def read_goal(text: str) -> Cube:
    """The pattern of that name, the state that those moves make from solved, or a typed state."""
    name = "-".join(text.lower().replace("_", " ").split())
    # If it only starts like moves, their error says more than "no such pattern".
    is_short = len(text) < len(SOLVED_FACELETS) and " " in text.strip()
    if (
        name in PATTERNS
        or looks_like_moves(text)
        or (is_short and looks_like_moves(text.split()[0]))
    ):
        # As turns of the faces, since a goal cannot move the centres.
        return Cube().apply(face_turns(parse_moves(PATTERNS.get(name, text)))[0])
    if len(text) < len(SOLVED_FACELETS):
        cause = f"The goal {text!r} is not a pattern, moves or 54 stickers."
        hint = f"{did_you_mean(name, PATTERNS)} The patterns are {listed(PATTERNS)}."
        raise InputError("unknown-goal", cause, hint=hint.strip())
    try:
        return read_state(text)
    except InputError as error:
        error.cause = f"The goal cannot be used. {error.cause}"
        # The order that can be given is the cube's, not the goal's.
        reorder = "Give a goal's faces in URFDLB order, or with labels."
        hints = [reorder if isinstance(hint, FilledRemedy) else hint for hint in error.hints]
        error.hints = ()
        error.add_hints(*dict.fromkeys(hints))
        raise
