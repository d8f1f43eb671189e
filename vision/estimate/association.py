"""Data association: which observations show the same face, and in which rotation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from cuberig.solver.model.colours import Colour, Scheme
from cuberig.solver.model.geometry import Shape
from cuberig.vision.colour.distance import chromaticity, colour_distances
from cuberig.vision.colour.model import ColourModel, Measurements
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import FaceObservation, rotations

# Two observations match if less than this fraction of their stickers differ.
_GATE = 0.3
# Only the centres are sure to differ between two faces.
_CENTRE_WEIGHT = 3
# A rotation is ruled out if this many stickers differ, beyond what the best one's noise explains.
_ROTATION_TIE = 0.7
# A vivid cube's mean distance from grey, in log RGB.
_TYPICAL_CHROMA = 0.7
# Red passes for orange, so a match of two such faces is this much less sure than it looks.
_WARM_DOUBT = 0.2
# Under a colour model, two samples differ if giving them one colour costs this much.
_DIFFERENT_NLL = 7
# Centres this far apart, in log RGB, are of two faces.
_CENTRE_GAP = 0.5
# So far that no average over a cluster brings it within reach.
_CANNOT_LINK = 1e6


class Border(NamedTuple):
    """Side `side` of observation `number` meets `other_side` of observation `other`."""

    number: int
    side: int
    other: int
    other_side: int
    certain: bool


@dataclass(frozen=True)
class Association:
    """Associated observations: cell c of observation n shows `landmarks[n, c]`.

    With `known_layout`, landmarks are facelets. Otherwise each run of them is a face, in any order
    and rotation. `scheme` gives the colours of centres that cannot be seen. `turns` has, for a
    repeat of a face, each number of quarter turns clockwise that may lay it on that face's run.
    """

    observations: Sequence[FaceObservation]
    landmarks: Indices
    known_layout: bool = False
    scheme: Scheme | None = None
    turns: Mapping[int, Sequence[int]] = field(default_factory=dict)

    @property
    def shape(self) -> Shape:
        return self.observations[0].shape

    @cached_property
    def is_centre(self) -> NDArray[np.bool_]:
        """For each landmark."""
        return np.isin(np.arange(self.shape.count), self.shape.centres)

    @property
    def faces(self) -> Indices:
        """The face that each observation shows."""
        return self.landmarks[:, self.shape.cells // 2] // self.shape.cells

    @cached_property
    def latest(self) -> list[int]:
        """The index of each face's last observation, in the order that the faces first appear."""
        return list({frozenset(face): n for n, face in enumerate(self.landmarks.tolist())}.values())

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
    def clearness(self) -> Floats:
        """The greatest weight of each landmark's samples."""
        greatest = np.zeros(self.shape.count)
        np.maximum.at(greatest, self.landmarks, self.weights)
        return greatest

    @cached_property
    def visible(self) -> NDArray[np.bool_]:
        seen = [*self.landmarks[self.weights > 0], *self.overrides]
        return np.isin(np.arange(self.shape.count), seen)

    @cached_property
    def borders(self) -> list[Border]:
        return _borders(self.observations)

    @cached_property
    def pictures(self) -> Indices:
        """A number for each observation, shared by those that were seen side by side."""
        return np.asarray(connected_components(_side_by_side(self.observations))[1], np.intp)

    @cached_property
    def measurements(self) -> Measurements:
        return Measurements.of(self.samples, self.weights, self.pictures)


def _borders(observations: Sequence[FaceObservation]) -> list[Border]:
    """Each adjacency from both its ends, unless one is gone or wholly hidden."""
    number_of = {obs.name: n for n, obs in enumerate(observations) if obs.weights.any()}
    return [
        border
        for n in number_of.values()
        for side, name, other_side, certain in observations[n].adjacencies
        if (other := number_of.get(name, n)) != n
        for border in (
            Border(n, side, other, other_side, certain),
            Border(other, other_side, n, side, certain),
        )
    ]


def _side_by_side(observations: Sequence[FaceObservation]) -> NDArray[np.bool_]:
    linked = np.zeros((len(observations),) * 2, bool)
    for border in _borders(observations):
        linked[border.number, border.other] |= border.certain
    return linked


class _Comparison(NamedTuple):
    """Every pair of observations. `differing` counts stickers, for each turn of the second."""

    differing: Floats
    same: NDArray[np.bool_]
    distances: Floats


