"""Find the states in a file: one to a line, each over several lines, or in a table's column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from cuberig.common.errors import InputError
from cuberig.common.tables import read_table
from cuberig.common.words import listed
from cuberig.solver.model.geometry import THREE, TWO
from cuberig.solver.parsing import tokens
from cuberig.solver.parsing.notation import looks_like_moves
from cuberig.solver.parsing.state import LABEL, read_state

_HALF = 27
# The stickers of a 4x4 and a 5x5, which are not to be cut up as if they were smaller cubes.
_OTHER_CUBES = (96, 150)
# How many stickers a line has if it is a 2x2's row, its face, a row of its net, or all of it.
_LINES_OF_A_2X2 = (2, 4, 8, 24)
_HEADING = re.compile(
    r"(?:cube|start|initial|scrambled)?[ _-]?(state|facelets?|stickers|colou?rs|string)",
    re.IGNORECASE,
)
# A header is looked for in this many lines, since a title may stand above it.
_HEADER_LINES = 10
_WHOLE_STATE = re.compile(r"(?<![^\W_])(?:[^\W_]{54}|[^\W_]{24})(?![^\W_])")


class Entry(NamedTuple):
    """The text of one state in a file, and the line where it starts."""

    line: int
    text: str


def split_states(text: str) -> list[Entry]:
    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > tokens.MOST_CHARACTERS:
            raise tokens.too_long(f"Line {number}")
    if (column := _under_heading(text)) is not None:
        return column
    texts = [_without_name(line) for line in _without_header(tokens.plain_lines(text))]
    counts = tokens.count_symbols([LABEL.sub(" ", line) for line in texts])
    lines = [_Line(n + 1, *line) for n, line in enumerate(zip(texts, counts, strict=True))]
    if _total(lines) in _OTHER_CUBES and max(counts) <= _HALF and not _are_2x2s(lines):
        return [_entry(lines)]
    entries: list[Entry] = []
    for is_whole, group in groupby(lines, lambda line: line.stickers > _HALF):
        block = list(group)
        count = TWO.count if not is_whole and _are_2x2s(block) else THREE.count
        if is_whole or _total(block) <= count // 2:
            entries += [Entry(line.number, line.text) for line in block if line.is_written]
        else:
            entries += map(_entry, _join_blocks(_split_blocks(block, count), count))
    return entries


def _under_heading(text: str) -> list[Entry] | None:
    """The cells of the column of states, if the text is a table whose header names one."""
    top = islice(filter(str.strip, text[: tokens.MOST_CHARACTERS].splitlines()), _HEADER_LINES)
    if not any(
        _HEADING.fullmatch(c.strip('" ')) for line in top for c in re.split("[,;\t|]", line)
    ):
        return None
    rows = [
        row
        for row in read_table(text, 2)
        if row.filled and not re.match(r"#(?![0-9])|//|:?---|```", row.filled[0])
    ]
    for number, header in enumerate(rows[:_HEADER_LINES], 1):
        if headings := [cell for cell in header.cells if _HEADING.fullmatch(cell)]:
            if len(headings) > 1:
                cause = f"Line {header.line} has columns of states called {listed(headings)}."
                raise InputError("bad-header", cause, hint="Rename or delete all but one.")
            at = header.cells.index(headings[0])
            # The last column may hold commas of its own, unquoted.
            end = at + 1 if any(header.cells[at + 1 :]) else None
            return [Entry(row.line, " ".join(row.cells[at:end])) for row in rows[number:]]
    return None


def _without_header(lines: list[str]) -> list[str]:
    """With the first line blanked, if it is only words and there is a state on the next."""
    first, second, *_ = (*(n for n, line in enumerate(lines[:99]) if re.search(r"\w", line)), 0, 0)
    if second and _WHOLE_STATE.search(lines[second]) and not looks_like_moves(lines[first]):
        is_words = max(map(len, re.findall(r"\w+", lines[first]))) < 20 and len(lines[first]) < 54
        return [*lines[:first], "", *lines[first + 1 :]] if is_words else lines
    return lines


def _without_name(line: str) -> str:
    """The state alone, from a line that also has a name, a number or a remark."""
    states = _WHOLE_STATE.findall(line)
    return str(states[0]) if len(states) == 1 else line


class _Line(NamedTuple):
    number: int
    text: str
    stickers: int

    @property
    def is_written(self) -> bool:
        """A rule, a bracket or a spreadsheet's empty row is not."""
        return bool(self.text.strip(" ,;:|-=[]{}`"))


def _total(lines: Sequence[_Line]) -> int:
    return sum(line.stickers for line in lines)


def _are_2x2s(lines: list[_Line]) -> bool:
    """Four have as many stickers as a 4x4, and nine as four 3x3s, so the first is tried too."""
    counts = [line.stickers for line in lines if line.stickers]
    if sum(counts) in (0, TWO.count) or 2 * sum(n in _LINES_OF_A_2X2 for n in counts) > len(counts):
        return bool(counts)
    first = _entry(next(_join_blocks(_split_blocks(lines, TWO.count), TWO.count)))
    try:
        return read_state(first.text).shape is TWO
    except InputError:
        return False


def _split_blocks(lines: list[_Line], count: int, gap: int = 2) -> Iterator[list[_Line]]:
    """Split into blocks of about one cube: at double blank lines, then single, then any line."""
    if gap < 0 or count / 2 < _total(lines) <= 1.5 * count:
        yield lines
        return
    start = end = blanks = 0
    for n, line in enumerate(lines):
        blanks += not line.text.strip()
        if line.stickers:
            # A line with no stickers, such as a label, goes with those that follow it.
            if blanks >= gap and end > start:
                yield from _split_blocks(lines[start:end], count, gap - 1)
                start = end
            end, blanks = n + 1, 0
    yield from _split_blocks(lines[start:], count, gap - 1)


def _join_blocks(parts: Iterable[list[_Line]], count: int) -> Iterator[list[_Line]]:
    """Join blocks until they are nearest to `count`, so that a typo spoils only its own cube."""
    block: list[_Line] = []
    total = 0
    for part in parts:
        more = _total(part)
        if total and (total + more / 2 >= count or more > count * 5 / 6):
            yield block
            block, total = [], 0
        block += part
        total += more
    yield block


def _entry(lines: Sequence[_Line]) -> Entry:
    written = [line for line in lines if line.is_written]
    return Entry(written[0].number, "\n".join(line.text for line in written))
