"""`cuberig calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.terminal.output import ExitStatus, reporting
from cuberig.common.words import listed


def calibrate(
    rig_name: options.RigName,
    port: options.Port,
    save: Annotated[
        Path | None,
        Option(metavar="PATH", help="Where to save. By default, the rig's own file."),
    ] = None,
) -> None:
    """Jog each motor, check its direction, and save its stops.

    Example: cuberig calibrate --rig cubotino --port auto --save my-rig.toml
    """
    from cuberig.cli.guide import QuitError, TerminalGuide
    from cuberig.pipeline.calibrate import Calibration

    with reporting(as_json=False) as output:
        calibration = Calibration(rig_name, save)
        try:
            calibration.run(port, TerminalGuide(output))
        except QuitError:
            output.status = ExitStatus.INTERRUPTED
            output.say("Stopped before the end.")
        finally:
            saved, path = calibration.saved, calibration.path
            output.say(f"Saved {listed(saved)} in {path}." if saved else "Nothing was saved.")
