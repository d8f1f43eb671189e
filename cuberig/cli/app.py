"""The `cuberig` command."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated

from typer import Exit, Option, Typer, TyperException
from typer.main import get_command

from cuberig.cli import options
from cuberig.cli.command import WholeInput
from cuberig.cli.commands.calibrate import calibrate
from cuberig.cli.commands.demo import demo
from cuberig.cli.commands.doctor import doctor
from cuberig.cli.commands.run import run
from cuberig.cli.commands.runs import runs
from cuberig.cli.commands.scan import detect, scan
from cuberig.cli.commands.scramble import scramble
from cuberig.cli.commands.setup import firmware, rigs, tables
from cuberig.cli.commands.solve import plan, solve
from cuberig.cli.commands.stack import stack
from cuberig.cli.commands.ui import ui
from cuberig.cli.terminal.output import Output
from cuberig.common import __version__
from cuberig.common.errors import InputError

app = Typer(
    help="Scan a Rubik's cube, solve it, and turn it on a robot.\n\nExample: cuberig demo",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
JOBS = (demo, ui, scan, solve, plan, run, scramble, stack, detect)
COMMANDS = (*JOBS, runs, rigs, doctor, calibrate, tables)
for command in COMMANDS:
    app.command(cls=WholeInput)(command)
app.add_typer(firmware, name="firmware")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cuberig {__version__}")
        raise Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    verbose: options.Verbose = False,
) -> None:
    """Typer calls this before any command."""


@cache
def _parser() -> Callable[..., int | None]:
    """Calling `app` would build this again for each command line."""
    return get_command(app)


def execute(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    try:
        # None lets Typer expand wildcards, which Windows shells leave to the program.
        status = _parser()(arguments if words else ["--help"], "cuberig", standalone_mode=False)
        # Now, while a full disk can still be reported.
        print(end="", flush=True)
        return int(status or 0)
    except TyperException as error:
        known = words[0] in ("firmware", *(command.__name__ for command in COMMANDS))
        hint = f"See: cuberig {words[0]} --help" if known else "See: cuberig --help"
        failure = InputError("usage", f"{error.format_message()}\n{hint}")
    except ImportError as error:
        failure = _broken_installation(error)
    except OSError as error:
        failure = _refused_by_the_system(error)
    output = Output(as_json="--json" in words)
    try:
        output.fail(failure)
    except OSError:
        with suppress(OSError):
            print(failure.message, file=sys.stderr)
    return output.status


def _refused_by_the_system(error: OSError) -> InputError:
    """For what nothing nearer has explained. Only the standard streams have no file name."""
    if error.filename is None:
        cause = f"Cannot write the output: {error.strerror or error}."
        return InputError("unwritable-file", cause, hint="Make room, or send it elsewhere.")
    cause = f"Cannot use {str(error.filename)[:200]}: {error.strerror}."
    return InputError("unreadable-file", cause, hint="Check the path.")


def _broken_installation(error: ImportError) -> InputError:
    # Any package that needs the desktop build of OpenCV writes it over the headless one.
    advice = (
        "pip uninstall opencv-python, then pip install --force-reinstall opencv-python-headless"
        if "libGL" in str(error)
        else "install cuberig again, in a new virtual environment"
    )
    return InputError(
        "broken-installation", f"A library did not load: {error}.", hint=f"To mend it, {advice}."
    )


def main() -> None:
    # These libraries print warnings of their own; cuberig's errors say the same with a way out.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    warnings.filterwarnings("ignore", module="PIL")
    # A file's name may hold letters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = execute()
    # Or Python would try again at exit, and complain of what has been reported already.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # Python would otherwise spend a moment at exit sweeping up Numba's many objects.
    gc.freeze()
    sys.exit(status)
