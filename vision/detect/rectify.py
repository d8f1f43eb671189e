"""Rectification: a face of a posed cube as if seen square on, with half a cell round it."""

from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.vision.detect.pose import FACE_AXES, CubePose
from cuberig.vision.frame import Floats, Frame, Indices

# Projection is smooth, so only this many points each way are projected and the rest interpolated.
_KNOTS = 6

_Value = TypeVar("_Value", bound=np.generic)


class Pyramid:
    """A frame at every octave, made as needed, so that a large face is rectified unaliased."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self._levels: list[cv2.typing.MatLike] = [frame]

    def level(self, octave: int) -> cv2.typing.MatLike:
        while len(self._levels) <= octave:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return self._levels[octave]


def face_maps(poses: CubePose, faces: Indices, layers: int, cell: int) -> NDArray[np.float32]:
    """The x and y in the frame of each rectified pixel, with axes (2, face, row, column).

    `faces` numbers one face for each pose, or several faces of a single pose.
    """
    knots, spline = _knots(layers, cell)
    grid = poses.project(knots @ FACE_AXES[faces]).reshape(-1, _KNOTS, _KNOTS, 2)
    return spline @ np.moveaxis(grid, 3, 0).astype(np.float32) @ spline.T


def rectify(
    pyramid: Pyramid, poses: CubePose, faces: Indices, layers: int, cell: int
) -> tuple[Frame, NDArray[np.bool_]]:
    """The faces at `cell` pixels to a cell, and which of their pixels are in the frame."""
    x, y = face_maps(poses, faces, layers, cell)
    pitches = np.broadcast_to(poses.scale * 2 / layers, len(faces))
    octaves = np.log2(np.maximum(pitches / cell, 1)).astype(int)
    patches = np.empty((*x.shape, 3), np.uint8)
    for octave in set(octaves.tolist()):
        u, v = (axis[octaves == octave].reshape(-1, x.shape[2]) / 2**octave for axis in (x, y))
        taken = cv2.remap(pyramid.level(octave), u, v, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        patches[octaves == octave] = taken.reshape(-1, *patches.shape[1:])
    width, height = poses.size
    return patches, (x > -1) & (x < width) & (y > -1) & (y < height)


def cells_of(patches: NDArray[_Value], cell: int) -> NDArray[_Value]:
    """Rectified faces less their margins, as one list of cells."""
    margin, layers = cell // 2, patches.shape[1] // cell - 1
    grid = patches[:, margin:-margin, margin:-margin].reshape(
        -1, cell, layers, cell, *patches.shape[3:]
    )
    return grid.swapaxes(1, 2).reshape(-1, cell, cell, *patches.shape[3:])


@cache
def _knots(layers: int, cell: int) -> tuple[Floats, NDArray[np.float32]]:
    """Chebyshev points on a face, and the matrix that interpolates them to every pixel."""
    knots = np.cos(np.pi * (np.arange(_KNOTS) + 0.5) / _KNOTS)
    side = (layers + 1) * cell
    pixels = (2 * np.arange(side) + 1) / side - 1
    spline = np.vander(pixels, _KNOTS) @ np.linalg.inv(np.vander(knots))
    across, down = np.meshgrid(*[knots * (1 + 1 / layers)] * 2)
    points = np.dstack([across, down, np.ones_like(down)]).reshape(-1, 3)
    return points, spline.astype(np.float32)
