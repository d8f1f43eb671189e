"""Read 54 RGB values from a colour sensor: nested data, a table, or a serial monitor's lines."""

import ast
import re
from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import mode

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.common.tables import TableRow, read_table
from cuberig.solver.model.colours import BLUE, GREEN, RED
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.legend import named_colour
from cuberig.vision.observation import FaceObservation

_HEX = re.compile(r"#[0-9a-f]{6}", re.IGNORECASE)
_CHANNELS = (RED, GREEN, BLUE)
_OTHER_SPACES = ("h s v", "h s l", "l a b", "hue saturation", "hsv", "hsl")
# "R: 245" or "red=245", but not the start of a longer name.
_LABELLED = re.compile(r"(?<![a-z])([a-z]++)[:= \t]++(-?[0-9]+\.?[0-9]*)", re.IGNORECASE)
_TIME = re.compile(r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}([.,][0-9]{1,6}(?= *->))?")
# Around a Python literal: an assignment, and the names in NumPy's way of printing.
_NOT_LITERAL = re.compile(r"\A\s*\w+ *=|\b(?:np\.\w+|array)(?=\()|, *dtype=\w+")
_MOST_DEPTH, _MOST_WORDS = 20, 20_000
_HINT = "Give red, green and blue for each of 54 stickers, face by face and row by row."


