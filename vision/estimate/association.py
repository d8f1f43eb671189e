"""Data association: which observations show the same face, and in which rotation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from cuberig.vision.estimate.assembly import ROTATIONS, Indices
from cuberig.vision.frame import Floats
from cuberig.vision.observation import FaceObservation

# Two observations match if less than this fraction of their stickers differ. The second gate
# applies when their centres are alike, and allows for glare.
_GATE, _GLARE_GATE = 0.3, 0.5
# Only the centres are sure to differ between two faces.
_CELL_WEIGHTS = np.array([1, 1, 1, 1, 3, 1, 1, 1, 1])
# In log RGB: the largest white-balance shift, the least distance between two colours, the largest
# between two samples of one centre, and a vivid cube's mean distance from grey.
_MAX_CAST, _COLOUR_SEPARATION, _CENTRE_GATE, _TYPICAL_CHROMA = 0.1, 0.35, 0.08, 0.7


class Grouping(NamedTuple):
    """An association: cell c of observation n shows `landmarks[n, c]`, or 9 * face + its cell.

    Faces are numbered as they first appear, and lie as in their last observation, `latest[face]`.
    `current[n]` is whether observation n has the same pattern as that one.
    """

    landmarks: Indices
    latest: list[int]
    current: list[bool]

    @property
    def faces(self) -> Indices:
        return self.landmarks[:, 4] // 9


def colour_distances(one: Floats, other: Floats, contrast: float = 1) -> Floats:
    """Cell-wise distances between two faces, 0 (alike) to 1, discounting a change of light."""
    chroma = (_chromaticity(one) - _chromaticity(other)) / contrast
    chroma -= np.median(chroma, axis=-2, keepdims=True).clip(-_MAX_CAST, _MAX_CAST)
    brightness = (_log_rgb(one) - _log_rgb(other)).mean(axis=-1)
    brightness -= np.median(brightness, axis=-1, keepdims=True)
    distances = np.hypot(np.linalg.norm(chroma, axis=-1), brightness / 3)
    return np.asarray(np.minimum(distances / _COLOUR_SEPARATION, 1) ** 2)


def _chromaticity(samples: Floats) -> Floats:
    logs = _log_rgb(samples)
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True))


def _log_rgb(samples: Floats) -> Floats:
    # The offset keeps noise in a dark channel from counting as colour.
    return np.asarray(np.log(samples + 0.2 * samples.max(axis=-1, keepdims=True) + 2))


def group_views(observations: Sequence[FaceObservation], fewest: int = 1) -> Grouping:
    """Cluster observations by average linkage into at most six faces, and at least `fewest`.

    Observations with different patterns are taken for one face if their centres are alike.
    """
    samples = np.array([obs.samples for obs in observations])
    weights = np.array([obs.weights for obs in observations])
    chroma = _chromaticity(samples)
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
            if len(groups) <= fewest or (len(groups) <= 6 and distance > 1 + _CENTRE_GATE):
                break
            groups[number] = sorted(groups.pop(int(one)) + groups.pop(int(other)))

    landmarks, current = np.zeros((len(observations), 9), np.intp), [False] * len(observations)
    in_order = sorted(groups.values())
    for face, members in enumerate(in_order):
        for member in members:
            landmarks[member, ROTATIONS[turns[members[-1], member]]] = 9 * face + np.arange(9)
            current[member] = bool(same[members[-1], member])
    return Grouping(landmarks, [members[-1] for members in in_order], current)
