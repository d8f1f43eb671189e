"""Find the motor shafts that were sampled as stickers.

A shaft sits within the face's outline, so one picture cannot tell it from a centre with a logo. A
scan can, since a cube's centres all differ and its shafts do not.
"""

from collections.abc import Sequence

import numpy as np

from cuberig.vision.colour.distance import chromaticity
from cuberig.vision.colour.model import ColourModel
from cuberig.vision.estimate.association import Association
from cuberig.vision.observation import FaceObservation

# The least weight of a sample with nothing in the way.
_CLEAR = 0.95
# How far a rod's colour may be from its coupling's, in log RGB.
_ROD_CHROMA = 0.3


def has_covered_centres(patterns: Association, model: ColourModel) -> bool:
    """Whether most centres are of one colour or, when there are six, most are unclear."""
    if not patterns.shape.centres:
        return False
    weights = patterns.weights[patterns.latest, 4]
    components = model.costs[patterns.latest, 4].argmin(axis=1)[weights > 0]
    alike = np.bincount(components, minlength=1).max()
    unclear = np.count_nonzero((weights > 0) & (weights < _CLEAR)) if len(weights) == 6 else 0
    return bool(max(alike, unclear) > max(len(components) / 2, 2))


def without_shafts(observations: Sequence[FaceObservation]) -> list[FaceObservation]:
    """With every centre hidden, and each unclear sample of their colour, which is of a rod."""
    centres = np.array([obs.samples[4] for obs in observations if obs.weights[4] > 0])
    shaft = np.median(chromaticity(centres), axis=0)
    kept = []
    for obs in observations:
        is_alike = np.linalg.norm(chromaticity(obs.samples) - shaft, axis=1) < _ROD_CHROMA
        kept.append(obs.hiding([4, *np.flatnonzero(is_alike & (obs.weights < _CLEAR))]))
    return kept
