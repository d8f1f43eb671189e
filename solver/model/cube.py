"""The facelet model: a cube as its stickers, each lettered for the face that it belongs on.

On a 3x3 the centres say which face is which. A 2x2 has none, so its bottom back left corner does.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import TypeVar

from cuberig.common.errors import InputError
from cuberig.solver.model.colours import WESTERN_SCHEME, Colour, Scheme
from cuberig.solver.model.geometry import FACES, SHAPE_BY_COUNT, THREE, TWO, Face, Shape, shape_of
from cuberig.solver.model.moves import Move, permute
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation
from cuberig.solver.model.pieces import ORBITS_OF, stickers_of

T = TypeVar("T", bound=Hashable)

FIXED_CORNER = "DBL"

_SOLVED = {shape: "".join(face * shape.cells for face in FACES) for shape in ORBITS_OF}
SOLVED_FACELETS = _SOLVED[THREE]
# The stickers that are always at home.
_ANCHORS = {THREE: tuple(THREE.centres), TWO: stickers_of(FIXED_CORNER, TWO)}
# The 30 ways to colour the faces: colour 0 is on top, and the lowest beside it is in front.
ARRANGEMENTS = [
    (0, right, front, down, left, back)
    for right, front, down, left, back in permutations(range(1, 6))
    if front < min(right, left, back)
]


def scheme_of(stickers: Sequence[T]) -> tuple[T, ...]:
    """The colour of each face: its centre's or, on a 2x2, as makes the most real corners.

    A 2x2 must have at least six colours.
    """
    if centres := shape_of(stickers).centres:
        return tuple(stickers[centre] for centre in centres)
    colours = [colour for colour, _ in Counter(stickers).most_common(6)]
    schemes = (tuple(colours[n] for n in arrangement) for arrangement in ARRANGEMENTS)
    return max(schemes, key=lambda scheme: real_pieces(lettered(stickers, scheme)))


def lettered(stickers: Sequence[T], scheme: Sequence[T]) -> str:
    """Write each sticker as the face whose colour it has, or "?" if it has none's."""
    faces = {colour: face.value for colour, face in zip(scheme, FACES, strict=True)}
    return "".join([faces.get(sticker, "?") for sticker in stickers])


def real_pieces(facelets: str) -> int:
    """How many different ones there are."""
    orbits = ORBITS_OF[shape_of(facelets)]
    return sum(len({cubie.piece for cubie in orbit.read(facelets) if cubie}) for orbit in orbits)


@dataclass(frozen=True)
class Cube:
    """A cube as it is held: 54 or 24 face letters in URFDLB order, and the colour that each means.

    Only the format is checked here. `validation.validate` says whether it can be solved.
    """

    facelets: str = SOLVED_FACELETS
    scheme: Scheme = WESTERN_SCHEME

    def __post_init__(self) -> None:
        shape = SHAPE_BY_COUNT.get(len(self.facelets))
        if (
            not shape
            or any(self.facelets[n] != _SOLVED[shape][n] for n in _ANCHORS[shape])
            or self.facelets.strip("URFDLB")
        ):
            cause = (
                "A Cube takes 54 letters of URFDLB with the centres in that order, "
                f"or 24 with the {FIXED_CORNER} corner at home."
            )
            hint = "Use read_state for any other way of writing a cube."
            raise InputError("bad-facelets", cause, hint=hint)

    @classmethod
    def solved(cls, shape: Shape) -> "Cube":
        return cls(_SOLVED[shape])

    @classmethod
    def from_colours(cls, colours: Sequence[Colour]) -> "Cube":
        scheme = scheme_of(colours)
        return cls.relettered(lettered(colours, scheme), scheme)

    @classmethod
    def relettered(cls, facelets: str, scheme: Scheme = WESTERN_SCHEME) -> "Cube":
        """From letters whose centres or fixed corner may be anywhere. Each keeps its colour."""
        shape, shown = shape_of(facelets), {}
        for anchor in _ANCHORS[shape]:
            face, letter = shape.stickers[anchor].face, Face(facelets[anchor])
            shown[face], shown[face.opposite] = letter, letter.opposite
        letters = [shown[face] for face in FACES]
        return cls(lettered(facelets, letters), tuple(scheme[each.number] for each in letters))

    @property
    def shape(self) -> Shape:
        return shape_of(self.facelets)

    @property
    def colours(self) -> tuple[Colour, ...]:
        by_letter: dict[str, Colour] = dict(zip(FACES, self.scheme, strict=True))
        return tuple(by_letter[letter] for letter in self.facelets)

    @property
    def is_solved(self) -> bool:
        return self.facelets == _SOLVED[self.shape]

    @property
    def corners(self) -> "Cube":
        """The 2x2 that they make."""
        letters = (self.facelets[self.shape.number[sticker]] for sticker in TWO.stickers)
        return Cube.relettered("".join(letters), self.scheme)

    def colour_of(self, face: Face) -> Colour:
        return self.scheme[face.number]

    def apply(self, moves: Iterable[Move]) -> "Cube":
        """The cube after any moves. Letters follow the centres, so U is always the top."""
        return Cube.relettered("".join(permute(self.facelets, moves)), self.scheme)

    def held(self, orientation: Orientation) -> "Cube":
        return self.apply(orientation.rotations)

    def has_pattern(self, goal: "Cube") -> bool:
        """Whatever its colours. Turns can leave a 2x2 any way round, so that does not matter."""
        ways = [self] if self.shape.centres else map(self.held, ORIENTATIONS)
        return any(way.facelets == goal.facelets for way in ways)
