"""Face observations, which are the estimator's input, and adjacency constraints between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.geometry import SHAPE_BY_CELLS, Face, Shape
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.detect.pose import FACE_AXES
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.frame import Floats, Frame, Indices


def mirrored_cells(shape: Shape) -> list[int]:
    """The permutation of a face's cells under a mirror."""
    return [row + n for row in range(0, shape.cells, shape.size) for n in range(shape.size)[::-1]]


@cache
def rotations(shape: Shape) -> Indices:
    """The permutation of a face's cells under each number of quarter turns."""
    return np.array([shape.rotated_face(quarters) for quarters in range(4)])


@cache
def lines(shape: Shape) -> NDArray[np.bool_]:
    """Which cells are in each row, and then in each column."""
    places = divmod(np.arange(shape.cells), shape.size)
    return np.concatenate([each == np.arange(shape.size)[:, None] for each in places])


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
    """One measurement of one face: an RGB sample of each cell, row by row, and a name for messages.

    `weights` is each sample's reliability, from 0 to 1, and by default 1. `overrides` are the
    user's colours, by cell. An observation of a later `batch` may supersede one of the same face.
    """

    name: str
    samples: Floats
    weights: Floats = field(default_factory=lambda: np.ones(0))
    adjacencies: tuple[Adjacency, ...] = ()
    overrides: Mapping[int, Colour] = field(default_factory=dict)
    batch: int = 0

    def __post_init__(self) -> None:
        if not len(self.weights):
            object.__setattr__(self, "weights", np.ones(len(self.samples)))

    @property
    def shape(self) -> Shape:
        return SHAPE_BY_CELLS[len(self.samples)]

    def hiding(self, cells: Iterable[int]) -> "FaceObservation":
        is_hidden = np.isin(range(len(self.weights)), list(cells))
        return replace(self, weights=np.where(is_hidden, 0, self.weights))

    def mirrored(self) -> "FaceObservation":
        cells = mirrored_cells(self.shape)
        return replace(
            self,
            samples=self.samples[cells],
            weights=self.weights[cells],
            adjacencies=tuple(
                adjacency._replace(side=-adjacency.side % 4, other_side=-adjacency.other_side % 4)
                for adjacency in self.adjacencies
            ),
            overrides={cells[cell]: colour for cell, colour in self.overrides.items()},
        )


def mixed_sizes(observations: Sequence[FaceObservation]) -> ScanError | None:
    """The refusal of faces that are not all of one size."""
    for other in observations:
        if other.shape != (first := observations[0]).shape:
            cause = (
                f"A scan is of one cube, but {first.name} is of a {first.shape.name} "
                f"and {other.name} is of a {other.shape.name}."
            )
            return ScanError("mixed-sizes", cause, hint="Scan each cube on its own.")
    return None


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