def _compare(observations: Sequence[FaceObservation], model: ColourModel | None) -> _Comparison:
    samples = np.array([obs.samples for obs in observations])
    weights = np.array([obs.weights for obs in observations])
    chroma, shape = chromaticity(samples), observations[0].shape
    turned, is_centre = rotations(shape), np.isin(range(shape.cells), shape.centres)
    # Haze brings all the colours closer together.
    vividness = np.linalg.norm(chroma[weights > 0], axis=1).mean() if weights.any() else 0
    contrast = float(np.clip(vividness / _TYPICAL_CHROMA, 0.4, 1))
    # Axes: first observation, second observation, the second's rotation, cell.
    shared = np.minimum(weights[:, None, None], weights[:, turned])
    shared = shared * np.where(is_centre, _CENTRE_WEIGHT, 1)
    if model is None:
        by_cell = colour_distances(samples[:, None, None], samples[:, turned], contrast, shared)
    else:
        costs = model.costs - model.costs.min(axis=2, keepdims=True)
        as_one = (costs[:, None, None] + costs[:, turned]).min(axis=4)
        by_cell = np.minimum(as_one / _DIFFERENT_NLL, 1)
    differing = (by_cell * shared).sum(axis=3)
    # Half a sticker's worth of doubt, so that faces with little in view do not match by default.
    mismatch = ((differing + 0.4) / (shared.sum(axis=3) + 0.5)).min(axis=2)

    centres_seen, adjacent = shared[:, :, 0, is_centre].any(axis=2), _side_by_side(observations)
    same = (mismatch < _GATE) & ~adjacent
    centres = chroma[:, shape.cells // 2]
    centre_distances = np.linalg.norm(centres[:, None] - centres, axis=2) / contrast
    is_warm = centres_seen & (centres[:, 0] - centres[:, 1:].max(axis=1) > 0.3 * contrast)
    apart = 1 + np.where(centres_seen, centre_distances, mismatch)
    distances = np.where(same, mismatch + _WARM_DOUBT * (is_warm & is_warm.T), apart)
    same |= np.eye(len(observations), dtype=bool)
    return _Comparison(differing, same, np.where(adjacent, _CANNOT_LINK, distances))


def associate(
    observations: Sequence[FaceObservation],
    min_faces: int | None = None,
    model: ColourModel | None = None,
) -> Association:
    """Cluster observations by average linkage, into `min_faces` or else one face for each pattern.

    There are at most six. Faces are numbered as they first appear, and lie as in their last
    observation. If they are fewer than the patterns, those with like centres are one face.
    A `model` that was fitted to the observations sees through greater changes of light.
    """
    comparison = _compare(observations, model)
    return _aligned(observations, _groups(comparison, min_faces), comparison)


def other_associations(
    observations: Sequence[FaceObservation], model: ColourModel
) -> Iterator[Association]:
    """The ways to make six faces of the patterns, where no centres say which to split or join.

    Two faces may have one pattern, and a face that was misread and shown again has two. The
    likeliest to join come first: those of different batches, and then the most alike.
    """
    comparison = _compare(observations, model)
    groups = _groups(comparison, None, most=7)

    def unlikeliness(pair: tuple[list[int], list[int]]) -> tuple[bool, float]:
        one, other = (observations[group[-1]].batch for group in pair)
        return one == other, comparison.distances[np.ix_(*pair)].mean()

    for pair in sorted(combinations(groups, 2), key=unlikeliness) if len(groups) > 6 else ():
        if comparison.distances[np.ix_(*pair)].max() < _CANNOT_LINK:
            rest = [group for group in groups if group not in pair]
            yield _aligned(observations, [*rest, sorted(pair[0] + pair[1])], comparison)
    for split in combinations_with_replacement(range(len(groups)), max(6 - len(groups), 0)):
        if len(groups) <= 6 and all(split.count(n) < len(groups[n]) for n in split):
            parts = [(group, split.count(n) + 1) for n, group in enumerate(groups)]
            faces = [group[first::count] for group, count in parts for first in range(count)]
            yield _aligned(observations, faces, comparison)


def _groups(comparison: _Comparison, min_faces: int | None, most: int = 6) -> list[list[int]]:
    groups = {number: [number] for number in range(len(comparison.same))}
    if len(groups) > 1:
        merges = linkage(squareform(comparison.distances, checks=False), "average")
        for number, (one, other, distance, _) in enumerate(merges, len(groups)):
            is_distinct = distance >= 1 + (_CENTRE_GAP if min_faces else 0)
            if len(groups) <= (most if is_distinct else min_faces or 1):
                break
            groups[number] = sorted(groups.pop(int(one)) + groups.pop(int(other)))
    return list(groups.values())


def _aligned(
    observations: Sequence[FaceObservation], groups: list[list[int]], comparison: _Comparison
) -> Association:
    """Lay each observation on the one that shows most of its face as it now is."""
    shape, kept, turns = observations[0].shape, list(observations), {}
    landmarks, turned = np.zeros((len(kept), shape.cells), np.intp), rotations(shape)
    for face, members in enumerate(sorted(groups)):
        current = [member for member in members if comparison.same[members[-1], member]]
        anchor = max(reversed(current), key=lambda n: np.count_nonzero(observations[n].weights))
        differing = comparison.differing[anchor]
        # The face's landmarks lie as in its last observation.
        offset = 0 if anchor == members[-1] else int(differing[members[-1]].argmin())
        for member in members:
            ties = np.flatnonzero(differing[member] < 3 * differing[member].min() + _ROTATION_TIE)
            best = 0 if member == anchor else int(differing[member].argmin())
            landmarks[member, turned[best - offset]] = shape.cells * face + np.arange(shape.cells)
            turns[member] = [(t - offset) % 4 for t in ([0] if member == anchor else ties.tolist())]
            if len(turns[member]) > 1 or not shape.centres:
                # Unless its face and rotation are sure, it can confirm the anchor but fill no gap.
                gaps = turned[best][observations[anchor].weights == 0]
                kept[member] = kept[member].hiding(np.setdiff1d(gaps, shape.centres))
            if member not in current:
                kept[member] = replace(kept[member], overrides={})
    return Association(kept, landmarks, turns=turns)
