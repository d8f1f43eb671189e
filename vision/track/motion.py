"""Follow a cube's pose from frame to frame: predict, align to the seams, and detect when lost."""

from collections import deque
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from cuberig.common.errors import ScanError
from cuberig.solver.model.geometry import Shape
from cuberig.vision.detect.detector import (
    WORKING_SIZES,
    CubeDetection,
    find_cube,
    follow_cube,
)
from cuberig.vision.detect.interpret import PLAIN_FACING
from cuberig.vision.detect.pose import CubePose
from cuberig.vision.detect.verify import BLOB_PITCH
from cuberig.vision.frame import Frame

# The share of the last frame's motion that is expected again. Less than all, to damp noise.
_MOMENTUM = 0.7
# The pose is given up after this many searches near it have failed.
_MAX_MISSES = 6
_MAX_PATIENCE = 16


class PoseTracker:
    """Each frame is given to `follow`, and then to `confirm` or to `search`.

    While the pose is held, each face keeps its name, however the cube is rolled.
    Until it is told the `shape`, each search finds that too.
    """

    def __init__(self, shape: Shape | None) -> None:
        self.shape = shape
        self._sizes = deque(WORKING_SIZES)
        self._last: CubeDetection | None = None
        self._before: CubePose | None = None
        self._misses = 0
        self._frames_with_unread_face = 0

    def follow(self, frame: Frame) -> CubeDetection | None:
        """None if there is no pose to follow. The faces may have slipped by a row."""
        if self._last is None or self._last.pose.size != frame.shape[1::-1]:
            self._last = self._before = None
        else:
            last = self._last.pose
            self._last = follow_cube(frame, self._last, _predicted(self._before or last, last))
            self._before = last
        return self._last

    def confirm(self, frame: Frame, followed: CubeDetection) -> CubeDetection:
        """Take the followed pose to be right, unless a search finds one that shows more faces.

        A lone face fits a tilt either way, and the wrong one expects a face where there is none.
        A hand may be the cause instead, so these searches back off.
        """
        plain = set(np.flatnonzero(followed.pose.facing > PLAIN_FACING).tolist())
        is_unread = bool(plain - {face.number for face in followed.faces})
        count = self._frames_with_unread_face = is_unread * (self._frames_with_unread_face + 1)
        self._misses = 0
        if is_unread and (count in (1, 3, 7) or count % _MAX_PATIENCE == 0):
            with suppress(ScanError):
                found = _found_near(frame, followed, followed.shape)
                if len(found.faces) > len(followed.faces):
                    return self._restart(found)
        return followed

    def search(self, frame: Frame) -> CubeDetection:
        """Raises `ScanError` if no face can be read."""
        if last := self._last:
            self._misses += 1
            self._last = last if self._misses < _MAX_MISSES else None
            found = _found_near(frame, last, self.shape)
        else:
            try:
                found = find_cube(frame, "view", self.shape, [self._sizes[0]])
            except ScanError:
                # One scale a frame keeps up the frame rate. The next frame tries another.
                self._sizes.rotate(-1)
                raise
        return self._restart(found)

    def _restart(self, found: CubeDetection) -> CubeDetection:
        # The jump from a wrong pose to the right one is not motion.
        self._last, self._before, self._misses = found, None, 0
        return found


def _predicted(before: CubePose, last: CubePose) -> CubePose:
    spin = cv2.Rodrigues(before.rotation.T @ last.rotation)[0]
    parameters = last.turned(np.asarray(cv2.Rodrigues(_MOMENTUM * spin)[0], float)).parameters
    parameters[:2] += _MOMENTUM * (last.parameters[:2] - before.parameters[:2])
    return replace(last, parameters=parameters)


def _found_near(frame: Frame, guess: CubeDetection, shape: Shape | None) -> CubeDetection:
    size = max(frame.shape) * BLOB_PITCH / (guess.pose.scale * 2 / guess.shape.size)
    size = np.clip(size, min(WORKING_SIZES), max(WORKING_SIZES))
    return find_cube(frame, "view", shape, [int(size)], near=guess.pose)
