"""The orders in which people list a cube's stickers."""

from collections.abc import Sequence
from typing import TypeVar

from cuberig.common.errors import InputError
from cuberig.solver.model.geometry import THREE, Face, Shape

T = TypeVar("T")

STANDARD = "URFDLB"
ACROSS_THE_NET = "net"

# The sticker that each listed item belongs to.
Layout = Sequence[int]


def parse_face_order(text: str) -> tuple[Face, ...]:
    letters = [letter for letter in text.upper() if letter.isalnum()]
    if sorted(letters) != sorted(STANDARD):
        hint = "Give U, R, F, D, L and B once each, such as ULFRBD."
        raise InputError("bad-order", f"{text!r} is not a face order.", hint=hint)
    return tuple(map(Face, letters))


def layout_of(order: str, shape: Shape = THREE) -> Layout:
    """Face after face in an order such as "ULFRBD", or "net" for row after row of the net."""
    if order.strip().casefold() == ACROSS_THE_NET:
        return tuple(shape.net.values())
    return [sticker for face in parse_face_order(order) for sticker in shape.on(face)]


def arrange(items: Sequence[T], layout: Layout) -> tuple[T, ...]:
    """Put the items, listed in that layout, into URFDLB order."""
    by_sticker = dict(zip(layout, items, strict=True))
    return tuple(by_sticker[sticker] for sticker in range(len(items)))