def python_literal(text: str) -> object | None:
    """What Python printed as this text, if it is a list, a tuple or a dict. Nothing is run."""
    if _is_far_too_much(text):
        return None
    try:
        data = ast.literal_eval(_NOT_LITERAL.sub("", text).strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return data if isinstance(data, list | tuple | dict) else None


def observations_from_data(data: object, source: str) -> list[FaceObservation]:
    """Six observations, from triples in nested lists or under the keys 0-53, 1-54 or URFDLB."""
    return _observations(_levels(data, source), source)


def observations_from_table(text: str, source: str) -> list[FaceObservation]:
    """Six observations, from lines of numbers, which a header or labels may name."""
    if _is_far_too_much(text):
        raise _error(f"{source} holds far more than 54 readings.")
    labelled = [(_channel(name), float(level)) for name, level in _LABELLED.findall(text)]
    channels = [[level for channel, level in labelled if channel == n] for n in range(3)]
    # Fewer are labels of stickers, such as "red: 190, 30, 40".
    if min(counts := list(map(len, channels))) > 27:
        if len(set(counts)) > 1:
            raise _error("{} holds {} red, {} green and {} blue values.".format(source, *counts))
        return _observations(np.ravel(channels, "F").tolist(), source)

    rows = [row for row in read_table(_TIME.sub("time", text), 3) if row.filled]
    if is_spaced := 2 * sum(len(row.cells) == 1 for row in rows) > len(rows):
        rows = [TableRow(line, ",".join(cells).split()) for line, cells in rows]
    data = [row for row in rows if _is_data(row)]
    above = [row for row in rows if data and row.line < data[0].line]
    header = next(filter(None, (_header(row, source) for row in reversed(above))), [])
    columns = _columns(header)
    if columns and _lines_up(data, header, is_spaced):
        cells = [(line, cells[n : n + 1]) for line, cells in data for n in columns]
        for line, cell in cells:
            if len(_numbers(cell)) != 1:
                raise _error(f"Line {line} of {source} lacks a number for red, green or blue.")
        if len(columns) > 3 and len(cells) > 162:
            cause = f"{source} has several columns each for red, green and blue."
            raise _error(cause, "Keep one set of them, or call one set just R, G and B.")
        return _observations(_without_grouping([cell[0] for _, cell in cells]), source)
    levels = np.reshape(_unnamed_levels(data, source), (-1, 3))
    order = np.argsort(np.argsort(columns[:3])) if columns else _order_in(header)
    return _observations(levels[:, order].ravel().tolist(), source)


def _is_far_too_much(text: str) -> bool:
    return any(islice(re.finditer(r"\w+", text), _MOST_WORDS, None))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _channel(name: str) -> int | None:
    """0, 1 or 2 for a name such as "R", "raw_g" or "Blau (0-255)"."""
    words = _words(name[:100])
    known = [*map(named_colour, words), *map(str.upper, words)]
    found = [n for n, colour in enumerate(_CHANNELS) if colour in known or colour.letter in known]
    return found[0] if len(found) == 1 and len(words) <= 4 else None


def _columns(names: Sequence[str]) -> list[int]:
    """Where red, green and blue are, for each set of them. Empty if they are not named."""
    channels = list(map(_channel, names))
    for is_exact in (True, False):
        usable = [n for n, name in enumerate(names) if name.isalpha() or not is_exact]
        found = [[n for n in usable if channels[n] == channel] for channel in range(3)]
        if found[0] and len(set(map(len, found))) == 1:
            return [n for triple in zip(*found, strict=True) for n in triple]
    return []


def _order_in(names: Sequence[str]) -> list[int]:
    """How to index unnamed triples for RGB, since a name for them all may say that they are BGR."""
    words = _words(" ".join(names))
    return [2, 1, 0] if "bgr" in words and "rgb" not in words else [0, 1, 2]


def _header(row: TableRow, source: str) -> list[str]:
    """Its cells, if it says what the numbers are. NumPy writes a header as a comment."""
    cells = [row.cells[0].lstrip("#/ "), *row.cells[1:]]
    words = _words(" ".join(cells))
    if _columns(cells) or ("bgr" in words and len(words) < 4 + len(cells) // 2):
        return cells
    if not _is_comment(row) and any(f" {s} " in f" {' '.join(words)} " for s in _OTHER_SPACES):
        raise _error(f"Line {row.line} of {source} names values that are not red, green and blue.")
    return []


def _is_comment(row: TableRow) -> bool:
    first = row.filled[0]
    return first.startswith(("#", "//", "sep=", "```")) and not _HEX.match(first)


def _is_data(row: TableRow) -> bool:
    """Titles, units and headings such as "Face 2" are not. If one was, the count will be wrong."""
    numbered = sum(bool(_numbers([cell])) for cell in row.cells)
    is_table_row = len(row.filled) > 2 and numbered > 1
    return (is_table_row or len(_numbers(row.cells)) > 2) and not (
        _is_comment(row) or _columns(row.cells)
    )


def _lines_up(rows: Sequence[TableRow], header: Sequence[str], is_spaced: bool) -> bool:
    """Whether each cell is under its heading. One more column at the end may have none."""
    spare = not _is_counter(_numbers([row.cells[0] for row in rows]))
    widths = {len(row.cells) - len(header) for row in rows}
    if is_spaced:
        return widths == {0} or (spare and widths == {1} and _channel(header[0]) is not None)
    return not any(_numbers(row.cells[len(header) + (spare and widths == {1}) :]) for row in rows)


def _is_counter(column: Sequence[float]) -> bool:
    return all(a <= b for a, b in pairwise(column)) or set(column) <= set(range(10))


def _unnamed_levels(rows: Sequence[TableRow], source: str) -> list[float]:
    """Each line's numbers, less any at its start that only count lines, faces or time."""
    numbers = [_numbers(row.cells) for row in rows]
    width = mode(map(len, numbers)) if rows else 3
    extra = max(width - 3, 0) if len(rows) == 54 else width % 3
    for row, some in zip(rows, numbers, strict=True):
        if len(some) != width if extra else len(some) % 3:
            raise _error(f"Line {row.line} of {source} does not hold sets of three numbers.")
    for column in zip(*(some[:extra] for some in numbers), strict=True):
        if not _is_counter(column):
            cause = f"Line {rows[0].line} of {source} has {width} numbers, and no header fits them."
            raise _error(cause, "Name each column above it, as in Sticker,R,G,B,Clear.")
    return [number for some in numbers for number in some[extra:]]


def _numbers(cells: Sequence[str]) -> list[float]:
    """The numbers and hex colours in these cells. In a cell of its own, 1,5 is a decimal."""
    found: list[float] = []
    for cell in cells:
        plain = cell.replace(",", ".") if re.fullmatch(r"-?[0-9]+,[0-9]+", cell) else cell
        for word in re.split(r"[\s,;:=\"'()\[\]{}\ufeff]+", plain):
            if _HEX.fullmatch(word):
                found += bytes.fromhex(word[1:])
            elif re.fullmatch(
                r"[-+]?(([0-9]++\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf)", word.lower()
            ):
                found.append(float(word))
    return found


def _without_grouping(cells: Sequence[str]) -> list[float]:
    """Beside 987, a spreadsheet's 1,023 or 1.023 is a thousand and more."""
    marked = [cell for cell in cells if not cell.isdecimal()]
    is_grouped = len(marked) < len(cells) and all(
        re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", cell) for cell in marked
    )
    plain = max((float(cell) for cell in cells if cell.isdecimal()), default=0)
    if is_grouped and plain > max(_numbers(marked), default=0):
        return _numbers([re.sub("[.,]", "", cell) for cell in cells])
    return _numbers(cells)


def _levels(data: object, source: str, depth: int = 0) -> list[float]:
    if depth > _MOST_DEPTH:
        raise _error(f"{source} has lists nested over {_MOST_DEPTH} deep.")
    if isinstance(data, str) and _HEX.fullmatch(data):
        return _numbers([data])
    if isinstance(data, dict):
        levels = _levels(_in_order(data, source), source, depth + 1)
        order = _order_in(list(map(str, data)))
        return [levels[start + n] for start in range(0, len(levels), 3) for n in order]
    if not isinstance(data, list | tuple):
        raise _error(f"{source} holds {str(data)[:30]!r} where a colour should be.")
    # Some programs write their numbers in quotes.
    numbers = [_numbers([str(item)]) for item in data if isinstance(item, int | float | str)]
    if data and [len(some) for some in numbers] == [1] * len(data):
        if len(data) % 3:
            raise _error(f"{source} has a reading of {len(data)} numbers.")
        return [number for [number] in numbers]
    return [level for item in data for level in _levels(item, source, depth + 1)]


def _in_order(data: dict[object, object], source: str) -> list[object]:
    by_key = {str(key): value for key, value in data.items()}
    keys, values = list(by_key), list(by_key.values())
    if columns := _columns(keys):
        channels = [values[n] for n in columns]
        # A table may be saved a column at a time.
        lists = [channel for channel in channels if isinstance(channel, list | tuple)]
        if len(lists) == 3 and len(set(map(len, lists))) == 1:
            return list(zip(*lists, strict=True))
        return channels
    if named := [key for key in keys if len(keys) == 1 or {"rgb", "bgr"} & set(_words(key))]:
        return [by_key[named[0]]]
    by_key = {key.upper(): value for key, value in by_key.items()}
    numberings = ([str(n + first) for n in range(len(keys))] for first in (0, 1))
    stickers = [f"{face}{n}" for face in FACES for n in range(1, 10)]
    for order in (FACES, stickers, *numberings):
        if set(order) == set(by_key):
            return [by_key[key] for key in order]
    raise _error(f"The keys in {source} are neither sticker numbers nor U, R, F, D, L and B.")


def _observations(levels: Sequence[float], source: str) -> list[FaceObservation]:
    if len(levels) != 162:
        raise _error(f"{source} holds {len(levels) // 3} readings, not 54.")
    if not all(0 <= level < 1e12 for level in levels):
        raise _error(f"{source} holds a value that is negative or out of all range.")
    samples = np.array(levels, np.float64).reshape(6, 9, 3)
    # Full scale may be 1, 255, 1,023 or 65,535.
    samples *= 255 / (samples.max() or 1)
    return [FaceObservation(f"face {n} of {source}", face) for n, face in enumerate(samples, 1)]


def _error(cause: str, hint: str = _HINT) -> ScanError:
    return ScanError("bad-readings", cause, hint=hint)
