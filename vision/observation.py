"""Face observations, which are the estimator's input, and adjacency constraints between them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.colours import Colour
from cuberig.solver.model.geometry import Face, rotated_face
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.detect.pose import FACE_AXES
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.frame import Floats, Frame

# The permutations of a face's cells under a mirror, and under each number of quarter turns.
MIRRORED_CELLS = [2, 1, 0, 5, 4, 3, 8, 7, 6]
ROTATIONS = np.array([rotated_face(quarters) for quarters in range(4)])
# Which cells are in each row, and then in each column.
LINES = np.concatenate([each == np.arange(3)[:, None] for each in divmod(np.arange(9), 3)])


class Adjacency(NamedTuple):
    """A constraint: this observation's `side` meets `other_side` of the one named `other`.

    Sides are numbered clockwise from the top, as the face lies in the frame.
    It is `certain` if both faces were in one frame, as is always so but in older saved scans.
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
    """An observation of each face in view. Raises `ScanError` if there is none."""
    return observations_of(find_cube(frame, name).faces, name)


def observations_of(faces: Mapping[Face, FaceDetection], name: str) -> list[FaceObservation]:
    """For the faces of one picture, named as `find_cube` names them."""
    front = "left" if Face.R in faces else "lower"
    places = {Face.U: "top", Face.R: "right", Face.F: front}
    names = {f: f"the {places[f]} face in {name}" if len(faces) > 1 else name for f in faces}
    return [
        FaceObservation(
            names[face],
            found.samples,
            found.weights,
            tuple(adjacency_of(face, other, names[other]) for other in list(faces)[:number]),
        )
        for number, (face, found) in enumerate(faces.items())
    ]


def adjacency_of(face: Face, other: Face, name: str) -> Adjacency:
    """How a face meets the `other`, which is called `name`, when both lie as on the net."""
    return Adjacency(_side_towards(face, other), name, _side_towards(other, face), True)


def _side_towards(face: Face, other: Face) -> int:
    across, down, _ = FACE_AXES[face.number] @ other.normal
    return int(np.argmax([-down, across, down, -across]))
