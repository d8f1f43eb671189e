"""Sticker colours, and the schemes that put them on faces."""

from collections.abc import Iterable
from typing import NamedTuple

from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation

RGB = tuple[int, int, int]


class Colour(NamedTuple):
    """A sticker colour: `name` is for sentences, `letter` for nets, and `rgb` for drawing."""

    name: str
    letter: str
    rgb: RGB

    def __str__(self) -> str:
        """The name, with the letter if the user typed face letters: "U (white)"."""
        is_face_letter = self.name in NAMED and self.letter != NAMED[self.name].letter
        return f"{self.letter} ({self.name})" if is_face_letter else self.name


WHITE = Colour("white", "W", (240, 240, 240))
RED = Colour("red", "R", (200, 25, 40))
GREEN = Colour("green", "G", (20, 160, 75))
YELLOW = Colour("yellow", "Y", (240, 220, 30))
ORANGE = Colour("orange", "O", (250, 120, 25))
BLUE = Colour("blue", "B", (20, 80, 190))
BLACK = Colour("black", "K", (45, 45, 45))
# A camera cannot tell these two apart reliably, and no cube needs it to.
PURPLE_OR_PINK = Colour("purple or pink", "P", (185, 85, 185))

# The colour of each face, in URFDLB order.
Scheme = tuple[Colour, ...]
WESTERN_SCHEME: Scheme = (WHITE, RED, GREEN, YELLOW, ORANGE, BLUE)
JAPANESE_SCHEME: Scheme = (WHITE, RED, GREEN, BLUE, ORANGE, YELLOW)
# The colours that a scan can name, and whose letters can be typed.
PALETTE = (*WESTERN_SCHEME, BLACK, PURPLE_OR_PINK)

NAMED = {
    colour.name: colour
    for colour in (
        *WESTERN_SCHEME,
        BLACK,
        Colour("brown", "N", (125, 80, 40)),
        Colour("cyan", "C", (40, 200, 220)),
        Colour("gray", "A", (150, 150, 150)),
        Colour("grey", "E", (150, 150, 150)),
        Colour("pink", "I", (245, 130, 185)),
        Colour("purple", "P", (130, 60, 170)),
    )
}


def letters_of(colours: Iterable[Colour]) -> str:
    return "".join(colour.letter for colour in colours)


def scheme_held(scheme: Scheme, orientation: Orientation) -> Scheme:
    return tuple(scheme[orientation.face_at(side).number] for side in FACES)


def in_usual_colours(scheme: Scheme) -> Scheme:
    """The same with the usual six, each in place of the one that replaced it: black for white."""
    missing = [colour for colour in WESTERN_SCHEME if colour not in scheme]
    others = sorted((c for c in scheme if c not in WESTERN_SCHEME), key=lambda c: c != BLACK)
    replaced = dict(zip(others, missing, strict=False))
    return tuple(replaced.get(colour, colour) for colour in scheme)


def is_arranged_as(scheme: Scheme, usual: Scheme) -> bool:
    """Whether it differs only in how the cube is held, and in any colour that was replaced."""
    scheme = in_usual_colours(scheme)
    return any(scheme_held(scheme, orientation) == usual for orientation in ORIENTATIONS)


def mirror_image(scheme: Scheme) -> Scheme:
    up, right, front, down, left, back = scheme
    return up, left, front, down, right, back
