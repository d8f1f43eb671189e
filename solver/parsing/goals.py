"""Read a goal: a named pattern, or any state."""

from cuberig.common.errors import InputError
from cuberig.common.words import did_you_mean, listed
from cuberig.solver.model.cube import SOLVED_FACELETS, Cube
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.state import read_state

PATTERNS = {
    "solved": "",
    "checkerboard": "U2 D2 R2 L2 F2 B2",
    "six-spots": "U D' R L' F B' U D'",
    "four-spots": "F2 B2 U D' R2 L2 U D'",
    "cube-in-cube": "F L F U' R U F2 L2 U' L' B D' B' L2 U",
    "superflip": "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2",
}


def read_goal(text: str) -> Cube:
    """The pattern of that name, or the state that the text describes."""
    name = "-".join(text.lower().replace("_", " ").split())
    if name in PATTERNS:
        return Cube().apply(parse_moves(PATTERNS[name]))
    if len(text) < len(SOLVED_FACELETS):
        cause = f"The goal {text!r} is neither a pattern nor 54 stickers."
        hint = f"{did_you_mean(name, PATTERNS)} The patterns are {listed(PATTERNS)}."
        raise InputError("unknown-goal", cause, hint=hint.strip())
    try:
        return read_state(text)
    except InputError as error:
        error.cause = f"The goal cannot be used. {error.cause}"
        error.add_hints()  # Rebuilds the message.
        raise
