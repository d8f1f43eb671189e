"""A scan in the terminal, of either puzzle: its preview, its questions, and why it failed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rich.text import Text

from cuberig.cli.terminal.drawing import draw_face
from cuberig.cli.terminal.keyboard import is_interactive
from cuberig.cli.terminal.output import Output
from cuberig.cli.terminal.stacks import UNKNOWN, as_typed, draw_colours
from cuberig.common.errors import CuberigError, InputError
from cuberig.common.words import listed
from cuberig.pipeline.listener import Preview
from cuberig.solver.model.colours import letters_of
from cuberig.solver.stack.puzzle import FACE_WORDS
from cuberig.vision.estimate.result import (
    AmbiguousScanError,
    MaybeMirroredError,
    ScanResult,
    ScanStatus,
)
from cuberig.vision.frame import Frame
from cuberig.vision.scanner import Scanner
from cuberig.vision.stack.scanner import StackReading, StackScanner, face_name

if TYPE_CHECKING:
    from cuberig.cli.terminal.windows import ScanWindow, StackWindow

_FACE_WIDTH = 12


class TerminalPreview(Preview):
    """Says what was captured and what to do next. It has a window too, where there can be one."""

    def __init__(self, output: Output, scanner: Scanner | StackScanner, window: bool) -> None:
        self._output, self._scanner = output, scanner
        self._window = self._open_window() if window else None
        self.is_attended = self._window is not None
        self._said: list[str] = []
        if isinstance(scanner, StackScanner):
            self._wanted = scanner.wanted
            output.note("Hold each face still and square on, in the middle of the picture.")

    def show(self, frame: Frame, tracked: Any) -> None:
        scanner, note = self._scanner, self._output.note
        advice = scanner.advice(tracked)
        is_new = not any(said.startswith(advice) for said in self._said)
        if isinstance(scanner, StackScanner):
            if tracked.captured and (face := self._wanted) is not None:
                note(f"The {face_name(face)} looks {scanner.reading.colours[face]}.")
            self._wanted = scanner.wanted
        elif is_new and tracked.captured and not scanner.cube:
            note("", _draw_faces(scanner.status), "")
        if is_new:
            self._said.append(advice)
            note(advice)
        if self._window and not self._window.show(frame, tracked):
            self._output.cancel.cancel()

    def close(self) -> None:
        if self._window:
            self._window.close()

    def _open_window(self) -> "ScanWindow | StackWindow | None":
        try:
            from tkinter import TclError
        except ImportError:
            reason = "this Python has no Tk (on Debian: apt install python3-tk)"
        else:
            from cuberig.cli.terminal.windows import ScanWindow, StackWindow

            scanner = self._scanner
            try:
                return ScanWindow(scanner) if isinstance(scanner, Scanner) else StackWindow(scanner)
            except TclError:
                reason = "there is no display"
        instead = "`cuberig ui` shows one in a browser."
        self._output.note(f"Scanning without a preview, since {reason}. {instead}")
        return None


def scan_fields(status: str, found: ScanResult) -> dict[str, object]:
    return {
        "status": status,
        "facelets": found.cube.facelets if status == "ok" else None,
        "candidates": [cube.facelets for cube in found.candidates],
        "candidate_colors": [letters_of(cube.colours) for cube in found.candidates],
        "doubtful": found.doubtful,
        "if_mirrored": [cube.facelets for cube in found.if_mirrored],
        "faces": [face.letters for face in found.faces],
    }


def explain_failure(
    output: Output, error: CuberigError, scanner: Scanner | StackScanner | None
) -> None:
    if isinstance(scanner, StackScanner):
        # All that was read is given as a command that the user can correct and run.
        reading = scanner.reading
        doubtful = [[face // 6 + 1, FACE_WORDS[face % 6]] for face in reading.doubtful]
        cubes = _sure_cubes(reading)
        retyping: list[str | Text] = [
            *("", draw_colours(cubes), ""),
            f"Or check these colours, replace any that is {UNKNOWN}, and run:",
            Text(f"cuberig stack {as_typed(cubes)}"),
        ]
        output.explain(
            {"cubes": reading.cubes, "doubtful": doubtful}, retyping * bool(reading.names)
        )
    elif isinstance(error, AmbiguousScanError | MaybeMirroredError):
        output.explain(scan_fields("ambiguous", error.scan))
    else:
        is_refusal = scanner and error.code == scanner.status.code != "mirrored"
        faces = list(_refused_faces(scanner.status)) if scanner and is_refusal else []
        found = ScanResult((), error.stickers)
        if scanner:
            found = replace(
                found, if_mirrored=scanner.status.if_mirrored, faces=scanner.status.faces
            )
        output.explain(scan_fields("refused", found), faces)


def _refused_faces(status: ScanStatus) -> Iterator[str | Text]:
    if status.faces:
        yield from ("", _draw_faces(status), "")
        yield from (f"Face {number} is {face.name}." for number, face in enumerate(status.faces, 1))
        if status.code != "missing-faces":
            yield "To correct a sticker, add --fix FACE:ROW,COLUMN=COLOUR, as in 3:1,2=red."


def _draw_faces(status: ScanStatus) -> Text:
    """The faces side by side, numbered, each as it was seen."""
    rows = [Text() for _ in range(status.shape.size + 1)]
    for number, face in enumerate(status.faces):
        lines = [Text(f"   Face {number + 1}"), *draw_face(face.colours, face.doubtful).split()]
        for row, line in zip(rows, lines, strict=True):
            row.pad_right(_FACE_WIDTH * number - len(row))
            row.append(line)
    return Text("\n").join(rows)


def ask_for_colours(output: Output, scanner: StackScanner) -> None:
    """At a terminal, ask about each face that is unread or doubtful."""
    while is_interactive():
        reading = scanner.reading
        face = next(iter(reading.doubtful), scanner.wanted)
        if face is None or not reading.names:
            return
        output.note("", draw_colours(_sure_cubes(reading)), "")
        choices = f"{listed(reading.names, 'or')}; Enter to give up"
        if not (answer := output.ask(f"What colour is the {face_name(face)}? ({choices})")):
            return
        meant = [name for name in reading.names if name.startswith(answer.casefold())]
        try:
            scanner.override_colour(face, meant[0] if len(meant) == 1 else answer)
        except InputError as error:
            output.note(error.message, style="red")


def _sure_cubes(reading: StackReading) -> list[list[str]]:
    colours = [
        colour if colour and face not in reading.doubtful else UNKNOWN
        for face, colour in enumerate(reading.colours)
    ]
    return [colours[n : n + 6] for n in range(0, len(colours), 6)]
