"""Scan plain cubes in the terminal, and ask about the faces that are in doubt."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from cuberig.cli.preview import PATIENCE_SECONDS, open_window
from cuberig.cli.terminal.drawing import draw_table
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.output import Output
from cuberig.common.errors import CuberigError, InputError
from cuberig.common.words import listed
from cuberig.pipeline.stack.scan import scan_frames, scan_photos
from cuberig.solver.stack.puzzle import FACE_WORDS, Puzzle
from cuberig.vision.frame import Frame
from cuberig.vision.sources.video import VideoSource
from cuberig.vision.stack.scanner import USUAL_CUBES, StackReading, StackScanner, face_name
from cuberig.vision.stack.tracker import StackTrackResult

if TYPE_CHECKING:
    from cuberig.cli.terminal.windows import StackWindow

_UNKNOWN = "unknown"


def scanned_puzzle(
    output: Output,
    photos: Sequence[Path],
    camera: str | None,
    cubes: int | None,
    wants_window: bool,
    timeout: float | None,
) -> Puzzle | None:
    """None if the scan fails, with the reason and the faces that were read both reported."""
    if camera is None:
        with Terminal(output) as terminal:
            scanner = scan_photos(photos, cubes, terminal)
    else:
        scanner = StackScanner(cubes or USUAL_CUBES)
    try:
        if camera is not None:
            _scan_live(output, scanner, camera, wants_window, timeout)
        settle(output, scanner)
        puzzle = scanner.puzzle()
    except CuberigError as error:
        fail_scan(output, scanner, error)
        return None
    show_scanned(output, puzzle)
    return puzzle


def settle(output: Output, scanner: StackScanner) -> None:
    """At a terminal, ask for the colour of each face that is unread or doubtful."""
    while sys.stdin and sys.stdin.isatty():
        reading = scanner.reading
        face = next(iter(reading.doubtful), scanner.wanted)
        if face is None or not reading.names:
            return
        output.note("", _draw_reading(reading), "")
        choices = f"{listed(reading.names, 'or')}; Enter to give up"
        if not (answer := output.ask(f"What colour is the {face_name(face)}? ({choices})")):
            return
        meant = [name for name in reading.names if name.startswith(answer.casefold())]
        try:
            scanner.override_colour(face, meant[0] if len(meant) == 1 else answer)
        except InputError as error:
            output.note(error.message, style="red")


def fail_scan(output: Output, scanner: StackScanner, error: CuberigError) -> None:
    """Report the error with all that was read, as a command that the user can correct and run."""
    reading = scanner.reading
    cubes = _sure_cubes(reading)
    if reading.names and not output.as_json:
        output.note("", _draw_reading(reading), "")
    doubtful = [[face // 6 + 1, FACE_WORDS[face % 6]] for face in reading.doubtful]
    output.fail(error, fields={"cubes": reading.cubes, "doubtful": doubtful})
    if reading.names and not output.as_json:
        output.note(f"Or check these colours, replace any that is {_UNKNOWN}, and run:")
        output.note(Text(f"cuberig stack {as_typed(cubes)}"))


def show_scanned(output: Output, puzzle: Puzzle) -> None:
    output.say("The camera read:", "", _draw_reading(StackReading(sum(puzzle.cubes, ()))), "")
    output.say(Text(f"To use them again: cuberig stack {as_typed(puzzle.cubes)}"), "")


def as_typed(cubes: Sequence[Sequence[str]]) -> str:
    return " ".join(",".join(cube) for cube in cubes)


def _sure_cubes(reading: StackReading) -> list[list[str]]:
    colours = [
        colour if colour and face not in reading.doubtful else _UNKNOWN
        for face, colour in enumerate(reading.colours)
    ]
    return [colours[n : n + 6] for n in range(0, len(colours), 6)]


def _draw_reading(reading: StackReading) -> Text:
    rows = [(f"cube {n}", cube) for n, cube in enumerate(_sure_cubes(reading), 1)]
    return draw_table(FACE_WORDS, rows, [*reading.names, _UNKNOWN])


def _scan_live(
    output: Output, scanner: StackScanner, camera: str, wants_window: bool, timeout: float | None
) -> None:
    def make_window() -> "StackWindow":
        from cuberig.cli.terminal.windows import StackWindow

        return StackWindow(scanner)

    with VideoSource(camera) as webcam, ExitStack() as stack:
        window = open_window(output, make_window) if wants_window else None
        if window:
            stack.callback(window.close)
        output.note("Hold each face still and square on, in the middle of the picture.")
        asked = scanner.wanted
        output.note(scanner.advice())
        troubles: set[str] = set()

        def preview(frame: Frame, tracked: StackTrackResult) -> bool:
            nonlocal asked
            if tracked.captured and asked is not None:
                output.note(f"The {face_name(asked)} looks {scanner.reading.colours[asked]}.")
            if tracked.error and tracked.error.code not in troubles:
                troubles.add(tracked.error.code)
                output.note(tracked.error.message)
            is_wanted = window is None or window.show(frame, tracked)
            if asked != scanner.wanted and (asked := scanner.wanted) is not None:
                output.note(scanner.advice(tracked))
            return is_wanted

        if timeout is None and window is None:
            timeout = PATIENCE_SECONDS
        scan_frames(scanner, webcam.frames(), preview, timeout)
