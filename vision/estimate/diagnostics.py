"""Describe a scan in terms of the faces that the user showed: what is in doubt or missing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.common.errors import ScanError
from cuberig.common.words import listed
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.geometry import CENTRES
from cuberig.vision.colour.prior import classify_single_face
from cuberig.vision.estimate.assembly import Indices
from cuberig.vision.estimate.association import Grouping
from cuberig.vision.estimate.hypotheses import Observations
from cuberig.vision.estimate.result import Origin, ScanResult, ScanStatus, SeenFace, laid_by_centres
from cuberig.vision.observation import FaceObservation


class Report(NamedTuple):
    """`painted` (numbers in `WESTERN_SCHEME`) and `marked` are by place.

    `sources` is the place of each sticker, if the faces could be assembled.
    """

    sightings: Observations
    painted: Indices
    marked: NDArray[np.bool_]
    sources: Indices | None

    @property
    def stickers(self) -> tuple[int, ...]:
        """The marked places, as numbered on the net."""
        origins = self._origins()
        marked = {at for place, at in self._origin_of_place().items() if self.marked[place]}
        return tuple(sticker for sticker, at in enumerate(origins) if at in marked)

    def where(self) -> str:
        named = [
            f"{face.name} ({_cells_in_words(face.doubtful)})"
            for face in self._faces()
            if face.doubtful
        ]
        return listed(named) or "places that were not in view"

    def refusal(self, code: str, message: str) -> ScanStatus:
        return self.findings(ScanError(code, message, self.stickers))

    def findings(self, outcome: ScanResult | ScanError) -> ScanStatus:
        return ScanStatus(self._faces(), self._origins(), outcome)

    def _last_views(self) -> list[int]:
        """For each face, in the order that they first appear, the number of its last view."""
        places = self.sightings.places.tolist()
        return list({frozenset(nine): number for number, nine in enumerate(places)}.values())

    def _faces(self) -> tuple[SeenFace, ...]:
        views, places = self.sightings.views, self.sightings.places
        return tuple(
            SeenFace(
                views[number].name,
                tuple(WESTERN_SCHEME[colour] for colour in self.painted[places[number]]),
                tuple(np.flatnonzero(self.marked[places[number]]).tolist()),
            )
            for number in self._last_views()
        )

    def _origin_of_place(self) -> dict[int, Origin]:
        return {
            place: Origin(face, cell)
            for face, number in enumerate(self._last_views())
            for cell, place in enumerate(self.sightings.places[number].tolist())
        }

    def _origins(self) -> tuple[Origin | None, ...]:
        sources = np.arange(54) if self.sightings.in_place else self.sources
        if sources is None:
            return laid_by_centres(self._faces())
        return tuple(map(self._origin_of_place().get, sources.tolist()))


def _cells_in_words(cells: tuple[int, ...]) -> str:
    if len(cells) > 4:
        return f"{len(cells)} stickers"
    return "; ".join(f"row {cell // 3 + 1}, column {cell % 3 + 1}" for cell in cells)


def missing_faces(views: Sequence[FaceObservation], grouping: Grouping | None) -> ScanStatus:
    """The colours are guesses: there is too little yet to fit a palette to."""
    if grouping is None:
        nothing = ScanError("missing-faces", "No face has been seen. Show any face of the cube.")
        return ScanStatus((), laid_by_centres(()), nothing)
    colours = [
        colour for last in grouping.latest for colour in classify_single_face(views[last].samples)
    ]
    for view, places, current in zip(views, grouping.places, grouping.current, strict=True):
        for cell, colour in view.fixes.items() if current else ():
            colours[places[cell]] = colour
    faces = tuple(
        SeenFace(views[last].name, tuple(colours[9 * face : 9 * face + 9]))
        for face, last in enumerate(grouping.latest)
    )
    origins = laid_by_centres(faces)
    lacking = [
        colour for colour, at in zip(WESTERN_SCHEME, CENTRES, strict=True) if not origins[at]
    ]
    return ScanStatus(
        faces,
        origins,
        ScanError(
            "missing-faces",
            f"{len(faces)} of the 6 faces {'has' if len(faces) == 1 else 'have'} been seen"
            f"{_repeat(views, grouping)}. Show the "
            f"{listed(lacking)} {'centre' if len(lacking) == 1 else 'centres'}.",
        ),
    )


def _repeat(views: Sequence[FaceObservation], grouping: Grouping) -> str:
    """Repeats are worth a word only among photos that were given together."""
    for view, face in zip(views, grouping.faces, strict=True):
        last = views[grouping.latest[face]]
        if view is not last and view.batch == last.batch:
            return f": {view.name} and {last.name} seem to show the same face"
    return ""
