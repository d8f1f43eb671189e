"""Work out which views show the same face, and which way round."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from cuberig.vision.estimate.assembly import ROTATIONS, Indices
from cuberig.vision.frame import Floats
from cuberig.vision.observation import FaceObservation

# Two views are of one face if less than this share of their stickers differ; or, when the centres
# are alike, the second share, which allows for glare.
_SAME, _SAME_WITH_GLARE = 0.3, 0.5
# Only the centres are sure to differ between two faces.
_CELL_WEIGHTS = np.array([1, 1, 1, 1, 3, 1, 1, 1, 1])
# In natural logs: the most that white balance may shift, the least that two colours differ, the
# most that one centre does, and how far from grey a vivid cube's stickers are.
_CAST, _OTHER_COLOUR, _ONE_CENTRE, _VIVID = 0.1, 0.35, 0.08, 0.7


class Grouping(NamedTuple):
    """Cell c of view v shows the place `places[v, c]`, which is 9 times its face plus its cell.

    Faces are numbered as they first appear, and lie as in their last view, `latest[face]`.
    `current[v]` is whether view v has the same pattern as that last one.
    """

    places: Indices
    latest: list[int]
    current: list[bool]

    @property
    def faces(self) -> Indices:
        return self.places[:, 4] // 9


def sticker_differences(one: Floats, other: Floats, contrast: float = 1) -> Floats:
    """For two sets of nine samples in different light: 0 where alike, up to 1 for other colours."""
    tints = (_tints(one) - _tints(other)) / contrast
    tints -= np.median(tints, axis=-2, keepdims=True).clip(-_CAST, _CAST)
    shades = (_logs(one) - _logs(other)).mean(axis=-1)
    shades -= np.median(shades, axis=-1, keepdims=True)
    apart = np.hypot(np.linalg.norm(tints, axis=-1), shades / 3)
    return np.asarray(np.minimum(apart / _OTHER_COLOUR, 1) ** 2)


def _tints(samples: Floats) -> Floats:
    logs = _logs(samples)
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True))


def _logs(samples: Floats) -> Floats:
    # The offset keeps noise in a dark channel from counting as colour.
    return np.asarray(np.log(samples + 0.2 * samples.max(axis=-1, keepdims=True) + 2))


def group_views(views: Sequence[FaceObservation], fewest: int = 1) -> Grouping:
    """Sort views into at most six faces, and into `fewest` even if some look alike.

    Views with different patterns are taken for one face if their centres are alike.
    """
    samples = np.array([view.samples for view in views])
    clarity = np.array([view.clarity for view in views])
    tints = _tints(samples)
    # Haze brings all the colours closer together.
    contrast = float(np.clip(np.linalg.norm(tints, axis=2).mean() / _VIVID, 0.4, 1))
    # By first view, second view, the second's rotation, and cell.
    gaps = sticker_differences(samples[:, None, None], samples[None][:, :, ROTATIONS], contrast)
    weights = _CELL_WEIGHTS * (np.minimum(clarity[:, None, None], clarity[:, ROTATIONS]) + 0.05)
    shares = (gaps * weights).sum(axis=3) / weights.sum(axis=3)
    differences, turns = shares.min(axis=2), shares.argmin(axis=2)
    same = differences < np.where(gaps[:, :, 0, 4] < 0.3, _SAME_WITH_GLARE, _SAME)

    groups = {number: [number] for number in range(len(views))}
    if len(views) > 1:
        centre_gaps = np.linalg.norm(tints[:, None, 4] - tints[:, 4], axis=2) / contrast
        apart = np.where(same, differences, 1 + centre_gaps)
        merges = linkage(squareform(apart, checks=False), "average")
        for number, (one, other, distance, _) in enumerate(merges, len(views)):
            if len(groups) <= fewest or (len(groups) <= 6 and distance > 1 + _ONE_CENTRE):
                break
            groups[number] = sorted(groups.pop(int(one)) + groups.pop(int(other)))

    places, current = np.zeros((len(views), 9), np.intp), [False] * len(views)
    in_order = sorted(groups.values())
    for face, members in enumerate(in_order):
        for member in members:
            places[member, ROTATIONS[turns[members[-1], member]]] = 9 * face + np.arange(9)
            current[member] = bool(same[members[-1], member])
    return Grouping(places, [members[-1] for members in in_order], current)
