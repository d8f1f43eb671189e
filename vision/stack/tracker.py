"""Capture each one-colour face once, when it is held steady.

Successive faces may have one colour, so a face counts as new only after that colour has left.
"""

from typing import NamedTuple

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.vision.frame import Frame
from cuberig.vision.stack.colours import look_alike
from cuberig.vision.stack.face import StackFace, read_stack_face
from cuberig.vision.stack.patches import sample_quad

# Long enough that a face which only passes by, in a half turn, is not taken.
_STEADY_FRAMES, _STEADY_SECONDS = 4, 0.8
_MAX_MISSES = 2
# One frame may be a glitch.
_FRAMES_AWAY = 2
# How far the centre may move between frames, in face widths.
_MAX_SHIFT = 0.12


class StackTrackResult(NamedTuple):
    """The result for one frame. `steadiness` rises to 1, at which the face is `captured`.

    `already_captured` is true while the face that was captured last stays in view.
    """

    face: StackFace | None = None
    steadiness: float = 0
    captured: bool = False
    already_captured: bool = False
    error: ScanError | None = None


class StackTracker:
    def __init__(self) -> None:
        self._track: list[tuple[float, StackFace]] = []
        self._misses = 0
        self._captured: StackFace | None = None
        self._away = 0

    def update(self, frame: Frame, seconds: float) -> StackTrackResult:
        face, error = None, None
        try:
            face = read_stack_face(frame)
        except ScanError as failure:
            error = failure if failure.code != "no-face" else None
        if self._is_still_there(frame, face):
            return StackTrackResult(face, already_captured=True)
        if face is None:
            self._misses += 1
            return StackTrackResult(error=error)
        if self._track and (self._misses > _MAX_MISSES or not _continues(self._track[-1][1], face)):
            self._track.clear()
        self._misses = 0
        self._track.append((seconds, face))
        duration = seconds - self._track[0][0]
        steadiness = min(len(self._track) / _STEADY_FRAMES, duration / _STEADY_SECONDS)
        if steadiness < 1:
            return StackTrackResult(face, steadiness)
        red, green, blue = map(int, np.median([seen.sample for _, seen in self._track], axis=0))
        fused = face._replace(sample=(red, green, blue))
        self.mark_captured(fused)
        return StackTrackResult(fused, 1, captured=True)

    def mark_captured(self, face: StackFace) -> None:
        """Do not capture this face until it has gone and come back."""
        self._captured, self._away = face, 0
        self._track.clear()

    def _is_still_there(self, frame: Frame, face: StackFace | None) -> bool:
        if self._captured is None:
            return False
        if face and look_alike(face.sample, self._captured.sample):
            self._captured, self._away = face, 0
        # A face can be lost to blur or a finger without having moved.
        elif look_alike(sample_quad(frame, self._captured.corners)[0], self._captured.sample):
            self._away = 0
        else:
            self._away += 1
        if self._away >= _FRAMES_AWAY:
            self._captured = None
        return self._captured is not None


def _continues(old: StackFace, new: StackFace) -> bool:
    edge = np.linalg.norm(old.corners[0] - old.corners[1])
    moved = np.linalg.norm(new.corners.mean(axis=0) - old.corners.mean(axis=0))
    return bool(moved < _MAX_SHIFT * edge) and look_alike(old.sample, new.sample)
