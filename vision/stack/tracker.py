"""Capture each plain face once, when it is held steady.

Two faces in a row may have one colour, so a face counts as new only after that colour has left.
"""

from typing import NamedTuple

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.vision.frame import Picture
from cuberig.vision.stack.colours import look_alike
from cuberig.vision.stack.face import PlainFace, read_plain_face
from cuberig.vision.stack.patches import sample_within

# Long enough that a face which only passes by, in a half turn, is not taken.
_STEADY_FRAMES, _STEADY_SECONDS = 4, 0.8
_MOST_MISSES = 2
# One frame may be a glitch.
_FRAMES_AWAY = 2
# How far the middle may move between frames, as a share of the face's edge.
_STEADY_MOVE = 0.12


class PlainGlimpse(NamedTuple):
    """What one frame showed. `steadiness` rises to 1, at which the face is `captured`.

    It `is_spent` while the face that was captured last is still there.
    """

    face: PlainFace | None = None
    steadiness: float = 0
    captured: bool = False
    is_spent: bool = False
    trouble: ScanError | None = None


class PlainTracker:
    def __init__(self) -> None:
        self._held: list[tuple[float, PlainFace]] = []
        self._misses = 0
        self._spent: PlainFace | None = None
        self._away = 0

    def see(self, frame: Picture, seconds: float) -> PlainGlimpse:
        face, trouble = None, None
        try:
            face = read_plain_face(frame)
        except ScanError as absence:
            trouble = absence if absence.code != "no-face" else None
        if self._is_still_there(frame, face):
            return PlainGlimpse(face, is_spent=True)
        if face is None:
            self._misses += 1
            return PlainGlimpse(trouble=trouble)
        if self._held and (self._misses > _MOST_MISSES or not _continues(self._held[-1][1], face)):
            self._held.clear()
        self._misses = 0
        self._held.append((seconds, face))
        held_for = seconds - self._held[0][0]
        steadiness = min(len(self._held) / _STEADY_FRAMES, held_for / _STEADY_SECONDS)
        if steadiness < 1:
            return PlainGlimpse(face, steadiness)
        red, green, blue = map(int, np.median([seen.sample for _, seen in self._held], axis=0))
        fused = face._replace(sample=(red, green, blue))
        self.spend(fused)
        return PlainGlimpse(fused, 1, captured=True)

    def spend(self, face: PlainFace) -> None:
        """Do not capture this face until it has gone and come back."""
        self._spent, self._away = face, 0
        self._held.clear()

    def _is_still_there(self, frame: Picture, face: PlainFace | None) -> bool:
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


def _continues(old: PlainFace, new: PlainFace) -> bool:
    edge = np.linalg.norm(old.corners[0] - old.corners[1])
    moved = np.linalg.norm(new.corners.mean(axis=0) - old.corners.mean(axis=0))
    return bool(moved < _STEADY_MOVE * edge) and look_alike(old.sample, new.sample)
