"""`cuberig scan` and `cuberig detect`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.hints import FLAGS
from cuberig.cli.terminal.drawing import draw_face, draw_net, solution_lines
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.errors import CuberigError, InputError, Remedy
from cuberig.common.files import is_there
from cuberig.pipeline import scan as job
from cuberig.pipeline import solve as solving
from cuberig.solver.model.colours import letters_of
from cuberig.solver.model.moves import format_moves
from cuberig.solver.model.wording import grip

if TYPE_CHECKING:
    from cuberig.vision.estimate.result import ScanResult


@command()
def scan(
    terminal: Terminal,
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
            "--camera", metavar="CAMERA", help="Scan live: a number, a stream's URL, or picamera."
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
) -> None:
    """Read a cube from a camera, photos or a video, in any order and any way up.

    Example: cuberig scan --camera 0 --solve
    """
    refuse_cameras(terminal, sources or ())
    terminal.wants_window = not no_window
    if camera is None:
        terminal.note_unused({"--timeout": timeout, "--no-window": no_window or None}, "a camera")
    request = job.ScanRequest(
        sources or (), {}, camera, order, mirrored, fix or (), pick, timeout, save, debug
    )
    _show(terminal, job.scan(request, terminal, to_solve=solve), solve)


def refuse_cameras(terminal: Terminal, sources: Sequence[Path]) -> None:
    """For a camera that was given where a file goes."""
    for source in (source for source in sources if not is_there(source)):
        from cuberig.vision.sources.video import parse_camera

        # A Path drops one of a URL's slashes.
        camera = parse_camera(re.sub(r"^(\w\w+):[/\\]", r"\1://", str(source)))
        if isinstance(camera, str) or camera in range(10):
            error = InputError("usage", "That looks like a camera.", hint="Put --camera before it.")
            terminal.scan_failed(error, None)
            raise error


def _show(terminal: Terminal, found: "ScanResult", solve: bool) -> None:
    from cuberig.cli.terminal.scanning import scan_fields
    from cuberig.vision.estimate.result import IF_MIRRORED

    cube = found.cube
    colours = letters_of(cube.colours)
    confidence = [round(chance, 3) for chance in found.confidence]
    fields = scan_fields("ok", found) | {"colors": colours, "confidence": confidence or None}
    terminal.say(f"With {grip(cube)}:", "", draw_net(cube.colours, found.doubtful), "")
    if found.doubtful:
        terminal.say("Stickers in brackets were unclear, and were settled by their pieces.")
    if found.if_mirrored:
        terminal.notice(f"{IF_MIRRORED} {FLAGS[Remedy.SAY_IF_MIRRORED]}")
    if solve:
        terminal.say(f"For a lesson: cuberig solve {colours} --explain", "")
        moves = solving.solve(solving.SolveRequest(cube), terminal).complete().moves
        terminal.say(solution_lines(moves), style="bold")
        fields["moves"] = format_moves(moves)
    else:
        terminal.say(f"To solve it: cuberig solve {colours}")
    terminal.record(**fields)


@command()
def detect(
    terminal: Terminal,
    images: Annotated[list[Path], Argument(metavar="IMAGE", help="Pictures, or folders.")],
) -> None:
    """Show the faces in each picture. Colours are a guess: only a whole scan can check them.

    Example: cuberig detect front.jpg
    """
    from cuberig.vision.sources.images import image_paths

    for image in images:
        try:
            paths = image_paths([image], terminal.notice)
        except CuberigError as error:
            terminal.explain({"source": str(image), "faces": []})
            terminal.fail(error)
            continue
        for path in paths:
            _detect_in(terminal, path)


def _detect_in(terminal: Terminal, path: Path) -> None:
    from cuberig.vision.colour.provisional import classify_faces
    from cuberig.vision.detect.detector import find_cube
    from cuberig.vision.sources.images import load_image

    try:
        picture, scale = load_image(path)
    except CuberigError as error:
        terminal.explain({"source": str(path), "faces": []})
        terminal.fail(error)
        return
    try:
        faces = list(find_cube(picture, str(path)).faces.values())
    except CuberigError as absence:
        terminal.record(source=str(path), faces=[], reason=absence.message)
        terminal.say(absence.message)
        return
    # A strip beside a gripper is evidence for a whole scan, but too little to name a colour by.
    weights = [face.weights * ~face.covered for face in faces]
    patterns = classify_faces([face.samples for face in faces], weights)
    fields = [
        {
            "colors": letters_of(colours),
            "corners": ((face.corners + 0.5) * scale - 0.5).round(1).tolist(),
        }
        for face, colours in zip(faces, patterns, strict=True)
    ]
    terminal.record(source=str(path), faces=fields)
    terminal.say(str(path))
    for colours in patterns:
        terminal.say(draw_face(colours), "")
