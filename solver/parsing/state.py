"""Read typed cube states: sticker lists, labelled faces, nets, and files of them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, groupby
from typing import NamedTuple

from cuberig.common.errors import Hint, InputError, Remedy
from cuberig.common.words import did_you_mean, listed
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import SOLVED_FACELETS, Cube
from cuberig.solver.model.face_order import STANDARD, Layout, arrange, layout_of
from cuberig.solver.model.geometry import FACES, Face, view
from cuberig.solver.model.moves import permute, rotation
from cuberig.solver.model.validation import is_legal, validate
from cuberig.solver.parsing import tokens
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.tokens import Symbol

_LABELS = {
    **{face.lower(): face for face in FACES},
    **{face.word: face for face in FACES},
    "up": Face.U,
    "down": Face.D,
}
_LABEL = re.compile(rf"\b({'|'.join(_LABELS)})(?: face)?[\"']? *[:=]", re.IGNORECASE | re.ASCII)
_HALF = 27
_NET_ROWS = [3, 3, 3, 12, 12, 12, 3, 3, 3]
_SIDE_FACES = (Face.F, Face.R, Face.B, Face.L)


def read_state(text: str, order: str | None = None) -> Cube:
    """The cube that the text describes, or an `InputError` that says what is wrong with it.

    Stickers are letters, digits or names, face after face in `order` (URFDLB unless given).
    An unfolded net, or faces with labels such as "front:", carry their own order.
    """
    layout = layout_of(order or STANDARD)
    lines = tokens.plain_lines(text)
    if _LABEL.search("\n".join(lines)):
        return _read_labelled("\n".join(lines))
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
    if _is_a_scramble(text):
        hint: Hint = Remedy.GIVE_AS_MOVES
    elif 0 < len(odd) <= 3:
        hint = f"Each colour needs 9, and this has {listed(odd)}."
    else:
        hint = "Give 9 for each face, row by row, in the order U R F D L B."
    raise InputError("sticker-count", f"Found {len(colours)} stickers, not 54.", hint=hint)


def _is_a_scramble(text: str) -> bool:
    try:
        return len(parse_moves(text)) > 0 and max(map(len, text.split())) <= 3 and len(text) < 100
    except InputError:
        return False


def _read_labelled(text: str) -> Cube:
    before, *parts = _LABEL.split(text)
    faces = [_LABELS[label.lower()] for label in parts[::2]]
    unlabelled, *rows = tokens.find_symbols([before, *parts[1::2]])
    if unlabelled or sorted(faces) != sorted(FACES):
        hint = "Start each of the six faces with its label, once each, or leave all labels out."
        raise InputError("face-labels", f"The labels name {listed(faces)}.", hint=hint)
    for face, row in zip(faces, rows, strict=True):
        if len(row) != 9:
            cause = f"The {face} face has {len(row)} stickers, not 9."
            raise InputError("sticker-count", cause, face.stickers, hint="Count them again.")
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


class Entry(NamedTuple):
    """The text of one state in a file, and the line where it starts."""

    line: int
    text: str


def split_states(text: str) -> list[Entry]:
    """The states in a file: one to a line, or each spread over several lines, as a net is."""
    texts = tokens.plain_lines(text)
    counts = tokens.count_symbols([_LABEL.sub(" ", line) for line in texts])
    lines = [_Line(n + 1, *line) for n, line in enumerate(zip(texts, counts, strict=True))]
    entries: list[Entry] = []
    for is_whole, group in groupby(lines, lambda line: line.stickers > _HALF):
        block = list(group)
        if is_whole or _total(block) <= _HALF:
            entries += [Entry(line.number, line.text) for line in block if line.text.strip(" ,;")]
        else:
            entries += map(_entry, _join_blocks(_split_blocks(block)))
    return entries


class _Line(NamedTuple):
    number: int
    text: str
    stickers: int


def _total(lines: Sequence[_Line]) -> int:
    return sum(line.stickers for line in lines)


def _split_blocks(lines: list[_Line], gap: int = 2) -> Iterator[list[_Line]]:
    """Split into blocks of about one cube: at double blank lines, then single, then any line."""
    if gap < 0 or _HALF < _total(lines) <= 54 + _HALF:
        yield lines
        return
    start = end = blanks = 0
    for n, line in enumerate(lines):
        blanks += not line.text.strip()
        if line.stickers:
            # A line with no stickers, such as a label, goes with those that follow it.
            if blanks >= gap and end > start:
                yield from _split_blocks(lines[start:end], gap - 1)
                start = end
            end, blanks = n + 1, 0
    yield from _split_blocks(lines[start:], gap - 1)


def _join_blocks(parts: Iterable[list[_Line]]) -> Iterator[list[_Line]]:
    """Join blocks until the count is nearest to 54, so that a typo spoils only its own cube."""
    block: list[_Line] = []
    total = 0
    for part in parts:
        more = _total(part)
        if total and (total + more / 2 >= 54 or more > 45):
            yield block
            block, total = [], 0
        block += part
        total += more
    yield block


def _entry(lines: Sequence[_Line]) -> Entry:
    written = list(dropwhile(lambda line: not line.text.strip(), lines))
    return Entry(written[0].number, "\n".join(line.text for line in written))


PATTERNS = {
    "solved": "",
    "checkerboard": "U2 D2 R2 L2 F2 B2",
    "six-spots": "U D' R L' F B' U D'",
    "four-spots": "F2 B2 U D' R2 L2 U D'",
    "cube-in-cube": "F L F U' R U F2 L2 U' L' B D' B' L2 U",
    "superflip": "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2",
}


def read_goal(text: str) -> Cube:
    """The pattern of that name, or the state that the text describes."""
    name = "-".join(text.lower().replace("_", " ").split())
    if name in PATTERNS:
        return Cube().apply(parse_moves(PATTERNS[name]))
    if len(text) < len(SOLVED_FACELETS):
        cause = f"The goal {text!r} is neither a pattern nor 54 stickers."
        hint = f"{did_you_mean(name, PATTERNS)} The patterns are {listed(PATTERNS)}."
        raise InputError("unknown-goal", cause, hint=hint.strip())
    try:
        return read_state(text)
    except InputError as error:
        error.cause = f"The goal cannot be used. {error.cause}"
        error.add_hints()  # Rebuilds the message.
        raise
