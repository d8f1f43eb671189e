"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuberig.solver.registry import SOLVERS

State = Annotated[
    list[str] | None,
    Argument(
        metavar="STATE",
        help="54 stickers as letters or colour names, face by face, or an unfolded net.",
        show_default=False,
    ),
]
Scramble = Annotated[
    str | None, Option(metavar="MOVES", help="Start from a solved cube and make these moves.")
]
File = Annotated[
    Path | None, Option(metavar="PATH", help="A text file of one or more states; - for stdin.")
]
Order = Annotated[
    str | None,
    Option(
        "--order",
        metavar="FACES",
        help="The order of the faces, such as ULFRBD, each upright as on the net.",
    ),
]
Method = Annotated[
    str | None, Option(metavar="|".join(SOLVERS), help="How to solve. By default, fast.")
]
TimeMs = Annotated[int | None, Option(metavar="N", min=0, help="Keep improving for this long.")]
MaxMoves = Annotated[
    int | None, Option(metavar="N", min=0, help="Stop at the first solution this short.")
]
Threads = Annotated[
    int | None, Option(metavar="N", min=1, help="How many cores to search on. By default, up to 8.")
]
Goal = Annotated[
    str | None,
    Option(metavar="STATE", help="Solve to this state, or to a pattern such as checkerboard."),
]
First = Annotated[
    str | None,
    Option(metavar="COLOUR", help="Use the layered method, starting with this layer."),
]
_RIG = Option("--rig", metavar="RIG", help="A name from `cuberig rigs`, or a rig file's path.")
RigName = Annotated[str, _RIG]
OptionalRigName = Annotated[str | None, _RIG]
_PORT = Option(
    "--port",
    metavar="PORT",
    help="Such as COM3 or /dev/ttyACM0; auto to find it; sim:// to simulate.",
)
Port = Annotated[str, _PORT]
OptionalPort = Annotated[str | None, _PORT]
Mirrored = Annotated[
    bool | None,
    Option("--mirrored/--not-mirrored", help="Whether the camera mirrors its pictures."),
]
NoWindow = Annotated[bool, Option("--no-window", help="Scan live without a preview.")]
Timeout = Annotated[
    float | None,
    Option(metavar="SECONDS", min=0, help="Give up after this long with no new face; 0 never."),
]
Fix = Annotated[
    list[str] | None,
    Option(metavar="FACE:ROW,COLUMN=COLOUR", help="Correct a scanned sticker, as in 3:1,2=red."),
]
Pick = Annotated[
    int | None,
    Option(metavar="N", min=1, help="Which candidate is your cube, when there are several."),
]
Json = Annotated[bool, Option("--json", help="Print one line of JSON for each input.")]
