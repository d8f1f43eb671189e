"""Read a table that was typed, or saved from a spreadsheet."""

import csv
import io
from typing import NamedTuple

from cuberig.common.errors import InputError

# In order of preference: where semicolons separate the columns, commas are decimal points.
_DELIMITERS = "\t;,|"


class TableRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_table(text: str, columns: int) -> list[TableRow]:
    """The delimiter is the one that gives the most lines at least this many `columns`."""
    lines = text.splitlines()
    delimiter = max(
        _DELIMITERS, key=lambda mark: sum(line.count(mark) >= columns - 1 for line in lines)
    )
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        return [TableRow(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        cause = f"Line {reader.line_num} is not part of a table ({error})."
        raise InputError("bad-table", cause, hint="Check its quotes.") from error
