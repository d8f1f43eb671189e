"""Get cubes from the command line's arguments."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cuberig.cli import options
from cuberig.cli.terminal.output import Output
from cuberig.common.errors import CuberigError, InputError
from cuberig.common.files import is_there, read_stream, read_text
from cuberig.common.words import listed
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.face_order import layout_of
from cuberig.solver.model.geometry import SHAPES, Shape
from cuberig.solver.parsing.state import read_state, scrambled
from cuberig.solver.parsing.state_file import Entry, split_states

if TYPE_CHECKING:
    from cuberig.robot.mechanisms.base import Rig

STDIN = Path("-")
MOST_FILE_BYTES = 10_000_000
_SAVED_SCAN = '"cuberig scan"'


def require_one(sources: Mapping[str, object]) -> None:
    given = [name for name, value in sources.items() if value is not None]
    if len(given) != 1:
        problem = f"{listed(given)} cannot be used together" if given else "No cube was given"
        raise InputError("usage", f"{problem}.", hint=f"Give one of {listed(sources, 'or')}.")


def chosen_shape(size: int | None, rig: "Rig | None") -> Shape:
    """For a cube that no stickers describe."""
    shape = SHAPES[size or (rig.size if rig else 3)]
    if rig:
        rig.require_size(Cube.solved(shape))
    return shape


def refuse_a_path(words: Sequence[str], hint: str) -> None:
    """For words that could not be read as colours."""
    if words and words[0] not in (".", "..") and is_there(Path(words[0])):
        raise InputError("usage", f"{words[0]} is a file or folder, not colours.", hint=hint)


def read_file(file: Path, most_bytes: int) -> str:
    if file == STDIN:
        return read_stream(
            sys.stdin.buffer if sys.stdin else BytesIO(), "Standard input", most_bytes
        )
    return read_text(file, most_bytes)


@dataclass
class CubeInput:
    state: Annotated[
        list[str] | None,
        Argument(
            metavar="STATE",
            help="54 or 24 stickers as letters or colour names, in URFDLB order; or a net.",
            show_default=False,
        ),
    ] = None
    scramble: Annotated[
        str | None, Option(metavar="MOVES", help="Start from a solved cube and make these moves.")
    ] = None
    file: Annotated[
        Path | None, Option(metavar="PATH", help="A text file of one or more states; - for stdin.")
    ] = None
    order: options.Order = None
    size: options.Size = None

    @property
    def sources(self) -> dict[str, object]:
        return {"STATE": self.state or None, "--scramble": self.scramble, "--file": self.file}

    def one_cube(self, rig: "Rig") -> Cube | None:
        """None if none is typed or in a file."""
        shape = chosen_shape(self.size, rig)
        if self.file is None:
            return self._typed(shape) if self.state or self.scramble is not None else None
        entry, *others = _entries(self.file)
        if others:
            cause = f"{self.file} holds {1 + len(others)} cubes, and a rig takes one."
            raise InputError("usage", cause, hint="Keep one in the file.")
        return self._read(entry.text)

    def for_each_cube(
        self, output: Output, answer: Callable[[Cube], None], rig: "Rig | None"
    ) -> None:
        """Answer the cube given, or each in a file. A bad one does not stop the rest."""
        require_one(self.sources)
        shape = chosen_shape(self.size, rig)
        if (file := STDIN if self.state == ["-"] else self.file) is None:
            answer(self._typed(shape))
            return
        if self.order is not None:
            layout_of(self.order)
        entries = _entries(file)
        for entry in entries:
            where = f"Line {entry.line}" if len(entries) > 1 else ""
            try:
                cube = self._read(entry.text)
                if where:
                    output.say(where, style="bold underline")
                answer(cube)
            except CuberigError as error:
                output.fail(error, where)

    def _read(self, text: str) -> Cube:
        cube = read_state(text, self.order)
        if self.size not in (None, cube.shape.size):
            cause = f"This is a {cube.shape.name}, and --size is {self.size}."
            raise InputError("wrong-size", cause, hint="Leave out --size: the stickers give it.")
        return cube

    def _typed(self, shape: Shape) -> Cube:
        if self.scramble is not None:
            if self.order is not None:
                cause = "--order does not apply to --scramble."
                raise InputError("usage", cause, hint="Leave it out.")
            return scrambled(self.scramble, Cube.solved(shape))
        try:
            return self._read(" ".join(self.state or ()))
        except InputError:
            hint = "Give a text file with --file, and pictures to `cuberig scan`."
            refuse_a_path(self.state or (), hint)
            raise


def _entries(file: Path) -> list[Entry]:
    text = read_file(file, MOST_FILE_BYTES)
    if _SAVED_SCAN in text:
        raise InputError(
            "usage", f"{file} is a saved scan.", hint="Give it to `cuberig scan --solve`."
        )
    if entries := split_states(text):
        return entries
    raise InputError("no-states", f"{file} holds no cube.", hint="Write one state on each line.")
