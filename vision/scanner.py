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
        self._examined: tuple[object, ScanStatus] | None = None
        self._settled: tuple[object, Cube] | None = None

    @property
    def status(self) -> ScanStatus:
        if self._examined is None or self._examined[0] != self._state():
            self._examined = self._state(), estimate_state(self.views, self.order, self.mirrored)
        return self._examined[1]

    @property
    def cube(self) -> Cube | None:
        """The cube, once there is just one that it can be."""
        if self._settled and self._settled[0] == self._state():
            return self._settled[1]
        scan = self.status.scan
        return scan.cube if scan and len(scan.candidates) == 1 else None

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
        self._settled = self._state(), cube

    def set_error(self, cause: ScanError) -> None:
        """Give this as the reason for the refusal, until the scan is changed."""
        self._examined = self._state(), replace(self.status, outcome=cause)

    def add(self, views: Sequence[FaceObservation]) -> None:
        """Views that are given together must agree. Later ones replace earlier ones that do not."""
        batch, names = self._next_batch(), {view.name for view in views}
        kept = [view for view in self.views if view.name not in names]
        if len(kept) + len(views) > MOST_VIEWS:
            message = f"A scan holds at most {MOST_VIEWS} views of faces. Start again with fewer."
            raise ScanError("picture-count", message)
        self.views = (*kept, *(replace(view, batch=batch) for view in views))

    def add_photo(self, picture: Frame, name: str) -> list[FaceDetection]:
        """Raises `ScanError`, and changes nothing, if the picture shows no face."""
        faces = find_faces(picture, name)
        # Phones call every upload image.jpg.
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        taken = {view.name for view in self.views}
        choices = (observations_of(faces, unique) for unique in names)
        self.add(next(views for views in choices if views[0].name not in taken))
        return faces

    def update(self, frame: Frame) -> TrackResult:
        """Take the next frame of a video. A face that is held steady is added."""
        tracked = self._tracker.update(frame)
        if tracked.captured:
            fixes = {view.name: view.fixes for view in self.views}
            self.add([replace(view, fixes=fixes.get(view.name, {})) for view in tracked.captured])
            while len(self.views) > _MOST_LIVE_VIEWS:
                self._drop_a_repeat()
        return tracked

    def override_colour(self, colours: Mapping[Origin, Colour]) -> None:
        """Say what colour some cells of `findings.faces` really are."""
        fixes = {view: dict(view.fixes) for view in self.views}
        for (face, cell), colour in colours.items():
            if colour not in WESTERN_SCHEME:
                message = f"A scan has no {colour}. Use {listed(WESTERN_SCHEME, 'or')}."
                raise InputError("unknown-colour", message)
            fixes[self._view_of(face)][MIRRORED_CELLS[cell] if self.mirrored else cell] = colour
        self.views = tuple(
            view if fixed == view.fixes else replace(view, fixes=fixed)
            for view, fixed in fixes.items()
        )

    def forget(self, face: int) -> None:
        """Drop every view of one of `findings.faces`."""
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
        return group_views(self.views, fewest=len(self.status.faces))

    def _next_batch(self) -> int:
        return max((view.batch for view in self.views), default=0) + 1

    def _drop_a_repeat(self) -> None:
        faces = group_views(self.views, fewest=6).faces
        # A face's first view is kept, since it gives the order of the faces.
        repeats = np.flatnonzero(faces == np.bincount(faces).argmax())[1:]
        spare = min(repeats, key=lambda number: bool(self.views[number].fixes))
        self.views = self.views[:spare] + self.views[spare + 1 :]
