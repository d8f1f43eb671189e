"""Follow a face from frame to frame, and capture it once it is held steady."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from cuberig.common.errors import ScanError
from cuberig.vision.detect.detector import WORKING_SIZES, FaceDetection, find_faces
from cuberig.vision.estimate.assembly import ROTATIONS
from cuberig.vision.estimate.association import sticker_differences
from cuberig.vision.frame import Frame, resized
from cuberig.vision.observation import Adjacency, FaceObservation, observations_of
from cuberig.vision.track.optical_flow import Motion

_STEADY_FRAMES = 4
# A face that stays in view is captured again this often, since fingers and glare move on.
_REFRESH_FRAMES = 12
_MOST_FUSED = 16
_MOST_MISSES = 2
# How far a corner may move between frames, as a share of the face's side.
_STEADY_MOVE = 0.12
_MOST_CHANGED_STICKERS = 2.5
# Frames that are less sharp than this share of the sharpest are left out.
_SHARP_ENOUGH = 0.7
_BLACK = 12


class TrackResult(NamedTuple):
    """What one frame showed. `steadiness` rises to 1, at which the faces are `captured`.

    `error` says why there is no face, if there is more to say than that.
    """

    faces: Sequence[FaceDetection] = ()
    steadiness: float = 0
    captured: Sequence[FaceObservation] = ()
    error: ScanError | None = None


class _Sighting(NamedTuple):
    faces: Sequence[FaceDetection]
    sharpness: float


class Tracker:
    def __init__(self, first_number: int = 1) -> None:
        self._sizes = deque(WORKING_SIZES)
        self._frames: deque[_Sighting] = deque(maxlen=_MOST_FUSED)
        self._held_for = 0
        self._misses = 0
        self._number = first_number - 1
        self._motion = Motion()
        self._borders: tuple[Adjacency, ...] = ()

    def update(self, frame: Frame) -> TrackResult:
        self._motion.advance(frame)
        try:
            # One size a frame keeps the pace; the next frame tries another.
            faces = find_faces(frame, "view", [self._sizes[0]])
        except ScanError as absence:
            self._misses += 1
            if self._misses > _MOST_MISSES:
                self._sizes.rotate(-1)
            return TrackResult(error=_trouble(frame, absence))
        if self._frames and self._misses <= _MOST_MISSES and (held := self._continuing(faces)):
            faces = held
        else:
            self._frames.clear()
            self._held_for = 0
        self._misses = 0
        self._frames.append(_Sighting(faces, _sharpness(frame, faces[0])))
        self._held_for += 1
        if self._held_for < _STEADY_FRAMES:
            return TrackResult(faces, self._held_for / _STEADY_FRAMES)
        return TrackResult(faces, 1, self._capture(faces))

    def _continuing(self, faces: Sequence[FaceDetection]) -> list[FaceDetection] | None:
        """The faces, laid as in the last frame, if they are the same ones and have hardly moved."""
        before = self._frames[-1].faces
        if len(faces) != len(before):
            return None
        laid = [_laid_like(old, new) for old, new in zip(before, faces, strict=True)]
        for old, new in zip(before, laid, strict=True):
            side = np.linalg.norm(old.corners[0] - old.corners[2]) / np.sqrt(2)
            if (
                np.linalg.norm(new.corners - old.corners, axis=1).max() > _STEADY_MOVE * side
                or sticker_differences(old.samples, new.samples).sum() > _MOST_CHANGED_STICKERS
            ):
                return None
        return laid

    def _capture(self, faces: Sequence[FaceDetection]) -> list[FaceObservation]:
        alone = faces[0].corners if len(faces) == 1 else None
        if self._held_for == _STEADY_FRAMES:
            self._number += 1
            self._borders = () if alone is None else self._motion.borders_of(alone)
        name = f"capture {self._number}"
        self._motion.start_from(alone, name)
        if (self._held_for - _STEADY_FRAMES) % _REFRESH_FRAMES:
            return []
        sharpest = max(frame.sharpness for frame in self._frames)
        sharp = [f.faces for f in self._frames if f.sharpness >= _SHARP_ENOUGH * sharpest]
        views = observations_of([_fused(series) for series in zip(*sharp, strict=True)], name)
        return [replace(view, borders=view.borders + self._borders) for view in views]


def _trouble(frame: Frame, absence: ScanError) -> ScanError | None:
    if frame[::8, ::8].max() < _BLACK:
        return ScanError(
            "black-picture",
            "The picture is black. Uncover the lens, or try another camera: "
            "`cuberig doctor` lists them.",
        )
    return absence if absence.code == "not-3x3" else None


def _laid_like(old: FaceDetection, new: FaceDetection) -> FaceDetection:
    """A face near 45 degrees is found now one way up and now another."""
    turns = min(range(4), key=lambda n: np.abs(np.roll(new.corners, n, axis=0) - old.corners).sum())
    cells = ROTATIONS[turns]
    return FaceDetection(
        new.samples[cells], new.clarity[cells], np.roll(new.corners, turns, axis=0), new.score
    )


def _sharpness(frame: Frame, face: FaceDetection) -> float:
    left, top, width, height = cv2.boundingRect(face.corners.clip(0).astype(np.float32))
    patch = resized(frame[top : top + height, left : left + width], 96)
    return float(cv2.Laplacian(patch, cv2.CV_32F).std() / (patch.mean() + 1))


def _fused(series: Sequence[FaceDetection]) -> FaceDetection:
    """For each sticker, the mean of the frames that agree with its most typical clear one."""
    samples = np.array([face.samples for face in series])
    weights = np.array([face.clarity for face in series]) + 1e-3
    # By frame, other frame and cell.
    support = (1 - sticker_differences(samples[:, None], samples[None])) * weights
    typical = (support.sum(axis=1) * weights).argmax(axis=0)
    shares = support[typical, :, np.arange(9)].T
    colours = (samples * shares[..., None]).sum(axis=0) / shares.sum(axis=0)[:, None]
    clarity = shares.max(axis=0).clip(0, 1) * shares.sum(axis=0) / weights.sum(axis=0)
    return series[-1]._replace(samples=colours, clarity=clarity)
