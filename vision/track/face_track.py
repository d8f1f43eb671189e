"""One face of the tracked cube: its best readings, its neighbours, and when to capture it."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.geometry import Face
from cuberig.vision.frame import Floats
from cuberig.vision.observation import FaceObservation, adjacency_of, rotations
from cuberig.vision.track.reading import Reading, fused, is_varied, newly_vivid, shows_a_turn

# A face is captured after this many frames. One counts double if a second face fixes the pose.
_CAPTURE_FRAMES = 4
# The least sum of its readings' qualities. A glimpse at a steep angle can misplace a row.
_CAPTURE_QUALITY = 1.2
# A face that stays in view is captured again this often, since fingers and glare move on.
_REFRESH_FRAMES = 15
_MAX_FUSED = 10
# When the readings are too many, an older one counts for this much less with each frame.
_DECAY = 0.97
# In stickers: the least that a turn changes, the most that noise does, and what it adds to a row.
_ONE_STICKER, _NOISE, _ROW_NOISE = 0.9, 1.5, 0.8
# A sticker that moves between light and shade changes this many times more than noise does.
_CHANGE_OF_LIGHT = 1.6
# In log RGB. Red, orange and yellow are about twice as far apart.
_MAX_CAST = 0.15
# A change must last this many frames to be a turn.
_SETTLING_FRAMES = 4
# Two faces adjoin once they were read together in this many frames.
_ADJOINING_FRAMES = 2


class _Evidence(NamedTuple):
    """How much a track had to go on."""

    frames: int = 0
    quality: float = 0
    neighbours: int = 0


class FaceTrack:
    """Cells lie as on the net of the tracked cube. It has a `name` once it has been captured."""

    def __init__(self, face: Face, first: Reading) -> None:
        self.face = face
        self.fused = first
        self.name = ""
        self._frames = 0
        self._readings: list[tuple[int, Reading]] = []
        self._recent = deque([first], _SETTLING_FRAMES)
        self._frames_changed = 0
        self._seen_with: Counter[FaceTrack] = Counter()
        self._turns = 0
        self._at_capture = _Evidence()

    def repeats(self, reading: Reading) -> bool:
        """Whether the reading is the same as the last."""
        return self._recent[-1].changes(reading) < _NOISE

    def admits(self, reading: Reading) -> bool:
        """Whether the reading can be of this face, which may be moving out of the shade."""
        known, one_row = (self._recent[-1], self.fused), reading.shape.size + _ROW_NOISE
        if is_varied(reading.samples):
            return any(old.changes(reading, _CHANGE_OF_LIGHT) < one_row for old in known)
        # On a face of one colour, a change of light cannot be told from yellow becoming orange.
        return any(
            old.changes(reading) < one_row and old.cast(reading) < _MAX_CAST for old in known
        )

    def add(self, reading: Reading, beside: Sequence["FaceTrack"]) -> None:
        self._frames += 2 if beside else 1
        self._seen_with.update(beside)
        self._recent.append(reading)
        is_changed = bool(self.name) and self.fused.changes(reading) > _ONE_STICKER
        self._frames_changed = is_changed * (self._frames_changed + 1)
        if self._frames_changed == _SETTLING_FRAMES:
            self._forget(newly_vivid(self.fused, fused(self._recent)))
        self._readings.append((self._frames, reading))
        if len(self._readings) > _MAX_FUSED:
            worth = [old.quality * _DECAY ** (self._frames - when) for when, old in self._readings]
            del self._readings[int(np.argmin(worth))]

    @property
    def progress(self) -> float:
        """From 0 to 1, at which it is first captured."""
        return min(self._frames / _CAPTURE_FRAMES, self._quality / _CAPTURE_QUALITY, 1)

    @property
    def is_turned(self) -> bool:
        return self._frames_changed >= _SETTLING_FRAMES and shows_a_turn(
            self.fused, fused(self._recent), is_same_face=True
        )

    def after_the_turn(self) -> "FaceTrack":
        track = FaceTrack(self.face, self._recent[-1])
        for reading in self._recent:
            track.add(reading, ())
        track._frames = _CAPTURE_FRAMES
        return track

    @property
    def is_due(self) -> bool:
        """Whether a capture now would say enough more than the last one did."""
        if (not self.name and self.progress < 1) or 0 < self._frames_changed < _SETTLING_FRAMES:
            return False
        return (
            self._frames >= self._at_capture.frames + _REFRESH_FRAMES
            or self._quality > 2.5 * self._at_capture.quality
            or len(self._neighbours) > self._at_capture.neighbours
        )

    def name_as(self, name: str, corners: Floats) -> None:
        """Its observations will lie as the face does at these corners in the frame."""
        self.name = name
        tops = corners - np.roll(corners, 1, axis=0)
        self._turns = int(1 - (tops[:, 0] / np.linalg.norm(tops, axis=1)).argmax()) % 4

    def capture(self) -> FaceObservation:
        self._at_capture = _Evidence(self._frames, self._quality, len(self._neighbours))
        self.fused = fused([reading for _, reading in self._readings])
        adjacencies = []
        for other in self._neighbours:
            on_net = adjacency_of(self.face, other.face, other.name)
            sides = (on_net.side + self._turns) % 4, (on_net.other_side + other._turns) % 4
            adjacencies.append(on_net._replace(side=sides[0], other_side=sides[1]))
        cells = rotations(self.fused.shape)[self._turns]
        return FaceObservation(
            self.name, self.fused.samples[cells], self.fused.weights[cells], tuple(adjacencies)
        )

    def _forget(self, cells: np.ndarray) -> None:
        """Whether they were covered or have been turned away, what shows now is what counts."""
        if cells.any():
            self._readings = [
                (when, old._replace(weights=old.weights * ~cells)) for when, old in self._readings
            ]
            self._at_capture = _Evidence()

    @property
    def _quality(self) -> float:
        return sum(reading.quality for _, reading in self._readings)

    @property
    def _neighbours(self) -> list["FaceTrack"]:
        return [t for t, count in self._seen_with.items() if t.name and count >= _ADJOINING_FRAMES]
