"""Read a puzzle that was typed, or saved from a spreadsheet."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple

from cuberig.common.errors import InputError
from cuberig.common.tables import TableRow, read_table
from cuberig.common.words import listed
from cuberig.solver.parsing.tokens import plain_lines
from cuberig.solver.stack.puzzle import (
    FACE_WORDS,
    Faces,
    Puzzle,
    check_size,
    colour_counts,
    face_count_error,
)

# A # begins no comment in a colour (#ff0000), a number (#2), a column's heading or a quoted cell.
_COMMENT = re.compile(
    r"""(?P<comment>(?:^"?|(?<=\s))(?://|\#(?![0-9a-f]{6}\b|\d|\ *[,;\t|"])).*) | "[^"\n]*\"""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LEADING_LABEL = re.compile(
    r"(cube\s*\d+\b[.:)]?|\d+[:)]|\d+\.(?!\d))\s*([^\s.:)].*)", re.IGNORECASE
)
# Debris from copying out of a chat or a terminal.
_PASTED = re.compile(r"\ufeff|\x1b\[[0-9;]*m|```\w*")
_BULLET = re.compile(r"^[-*\u2022] ")
# Excel's hint at the delimiter, a rule of dashes, or nothing.
_NO_CONTENT = re.compile(r"sep=?|[-=_:+#]*")


def split_rows(text: str) -> tuple[list[TableRow], list[TableRow]]:
    """The rows that hold something, and the comments, each as a row of one cell."""
    text = "\n".join(_PASTED.sub("", text).splitlines())
    comments = [
        TableRow(number, [found["comment"]])
        for number, line in enumerate(text.splitlines(), 1)
        if (found := _COMMENT.match(line.strip())) and found["comment"]
    ]
    text = _COMMENT.sub(lambda found: "" if found["comment"] else found[0], text)
    rows = [TableRow(line, _cleaned(cells)) for line, cells in read_table(text, 6)]
    return [row for row in rows if not _NO_CONTENT.fullmatch("".join(row.cells))], comments


def split_cell(text: str) -> list[str]:
    """The cells of a line that does not use the table's delimiter."""
    for separator in ("[,;|]", r"\s*/\s*|\s+"):
        if len(cells := re.split(separator, text)) > 1:
            return [cell.strip() for cell in cells]
    return [text]


def _cleaned(raw: Iterable[str]) -> list[str]:
    cells = [_plain(cell) for cell in raw] or [""]
    cells[0] = _BULLET.sub("", cells[0])
    label = []
    if labelled := _LEADING_LABEL.fullmatch(cells[0]):
        label, cells[0] = [labelled[1]], labelled[2]
    return label + (split_cell(cells[0]) if len(cells) == 1 else cells)


def _plain(cell: str) -> str:
    # In parts, because `plain_lines` would take the # for a comment's.
    text = "#".join(" ".join(plain_lines(part)) for part in cell.split("#"))
    return " ".join(text.split()).strip("[]{}'\"\u201c\u201d ")


MOST_BYTES = 200_000

_SYNONYMS = {"up": "top", "upper": "top", "down": "bottom", "lower": "bottom", "rear": "back"}
_FACE_LETTERS = dict(zip("fblrud", FACE_WORDS, strict=True))
_NUMBER = re.compile(r"(?:cube|no\.?)?[\s#_-]*(\d+)(?:[.,]0+)?[.:)]?", re.IGNORECASE)
_LABEL_HEADING = re.compile(r"#|(cube|block|die|no|nr|n|num|number|id|name)\b", re.IGNORECASE)


class _Entry(NamedTuple):
    label: str
    faces: Faces


def classic_puzzle() -> Puzzle:
    return read_puzzle(files("cuberig.configs").joinpath("stacks/classic.txt").read_text("utf-8"))


def read_arguments(words: Sequence[str]) -> Puzzle:
    """Each word is a cube, unless the words are colours that make a puzzle six at a time."""
    if len(words) > 6 and len(set(words)) * 6 == len(words) and all(map(str.isalnum, words)):
        words = [" ".join(words[n : n + 6]) for n in range(0, len(words), 6)]
    return read_puzzle("\n".join(words))


def read_puzzle(text: str) -> Puzzle:
    """One cube a line. A header, or a comment, that names the six faces gives their order."""
    if len(text) > MOST_BYTES:
        cause = f"The puzzle is over the limit of {MOST_BYTES:,} characters."
        raise InputError("file-too-large", cause, hint="Check the input.")
    rows, comments = split_rows(text)
    if header := _single_header(_headers(rows)):
        entries = _under_header(header, rows)
    else:
        order = _single_header([row for comment in comments if (row := _faces_in_prose(comment))])
        entries = _without_header(rows, order.cells if order else FACE_WORDS)
    check_size(len(entries))
    labels = tuple(entry.label for entry in entries)
    is_labelled = all(labels) and len(set(labels)) == len(labels)
    cubes = _unify_spelling([entry.faces for entry in entries])
    return Puzzle(cubes, labels if is_labelled else ())


