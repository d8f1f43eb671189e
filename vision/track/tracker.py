"""The tracker: give each frame's faces to their tracks, and capture those with enough readings."""

from collections import deque
from collections.abc import Container, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.solver.model.geometry import Face, Shape
from cuberig.vision.detect.detector import CubeDetection
from cuberig.vision.detect.identify import is_surely_3x3
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.frame import Floats, Frame
from cuberig.vision.observation import FaceObservation
from cuberig.vision.track.face_track import FaceTrack
from cuberig.vision.track.motion import PoseTracker
from cuberig.vision.track.reading import Reading, shows_a_turn

# How many captured faces a new one is compared with, to notice a turn.
_REMEMBERED = 24
# A held face's corners move less than this between frames, in face widths, and it is square on.
_MAX_HELD_SHIFT, _MIN_HELD_FACING = 0.07, 0.72
_BLACK_LEVEL = 12


class TrackResult(NamedTuple):
    """The result for one frame. `steadiness` rises to 1, at which the nearest face is `captured`.

    `error` is set only if there is a specific reason for finding no face. `is_turned` says that
    a layer was turned, so that what was captured before this frame may be out of date.
    """

    faces: Sequence[FaceDetection] = ()
    steadiness: float = 0
    captured: Sequence[FaceObservation] = ()
    error: ScanError | None = None
    is_turned: bool = False


class Tracker:
    """Its captures are numbered, but get no name that is `taken`.

    They are all of one `shape`, which by default is that of the first.
    """

    def __init__(self, taken: Container[str] = (), shape: Shape | None = None) -> None:
        self._pose = PoseTracker(shape)
        self._tracks: dict[Face, FaceTrack] = {}
        self._captured: deque[FaceTrack] = deque(maxlen=_REMEMBERED)
        self._names = (name for n in count(1) if (name := f"capture {n}") not in taken)
        self._corners = np.zeros((4, 2))
        self._is_size_sure = False

    def update(self, frame: Frame, only_held: bool = False) -> TrackResult:
        """With `only_held`, a face counts only while it is still and square on."""
        try:
            cube, readings = self._read(frame)
        except ScanError as error:
            return TrackResult(error=_reportable_error(frame, error))
        nearest = next(iter(readings))
        if only_held:
            readings = {nearest: readings[nearest]}
            if not self._is_held(cube.faces[nearest].corners, cube.pose.facing.max()):
                self._tracks = {}
        tracks = self._extended(readings)
        if turned := [track.after_the_turn() for track in tracks if track.is_turned]:
            tracks, self._tracks = turned, {track.face: track for track in turned}
        captured = self._capture(tracks, cube)
        is_turned = bool(turned) or any(map(self._contradicts_another, captured))
        if is_turned:
            self._tracks = {track.face: track for track in captured}
            self._captured = deque(captured, _REMEMBERED)
        outlines = list(cube.faces.values())
        return TrackResult(outlines, tracks[0].progress, list(captured.values()), None, is_turned)

    def _read(self, frame: Frame) -> tuple[CubeDetection, dict[Face, Reading]]:
        """A followed pose is believed only if one of its faces reads as it did before.

        A grid that has slipped by a row, or over an edge, has seams in the right places too.
        So may a grid of the wrong size, so one in doubt is searched for until it is captured.
        """
        followed = self._pose.follow(frame)
        if followed and (self._pose.shape or self._is_size_sure):
            readings = _readings(followed)
            if any(f in self._tracks and self._tracks[f].repeats(r) for f, r in readings.items()):
                cube = self._pose.confirm(frame, followed)
                return cube, readings if cube is followed else _readings(cube)
        elif not followed:
            self._tracks = {}
        cube = self._pose.search(frame)
        self._is_size_sure = is_surely_3x3(cube.candidate, cube.faces)
        self._tracks = {f: t for f, t in self._tracks.items() if t.fused.shape is cube.shape}
        return cube, _readings(cube)

    def _extended(self, readings: Mapping[Face, Reading]) -> list[FaceTrack]:
        known = [f for f, r in readings.items() if f in self._tracks and self._tracks[f].admits(r)]
        if not known:
            # Nothing ties the faces' new names to their old ones.
            self._tracks = {}
        self._tracks |= {f: FaceTrack(f, r) for f, r in readings.items() if f not in known}
        tracks = [self._tracks[face] for face in readings]
        for track in tracks:
            track.add(readings[track.face], [other for other in tracks if other is not track])
        return tracks

    def _is_held(self, corners: Floats, facing: float) -> bool:
        before, self._corners = self._corners, corners
        width = np.linalg.norm(corners[0] - corners[2]) / np.sqrt(2)
        shift = np.linalg.norm(corners - before, axis=1).max() / width
        return bool(shift < _MAX_HELD_SHIFT and facing > _MIN_HELD_FACING)

    def _capture(
        self, tracks: Sequence[FaceTrack], cube: CubeDetection
    ) -> dict[FaceTrack, FaceObservation]:
        for track in tracks:
            if not track.name and track.is_due:
                track.name_as(next(self._names), cube.faces[track.face].corners)
                self._captured.append(track)
                self._pose.shape = cube.shape
        return {track: track.capture() for track in tracks if track.is_due}

    def _contradicts_another(self, track: FaceTrack) -> bool:
        """A hand that turns a layer often hides the cube, so that its pose is lost meanwhile."""
        earlier = (old for old in self._captured if old not in self._tracks.values())
        return any(shows_a_turn(old.fused, track.fused, is_same_face=False) for old in earlier)


def _readings(cube: CubeDetection) -> dict[Face, Reading]:
    """The face that is most square on comes first."""
    faces = sorted(cube.faces, key=lambda face: -cube.pose.facing[face.number])
    return {face: Reading.of(cube, face) for face in faces}


def _reportable_error(frame: Frame, error: ScanError) -> ScanError | None:
    if frame[::8, ::8].max() < _BLACK_LEVEL:
        hint = "Uncover the lens, or try another camera: `cuberig doctor` lists them."
        return ScanError("black-picture", "The picture is black.", hint=hint)
    return error if error.code == "not-3x3" else None
