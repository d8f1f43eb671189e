"""Say whether the sides of a row of cubes, as one photo shows them, are right."""

import sys
from pathlib import Path

from cuberig.cli.terminal.drawing import draw_table
from cuberig.cli.terminal.output import ExitStatus, Output
from cuberig.common.errors import AmbiguityError
from cuberig.common.words import listed
from cuberig.vision.sources.images import load_picture
from cuberig.vision.stack.row import Row, read_row


def check_row(output: Output, photo: Path, cubes: int | None) -> None:
    row = _read(output, photo, cubes)
    output.record(right=row.is_right, sides=row.sides, repeats=row.repeats)
    length = len(row.sides[0])
    rows = [(f"side {number}", side) for number, side in enumerate(row.sides, 1)]
    colours = list(dict.fromkeys(colour for side in row.sides for colour in side))
    output.say(draw_table([f"cube {n + 1}" for n in range(length)], rows, colours), "")
    for number, repeats in enumerate(row.repeats, 1):
        if repeats:
            output.status = ExitStatus.NO_SOLUTION
            output.say(f"Side {number} is wrong: it repeats {listed(repeats)}.", style="bold red")
    if row.is_right:
        seen = "side in view is" if len(rows) == 1 else "sides in view are"
        output.say(f"The {seen} right, on all {length} cubes.", style="bold green")
        output.say(f"Turn the row over to check the other {4 - len(rows)} sides.")


def _read(output: Output, photo: Path, cubes: int | None) -> Row:
    picture = load_picture(photo)[0]
    try:
        return read_row(picture, str(photo), cubes)
    except AmbiguityError:
        if sys.stdin and sys.stdin.isatty():
            answer = output.ask("How many cubes are in the row?") or ""
            if answer.isdecimal() and len(answer) < 4:
                return read_row(picture, str(photo), int(answer))
        raise
