"""`cuberig firmware`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from cuberig.cli.terminal.output import reporting

firmware = Typer(
    help="Export the Arduino sketch, or put it on a board.\n\nExample: cuberig firmware export ."
)


class BoardName(StrEnum):
    UNO = "uno"
    NANO = "nano"
    NANO_OLD = "nano-old"
    MEGA = "mega"


@firmware.command()
def export(
    folder: Annotated[Path, Argument(help="Where to put the sketch's own folder.")] = Path(),
) -> None:
    """Write out the sketch, to open in the Arduino IDE.

    Example: cuberig firmware export ~/Arduino
    """
    from cuberig.robot.controllers.firmware import flashing

    with reporting(as_json=False) as output:
        output.say(f"Open {flashing.export(folder)} in the Arduino IDE, and upload it.")


@firmware.command()
def flash(
    board: Annotated[BoardName, Option(help="nano-old is a Nano with the old bootloader.")],
    port: Annotated[str, Option("--port", metavar="PORT", help="`cuberig doctor` lists them.")],
) -> None:
    """Build the sketch and upload it, replacing what is on the board.

    Example: cuberig firmware flash --board uno --port /dev/ttyACM0
    """
    from cuberig.common.errors import InputError, RigError
    from cuberig.robot.controllers.firmware import flashing
    from cuberig.robot.controllers.firmware.controller import listen_for_banner
    from cuberig.robot.controllers.ports import AUTO, is_simulated

    with reporting(as_json=False) as output:
        if port == AUTO or is_simulated(port):
            raise InputError("usage", "Name the port to flash. `cuberig doctor` lists them.")
        with output.aside.status("Building and uploading"):
            output.say(flashing.flash(flashing.BOARDS[board], port))
            identity = listen_for_banner(port)
        if identity is None:
            message = "The upload finished, but the board did not greet. Check the kind of board."
            raise RigError("no-greeting", message)
        output.say(f"The board on {port} now runs firmware {identity.firmware}.")
