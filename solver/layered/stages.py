"""The seven stages, and the sequences that a person would learn for each.

The first face is held on top for stages 1 to 3 and underneath for the rest, as in the paper.
"""

from dataclasses import dataclass

from cuberig.solver.model.geometry import THREE, TWO, Face
from cuberig.solver.model.pieces import CORNERS, EDGES


@dataclass(frozen=True, eq=False)
class StageSpec:
    """A stage: `pieces` are named with the first face as U, and the rest as the cube is held.

    A stage with a `working_slot` fills it with one piece after another. The others treat their four
    pieces together. `setup` is the face that may be turned before a sequence.
    """

    name: str
    aim: str
    pieces: tuple[str, ...]
    sequences: dict[str, str]
    working_slot: str | None = None
    setup: Face | None = None
    ignores_orientation: bool = False


_TOP_CORNERS, _BOTTOM_CORNERS = CORNERS.names[:4], CORNERS.names[4:]
_TOP_EDGES, _BOTTOM_EDGES, _MIDDLE_EDGES = EDGES.names[:4], EDGES.names[4:8], EDGES.names[8:]

STAGES = (
    StageSpec(
        "top corners",
        "Restore the four corners of the first face.",
        _TOP_CORNERS,
        working_slot="URF",
        setup=Face.D,
        sequences={
            **dict.fromkeys(
                ("U", "U'", "U2", "R", "R'", "R2", "F", "F'", "F2"),
                "One turn takes the corner home and spoils nothing that is finished.",
            ),
            **dict.fromkeys(
                ("R' D' R", "R' D R", "R' D2 R"),
                "Lower the slot with the right face, slide the corner in, and raise it again.",
            ),
            **dict.fromkeys(
                ("F D F'", "F D' F'", "F D2 F'"),
                "Lower the slot with the front face, slide the corner in, and raise it again.",
            ),
            **dict.fromkeys(
                ("R D2 R' D2 R'", "F' D2 F D2 F"),
                "The corner's top colour faces down, so it needs two swings to come up.",
            ),
        },
    ),
    StageSpec(
        "top edges",
        "Restore the four edges of the first face.",
        _TOP_EDGES,
        working_slot="UF",
        setup=Face.D,
        sequences={
            **dict.fromkeys(
                ("M D M'", "M D' M'", "M D2 M'"),
                "Lower the slot with the middle layer, slide the edge in, and raise it again.",
            ),
            **dict.fromkeys(
                ("F E' F' E", "F' E F E'", "F E2 F' E2", "F' E2 F E2"),
                "Tip the slot into the middle layer, slide the edge in, and put both back.",
            ),
            **dict.fromkeys(
                ("E F E' F'", "E' F' E F", "E2 F E2 F'", "E2 F' E2 F"),
                "Move the edge aside, tip the slot to where it was, and bring both back.",
            ),
            **dict.fromkeys(
                ("E F' E2 F E", "E' F E2 F' E'"),
                "Move the edge aside, and carry it round to meet the slot on the other side.",
            ),
        },
    ),
    StageSpec(
        "middle edges",
        "Restore the four edges of the middle layer.",
        _MIDDLE_EDGES,
        working_slot="FR",
        setup=Face.D,
        sequences=dict.fromkeys(
            ("R' D R D F D' F'", "F D' F' D' R' D R"),
            "Take out the corner above the slot, pair it with the edge, and put both in.",
        ),
    ),
    StageSpec(
        "place bottom corners",
        "Bring the last four corners to their slots, any way round.",
        _BOTTOM_CORNERS,
        ignores_orientation=True,
        setup=Face.U,
        sequences={
            "": "Turning the layer is enough.",
            **dict.fromkeys(
                ("R U' L' U R' U' L", "L' U R U' L U R'"),
                "Swap two neighbouring corners, and turn the layer with them.",
            ),
            **dict.fromkeys(("F R U R' U' F'", "F U R U' R' F'"), "Swap the corners in two pairs."),
        },
    ),
    StageSpec(
        "orient bottom corners",
        "Twist those corners until they are restored.",
        _BOTTOM_CORNERS,
        sequences=dict.fromkeys(
            (
                "R U R' U R U2 R' U2",
                "R U2 R' U' R U' R' U2",
                "L' U' L U' L' U2 L U2",
                "L' U2 L U L' U L U2",
            ),
            "Twist three corners in their slots.",
        ),
    ),
    StageSpec(
        "place bottom edges",
        "Bring the last four edges to their slots, any way round.",
        _BOTTOM_EDGES,
        ignores_orientation=True,
        sequences={
            **dict.fromkeys(("F2 U M' U2 M U F2", "F2 U' M' U2 M U' F2"), "Cycle three edges."),
            **dict.fromkeys(
                ("M' U M U2 M' U M", "M' U' M U2 M' U' M"), "Cycle three edges, flipping two."
            ),
        },
    ),
    StageSpec(
        "orient bottom edges",
        "Flip those edges, in pairs, until the cube is solved.",
        _BOTTOM_EDGES,
        sequences={
            f"R E R2 E2 R {swap} R' E2 R2 E' R' {back}": (
                "Flip one edge, turn the other into its place, and do the same moves backwards."
            )
            for swap, back in (("U", "U'"), ("U2", "U2"))
        },
    ),
)

# A 2x2 has only the corners' stages.
STAGES_OF = {THREE: STAGES, TWO: tuple(stage for stage in STAGES if len(stage.pieces[0]) == 3)}
