"""Infer how two successive faces adjoin, from the optical flow as the cube is rolled."""

from typing import NamedTuple

import cv2
import numpy as np

from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.observation import Adjacency
from cuberig.vision.quads import edge_lengths

_SIZE = 200
# The flow of a quarter roll, in face widths. It is 0.8 to 0.9, but blur loses up to half.
_QUARTER_ROLL = (0.35, 1.15)
# In radians: how far a roll may be from a face's axis, and how far the cube may spin meanwhile.
_MAX_SKEW, _MAX_SPIN = 0.45, 0.5
_MIN_FEATURES = 6


class _Keyframe(NamedTuple):
    name: str
    corners: Floats


class RollEstimator:
    """Integrates sparse optical flow over the cube, since the last frame with a steady face."""

    def __init__(self) -> None:
        self._grey: cv2.typing.MatLike | None = None
        self._scale = 1.0
        self._keyframe: _Keyframe | None = None
        self._shift = np.zeros(2)
        self._spin = 0.0

    def reset(self, corners: Floats | None, name: str) -> None:
        self._keyframe = None if corners is None else _Keyframe(name, corners * self._scale)
        self._shift, self._spin = np.zeros(2), 0.0

    def update(self, frame: Frame) -> None:
        before, self._grey = self._grey, cv2.cvtColor(resized(frame, _SIZE), cv2.COLOR_RGB2GRAY)
        self._scale = _SIZE / max(frame.shape)
        if self._keyframe is None or before is None:
            return
        same_size = before.shape == self._grey.shape
        if not same_size or not (step := _flow(before, self._grey, self._keyframe.corners)):
            self._keyframe = None
            return
        self._shift += step[0]
        self._spin += step[1]

    def adjacencies_of(self, corners: Floats) -> tuple[Adjacency, ...]:
        """How the face at `corners` adjoins the keyframe's, if one quarter roll led to it."""
        if self._keyframe is None or abs(self._spin) > _MAX_SPIN:
            return ()
        old, new = self._keyframe.corners, corners * self._scale
        # Subtracting the shift of the face's centre cancels translation and tilt of the cube.
        roll = self._shift - (new.mean(axis=0) - old.mean(axis=0))
        length = float(np.linalg.norm(roll))
        width = max(edge_lengths(old).max(), edge_lengths(new).max())
        if not _QUARTER_ROLL[0] < length / width < _QUARTER_ROLL[1]:
            return ()
        leading, trailing = _side_facing(new, roll / length), _side_facing(old, -roll / length)
        if leading is None or trailing is None:
            return ()
        return (Adjacency(leading, self._keyframe.name, trailing, certain=False),)


def _side_facing(corners: Floats, direction: Floats) -> int | None:
    outwards = (corners + np.roll(corners, -1, axis=0)) / 2 - corners.mean(axis=0)
    cosines = outwards @ direction / np.linalg.norm(outwards, axis=1)
    return int(cosines.argmax()) if cosines.max() > np.cos(_MAX_SKEW) else None


def _flow(
    before: cv2.typing.MatLike, after: cv2.typing.MatLike, corners: Floats
) -> tuple[Floats, float] | None:
    """The surface's shift and spin by pyramidal Lucas-Kanade, or None if tracking is lost."""
    centre, radius = corners.mean(axis=0), int(0.45 * edge_lengths(corners).max())
    mask = np.zeros(before.shape, np.uint8)
    cv2.circle(mask, centre.astype(int).tolist(), radius, (255,), cv2.FILLED)
    points = cv2.goodFeaturesToTrack(before, 60, 0.02, 3, mask=mask)
    if points is None or len(points) < _MIN_FEATURES:
        return None
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(15, 15)
    )
    kept = status.ravel() == 1
    if kept.sum() < _MIN_FEATURES:
        return None
    starts, ends = points[kept, 0] - centre, moved[kept, 0] - centre
    fit, _ = cv2.estimateAffinePartial2D(starts, ends, method=cv2.LMEDS)
    if fit is None:
        return None
    return np.median(ends - starts, axis=0), float(np.arctan2(fit[1, 0], fit[0, 0]))
