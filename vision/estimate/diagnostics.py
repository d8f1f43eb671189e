"""Describe doubtful stickers and missing faces in terms of the faces that the user showed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.common.errors import Hint, ScanError
from cuberig.common.words import listed
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.geometry import CENTRES
from cuberig.vision.colour.prior import classify_single_face
from cuberig.vision.estimate.assembly import Indices
from cuberig.vision.estimate.association import Grouping
from cuberig.vision.estimate.hypotheses import ScanData
from cuberig.vision.estimate.result import Origin, ScanResult, ScanStatus, SeenFace, provisional_net
from cuberig.vision.observation import FaceObservation


class Diagnostics(NamedTuple):
    """A label for each landmark, and which are `marked` as doubtful.

    `landmark_of` maps facelets to landmarks, and is None if the faces could not be assembled.
    """

    data: ScanData
    labels: Indices
    marked: NDArray[np.bool_]
    landmark_of: Indices | None

    @property
    def stickers(self) -> tuple[int, ...]:
        """The facelets of the marked landmarks."""
        origins = self._origins()
        marked = {
            at for landmark, at in self._origin_of_landmark().items() if self.marked[landmark]
        }
        return tuple(facelet for facelet, at in enumerate(origins) if at in marked)

    def where(self) -> str:
        named = [
            f"{face.name} ({_cells_in_words(face.doubtful)})"
            for face in self._faces()
            if face.doubtful
        ]
        return listed(named) or "places that were not in view"

    def refusal(self, code: str, cause: str, *, hint: Hint) -> ScanStatus:
        return self.status(ScanError(code, cause, self.stickers, hint=hint))

    def status(self, outcome: ScanResult | ScanError) -> ScanStatus:
        return ScanStatus(self._faces(), self._origins(), outcome)

    def _latest(self) -> list[int]:
        """The index of each face's last observation, in the order that the faces first appear."""
        landmarks = self.data.landmarks.tolist()
        return list({frozenset(nine): number for number, nine in enumerate(landmarks)}.values())

    def _faces(self) -> tuple[SeenFace, ...]:
        observations, landmarks = self.data.observations, self.data.landmarks
        return tuple(
            SeenFace(
                observations[number].name,
                tuple(WESTERN_SCHEME[colour] for colour in self.labels[landmarks[number]]),
                tuple(np.flatnonzero(self.marked[landmarks[number]]).tolist()),
            )
            for number in self._latest()
        )

    def _origin_of_landmark(self) -> dict[int, Origin]:
        return {
            landmark: Origin(face, cell)
            for face, number in enumerate(self._latest())
            for cell, landmark in enumerate(self.data.landmarks[number].tolist())
        }

    def _origins(self) -> tuple[Origin | None, ...]:
        landmark_of = np.arange(54) if self.data.known_layout else self.landmark_of
        if landmark_of is None:
            return provisional_net(self._faces())
        return tuple(map(self._origin_of_landmark().get, landmark_of.tolist()))


def _cells_in_words(cells: tuple[int, ...]) -> str:
    if len(cells) > 4:
        return f"{len(cells)} stickers"
    return "; ".join(f"row {cell // 3 + 1}, column {cell % 3 + 1}" for cell in cells)


def missing_faces(observations: Sequence[FaceObservation], grouping: Grouping | None) -> ScanStatus:
    """The status of an incomplete scan. Its colours come from the prior, not a fitted model."""
    if grouping is None:
        nothing = ScanError(
            "missing-faces", "No face has been seen.", hint="Show any face of the cube."
        )
        return ScanStatus((), provisional_net(()), nothing)
    colours = [
        colour
        for last in grouping.latest
        for colour in classify_single_face(observations[last].samples)
    ]
    for obs, landmarks, current in zip(
        observations, grouping.landmarks, grouping.current, strict=True
    ):
        for cell, colour in obs.fixes.items() if current else ():
            colours[landmarks[cell]] = colour
    faces = tuple(
        SeenFace(observations[last].name, tuple(colours[9 * face : 9 * face + 9]))
        for face, last in enumerate(grouping.latest)
    )
    origins = provisional_net(faces)
    missing = [
        colour for colour, at in zip(WESTERN_SCHEME, CENTRES, strict=True) if not origins[at]
    ]
    return ScanStatus(
        faces,
        origins,
        ScanError(
            "missing-faces",
            f"{len(faces)} of the 6 faces {'has' if len(faces) == 1 else 'have'} been seen"
            f"{_duplicate_note(observations, grouping)}.",
            hint=f"Show the {listed(missing)} {'centre' if len(missing) == 1 else 'centres'}.",
        ),
    )


def _duplicate_note(observations: Sequence[FaceObservation], grouping: Grouping) -> str:
    """A clause that names two observations of one face, if they came in the same batch."""
    for obs, face in zip(observations, grouping.faces, strict=True):
        last = observations[grouping.latest[face]]
        if obs is not last and obs.batch == last.batch:
            return f": {obs.name} and {last.name} seem to show the same face"
    return ""
