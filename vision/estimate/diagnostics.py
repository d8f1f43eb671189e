"""Describe doubtful stickers and spoilt pictures in terms of the faces that the user showed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.common.errors import Hint, ScanError
from cuberig.common.words import listed
from cuberig.solver.model.colours import (
    ORANGE,
    PURPLE_OR_PINK,
    RED,
    WESTERN_SCHEME,
    WHITE,
    YELLOW,
    Colour,
)
from cuberig.vision.colour.model import CLIPPED_LEVEL, ColourModel
from cuberig.vision.colour.provisional import UNKNOWN, colours_of
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.result import Origin, ScanResult, ScanStatus, SeenFace, marked_facelets
from cuberig.vision.frame import Indices

_CONFUSED_WITH = {RED: ORANGE, ORANGE: RED, WHITE: YELLOW, YELLOW: WHITE, PURPLE_OR_PINK: RED}
# A face is overexposed if this many stickers clip in two channels, and too dark below this level.
_OVEREXPOSED_STICKERS, _DARK_LEVEL = 3, 50
# Glare takes a sticker at least this far towards white.
_GLARE_WHITENING = 0.25


class Diagnostics(NamedTuple):
    """A label for each landmark, and which are `marked` as doubtful.

    `landmark_of` maps facelets to landmarks, and is None if the faces could not be assembled.
    With `infers_hidden`, the labels of hidden landmarks follow from their pieces.
    """

    data: Association
    labels: Indices
    marked: NDArray[np.bool_]
    landmark_of: Indices | None
    infers_hidden: bool = False

    @property
    def stickers(self) -> tuple[int, ...]:
        """The facelets of the marked landmarks."""
        return marked_facelets(self.faces, self.origins)

    def where(self) -> str:
        faces, size = [face for face in self.faces if face.doubtful], self.data.shape.size
        named = [f"{face.name} ({_cells_in_words(face.doubtful, size)})" for face in faces]
        return listed(named) or "places that were not in view"

    def faults(self, model: ColourModel, components: Indices) -> str:
        """Sentences on the bad light of faces with marks, or of any face if none has them.

        `components` is each landmark's, as near as is known.
        """
        data = self.data
        in_view, marked = data.weights > 0, self.marked[data.landmarks]
        suspect = in_view.any(axis=1) & (marked.any(axis=1) | ~marked.any())
        samples = np.where(in_view[..., None], data.samples, 0)
        clipped = ((samples >= CLIPPED_LEVEL).sum(axis=2) >= 2).sum(axis=1)
        whitened = model.whitening(components[data.landmarks]) > _GLARE_WHITENING
        sentences = []
        for wording, is_so in (
            ("Overexposed:", clipped >= _OVEREXPOSED_STICKERS),
            ("Too dark:", samples.max(axis=(1, 2)) < _DARK_LEVEL),
            ("Probably glare:", (whitened & marked & in_view).any(axis=1)),
        ):
            if names := [data.observations[int(n)].name for n in np.flatnonzero(is_so & suspect)]:
                sentences.append(f" {wording} {listed(names)}.")
            suspect &= ~is_so
        return "".join(sentences)

    def refusal(self, code: str, cause: str, *, hint: Hint) -> ScanStatus:
        return self.status(ScanError(code, cause, self.stickers, hint=hint))

    def status(self, outcome: ScanResult | ScanError) -> ScanStatus:
        if isinstance(outcome, ScanResult):
            outcome = replace(outcome, faces=self.faces)
        return ScanStatus(self.faces, self.origins, outcome)

    @property
    def faces(self) -> tuple[SeenFace, ...]:
        landmarks, visible = self.data.landmarks, self.data.visible
        labels = np.where(visible | self.infers_hidden, self.labels, UNKNOWN)
        return tuple(
            SeenFace(
                self.data.observations[n].name,
                colours_of(labels[landmarks[n]]),
                tuple(np.flatnonzero(self.marked[landmarks[n]]).tolist()),
                tuple(np.flatnonzero(~visible[landmarks[n]]).tolist()),
            )
            for n in self.data.latest
        )

    @property
    def origins(self) -> tuple[Origin | None, ...]:
        shape = self.data.shape
        landmark_of = None if self.data.known_layout else self.landmark_of
        if landmark_of is None and shape.centres and not self.data.known_layout:
            return _provisional_net([face.colours[4] for face in self.faces])
        if landmark_of is None:
            # A 2x2's loose faces fill the net in the order that they were shown.
            landmark_of = np.arange(shape.count)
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


def _cells_in_words(cells: tuple[int, ...], size: int) -> str:
    if len(cells) > 4:
        return f"{len(cells)} stickers"
    return "; ".join(f"row {cell // size + 1}, column {cell % size + 1}" for cell in cells)
