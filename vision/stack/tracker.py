"""Capture each plain face once, when it is held steady.

Two faces in a row may have one colour, so a face counts as new only after that colour has left.
"""

from typing import NamedTuple

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.vision.frame import Frame
from cuberig.vision.stack.colours import look_alike
from cuberig.vision.stack.face import StackFace, read_stack_face
from cuberig.vision.stack.patches import sample_within

# Long enough that a face which only passes by, in a half turn, is not taken.
_STEADY_FRAMES, _STEADY_SECONDS = 4, 0.8
_MOST_MISSES = 2
# One frame may be a glitch.
_FRAMES_AWAY = 2
# How far the middle may move between frames, as a share of the face's edge.
_STEADY_MOVE = 0.12


class StackTrackResult(NamedTuple):
    """What one frame showed. `steadiness` rises to 1, at which the face is `captured`.

    It `already_captured` while the face that was captured last is still there.
    """

    face: StackFace | None = None
    steadiness: float = 0
    captured: bool = False
    already_captured: bool = False
    error: ScanError | None = None


class StackTracker:
    def __init__(self) -> None:
        self._held: list[tuple[float, StackFace]] = []
        self._misses = 0
        self._spent: StackFace | None = None
        self._away = 0

    def update(self, frame: Frame, seconds: float) -> StackTrackResult:
        face, error = None, None
        try:
            face = read_stack_face(frame)
        except ScanError as absence:
            error = absence if absence.code != "no-face" else None
        if self._is_still_there(frame, face):
            return StackTrackResult(face, already_captured=True)
        if face is None:
            self._misses += 1
            return StackTrackResult(error=error)
        if self._held and (self._misses > _MOST_MISSES or not _continues(self._held[-1][1], face)):
            self._held.clear()
        self._misses = 0
        self._held.append((seconds, face))
        held_for = seconds - self._held[0][0]
        steadiness = min(len(self._held) / _STEADY_FRAMES, held_for / _STEADY_SECONDS)
        if steadiness < 1:
            return StackTrackResult(face, steadiness)
        red, green, blue = map(int, np.median([seen.sample for _, seen in self._held], axis=0))
        fused = face._replace(sample=(red, green, blue))
        self.spend(fused)
        return StackTrackResult(fused, 1, captured=True)

    def spend(self, face: StackFace) -> None:
        """Do not capture this face until it has gone and come back."""
        self._spent, self._away = face, 0
        self._held.clear()

    def _is_still_there(self, frame: Frame, face: StackFace | None) -> bool:
        if self._spent is None:
            return False
        if face and look_alike(face.sample, self._spent.sample):
            self._spent, self._away = face, 0
        # A face can be lost to blur or a finger without having moved.
        elif look_alike(sample_within(frame, self._spent.corners)[0], self._spent.sample):
            self._away = 0
        else:
            self._away += 1
        if self._away >= _FRAMES_AWAY:
            self._spent = None
        return self._spent is not None


def _continues(old: StackFace, new: StackFace) -> bool:
    edge = np.linalg.norm(old.corners[0] - old.corners[1])
    moved = np.linalg.norm(new.corners.mean(axis=0) - old.corners.mean(axis=0))
    return bool(moved < _STEADY_MOVE * edge) and look_alike(old.sample, new.sample)
