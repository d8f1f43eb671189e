"""`cuberig rigs`, `cuberig tables` and `cuberig firmware`."""

import shutil
import sys
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from cuberig.cli.command import command
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.errors import CuberigError, InputError
from cuberig.common.files import read_text
from cuberig.solver.registry import FAST, load_solver

_NAME_COLUMNS = 23


@command(has_json=False)
def rigs(
    terminal: Terminal,
    name: Annotated[
        str | None, Argument(metavar="RIG", help="Print this rig's file, to start your own.")
    ] = None,
    settings: Annotated[
        Path | None,
        Option(
            "--import",
            metavar="FILE",
            help="Print it with your calibration, from CUBOTino's or RCubed's servo settings.",
        ),
    ] = None,
) -> None:
    """List the rigs that come with cuberig, or print one's file.

    Example: cuberig rigs cubotino > my-rig.toml
    """
    from cuberig.robot.config.rig_file import rig_summary, rig_text, shipped_rigs

    if name is None:
        if settings is not None:
            hint = "Name it before --import. `cuberig rigs` lists them."
            raise InputError("usage", "No rig was given to import into.", hint=hint)
        for shipped in shipped_rigs():
            print(_row(shipped, rig_summary(shipped)))
        return
    text = rig_text(name)
    if settings is not None:
        from cuberig.robot.config.importing import MOST_BYTES, import_settings

        text, notes = import_settings(text, read_text(settings, MOST_BYTES), name, str(settings))
        terminal.note(*notes)
    # Line by line, or Windows would add a carriage return to those already there.
    print(*text.splitlines(), sep="\n")


def _row(name: str, summary: str) -> str:
    """One line for a script. On a terminal, the summary wraps within its own column."""
    start = f"{name} ".ljust(_NAME_COLUMNS)
    if not sys.stdout.isatty():
        return start + summary
    return textwrap.fill(
        summary,
        shutil.get_terminal_size().columns,
        initial_indent=start,
        subsequent_indent=" " * _NAME_COLUMNS,
        break_long_words=False,
        break_on_hyphens=False,
    )


@command()
def tables(
    terminal: Terminal,
    remove: Annotated[
        bool, Option("--remove", help="Delete them. The next solve builds them again.")
    ] = False,
) -> None:
    """Check the fast solver's tables, and build them now if need be.

    Example: cuberig tables
    """

    load_solver(FAST)
    from cuberig.solver.twophase.search import prepare
    from cuberig.solver.twophase.table_cache import remove_tables, tables_path

    path, size = tables_path(), 0
    if remove:
        remove_tables()
        terminal.say(f"There are now no tables in {path.parent}.")
    else:
        prepare(None, terminal)
        with suppress(OSError):
            size = path.stat().st_size
        if not size:
            raise CuberigError("tables-not-kept", f"The tables could not be saved as {path}.")
        terminal.say(f"The tables are ready: {size / 1e6:.0f} MB in {path}")
    terminal.record(path=str(path), bytes=size)


firmware = Typer(
    help="Export the Arduino sketch, or put it on a board.\n\nExample: cuberig firmware export ."
)


BoardName = Literal["uno", "nano", "nano-old", "mega"]


@firmware.command()
@command(has_json=False)
def export(
    terminal: Terminal,
    folder: Annotated[Path, Argument(help="Where to put the sketch's own folder.")] = Path(),
) -> None:
    """Write out the sketch, to open in the Arduino IDE.

    Example: cuberig firmware export ~/Arduino
    """
    from cuberig.robot.controllers.firmware import flashing

    terminal.say(f"Open {flashing.export(folder)} in the Arduino IDE, and upload it.")


@firmware.command()
@command(has_json=False)
def flash(
    terminal: Terminal,
    board: Annotated[BoardName, Option(help="nano-old is a Nano with the old bootloader.")],
    port: Annotated[str, Option("--port", metavar="PORT", help="`cuberig doctor` lists them.")],
) -> None:
    """Build the sketch and upload it, replacing what is on the board.

    For any other board, use `cuberig firmware export` and the Arduino IDE.

    Example: cuberig firmware flash --board uno --port /dev/ttyACM0
    """
    from cuberig.pipeline.commission import flash_board

    with terminal.aside.status("Building and uploading"):
        terminal.say(flash_board(board, port))
