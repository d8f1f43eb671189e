"""Where the 54 stickers are. Axes: x points right, y up and z towards the viewer."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

Vector = tuple[int, int, int]


def dot(a: Vector, b: Vector) -> int:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def combine(*terms: tuple[int, Vector]) -> Vector:
    """The sum of vectors, each times its factor."""
    x, y, z = (sum(factor * vector[axis] for factor, vector in terms) for axis in range(3))
    return (x, y, z)


class Face(StrEnum):
    U = "U"
    R = "R"
    F = "F"
    D = "D"
    L = "L"
    B = "B"

    @property
    def number(self) -> int:
        return FACES.index(self)

    @property
    def axis(self) -> int:
        """The same number for a face and its opposite."""
        return self.number % 3

    @property
    def opposite(self) -> "Face":
        return FACES[(self.number + 3) % 6]

    @property
    def normal(self) -> Vector:
        return _NORMALS[self.number]

    @property
    def above(self) -> "Face":
        """The face that borders this one's first row."""
        return {Face.U: Face.B, Face.D: Face.F}.get(self, Face.U)

    @property
    def word(self) -> str:
        return ("top", "right", "front", "bottom", "left", "back")[self.number]

    @property
    def stickers(self) -> range:
        return range(9 * self.number, 9 * self.number + 9)


FACES = tuple(Face)
_NORMALS: tuple[Vector, ...] = ((0, 1, 0), (1, 0, 0), (0, 0, 1), (0, -1, 0), (-1, 0, 0), (0, 0, -1))
CENTRES = range(4, 54, 9)


def face_towards(normal: Vector) -> Face:
    return FACES[_NORMALS.index(normal)]


class Sticker(NamedTuple):
    piece: Vector
    face: Face


def _seen_from(face: Face, above: Face) -> list[Sticker]:
    right = cross(above.normal, face.normal)
    return [
        Sticker(combine((1, face.normal), (height, above.normal), (across, right)), face)
        for height in (1, 0, -1)
        for across in (-1, 0, 1)
    ]


STICKERS = tuple(sticker for face in FACES for sticker in _seen_from(face, face.above))
STICKER_NUMBER = {sticker: number for number, sticker in enumerate(STICKERS)}


def transformed(sticker: Sticker, transform: Callable[[Vector], Vector]) -> int:
    """The number of the sticker that a rotation or reflection of space takes this one to."""
    face = face_towards(transform(sticker.face.normal))
    return STICKER_NUMBER[Sticker(transform(sticker.piece), face)]


def view(face: Face, above: Face) -> tuple[int, ...]:
    """A face's stickers, row by row, to a viewer who has `above` at the top of the picture."""
    return tuple(STICKER_NUMBER[sticker] for sticker in _seen_from(face, above))


def rotated_face(quarters: int) -> tuple[int, ...]:
    """The cells of a 3x3 grid, row by row, after it turns clockwise."""
    return view(Face.U, (Face.B, Face.L, Face.F, Face.R)[quarters % 4])


def describe_sticker(number: int) -> str:
    row, column = divmod(number % 9, 3)
    return f"sticker {number} ({STICKERS[number].face} face, row {row + 1}, column {column + 1})"


_NET_CORNERS = ((0, 3), (3, 6), (3, 3), (6, 3), (3, 0), (3, 9))
_NET_CELLS = [(top + n // 3, left + n % 3) for top, left in _NET_CORNERS for n in range(9)]
# The unfolded net, U over L F R B over D: the sticker at each (row, column), in reading order.
NET = dict(sorted(zip(_NET_CELLS, range(54), strict=True)))
