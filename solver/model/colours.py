"""Sticker colours, and the schemes that put them on faces."""

from collections.abc import Iterable
from typing import NamedTuple

from cuberig.common.errors import InputError
from cuberig.common.words import did_you_mean, listed
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation

RGB = tuple[int, int, int]


class Colour(NamedTuple):
    """A sticker colour: `name` is for sentences, `letter` for nets, and `rgb` for drawing."""

    name: str
    letter: str
    rgb: RGB

    def __str__(self) -> str:
        """The name, with the letter where the user's letter is not its initial: "U (white)"."""
        if self.name.upper().startswith(self.letter) or self.name.endswith(f" {self.letter}"):
            return self.name
        return f"{self.letter} ({self.name})"


WHITE = Colour("white", "W", (240, 240, 240))
RED = Colour("red", "R", (200, 25, 40))
GREEN = Colour("green", "G", (20, 160, 75))
YELLOW = Colour("yellow", "Y", (240, 220, 30))
ORANGE = Colour("orange", "O", (250, 120, 25))
BLUE = Colour("blue", "B", (20, 80, 190))

# The colour of each face, in URFDLB order.
Scheme = tuple[Colour, ...]
WESTERN_SCHEME: Scheme = (WHITE, RED, GREEN, YELLOW, ORANGE, BLUE)

NAMED = {
    colour.name: colour
    for colour in (
        *WESTERN_SCHEME,
        Colour("black", "K", (45, 45, 45)),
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


def is_same_scheme(one: Scheme, other: Scheme) -> bool:
    """Whether two schemes differ only in how the cube is held."""
    return any(scheme_held(one, orientation) == other for orientation in ORIENTATIONS)


def face_of_colour(text: str, scheme: Scheme) -> Face:
    """The face whose centre has this colour, given by name or letter, or the face's own letter."""
    word = text.strip().casefold()
    for spellings in (
        [colour.name.casefold() for colour in scheme],
        [colour.letter.casefold() for colour in scheme],
        [face.casefold() for face in FACES],
        [colour.name[0].casefold() for colour in scheme],
    ):
        if spellings.count(word) == 1:
            return FACES[spellings.index(word)]
    hint = f"Choose {listed(scheme, 'or')}.{did_you_mean(word, (c.name for c in scheme))}"
    raise InputError("unknown-colour", f"This cube has no {text!r} centre.", hint=hint)
