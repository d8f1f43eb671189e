"""Things that hide part of a rendered cube: grippers, motor shafts and human fingers.

They are in the cube's own coordinates, from -1 to 1 on each axis, so they move with it.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cuberig.solver.model.colours import RGB
from cuberig.solver.model.geometry import Face
from cuberig.vision.frame import Floats

STEEL, PRINTED_BLUE, PRINTED_BLACK = (110, 112, 118), (130, 175, 235), (45, 47, 52)
_PALE_SKIN, _DARK_SKIN = np.array([232, 178, 150]), np.array([110, 70, 50])
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(12)])
_BALL = np.array(
    [(*np.cos(a) * p[:2], np.sin(a)) for a in np.linspace(-1.3, 1.3, 5) for p in _CIRCLE]
)


class Occluder(NamedTuple):
    """The convex hull of `points`, which lie beyond the plane of `face`.

    So it is in front of the cube when that face is in view, and otherwise behind.
    """

    face: Face
    points: Floats
    colour: RGB


def face_axes(face: Face) -> Floats:
    """The directions across and down a face as it lies on the net, and its outward normal."""
    up = np.array(face.above.normal, float)
    return np.array([np.cross(up, face.normal), -up, face.normal])


def shaft(face: Face, radius: float = 0.24, colour: RGB = STEEL) -> list[Occluder]:
    """A coupling on the face's centre, and the rod that drives it."""
    return [
        Occluder(
            face,
            np.vstack([width * _CIRCLE + (0, 0, h) for h in heights]) @ face_axes(face),
            colour,
        )
        for width, heights in ((radius, (1, 1.15)), (0.08, (1.15, 3)))
    ]


def gripper(
    side: Face, over: Face, withdrawn: float = 0, colour: RGB = PRINTED_BLUE
) -> list[Occluder]:
    """A gripper on `side`, with one finger on the face `over` and one on its opposite.

    Each hides the middle of an edge sticker and leaves a strip showing, unless `withdrawn`.
    """
    axes = np.array([side.normal, over.normal, np.cross(side.normal, over.normal)], float)

    def box(face: Face, out: tuple[float, float], across: tuple[float, float]) -> Occluder:
        corners = np.array(list(product(out, across, (-0.17, 0.17))))
        return Occluder(face, corners @ axes + withdrawn * axes[0], colour)

    return [
        box(side, (1.3, 3), (-0.25, 0.25)),
        box(side, (1.02, 1.3), (-1, 1)),
        box(over, (0.52, 1.3), (1, 1.1)),
        box(over.opposite, (0.52, 1.3), (-1.1, -1)),
    ]


def finger(face: Face, tip: ArrayLike, heading: float, skin: RGB, radius: float = 0.27) -> Occluder:
    """A finger on a face, with its `tip` at (across, down), each from -1 to 1.

    The hand is in the direction `heading`, in radians clockwise from the face's right.
    """
    end = np.array([*np.asarray(tip), 1 + radius])
    knuckle = end + 2.2 * np.array([np.cos(heading), np.sin(heading), 0.15])
    points = np.vstack([end + radius * _BALL, knuckle + 1.2 * radius * _BALL])
    return Occluder(face, points @ face_axes(face), skin)


def random_skin(rng: np.random.Generator) -> RGB:
    red, green, blue = (_PALE_SKIN + rng.uniform() * (_DARK_SKIN - _PALE_SKIN)).astype(int).tolist()
    return red, green, blue


def hand(thumb: Face, palm: Face, skin: RGB, rng: np.random.Generator) -> list[Occluder]:
    """A thumb on one face and two fingers on its opposite, reaching from the `palm` side."""
    digits = []
    for face, offset in ((thumb, 0), (thumb.opposite, -0.32), (thumb.opposite, 0.32)):
        across, down = face_axes(face)[:2] @ palm.normal
        tip = rng.uniform(0.3, 0.9) * np.array([across, down]) + offset * np.array([-down, across])
        heading = np.arctan2(down, across) + rng.uniform(-0.3, 0.3)
        digits.append(finger(face, tip + rng.uniform(-0.1, 0.1, 2), heading, skin))
    return digits
