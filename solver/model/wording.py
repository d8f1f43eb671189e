"""Moves, places and grips in words, for someone who knows no notation."""

from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face, Sticker, dot
from cuberig.solver.model.moves import Move
from cuberig.solver.model.pieces import stickers_of

# A person holds a 2x2 by this corner, all of whose stickers they can see.
HELD_CORNER = "URF"

# Each layer's name, and the directions of its clockwise and anticlockwise turns, from the front.
_LAYER_WORDS = {
    "U": ("top layer", "to the left", "to the right"),
    "E": ("middle layer", "to the right", "to the left"),
    "D": ("bottom layer", "to the right", "to the left"),
    "R": ("right layer", "up and away from you", "down and towards you"),
    "M": ("layer between left and right", "down and towards you", "up and away from you"),
    "L": ("left layer", "down and towards you", "up and away from you"),
    "F": ("front face", "clockwise", "anticlockwise"),
    "B": ("back face", "so that its top goes left", "so that its top goes right"),
}
_PLACE_ORDER = (Face.U, Face.D, Face.F, Face.B, Face.L, Face.R)


def grip(cube: Cube) -> str:
    """How to hold it, to follow "Hold" or "with"."""
    if cube.shape.centres:
        return f"{cube.colour_of(Face.U)} on top and {cube.colour_of(Face.F)} in front"
    top, right, front = (cube.colours[n] for n in stickers_of(HELD_CORNER, cube.shape))
    return f"the {top.name}-{front.name}-{right.name} corner at the top front right, {top} upwards"


def grip_by_centres(cube: Cube) -> str:
    if not cube.shape.centres:
        return grip(cube)
    top, front = cube.colour_of(Face.U), cube.colour_of(Face.F)
    return f"the {top} centre on top and the {front} centre facing you"


def move_in_words(move: Move) -> str:
    """For a face turn, or a turn of M or E."""
    layer, clockwise, anticlockwise = _LAYER_WORDS[move.layer]
    return f"{layer} {(clockwise, 'half a turn', anticlockwise)[move.quarters - 1]}"


def place_in_words(sticker: Sticker) -> str:
    """Where its piece is, such as "top front right"."""
    return " ".join(face.word for face in _PLACE_ORDER if dot(sticker.piece, face.normal) == 1)
