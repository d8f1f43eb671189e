"""Describe doubtful stickers and missing faces in terms of the faces that the user showed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.common.errors import Hint, ScanError
from cuberig.common.words import listed
from cuberig.solver.model.colours import (
    ORANGE,
    PALETTE,
    PURPLE_OR_PINK,
    RED,
    WESTERN_SCHEME,
    WHITE,
    YELLOW,
    Colour,
)
from cuberig.solver.model.geometry import CENTRES
from cuberig.vision.colour.prior import classify_single_face
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.result import Origin, ScanResult, ScanStatus, SeenFace, marked_facelets
from cuberig.vision.frame import Indices

_CONFUSED_WITH = {RED: ORANGE, ORANGE: RED, WHITE: YELLOW, YELLOW: WHITE, PURPLE_OR_PINK: RED}


class Diagnostics(NamedTuple):
    """A label for each landmark, and which are `marked` as doubtful.

    `landmark_of` maps facelets to landmarks, and is None if the faces could not be assembled.
    """

    data: Association
    labels: Indices
    marked: NDArray[np.bool_]
    landmark_of: Indices | None

    @property
    def stickers(self) -> tuple[int, ...]:
        """The facelets of the marked landmarks."""
        return marked_facelets(self.faces, self.origins)

    def where(self) -> str:
        faces = [face for face in self.faces if face.doubtful]
        named = [f"{face.name} ({_cells_in_words(face.doubtful)})" for face in faces]
        return listed(named) or "places that were not in view"

    def refusal(self, code: str, cause: str, *, hint: Hint) -> ScanStatus:
        return self.status(ScanError(code, cause, self.stickers, hint=hint))

    def status(self, outcome: ScanResult | ScanError) -> ScanStatus:
        return ScanStatus(self.faces, self.origins, outcome)

    @property
    def faces(self) -> tuple[SeenFace, ...]:
        return tuple(
            SeenFace(
                self.data.observations[n].name,
                tuple(PALETTE[label] for label in self.labels[self.data.landmarks[n]]),
                tuple(np.flatnonzero(self.marked[self.data.landmarks[n]]).tolist()),
            )
            for n in self.data.latest
        )

    @property
    def origins(self) -> tuple[Origin | None, ...]:
        landmark_of = np.arange(54) if self.data.known_layout else self.landmark_of
        if landmark_of is None:
            return _provisional_net([face.colours[4] for face in self.faces])
        shown = self.data.landmarks[self.data.latest]
        origin_of = {landmark: Origin(*at) for at, landmark in np.ndenumerate(shown)}
        return tuple(map(origin_of.get, landmark_of))


def _provisional_net(centres: list[Colour]) -> tuple[Origin | None, ...]:
    """Origins for unassembled faces, each placed by its centre as in the Western scheme."""
    face_of = {centre: centres.index(centre) for centre in centres if centre in WESTERN_SCHEME}
    for face, centre in enumerate(centres):
        if face not in face_of.values():
            preferences = (_CONFUSED_WITH.get(centre, WHITE), *WESTERN_SCHEME)
            face_of[next(colour for colour in preferences if colour not in face_of)] = face
    return tuple(
        Origin(face_of[colour], cell) if colour in face_of else None
        for colour in WESTERN_SCHEME
        for cell in range(9)
    )


def _cells_in_words(cells: tuple[int, ...]) -> str:
    if len(cells) > 4:
        return f"{len(cells)} stickers"
    return "; ".join(f"row {cell // 3 + 1}, column {cell % 3 + 1}" for cell in cells)


def missing_faces(data: Association) -> ScanStatus:
    """The status of an incomplete scan. Its colours come from the prior, not a fitted model."""
    colours = [colour for n in data.latest for colour in classify_single_face(data.samples[n])]
    labels = [PALETTE.index(data.overrides.get(n, colour)) for n, colour in enumerate(colours)]
    report = Diagnostics(data, np.array(labels), np.zeros(54, bool), None)
    origins, count = report.origins, len(data.latest)
    missing = [c for c, centre in zip(WESTERN_SCHEME, CENTRES, strict=True) if not origins[centre]]
    return report.refusal(
        "missing-faces",
        f"{count} of the 6 faces {'has' if count == 1 else 'have'} been seen{_duplicates(data)}.",
        hint=f"Show the {listed(missing)} {'centre' if len(missing) == 1 else 'centres'}.",
    )


def _duplicates(data: Association) -> str:
    """A clause that names two observations of one face, if they came in the same batch."""
    for obs, face in zip(data.observations, data.faces, strict=True):
        last = data.observations[data.latest[face]]
        if obs is not last and obs.batch == last.batch:
            return f": {obs.name} and {last.name} seem to show the same face"
    return ""
