"""The options that several commands share."""

from dataclasses import dataclass, replace
from typing import Annotated

from typer import Option

from cuberig.cli.terminal.output import Output
from cuberig.pipeline.solve import SolverOptions
from cuberig.solver.parsing.state import read_goal
from cuberig.solver.registry import LAYERED, SOLVERS

Order = Annotated[
    str | None,
    Option(
        "--order",
        metavar="FACES",
        help="The order of the faces, such as ULFRBD, each upright as on the net.",
    ),
]
Size = Annotated[
    int | None,
    Option(metavar="2|3", min=2, max=3, help="The cube's size. By default the rig's, or else 3."),
]
Method = Annotated[
    str | None, Option(metavar="|".join(SOLVERS), help="How to solve. By default, fast.")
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
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show each step, and the serial traffic, on stderr.")
]


@dataclass
class Searching:
    method: Method = None
    time_ms: Annotated[
        int | None, Option(metavar="N", min=0, help="Keep improving for this long.")
    ] = None
    max_moves: Annotated[
        int | None, Option(metavar="N", min=0, help="Stop at the first solution this short.")
    ] = None
    threads: Annotated[
        int | None,
        Option(metavar="N", min=1, help="How many cores to search on. By default, up to 8."),
    ] = None

    def options(self, output: Output) -> SolverOptions:
        chosen = self._as_given()
        if chosen.method == LAYERED or chosen.first_colour is not None:
            unused = {"--time-ms": self.time_ms, "--threads": self.threads}
            output.note_unused(unused, "the fast method")
        return chosen

    def _as_given(self) -> SolverOptions:
        return SolverOptions(self.method, None, self.time_ms, self.max_moves, self.threads)


@dataclass
class Solving(Searching):
    goal: Annotated[
        str | None,
        Option(metavar="STATE", help="Solve to a state, moves, or a pattern such as checkerboard."),
    ] = None
    first: Annotated[
        str | None,
        Option(metavar="COLOUR", help="Use the layered method, starting with this layer."),
    ] = None

    def _as_given(self) -> SolverOptions:
        goal = None if self.goal is None else read_goal(self.goal)
        return replace(super()._as_given(), first_colour=self.first, goal=goal)
