"""A scan in progress: it gathers faces from photos or frames, and takes corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from cuberig.common.errors import InputError, ScanError
from cuberig.common.words import listed
from cuberig.solver.model.colours import WESTERN_SCHEME, Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.vision.detect.detector import FaceDetection, find_faces
from cuberig.vision.estimate.association import Grouping, group_views
from cuberig.vision.estimate.result import Origin, ScanResult, ScanStatus
from cuberig.vision.estimate.state import estimate_state
from cuberig.vision.frame import Frame
from cuberig.vision.observation import MIRRORED_CELLS, FaceObservation, observations_of
from cuberig.vision.track.tracker import Tracker, TrackResult

# A long live scan drops its oldest repeats.
_MOST_LIVE_VIEWS = 24
MOST_VIEWS = 150


class Scanner:
    """`order` and `mirrored` are as for `estimate_state`, and may be changed at any time."""

    def __init__(
        self,
        order: Sequence[Face] | None = None,
        mirrored: bool | None = None,
        views: Sequence[FaceObservation] = (),
    ) -> None:
        self.order = order
        self.mirrored = mirrored
        self.views = tuple(views)
        self._tracker = Tracker(first_number=self._next_batch())
        self._photo_batch: int | None = None
        self._views_before_frame = self.views
        self._estimated: tuple[object, ScanStatus] | None = None
        self._chosen: tuple[object, Cube] | None = None

    @property
    def status(self) -> ScanStatus:
        if self._estimated is None or self._estimated[0] != self._state():
            self._estimated = self._state(), estimate_state(self.views, self.order, self.mirrored)
        return self._estimated[1]

    @property
    def cube(self) -> Cube | None:
        """The cube, once there is just one that it can be."""
        if self._chosen and self._chosen[0] == self._state():
            return self._chosen[1]
        scan = self.status.scan
        return scan.cube if scan and len(scan.candidates) == 1 else None

    @property
    def face_count(self) -> int:
        return len(self.status.faces)

    @property
    def is_finished(self) -> bool:
        """Whether the last frame, or a correction since, has left nothing for the camera to do."""
        return self.views != self._views_before_frame and self.status.needs_no_more_pictures

    def result(self) -> ScanResult:
        """Raises `ScanError` if the scan is refused as it stands."""
        cube, scan = self.cube, self.status.scan
        if cube and (scan is None or scan.candidates != (cube,)):
            return ScanResult((cube,))
        return self.status.require_scan()

    def advice(self, tracked: TrackResult | None = None) -> str:
        """What the user should do next."""
        outcome = self.status.outcome
        if self.cube:
            return "The cube is read."
        if isinstance(outcome, ScanResult):
            return f"The faces fit together in {len(outcome.candidates)} ways. Choose one."
        return (tracked.error if tracked and tracked.error else outcome).message

    def choose_candidate(self, cube: Cube) -> None:
        """Take the user's choice among the candidates. It holds until the scan is changed."""
        self._chosen = self._state(), cube

    def set_error(self, cause: ScanError) -> None:
        """Give this as the reason for the refusal, until the scan is changed."""
        self._estimated = self._state(), replace(self.status, outcome=cause)

    def add(self, views: Sequence[FaceObservation], batch: int | None = None) -> None:
        """Views of one batch, by default a new one, must agree. Later batches replace earlier."""
        batch, names = batch or self._next_batch(), {view.name for view in views}
        kept = [view for view in self.views if view.name not in names]
        if len(kept) + len(views) > MOST_VIEWS:
            cause = f"A scan holds at most {MOST_VIEWS} views of faces."
            raise ScanError("picture-count", cause, hint="Start again with fewer.")
        self.views = (*kept, *(replace(view, batch=batch) for view in views))

    def add_photo(self, picture: Frame, name: str, retake: bool = False) -> list[FaceDetection]:
        """Photos form one batch until `end_batch`. A `retake` replaces one of the same name.

        Raises `ScanError`, and changes nothing, if the picture shows no face.
        """
        faces = find_faces(picture, name)
        # Phones call every upload image.jpg.
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        taken = set() if retake else {view.name for view in self.views}
        choices = (observations_of(faces, unique) for unique in names)
        self._photo_batch = self._photo_batch or self._next_batch()
        self.add(next(views for views in choices if views[0].name not in taken), self._photo_batch)
        return faces

    def end_batch(self) -> None:
        """The photos that follow may be retakes, made after the cube was changed."""
        self._photo_batch = None

    def update(self, frame: Frame) -> TrackResult:
        """Take the next frame of a video. A face that is held steady is added."""
        tracked, self._views_before_frame = self._tracker.update(frame), self.views
        if tracked.captured:
            self.end_batch()
            fixes = {view.name: view.fixes for view in self.views}
            self.add([replace(view, fixes=fixes.get(view.name, {})) for view in tracked.captured])
            while len(self.views) > _MOST_LIVE_VIEWS:
                self._drop_a_repeat()
        return tracked

    def override_colour(self, colours: Mapping[Origin, Colour]) -> None:
        """Say what colour some cells of `status.faces` really are."""
        fixes = {view: dict(view.fixes) for view in self.views}
        for (face, cell), colour in colours.items():
            if colour not in WESTERN_SCHEME:
                hint = f"Use {listed(WESTERN_SCHEME, 'or')}."
                raise InputError("unknown-colour", f"A scan has no {colour}.", hint=hint)
            fixes[self._view_of(face)][MIRRORED_CELLS[cell] if self.mirrored else cell] = colour
        self.views = tuple(
            view if fixed == view.fixes else replace(view, fixes=fixed)
            for view, fixed in fixes.items()
        )

    def forget(self, face: int) -> None:
        """Drop every view of one of `status.faces`."""
        chosen = self.views.index(self._view_of(face))
        faces = self._grouping().faces
        self.views = tuple(
            v for v, of in zip(self.views, faces, strict=True) if of != faces[chosen]
        )

    def _state(self) -> object:
        return self.views, self.order, self.mirrored

    def _view_of(self, face: int) -> FaceObservation:
        faces = self.status.faces
        if not 0 <= face < len(faces):
            message = f"There is no face {face + 1}: the scan has {len(faces)}."
            raise InputError("unknown-face", message)
        return next(view for view in reversed(self.views) if view.name == faces[face].name)

    def _grouping(self) -> Grouping:
        return group_views(self.views, fewest=self.face_count)

    def _next_batch(self) -> int:
        return max((view.batch for view in self.views), default=0) + 1

    def _drop_a_repeat(self) -> None:
        faces = group_views(self.views, fewest=6).faces
        # A face's first view is kept, since it gives the order of the faces.
        repeats = np.flatnonzero(faces == np.bincount(faces).argmax())[1:]
        spare = min(repeats, key=lambda number: bool(self.views[number].fixes))
        self.views = self.views[:spare] + self.views[spare + 1 :]
