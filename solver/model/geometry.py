"""Where a cube's stickers are. Axes: x points right, y up and z towards the viewer."""

from collections.abc import Callable, Sized
from enum import StrEnum
from itertools import product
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
        """On a 3x3."""
        return THREE.on(self)


FACES = tuple(Face)
_NORMALS: tuple[Vector, ...] = ((0, 1, 0), (1, 0, 0), (0, 0, 1), (0, -1, 0), (-1, 0, 0), (0, 0, -1))


def face_towards(normal: Vector) -> Face:
    return FACES[_NORMALS.index(normal)]


class Sticker(NamedTuple):
    piece: Vector
    face: Face


class Shape:
    """The stickers of one `size` of cube, numbered face after face in URFDLB order, row by row.

    `offsets` are those of its layers along an axis. A 2x2 is the corners of a 3x3.
    """

    def __init__(self, *offsets: int) -> None:
        self._offsets = offsets
        self.size = size = len(offsets)
        self.name = f"{size}x{size}"
        self.cells = size**2
        self.count = 6 * self.cells
        self.stickers = tuple(each for face in FACES for each in self._seen_from(face, face.above))
        self.number = {sticker: number for number, sticker in enumerate(self.stickers)}
        self.centres = range(self.cells // 2, self.count * (size % 2), self.cells)
        cells = [
            (size * top + row, size * left + column)
            for top, left in ((0, 1), (1, 2), (1, 1), (2, 1), (1, 0), (1, 3))
            for row, column in product(range(size), repeat=2)
        ]
        # The unfolded net, U over L F R B over D: the sticker at each (row, column), in order.
        self.net = dict(sorted(zip(cells, range(self.count), strict=True)))

    def on(self, face: Face) -> range:
        return range(self.cells * face.number, self.cells * (face.number + 1))

    def view(self, face: Face, above: Face) -> tuple[int, ...]:
        """A face's stickers, row by row, to a viewer who has `above` at the top of the picture."""
        return tuple(self.number[sticker] for sticker in self._seen_from(face, above))

    def rotated_face(self, quarters: int) -> tuple[int, ...]:
        """The cells of a face, row by row, after it turns clockwise."""
        return self.view(Face.U, (Face.B, Face.L, Face.F, Face.R)[quarters % 4])

    def transformed(self, sticker: Sticker, transform: Callable[[Vector], Vector]) -> int:
        """The number of the sticker that a rotation or reflection of space takes this one to."""
        face = face_towards(transform(sticker.face.normal))
        return self.number[Sticker(transform(sticker.piece), face)]

    def describe(self, number: int) -> str:
        face, (row, column) = self.stickers[number].face, divmod(number % self.cells, self.size)
        return f"sticker {number} ({face} face, row {row + 1}, column {column + 1})"

    def _seen_from(self, face: Face, above: Face) -> list[Sticker]:
        right = cross(above.normal, face.normal)
        return [
            Sticker(combine((1, face.normal), (-down, above.normal), (across, right)), face)
            for down, across in product(self._offsets, repeat=2)
        ]


TWO, THREE = Shape(-1, 1), Shape(-1, 0, 1)
SHAPES = {shape.size: shape for shape in (TWO, THREE)}
SHAPE_BY_COUNT = {shape.count: shape for shape in SHAPES.values()}
SHAPE_BY_CELLS = {shape.cells: shape for shape in SHAPES.values()}


def shape_of(stickers: Sized) -> Shape:
    """Given one value for each sticker."""
    return SHAPE_BY_COUNT[len(stickers)]


# For code that is only for the 3x3, or that names places in space, which its stickers all mark.
STICKERS, CENTRES, NET = THREE.stickers, THREE.centres, THREE.net
view, rotated_face = THREE.view, THREE.rotated_face
