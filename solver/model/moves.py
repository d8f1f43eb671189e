"""Face, slice, wide and whole-cube moves, and what they do to stickers."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from cuberig.solver.model.geometry import (
    FACES,
    THREE,
    Face,
    Shape,
    Vector,
    combine,
    cross,
    dot,
    shape_of,
)

T = TypeVar("T")

# Which of the three layers move, counted from the face whose clockwise the move follows.
OUTER, SLICE, WIDE, WHOLE = (0,), (1,), (0, 1), (0, 1, 2)

LAYERS: dict[str, tuple[Face, tuple[int, ...]]] = {
    **{face.value: (face, OUTER) for face in FACES},
    **{f"{face}w": (face, WIDE) for face in FACES},
    "M": (Face.L, SLICE),
    "E": (Face.D, SLICE),
    "S": (Face.F, SLICE),
    "x": (Face.R, WHOLE),
    "y": (Face.U, WHOLE),
    "z": (Face.F, WHOLE),
}


class Move(NamedTuple):
    """One to three clockwise quarter turns of a layer named in `LAYERS`."""

    layer: str
    quarters: int

    @property
    def face(self) -> Face:
        return LAYERS[self.layer][0]

    @property
    def depths(self) -> tuple[int, ...]:
        return LAYERS[self.layer][1]

    @property
    def inverse(self) -> "Move":
        return Move(self.layer, -self.quarters % 4)

    def __str__(self) -> str:
        return self.layer + ("", "2", "'")[self.quarters - 1]


Moves = tuple[Move, ...]


def turn(face: Face, quarters: int) -> Move:
    """Turn one face clockwise, or anticlockwise for negative `quarters`."""
    return Move(face.value, quarters % 4)


def rotation(face: Face, quarters: int) -> Move:
    """Rotate the whole cube the way that turn of `face` would go."""
    return Move("yxz"[face.axis], (quarters if face in "URF" else -quarters) % 4)


def has_move(shape: Shape, move: Move) -> bool:
    """A slice or a wide turn needs a middle layer."""
    return bool(shape.centres) or move.depths in (OUTER, WHOLE)


def format_moves(moves: Iterable[Move]) -> str:
    return " ".join(map(str, moves))


def invert(moves: Sequence[Move]) -> Moves:
    return tuple(move.inverse for move in reversed(moves))


_AXES = {layer: face.axis for layer, (face, _) in LAYERS.items()}


def simplify(moves: Iterable[Move]) -> Moves:
    """Merge turns of one layer, also across turns about the same axis: R L R' is L."""
    kept: list[Move] = []
    for move in moves:
        _merge_into(kept, move)
    return tuple(kept)


def join(first: Moves, second: Moves) -> Moves:
    """A faster `simplify(first + second)`, for sequences that are each simplified already."""
    if not first or not second or _AXES[first[-1].layer] != _AXES[second[0].layer]:
        return first + second
    kept = list(first)
    for move in second:
        _merge_into(kept, move)
    return tuple(kept)


def _merge_into(kept: list[Move], move: Move) -> None:
    for position in reversed(range(len(kept))):
        earlier = kept[position]
        if _AXES[earlier.layer] != _AXES[move.layer]:
            break
        if earlier.layer == move.layer:
            quarters = (earlier.quarters + move.quarters) % 4
            kept[position : position + 1] = [Move(move.layer, quarters)] if quarters else []
            return
    kept.append(move)


_IDENTITY = bytes(range(256))


def permutation(moves: Iterable[Move], shape: Shape = THREE) -> bytes:
    """The moves as a permutation: the destination of each sticker.

    The table has 256 entries so that `bytes.translate` can move many stickers in one call.
    """
    table = _IDENTITY
    for move in moves:
        table = table.translate(_permutation(move, shape))
    return table


def permute(stickers: Sequence[T], moves: Iterable[Move]) -> tuple[T, ...]:
    """Apply moves to any values, one for each sticker."""
    moved, table = list(stickers), permutation(moves, shape_of(stickers))
    for sticker, destination in zip(stickers, table, strict=False):
        moved[destination] = sticker
    return tuple(moved)


@cache
def _permutation(move: Move, shape: Shape) -> bytes:
    if move.quarters > 1:
        return permutation([Move(move.layer, 1)] * move.quarters, shape)
    axis = move.face.normal

    def clockwise(vector: Vector) -> Vector:
        return combine((dot(vector, axis), axis), (1, cross(vector, axis)))

    table = bytearray(_IDENTITY)
    for number, sticker in enumerate(shape.stickers):
        if 1 - dot(sticker.piece, axis) in move.depths:
            table[number] = shape.transformed(sticker, clockwise)
    return bytes(table)
