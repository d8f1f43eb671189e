"""`cuberig rigs`."""

import re
from typing import Annotated

from typer import Argument

from cuberig.cli.terminal.output import reporting


def rigs(
    name: Annotated[
        str | None, Argument(metavar="RIG", help="Print this rig's file, to start your own.")
    ] = None,
) -> None:
    """List the rigs that come with cuberig, or print one's file.

    Example: cuberig rigs cubotino > my-rig.toml
    """
    from cuberig.robot.config.rig_file import rig_text, shipped_rigs

    with reporting(as_json=False) as output:
        if name is None:
            for shipped in shipped_rigs():
                summary = re.split(r"[.:]", rig_text(shipped), maxsplit=1)[0].removeprefix("# ")
                output.say(f"{shipped:<14}{summary}")
        else:
            # Line by line, or Windows would add a carriage return to those already there.
            print(*rig_text(name).splitlines(), sep="\n")