def _words(cell: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", cell.casefold())
    return [_SYNONYMS.get(word, word) for word in words if word != "and"]


def _face_named(cell: str) -> str | None:
    faces = [word for word in _words(cell) if word in FACE_WORDS]
    return faces[0] if len(faces) == 1 else None


def _faces_in_prose(row: TableRow) -> TableRow | None:
    """The six faces, if the row names them one straight after another."""
    words = _words(" ".join(row.cells))
    windows = (words[start : start + 6] for start in range(len(words)))
    orders = (window for window in windows if set(window) == set(FACE_WORDS))
    return next((TableRow(row.line, order) for order in orders), None)


def _headers(rows: Sequence[TableRow]) -> list[TableRow]:
    """The rows that name the faces, with each name in full."""
    lowered = [[cell.casefold() for cell in row.cells] for row in rows]
    # If F, U and D were colours, they would be on other cubes too.
    are_colours = any(set("fud") & set(cells) for cells in lowered[1:])
    if rows and set(_FACE_LETTERS) <= set(lowered[0]) and not are_colours:
        return [TableRow(rows[0].line, [_FACE_LETTERS.get(cell, cell) for cell in lowered[0]])]
    headers, doubtful = [], []
    for row in rows:
        faces = [face for cell in row.cells if (face := _face_named(cell))]
        if sorted(faces) == sorted(FACE_WORDS):
            headers.append(TableRow(row.line, [_face_named(cell) or cell for cell in row.cells]))
        elif prose := _faces_in_prose(row):
            headers.append(prose)
        elif len(set(faces)) >= 3:
            doubtful.append(f"Line {row.line} looks like a header, but names {listed(faces[:9])}.")
    if doubtful and not headers:
        hint = f"It must name each of {listed(FACE_WORDS)} once."
        raise InputError("bad-header", doubtful[0], hint=hint)
    return headers


def _single_header(headers: Sequence[TableRow]) -> TableRow | None:
    for other in headers[1:]:
        if _face_order(other.cells) != _face_order(headers[0].cells):
            cause = f"Lines {headers[0].line} and {other.line} give the faces in different orders."
            hint = "Keep one of them, and write every cube in its order."
            raise InputError("bad-header", cause, hint=hint)
    return max(headers, key=lambda header: len(header.cells), default=None)


def _face_order(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell in FACE_WORDS]


def _under_header(header: TableRow, rows: Sequence[TableRow]) -> list[_Entry]:
    header_lines = {row.line for row in _headers(rows)}
    below = [row for row in rows if row.line > header.line and row.line not in header_lines]
    # A title may stand above the header, but a cube there would be lost.
    colours = {cell for row in below for cell in row.filled}
    for row in rows:
        if row.line < header.line and sum(cell in colours for cell in row.filled) >= 6:
            cause = f"Line {row.line} is a cube above the header."
            raise InputError("bad-header", cause, hint="Move the header to the top.")
    if len(header.cells) == 6 or all(len(row.filled) <= 2 for row in below):
        return _without_header(below, _face_order(header.cells))

    columns = [header.cells.index(face) for face in FACE_WORDS]
    others = [n for n in range(len(header.cells)) if n not in columns]
    label = next((n for n in others if _LABEL_HEADING.match(header.cells[n])), None)
    # A colour in a column with no heading means that the row is shifted.
    strays = {cell for row in below for n in columns for cell in row.cells[n : n + 1] if cell}
    entries = []
    for row in below:
        cells = row.cells + [""] * len(header.cells)
        faces = [cells[column] for column in columns if cells[column]]
        unheaded = enumerate(row.cells[max(columns) + 1 :], max(columns) + 1)
        faces += [c for n, c in unheaded if c in strays and not any(header.cells[n : n + 1])]
        _check_face_count(faces, row, below)
        entries.append(_Entry("" if label is None else _label(cells[label]), tuple(faces)))
    return entries


def _without_header(rows: Sequence[TableRow], order: Sequence[str]) -> list[_Entry]:
    cells = rows[0].filled if len(rows) == 1 else []
    if len(set(cells)) > 1 and all(len(cell) == 6 for cell in cells):
        rows = [TableRow(rows[0].line, [cell]) for cell in cells]
    is_numbered = _is_numbered([row.filled for row in rows])
    entries = []
    for row in rows:
        faces = row.filled[is_numbered:]
        if len(faces) == 1:
            faces = split_cell(faces[0]) if re.search("[ ,;]", faces[0]) else list(faces[0])
        _check_face_count(faces, row, rows)
        in_order = tuple(faces[order.index(face)] for face in FACE_WORDS)
        entries.append(_Entry(_label(row.filled[0]) if is_numbered else "", in_order))
    return entries


def _is_numbered(lines: Sequence[Sequence[str]]) -> bool:
    """Whether each line begins with a number of its own, and that number is not a colour."""
    numbers = {_label(cells[0]) for cells in lines if cells[1:] and _NUMBER.fullmatch(cells[0])}
    colours_are_numbers = any(_NUMBER.fullmatch(cell) for cells in lines for cell in cells[1:])
    has_extra_cell = 2 * sum(len(cells) in (2, 7) for cells in lines) > len(lines)
    return len(numbers) == len(lines) and (has_extra_cell or not colours_are_numbers)


def _check_face_count(faces: Sequence[str], row: TableRow, rows: Sequence[TableRow]) -> None:
    if len(faces) != 6:
        hint = "If this line is a title or a note, start it with #."
        error = face_count_error(f"Line {row.line}", faces)
        raise error.add_hints(hint if row in (rows[0], rows[-1]) else None)


def _label(cell: str) -> str:
    number = _NUMBER.fullmatch(cell)
    return number[1] if number else cell


def _unify_spelling(cubes: Sequence[Faces]) -> tuple[Faces, ...]:
    """Join Red and red, or 1 and 1.0, under the first spelling, unless they are two colours."""
    spellings = colour_counts(cubes)
    if len(spellings) == len(cubes):
        return tuple(cubes)
    first = {_colour_key(colour): colour for colour in reversed(spellings)}
    return tuple(tuple(first[_colour_key(colour)] for colour in cube) for cube in cubes)


def _colour_key(colour: str) -> float | str:
    is_number = re.fullmatch(r"[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?", colour)
    return float(colour) if is_number else colour.casefold()
