"""Tracking by detection: match faces between frames, and fuse them once they are steady."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from cuberig.common.errors import ScanError
from cuberig.vision.colour.distance import colour_distances
from cuberig.vision.detect.detector import WORKING_SIZES, find_cube
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.frame import Frame, resized
from cuberig.vision.observation import (
    ROTATIONS,
    Adjacency,
    FaceObservation,
    observations_of,
)
from cuberig.vision.track.optical_flow import RollEstimator

_STEADY_FRAMES = 4
# A face that stays in view is captured again this often, since fingers and glare move on.
_REFRESH_FRAMES = 12
_MAX_FUSED = 16
_MAX_MISSES = 2
# How far a corner may move between frames, in face widths.
_MAX_SHIFT = 0.12
_MAX_CHANGED_STICKERS = 2.5
# Frames below this fraction of the track's best sharpness are not fused.
_MIN_RELATIVE_SHARPNESS = 0.7
_BLACK_LEVEL = 12


class TrackResult(NamedTuple):
    """The result for one frame. `steadiness` rises to 1, at which the faces are `captured`.

    `error` is set only if there is a specific reason for finding no face.
    """

    faces: Sequence[FaceDetection] = ()
    steadiness: float = 0
    captured: Sequence[FaceObservation] = ()
    error: ScanError | None = None


class _TrackedFrame(NamedTuple):
    faces: Sequence[FaceDetection]
    sharpness: float


class Tracker:
    def __init__(self, first_number: int = 1) -> None:
        self._sizes = deque(WORKING_SIZES)
        self._track: deque[_TrackedFrame] = deque(maxlen=_MAX_FUSED)
        self._age = 0
        self._misses = 0
        self._number = first_number - 1
        self._roll = RollEstimator()
        self._adjacencies: tuple[Adjacency, ...] = ()

    def update(self, frame: Frame) -> TrackResult:
        self._roll.update(frame)
        try:
            # One scale a frame keeps up the frame rate. Repeated misses move on to the next.
            self._view = find_cube(frame, "view", sizes=[self._sizes[0]]).faces
            faces = list(self._view.values())
        except ScanError as error:
            self._misses += 1
            if self._misses > _MAX_MISSES:
                self._sizes.rotate(-1)
            return TrackResult(error=_reportable_error(frame, error))
        if self._track and self._misses <= _MAX_MISSES and (matched := self._match(faces)):
            faces = matched
        else:
            self._track.clear()
            self._age = 0
        self._misses = 0
        self._track.append(_TrackedFrame(faces, _sharpness(frame, faces[0])))
        self._age += 1
        if self._age < _STEADY_FRAMES:
            return TrackResult(faces, self._age / _STEADY_FRAMES)
        return TrackResult(faces, 1, self._capture(faces))

    def _match(self, faces: Sequence[FaceDetection]) -> list[FaceDetection] | None:
        """The faces, aligned to the last frame's, if they are the same and have hardly moved."""
        before = self._track[-1].faces
        if len(faces) != len(before):
            return None
        aligned = [_aligned_to(old, new) for old, new in zip(before, faces, strict=True)]
        for old, new in zip(before, aligned, strict=True):
            side = np.linalg.norm(old.corners[0] - old.corners[2]) / np.sqrt(2)
            if (
                np.linalg.norm(new.corners - old.corners, axis=1).max() > _MAX_SHIFT * side
                or colour_distances(old.samples, new.samples).sum() > _MAX_CHANGED_STICKERS
            ):
                return None
        return aligned

    def _capture(self, faces: Sequence[FaceDetection]) -> list[FaceObservation]:
        corners = faces[0].corners if len(faces) == 1 else None
        if self._age == _STEADY_FRAMES:
            self._number += 1
            self._adjacencies = () if corners is None else self._roll.adjacencies_of(corners)
        name = f"capture {self._number}"
        self._roll.reset(corners, name)
        if (self._age - _STEADY_FRAMES) % _REFRESH_FRAMES:
            return []
        sharpest = max(tracked.sharpness for tracked in self._track)
        sharp = [f.faces for f in self._track if f.sharpness >= _MIN_RELATIVE_SHARPNESS * sharpest]
        fused = map(_fuse, zip(*sharp, strict=True))
        observations = observations_of(dict(zip(self._view, fused, strict=True)), name)
        return [
            replace(obs, adjacencies=obs.adjacencies + self._adjacencies) for obs in observations
        ]


def _reportable_error(frame: Frame, error: ScanError) -> ScanError | None:
    if frame[::8, ::8].max() < _BLACK_LEVEL:
        hint = "Uncover the lens, or try another camera: `cuberig doctor` lists them."
        return ScanError("black-picture", "The picture is black.", hint=hint)
    return error if error.code == "not-3x3" else None


def _aligned_to(old: FaceDetection, new: FaceDetection) -> FaceDetection:
    """`new` in the rotation nearest to `old`: near 45 degrees, detections flip between two."""
    turns = min(range(4), key=lambda n: np.abs(np.roll(new.corners, n, axis=0) - old.corners).sum())
    cells = ROTATIONS[turns]
    return FaceDetection(
        new.samples[cells],
        new.weights[cells],
        np.roll(new.corners, turns, axis=0),
        new.covered[cells],
    )


def _sharpness(frame: Frame, face: FaceDetection) -> float:
    left, top, width, height = cv2.boundingRect(face.corners.clip(0).astype(np.float32))
    patch = resized(frame[top : top + height, left : left + width], 96)
    return float(cv2.Laplacian(patch, cv2.CV_32F).std() / (patch.mean() + 1))


def _fuse(series: Sequence[FaceDetection]) -> FaceDetection:
    """A robust mean for each sticker, over the frames that agree with its weighted medoid."""
    samples = np.array([face.samples for face in series])
    priors = np.array([face.weights for face in series]) + 1e-3
    # Axes: frame, other frame, cell.
    support = (1 - colour_distances(samples[:, None], samples[None])) * priors
    medoid = (support.sum(axis=1) * priors).argmax(axis=0)
    shares = support[medoid, :, np.arange(9)].T
    colours = (samples * shares[..., None]).sum(axis=0) / shares.sum(axis=0)[:, None]
    weights = shares.max(axis=0).clip(0, 1) * shares.sum(axis=0) / priors.sum(axis=0)
    return series[-1]._replace(samples=colours, weights=weights)
