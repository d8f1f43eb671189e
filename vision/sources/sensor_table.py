"""Read a colour sensor's levels from lines of text: a table, or a serial monitor's output."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode

import numpy as np

from cuberig.common.tables import TableRow, read_table
from cuberig.solver.model.geometry import FACES, SHAPE_BY_COUNT, TWO
from cuberig.vision.sources.sensor_fields import (
    HEX,
    bad_readings,
    channel_columns,
    channel_of,
    is_far_too_much,
    numbers_in,
    stated_order,
    words_in,
)

# A number and the text before it. One with a comma in it is unclear, and is not matched.
_LABELLED = re.compile(r"(?<![^\d\n])([^\d\n]++)([0-9]++\.?[0-9]*+)(?!,[0-9])")
# A time of day, if the line goes on to its numbers.
_TIME = re.compile(
    r"(?<![0-9:])[0-9]{1,2}:[0-9]{2}:[0-9]{2}([.,][0-9]{1,6}(?= *->))?(?=[^0-9:\n].{0,200}[0-9])"
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_OTHER_SPACES = re.compile(r"\b(h ?s ?[vl]|l a b|hue saturation)\b")
# A comment with one of these words is about the cube, and names no columns.
_PROSE = {"white", "yellow", "orange", "from", "not", "to", *(face.word for face in FACES)}


def levels_in_text(text: str, source: str) -> list[float]:
    """Red, green and blue for one sticker after another."""
    if is_far_too_much(text):
        raise bad_readings(f"{source} holds far more than 54 readings.")
    text = unicodedata.normalize("NFKC", text)
    if levels := _labelled_levels(text, source):
        return levels
    rows = [row for row in read_table(_TIME.sub("time", text), 3) if row.filled]
    if is_spaced := 2 * sum(len(row.cells) == 1 for row in rows) > len(rows):
        rows = [TableRow(line, " ".join(cells).replace(",", " ").split()) for line, cells in rows]
    data = _without_thousands_marks([row for row in rows if _is_data(row)])
    above = [row for row in rows if data and row.line < data[0].line]
    header = next(filter(None, (_header(row, source) for row in reversed(above))), [])
    columns = channel_columns(header)
    if columns and _lines_up(data, header, is_spaced):
        return _levels_in_columns(data, columns, source)
    triples = np.reshape(_unnamed_levels(data, source), (-1, 3))
    if columns:
        # The header does not say where the numbers are, but it does say which comes first.
        triples = triples[:, [sorted(columns[:3]).index(column) for column in columns[:3]]]
    elif order := stated_order([*header, *(cell for row in data[:1] for cell in row.cells)]):
        triples = triples[:, order]
    return list(triples.ravel())


def _labelled_levels(text: str, source: str) -> list[float]:
    """From "R: 245 G: 115 B: 30" or "R245 G115 B30". Empty if the numbers are not so labelled."""
    lines = (line for line in text.splitlines() if "calib" not in line.casefold())
    pairs = _LABELLED.findall("\n".join(lines))
    # The plainest separators first, since "B 5" or "B5" may be a sticker beside "B: 30".
    for ending in (r"[:=]\s*$", r"\W$", ""):
        named = [
            (_last_channel(label), float(n)) for label, n in pairs if re.search(ending, label[-9:])
        ]
        red, green, blue = ([level for n, level in named if n == wanted] for wanted in range(3))
        # A few are labels of stickers, as in "red: 190 30 40", and R1,G1,B1,R2... is a header.
        counts = [len(red), len(green), len(blue)]
        if (min(counts) > 27 or counts == 3 * [TWO.count]) and red != green:
            if len(set(counts)) > 1:
                cause = "{} holds {} red, {} green and {} blue values.".format(source, *counts)
                raise bad_readings(cause)
            return list(np.ravel([red, green, blue], "F"))
    return []


def _last_channel(label: str) -> int | None:
    channels = map(channel_of, reversed(words_in(label[-40:])[-2:]))
    return next((channel for channel in channels if channel is not None), None)


def _is_comment(row: TableRow) -> bool:
    first = row.filled[0]
    return first.startswith(("#", "//", "sep=", "```")) and not (
        HEX.match(first) or first[1:].isdecimal()
    )


def _is_data(row: TableRow) -> bool:
    """Titles, units and headings such as "Face 2" are not. If one was, the count will be wrong."""
    numbered = sum(bool(numbers_in([cell])) for cell in row.cells)
    has_levels = len(numbers_in(row.cells)) > 2 or (len(row.filled) > 2 and numbered > 1)
    return has_levels and not _is_comment(row) and not channel_columns(row.cells)


def _header(row: TableRow, source: str) -> list[str]:
    """Its cells, if it says what the numbers are. NumPy writes a header as a comment."""
    line = " ".join(row.cells).lstrip("#/ ")
    words, is_comment = words_in(line), _is_comment(row)
    if is_comment and _PROSE.intersection(words):
        return []
    # Its separator may not be the rows'.
    for cells in ([row.cells[0].lstrip("#/ "), *row.cells[1:]], re.split(r"[\s,;/]+", line)):
        if channel_columns(cells) or stated_order(cells):
            return cells
    named = [channel for cell in row.cells if (channel := channel_of(cell)) is not None]
    if not is_comment and (_OTHER_SPACES.search(" ".join(words)) or named != sorted(named)):
        cause = f"Line {row.line} of {source} names values that are not red, green and blue."
        raise bad_readings(cause, "Give those three, and call their columns R, G and B.")
    return []


def _lines_up(rows: Sequence[TableRow], header: Sequence[str], is_spaced: bool) -> bool:
    """Whether each cell is under its heading. One more column at the end may have none."""
    extras = {len(row.cells) - len(header) for row in rows}
    if extras == {1} and not _is_counter(numbers_in(row.cells[0] for row in rows)):
        return not is_spaced or channel_of(header[0]) is not None
    if is_spaced:
        return extras == {0}
    fits = max(len(row.cells) for row in rows) > max(channel_columns(header))
    return fits and not any(numbers_in(row.cells[len(header) :]) for row in rows)


def _levels_in_columns(rows: Sequence[TableRow], columns: list[int], source: str) -> list[float]:
    if len(columns) > 3 and len(rows) * len(columns) > 3 * 54:
        cause = f"{source} has several columns each for red, green and blue."
        raise bad_readings(cause, "Keep one set of them, or call one set just R, G and B.")
    levels = []
    for line, cells in rows:
        numbers = [numbers_in(cells[n : n + 1]) for n in columns]
        if any(len(some) != 1 for some in numbers):
            raise bad_readings(f"Line {line} of {source} lacks a number for red, green or blue.")
        levels += [number for [number] in numbers]
    return levels


def _unnamed_levels(rows: Sequence[TableRow], source: str) -> list[float]:
    """Each line's numbers, less any at its start that only count lines, faces or time."""
    numbers = [numbers_in(row.cells) for row in rows]
    width = mode(map(len, numbers)) if rows else 3
    extra = max(width - 3, 0) if len(rows) in SHAPE_BY_COUNT else width % 3
    for row, some in zip(rows, numbers, strict=True):
        if len(some) != width if extra else len(some) % 3:
            raise bad_readings(f"Line {row.line} of {source} does not hold sets of three numbers.")
    if not all(map(_is_counter, zip(*(some[:extra] for some in numbers), strict=True))):
        cause = f"Line {rows[0].line} of {source} has {width} numbers, and no header fits them."
        raise bad_readings(cause, "Name each column above it, as in Sticker,R,G,B,Clear.")
    return [number for some in numbers for number in some[extra:]]


def _is_counter(column: Sequence[float]) -> bool:
    return all(a <= b for a, b in pairwise(column)) or set(column) <= set(range(10))


def _without_thousands_marks(rows: list[TableRow]) -> list[TableRow]:
    """Beside 987, a spreadsheet's 1,023 or 1.023 is a thousand and more."""
    cells = [cell for row in rows for cell in row.cells]
    marked = [cell for cell in cells if re.fullmatch(r"[0-9]+[.,][0-9]+", cell)]
    plain = numbers_in(filter(str.isdecimal, cells))
    if not all(map(_GROUPED.fullmatch, marked)):
        return rows
    if max(plain, default=0) <= max(numbers_in(marked), default=0):
        return rows
    return [
        TableRow(line, [re.sub("[.,]", "", c) if _GROUPED.fullmatch(c) else c for c in cells])
        for line, cells in rows
    ]
