"""`cuberig scan`."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cuberig.cli import options
from cuberig.cli.candidates import chosen
from cuberig.cli.terminal.drawing import draw_net, grip, solution_lines
from cuberig.cli.terminal.output import Output, reporting
from cuberig.common.errors import CuberigError, InputError
from cuberig.common.files import is_there
from cuberig.pipeline.solve import SolveRequest
from cuberig.pipeline.solve import solve as find_solution
from cuberig.solver.model.colours import WESTERN_SCHEME, Colour, face_of_colour, letters_of
from cuberig.solver.model.face_order import parse_face_order
from cuberig.solver.model.moves import format_moves

if TYPE_CHECKING:
    from cuberig.vision.estimate.result import ScanResult
    from cuberig.vision.scanner import Scanner

_FIX = re.compile(r"([1-6]):([1-3]),([1-3])=(.+)")
_LIKE_A_CAMERA = re.compile(r"[0-9]$|[a-z]{4,5}:[/\\]")


@dataclass(frozen=True)
class ScanRequest:
    """What to scan, as given on the command line."""

    sources: Sequence[Path] = ()
    camera: str | None = None
    order: str | None = None
    mirrored: bool | None = None
    pick: int | None = None
    fixes: Sequence[str] = ()
    save: Path | None = None
    debug: Path | None = None
    window: bool = True
    timeout: float | None = None


def scan(
    sources: Annotated[
        list[Path] | None,
        Argument(
            metavar="SOURCE",
            help="Photos or their folder, a video, sensor readings, or a saved scan.",
            show_default=False,
        ),
    ] = None,
    camera: Annotated[
        str | None,
        Option(
            "--camera", metavar="CAMERA", help="Scan live: a camera's number or a stream's URL."
        ),
    ] = None,
    solve: Annotated[bool, Option("--solve", help="Give the moves that solve it, too.")] = False,
    order: options.Order = None,
    mirrored: options.Mirrored = None,
    pick: options.Pick = None,
    fix: options.Fix = None,
    save: Annotated[
        Path | None, Option(metavar="FILE.json", help="Keep the scan, even an unfinished one.")
    ] = None,
    debug: Annotated[Path | None, Option(metavar="DIR", help="Write annotated pictures.")] = None,
    no_window: options.NoWindow = False,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
) -> None:
    """Read a cube from a camera, photos or a video, in any order and any way up.

    Example: cuberig scan --camera 0 --solve
    """
    request = ScanRequest(
        sources or (), camera, order, mirrored, pick, fix or (), save, debug, not no_window, timeout
    )
    with reporting(as_json) as output:
        if found := scan_one_cube(output, request):
            _show(output, found, solve)


def _show(output: Output, found: "ScanResult", solve: bool) -> None:
    from cuberig.cli.terminal.listener import Terminal

    cube = found.cube
    colours = letters_of(cube.colours)
    confidence = [round(chance, 3) for chance in found.confidence]
    fields = _fields("ok", found) | {"colors": colours, "confidence": confidence or None}
    output.say(f"With {grip(cube)}:", "", draw_net(cube.colours, found.doubtful), "")
    if found.doubtful:
        output.say("Stickers in brackets were unclear, and were settled by their pieces.")
    if solve:
        output.say(f"For a lesson: cuberig solve {colours} --explain", "")
        with Terminal(output) as terminal:
            moves = find_solution(SolveRequest(cube), terminal).complete().moves
        output.say(solution_lines(moves), style="bold")
        fields["moves"] = format_moves(moves)
    else:
        output.say(f"To solve it: cuberig solve {colours}")
    output.record(**fields)


def scan_one_cube(output: Output, request: ScanRequest) -> "ScanResult | None":
    """A scan with one candidate, asking which if need be; or None, with the reason reported."""
    from cuberig.cli.scan_camera import scan_with_camera
    from cuberig.cli.scan_view import show_refused_faces
    from cuberig.cli.terminal.listener import Terminal
    from cuberig.pipeline.scan import DebugFolder, require_replaceable, save_scan, scan_files
    from cuberig.vision.estimate.result import AmbiguousScanError, Origin, ScanResult

    scanner = None
    try:
        if not request.sources and request.camera is None:
            raise InputError("usage", "Nothing to scan. Give photos or a video, or --camera 0.")
        for source in request.sources:
            if _LIKE_A_CAMERA.match(str(source)) and not is_there(source):
                raise InputError("usage", "That looks like a camera. Put --camera before it.")
        fixes = [_parsed_fix(text) for text in request.fixes]
        order = None if request.order is None else parse_face_order(request.order)
        if request.save:
            require_replaceable(request.save)
        debug = DebugFolder(request.debug) if request.debug else None
        with Terminal(output) as terminal:
            scanner = scan_files(request.sources, order, request.mirrored, terminal, debug)
        try:
            if request.camera is not None:
                scan_with_camera(
                    output, scanner, request.camera, request.window, request.timeout, debug
                )
            scanner.override_colour({Origin(face, cell): colour for face, cell, colour in fixes})
            _ask_about_the_mirror(output, scanner)
            found = scanner.result()
            if cube := chosen(output, found.candidates, request.pick):
                scanner.choose_candidate(cube)
                return scanner.result()
            raise AmbiguousScanError(found)
        finally:
            if request.save:
                save_scan(scanner, request.save)
                output.note(f"Saved in {request.save}. Give it as a source to go on with it.")
            if debug:
                debug.summary(scanner)
    except AmbiguousScanError as error:
        output.fail(_with_note(error, scanner, request), fields=_fields("ambiguous", error.scan))
    except CuberigError as error:
        fields = _fields("refused", ScanResult((), error.stickers))
        output.fail(_with_note(error, scanner, request), fields=fields)
        if scanner and error.code == scanner.status.code and not output.as_json:
            show_refused_faces(output, scanner.status)
    return None


def _parsed_fix(text: str) -> tuple[int, int, Colour]:
    if not (match := _FIX.fullmatch("".join(text.split()))):
        message = f"{text!r} is not a correction. Write face:row,column=colour, as in 3:1,2=red."
        raise InputError("usage", message)
    face, row, column = (int(number) - 1 for number in match.groups()[:3])
    return face, 3 * row + column, WESTERN_SCHEME[face_of_colour(match[4], WESTERN_SCHEME).number]


def _ask_about_the_mirror(output: Output, scanner: "Scanner") -> None:
    if (
        scanner.status.code != "mirrored"
        or output.as_json
        or not sys.stdin
        or not sys.stdin.isatty()
    ):
        return
    output.tell("The colours came out as the mirror image of a usual cube's.")
    answer = output.ask("Does writing look backwards in this camera's pictures? (y or n)") or ""
    if answer.lower() in ("y", "yes", "n", "no"):
        scanner.mirrored = answer.lower().startswith("y")


def _with_note(
    error: CuberigError, scanner: "Scanner | None", request: ScanRequest
) -> CuberigError:
    """A live scan cannot be repeated, so one that ends in a question is kept."""
    from cuberig.pipeline.scan import kept_note

    if scanner and request.camera is not None and error.code in ("ambiguous-scan", "mirrored"):
        error.message += kept_note(scanner)
    return error


def _fields(status: str, found: "ScanResult") -> dict[str, object]:
    return {
        "status": status,
        "facelets": found.cube.facelets if status == "ok" else None,
        "candidates": [cube.facelets for cube in found.candidates],
        "candidate_colors": [letters_of(cube.colours) for cube in found.candidates],
        "doubtful": found.doubtful,
    }
