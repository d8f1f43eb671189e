"""`cuberig calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.output import ExitStatus
from cuberig.common.words import listed


@command(has_json=False)
def calibrate(
    terminal: Terminal,
    rig_name: options.RigName,
    port: options.Port,
    save: Annotated[
        Path | None, Option(metavar="PATH", help="Where to save. By default, the rig's own file.")
    ] = None,
) -> None:
    """Jog each motor, check its direction, and save its stops.

    Example: cuberig calibrate --rig cubotino --port auto --save my-rig.toml
    """
    from cuberig.cli.terminal.guide import QuitError, TerminalGuide
    from cuberig.pipeline.calibrate import Calibration

    calibration = Calibration(rig_name, save)
    try:
        calibration.run(port, TerminalGuide(as_json=False, cancel=terminal.cancel))
    except QuitError:
        terminal.status = ExitStatus.INTERRUPTED
        terminal.say("Stopped before the end.")
    finally:
        saved, path = calibration.saved, calibration.path
        terminal.say(f"Saved {listed(saved)} in {path}." if saved else "Nothing was saved.")
