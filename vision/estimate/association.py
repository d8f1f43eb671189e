"""Data association: which observations show the same face, and in which rotation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from cuberig.solver.model.colours import Colour, Scheme
from cuberig.vision.colour.distance import chromaticity, colour_distances
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import ROTATIONS, FaceObservation

# Two observations match if less than this fraction of their stickers differ. The second gate
# applies when their centres are alike, and allows for glare.
_GATE, _GLARE_GATE = 0.3, 0.5
# Only the centres are sure to differ between two faces.
_CELL_WEIGHTS = np.array([1, 1, 1, 1, 3, 1, 1, 1, 1])
# In log RGB: the largest distance between two samples of one centre, and a vivid cube's mean
# distance from grey.
_CENTRE_GATE, _TYPICAL_CHROMA = 0.08, 0.7


@dataclass(frozen=True)
class Association:
    """Associated observations: cell c of observation n shows `landmarks[n, c]`.

    With `known_layout`, landmarks are facelets. Otherwise each run of nine is a face, in any order
    and rotation. `scheme` gives the colours of centres that cannot be seen.
    """

    observations: Sequence[FaceObservation]
    landmarks: Indices
    known_layout: bool = False
    scheme: Scheme | None = None

    @property
    def faces(self) -> Indices:
        """The face that each observation shows."""
        return self.landmarks[:, 4] // 9

    @cached_property
    def latest(self) -> list[int]:
        """The index of each face's last observation, in the order that the faces first appear."""
        return list({frozenset(nine): n for n, nine in enumerate(self.landmarks.tolist())}.values())

    @cached_property
    def samples(self) -> Floats:
        return np.array([obs.samples for obs in self.observations])

    @cached_property
    def overrides(self) -> dict[int, Colour]:
        return {
            int(landmarks[cell]): colour
            for obs, landmarks in zip(self.observations, self.landmarks, strict=True)
            for cell, colour in obs.overrides.items()
        }

    @cached_property
    def weights(self) -> Floats:
        """Each sample's weight, or 0 where the user has overridden its colour."""
        measured = np.array([obs.weights for obs in self.observations])
        return np.where(np.isin(self.landmarks, list(self.overrides)), 0, measured)

    @cached_property
    def visible(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(54), [*self.landmarks[self.weights > 0], *self.overrides])


def associate(observations: Sequence[FaceObservation], min_faces: int = 1) -> Association:
    """Cluster observations by average linkage into at most six faces, and at least `min_faces`.

    Faces are numbered as they first appear, and lie as in their last observation. An earlier one
    with a like centre but another pattern is taken for the same face, and loses its overrides.
    """
    samples = np.array([obs.samples for obs in observations])
    weights = np.array([obs.weights for obs in observations])
    chroma = chromaticity(samples)
    # Haze brings all the colours closer together.
    contrast = float(np.clip(np.linalg.norm(chroma, axis=2).mean() / _TYPICAL_CHROMA, 0.4, 1))
    # Axes: first observation, second observation, the second's rotation, cell.
    by_cell = colour_distances(samples[:, None, None], samples[None][:, :, ROTATIONS], contrast)
    pair_weights = _CELL_WEIGHTS * (
        np.minimum(weights[:, None, None], weights[:, ROTATIONS]) + 0.05
    )
    by_rotation = (by_cell * pair_weights).sum(axis=3) / pair_weights.sum(axis=3)
    mismatch, turns = by_rotation.min(axis=2), by_rotation.argmin(axis=2)
    same = mismatch < np.where(by_cell[:, :, 0, 4] < 0.3, _GLARE_GATE, _GATE)

    groups = {number: [number] for number in range(len(observations))}
    if len(observations) > 1:
        centre_distances = np.linalg.norm(chroma[:, None, 4] - chroma[:, 4], axis=2) / contrast
        distances = np.where(same, mismatch, 1 + centre_distances)
        merges = linkage(squareform(distances, checks=False), "average")
        for number, (one, other, distance, _) in enumerate(merges, len(observations)):
            if len(groups) <= min_faces or (len(groups) <= 6 and distance > 1 + _CENTRE_GATE):
                break
            groups[number] = sorted(groups.pop(int(one)) + groups.pop(int(other)))

    landmarks, kept = np.zeros((len(observations), 9), np.intp), list(observations)
    for face, members in enumerate(sorted(groups.values())):
        for member in members:
            landmarks[member, ROTATIONS[turns[members[-1], member]]] = 9 * face + np.arange(9)
            if not same[members[-1], member]:
                kept[member] = replace(kept[member], overrides={})
    return Association(kept, landmarks)
