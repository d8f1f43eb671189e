"""One frame's reading of a face: how to fuse several, and how to tell that a row has changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.geometry import SHAPE_BY_CELLS, Face, Shape
from cuberig.vision.colour.distance import chromaticity, colour_distances
from cuberig.vision.detect.detector import CubeDetection
from cuberig.vision.frame import Floats, ramp
from cuberig.vision.observation import lines, rotations

# On a face that is seen worse than this, a whole row may be misplaced.
_SURE_QUALITY = 0.35
# A fusion has the mean quality of its best so many readings.
_ENOUGH = 4
# Added to each channel, so that stray light on a face in shade is not taken for a new colour.
_FLARE = 10
# In stickers. It is added to any change, so that faces with little in common are not alike.
_DOUBT = 1 / 9


class Reading(NamedTuple):
    """A face's samples and their weights. `quality` is how squarely and sharply it was seen."""

    samples: Floats
    weights: Floats
    quality: float

    @classmethod
    def of(cls, cube: CubeDetection, face: Face) -> "Reading":
        found, n = cube.faces[face], face.number
        # In a video there is no need to trust a strip, or a cell that looks unlike a sticker.
        likeness = np.nan_to_num(cube.candidate.stickers[n]).ravel()
        weights = found.weights * ramp(likeness, -0.1, 0.6)
        quality = ramp(cube.pose.facing[n], 0.1, 0.8) * cube.candidate.clarity[n] ** 2
        return cls(found.samples, weights, float(quality))

    @property
    def shape(self) -> Shape:
        return SHAPE_BY_CELLS[len(self.samples)]

    def changes(self, other: "Reading", slack: float = 1) -> float:
        """About how many of the stickers differ, judging by those that both show."""
        shared = np.minimum(self.weights, other.weights)
        changed = shared @ _distances(self.samples, other.samples, slack)
        return float(len(shared) * (changed + _DOUBT) / (shared.sum() + 1e-3))

    def cast(self, other: "Reading") -> float:
        """How far the colours of most stickers have moved together."""
        change = chromaticity(self.samples + _FLARE) - chromaticity(other.samples + _FLARE)
        return float(np.linalg.norm(np.median(change, axis=0)))


def fused(readings: Sequence[Reading]) -> Reading:
    """A robust mean for each sticker, over the readings that agree with its weighted medoid."""
    samples, weights, qualities = (np.array(part) for part in zip(*readings, strict=True))
    # A face brightens and dims as it turns, so each reading is scaled to the best.
    levels = samples.max(axis=2) + 1
    samples = samples * np.median(levels[qualities.argmax()] / levels, axis=1)[:, None, None]
    votes = weights * qualities[:, None] + 1e-6
    # Axes: reading, other reading, cell.
    support = (1 - _distances(samples[:, None], samples[None])) * votes
    medoid = (support.sum(axis=1) * votes).argmax(axis=0)
    shares = support[medoid, :, np.arange(len(medoid))].T
    colours = (samples * shares[..., None]).sum(axis=0) / shares.sum(axis=0)[:, None]
    agreement = shares.sum(axis=0) / votes.sum(axis=0)
    trust = agreement * (shares * weights).sum(axis=0) / shares.sum(axis=0)
    return Reading(
        colours.clip(0, 255), trust, float(np.sort(qualities)[-_ENOUGH:].sum() / _ENOUGH)
    )


def shows_a_turn(before: Reading, after: Reading, is_same_face: bool) -> bool:
    """Whether one row of stickers has been replaced, and the others have not.

    Unless the pose says that it `is_same_face`, those rows must be varied enough to prove it.
    A 2x2's one row never is.
    """
    shape = after.shape
    if min(before.quality, after.quality) < _SURE_QUALITY or not (is_same_face or shape.centres):
        return False
    for cells in rotations(shape)[: 1 if is_same_face else 4]:
        old, new = before.samples[cells], after.samples
        is_sure = np.minimum(before.weights[cells], after.weights) > 0.7
        distances = _distances(old, new)
        is_kept, is_new = is_sure & (distances < 0.3), is_sure & (distances > 0.8)
        # Glare and fingers change stickers too, but only to paler colours.
        is_plain_change = (is_new & _is_vivid(old) & _is_vivid(new)).any()
        for line in lines(shape):
            if (
                (is_kept & ~line).sum() >= shape.cells - shape.size - is_same_face
                and not (is_new & ~line).any()
                and is_new.sum() + is_plain_change >= shape.size
                and (is_same_face or (not line[shape.centres[0]] and is_varied(new[~line])))
            ):
                return True
    return False


def newly_vivid(before: Reading, after: Reading) -> np.ndarray:
    """The cells that have surely taken another vivid colour, which no glare or finger gives."""
    distances = _distances(before.samples, after.samples)
    is_sure = (after.weights > 0.7) & (after.quality >= _SURE_QUALITY)
    return np.asarray(is_sure & (distances > 0.8) & _is_vivid(after.samples))


def _distances(one: Floats, other: Floats, slack: float = 1) -> Floats:
    return colour_distances(one + _FLARE, other + _FLARE, slack)


def _is_vivid(samples: Floats) -> np.ndarray:
    return np.asarray(samples.min(axis=1) < 0.35 * samples.max(axis=1))


def is_varied(samples: Floats) -> bool:
    first, second = np.triu_indices(len(samples), 1)
    return bool(colour_distances(samples[first], samples[second]).mean() > 0.65)
