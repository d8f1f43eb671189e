"""`cuberig stack`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuberig.cli import options
from cuberig.cli.inputs import refuse_a_path, require_one
from cuberig.cli.stack_answer import Question, answer
from cuberig.cli.terminal.output import reporting
from cuberig.common.errors import InputError
from cuberig.common.files import read_stream, read_text
from cuberig.solver.stack.parsing import MOST_BYTES, classic_puzzle, read_arguments, read_puzzle
from cuberig.solver.stack.puzzle import Puzzle
from cuberig.solver.stack.solve import StackMethod


def stack(
    cubes: Annotated[
        list[str] | None,
        Argument(
            metavar="CUBE",
            help="Six colours: front, back, left, right, top, bottom. By default, the classic set.",
            show_default=False,
        ),
    ] = None,
    file: Annotated[
        Path | None, Option(metavar="PATH", help="Text or CSV, one cube a line; - for stdin.")
    ] = None,
    list_all: Annotated[
        bool, Option("--all", help="List every stack whose visible sides differ.")
    ] = False,
    up_to_symmetry: Annotated[
        bool, Option("--up-to-symmetry", help="List all, but not the same stack turned round.")
    ] = False,
    count: Annotated[bool, Option("--count", help="Count the stacks.")] = False,
    obstacle: Annotated[
        bool, Option("--obstacle", help="If there is no stack, find the cubes to blame.")
    ] = False,
    method: Annotated[StackMethod, Option(help="How to search.")] = StackMethod.GRAPH,
    time_ms: Annotated[
        int | None, Option(metavar="N", min=1, help="Give up the search after this long.")
    ] = None,
    scan: Annotated[
        list[Path] | None,
        Option(metavar="PHOTO...", help="Photos, or their folder: six a cube, as it is typed."),
    ] = None,
    camera: Annotated[
        str | None,
        Option(
            "--camera",
            metavar="CAMERA",
            help="Scan live: a number, a URL or sim://. With --rig, this is the rig's camera.",
        ),
    ] = None,
    check: Annotated[
        Path | None,
        Option(metavar="PHOTO", help="Say whether the visible sides of a row of cubes are right."),
    ] = None,
    size: Annotated[
        int | None,
        Option(
            "--cubes",
            metavar="N",
            min=1,
            help="How many cubes there are to scan or check. For a camera, by default 4.",
        ),
    ] = None,
    no_window: options.NoWindow = False,
    timeout: options.Timeout = None,
    rig_name: options.OptionalRigName = None,
    port: options.OptionalPort = None,
    as_json: options.Json = False,
) -> None:
    """Stack cubes so that every side shows every colour (Instant Insanity).

    Example: cuberig stack RBGYBY RGGYBB YBRGYR YGBRRR
    """
    from cuberig.robot.controllers.ports import SIMULATED, is_simulated

    with reporting(as_json) as output:
        list_all = list_all or up_to_symmetry
        question = Question(method, list_all, count, up_to_symmetry, obstacle, time_ms)
        # After --scan, further words are more photos.
        photos, cubes = ([*scan, *map(Path, cubes or ())], None) if scan else ([], cubes)
        # The simulated camera looks at whatever cubes are given.
        live = None if camera is None or is_simulated(camera) else camera
        sources = {"CUBE": cubes or None, "--file": file, "--scan": scan, "--camera": live}
        if any(source is not None for source in sources.values()) or check:
            require_one(sources | {"--check": check})
        if size and not (photos or live or check):
            raise InputError("usage", "--cubes is for a real camera or photos. Leave it out.")
        if (rig_name is None) != (port is None):
            raise InputError("usage", "--rig and --port go together. Give both.")
        if rig_name is not None and (list_all or count or check):
            raise InputError("usage", "A rig builds one stack. Leave out --all, --count, --check.")
        if camera is not None and live is None and not is_simulated(port or ""):
            raise InputError("usage", f"The camera {SIMULATED} needs --rig and --port {SIMULATED}.")

        def given_puzzle() -> Puzzle | None:
            if not photos and live is None:
                if not cubes and not file:
                    output.say("No cubes were given, so this is the classic puzzle.", "")
                return _typed_puzzle(cubes, file)
            from cuberig.cli.stack_scan import scanned_puzzle

            return scanned_puzzle(output, photos, live, size, not no_window, timeout)

        if check:
            from cuberig.cli.stack_check import check_row

            check_row(output, check, size)
        elif rig_name is not None and port is not None:
            from cuberig.cli.stack_rig import stack_on_rig

            stack_on_rig(output, rig_name, port, camera, size, given_puzzle, question)
        elif puzzle := given_puzzle():
            answer(output, puzzle, question)


def _typed_puzzle(cubes: list[str] | None, file: Path | None) -> Puzzle:
    if cubes == ["-"] or file == Path("-"):
        return read_puzzle(read_stream(sys.stdin.buffer, "Standard input", MOST_BYTES))
    if file:
        return read_puzzle(read_text(file, MOST_BYTES))
    try:
        return read_arguments(cubes) if cubes else classic_puzzle()
    except InputError:
        refuse_a_path(cubes or (), "Give a table with --file, and photos with --scan")
        raise
