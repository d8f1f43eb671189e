"""Face observations, which are the estimator's input, and adjacency constraints between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.colours import Colour
from cuberig.solver.model.geometry import rotated_face
from cuberig.vision.detect.detector import FaceDetection, find_faces
from cuberig.vision.frame import Floats, Frame

# The sides of a face as it lies in the frame, clockwise.
TOP, RIGHT, BOTTOM, LEFT = range(4)
# The permutations of a face's cells under a mirror, and under each number of quarter turns.
MIRRORED_CELLS = [2, 1, 0, 5, 4, 3, 8, 7, 6]
ROTATIONS = np.array([rotated_face(quarters) for quarters in range(4)])


class Adjacency(NamedTuple):
    """A constraint: this observation's `side` meets `other_side` of the one named `other`.

    It is `certain` if both faces were in one frame, and not if it comes from optical flow.
    """

    side: int
    other: str
    other_side: int
    certain: bool


@dataclass(frozen=True, eq=False)
class FaceObservation:
    """One measurement of one face: nine RGB samples, row by row, and a name for messages.

    `weights` is each sample's reliability, from 0 to 1. `overrides` are the user's colours, by
    cell. An observation of a later `batch` may supersede one of the same face.
    """

    name: str
    samples: Floats
    weights: Floats = field(default_factory=lambda: np.ones(9))
    adjacencies: tuple[Adjacency, ...] = ()
    overrides: Mapping[int, Colour] = field(default_factory=dict)
    batch: int = 0

    def hiding(self, cells: Iterable[int]) -> "FaceObservation":
        return replace(self, weights=np.where(np.isin(range(9), list(cells)), 0, self.weights))

    def mirrored(self) -> "FaceObservation":
        return replace(
            self,
            samples=self.samples[MIRRORED_CELLS],
            weights=self.weights[MIRRORED_CELLS],
            adjacencies=tuple(
                adjacency._replace(side=-adjacency.side % 4, other_side=-adjacency.other_side % 4)
                for adjacency in self.adjacencies
            ),
            overrides={MIRRORED_CELLS[cell]: colour for cell, colour in self.overrides.items()},
        )


def observe(frame: Frame, name: str) -> list[FaceObservation]:
    """The observations of one face, or of a corner's three. Raises `ScanError` if there is none."""
    return observations_of(find_faces(frame, name), name)


def observations_of(faces: Sequence[FaceDetection], name: str) -> list[FaceObservation]:
    if len(faces) == 1:
        return [FaceObservation(name, faces[0].samples, faces[0].weights)]
    names = top, right, _ = [f"the {side} face in {name}" for side in ("top", "right", "left")]
    by_face = (
        (),
        (Adjacency(TOP, top, RIGHT, True),),
        (Adjacency(TOP, top, BOTTOM, True), Adjacency(RIGHT, right, LEFT, True)),
    )
    return [
        FaceObservation(face_name, face.samples, face.weights, adjacencies)
        for face_name, face, adjacencies in zip(names, faces, by_face, strict=True)
    ]
