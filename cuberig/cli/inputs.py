"""Get cubes from the command line's arguments."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cuberig.cli.terminal.output import Output
from cuberig.common.errors import CuberigError, InputError
from cuberig.common.files import is_there, read_stream, read_text
from cuberig.common.words import listed
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.face_order import layout_of
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.state import Entry, read_state, split_states

MOST_FILE_BYTES = 10_000_000
_SAVED_SCAN = '"cuberig scan"'


def require_one(sources: Mapping[str, object]) -> None:
    given = [name for name, value in sources.items() if value is not None]
    if len(given) != 1:
        problem = f"{listed(given)} cannot be used together" if given else "No cube was given"
        raise InputError("usage", f"{problem}. Give one of {listed(sources, 'or')}.")


def typed_cube(state: Sequence[str] | None, scramble: str | None, order: str | None) -> Cube:
    if scramble is not None:
        if order is not None:
            raise InputError("usage", "--order does not apply to --scramble. Leave it out.")
        return Cube().apply(parse_moves(scramble))
    try:
        return read_state(" ".join(state or ()), order)
    except InputError:
        refuse_a_path(state or (), "Give a text file with --file, and pictures to `cuberig scan`")
        raise


def refuse_a_path(words: Sequence[str], advice: str) -> None:
    """For words that could not be read as colours."""
    if words and words[0] not in (".", "..") and is_there(Path(words[0])):
        raise InputError("usage", f"{words[0]} is a file or folder, not colours. {advice}.")


def for_each_cube(
    output: Output,
    state: Sequence[str] | None,
    scramble: str | None,
    file: Path | None,
    order: str | None,
    answer: Callable[[Cube], None],
) -> None:
    """Answer the cube given, or each in a file. A bad one does not stop the rest."""
    require_one({"STATE": state or None, "--scramble": scramble, "--file": file})
    if state == ["-"]:
        file = Path("-")
    if file is None:
        answer(typed_cube(state, scramble, order))
        return
    if order is not None:
        layout_of(order)
    entries = _entries(file)
    for entry in entries:
        where = f"Line {entry.line}" if len(entries) > 1 else ""
        try:
            cube = read_state(entry.text, order)
            if where:
                output.say(where, style="bold underline")
            answer(cube)
        except CuberigError as error:
            output.fail(error, where)


def cube_in_file(file: Path, order: str | None) -> Cube:
    entry, *others = _entries(file)
    if others:
        message = (
            f"{file} holds {1 + len(others)} cubes, and a rig takes one. Keep one in the file."
        )
        raise InputError("usage", message)
    return read_state(entry.text, order)


def _entries(file: Path) -> list[Entry]:
    if file == Path("-"):
        text = read_stream(sys.stdin.buffer, "Standard input", MOST_FILE_BYTES)
    else:
        text = read_text(file, MOST_FILE_BYTES)
    if _SAVED_SCAN in text:
        raise InputError("usage", f"{file} is a saved scan. Give it to `cuberig scan --solve`.")
    if entries := split_states(text):
        return entries
    raise InputError("no-states", f"{file} holds no cube. Write one state on each line.")
