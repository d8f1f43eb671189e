"""Detect the single one-colour face that is held up to the camera."""

from typing import NamedTuple

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import RGB
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.quads import UNIT_SQUARE
from cuberig.vision.stack.colours import look_alike
from cuberig.vision.stack.patches import Patch, find_patches, sample_quad

_WORKING_SIDE = 360
# The shortest edge of a face, as a fraction of the frame's shorter side.
_MIN_EDGE = 0.12
# A uniform frame is a face only if its colour is this bright, or this far from grey.
_WHITE, _VIVID = 170, 60
_CLOSE_UP_UNIFORMITY = 0.95


class StackFace(NamedTuple):
    """A detected face: its RGB sample, and its four corners in the frame's pixels."""

    sample: RGB
    corners: Floats


def read_stack_face(frame: Frame, source: str = "the picture") -> StackFace:
    """The uniform square at the frame's centre. Raises `ScanError` unless there is just one."""
    small = resized(frame, _WORKING_SIDE)
    centre = np.array(small.shape[1::-1]) / 2
    squares = list(filter(_is_square, find_patches(small, _MIN_EDGE * min(small.shape[:2]))))
    central = [patch for patch in squares if _is_near(patch, centre, 0.75)]
    if not central:
        cause = f"There is no one-colour face in the middle of {source}."
        hint = "Show one whole face, square on, against a background of another colour."
        raise ScanError("no-face", cause, hint=hint)
    face = max(central, key=lambda patch: (_is_near(patch, centre, 0.45), patch.area))
    if any(_is_rival(other, face, centre) for other in squares):
        cause = f"There is more than one square in the middle of {source}."
        hint = "Show one face, square on, with no other cube beside it."
        raise ScanError("several-faces", cause, hint=hint)
    return StackFace(face.colour, face.corners * max(frame.shape) / _WORKING_SIDE)


def read_close_up(frame: Frame) -> RGB | None:
    """The colour of a face that fills the frame. A bare wall may pass, so never use it live."""
    colour, uniformity = sample_quad(frame, UNIT_SQUARE * frame.shape[1::-1])
    is_dull = max(colour) < _WHITE and max(colour) - min(colour) < _VIVID
    return colour if uniformity >= _CLOSE_UP_UNIFORMITY and not is_dull else None


def _is_square(patch: Patch) -> bool:
    edges = patch.edge_lengths
    is_regular = edges.max() < 1.5 * edges.min() and patch.area > 0.8 * edges.mean() ** 2
    return bool(patch.is_face and is_regular)


def _is_near(patch: Patch, point: Floats, widths: float) -> bool:
    return bool(np.linalg.norm(patch.centre - point) < widths * patch.edge_lengths.mean())


def _is_rival(other: Patch, face: Patch, centre: Floats) -> bool:
    """Whether a square of another colour may be the one that was meant."""
    if look_alike(other.colour, face.colour):
        return False
    is_beside = other.area > 0.55 * face.area and _is_near(other, centre, 1.5)
    return is_beside or face.coverage(other.corners) > 0.5
