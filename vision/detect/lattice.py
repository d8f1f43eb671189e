"""RANSAC-style lattice fit: seed with two blobs, gather inliers, refit the homography, repeat."""

from collections import defaultdict
from heapq import nlargest
from math import hypot
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.vision.detect.blobs import Blobs
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.quads import UNIT_SQUARE, polygon_area, transform_points

# The largest distance from an inlier to its lattice point, in cells.
_INLIER_TOLERANCE = 0.25
_MIN_BLOBS = 3
_MAX_SEEDS = 60
_MAX_GRIDS = 16
_CELLS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]
QUARTER_TURNS = [np.linalg.matrix_power([[0, -1, 0], [1, 0, 0], [0, 0, 1]], n) for n in range(4)]
# Weak prior equations on the homography: equal scales, no shear and no perspective.
_REGULARISATION = (
    (0.2, 0, 0, 0, -0.2, 0, 0, 0, 0),
    (0, 0.2, 0, 0.2, 0, 0, 0, 0, 0),
    (0, 0, 0, 0, 0, 0, 1, 0, 0),
    (0, 0, 0, 0, 0, 0, 0, 1, 0),
)

# The index of the blob at each (column, row) of a lattice.
_Inliers = dict[tuple[int, int], int]
_Window = frozenset[tuple[tuple[int, int], int]]


class FaceGrid(NamedTuple):
    """A 3x3 grid, as a homography from (column, row) to pixels. Cell centres are at -1, 0 and 1.

    `blob_count` inliers are in the nine cells, and `blobs_outside` on the same lattice beyond them.
    """

    homography: Floats
    blob_count: int
    blobs_outside: int

    def to_grid(self, point: Floats) -> Floats:
        return transform_points(np.linalg.inv(self.homography), point)

    @property
    def corners(self) -> Floats:
        """The outer corners in pixels, clockwise from the top left."""
        return transform_points(self.homography, 3 * UNIT_SQUARE - 1.5)

    @property
    def cell_centres(self) -> Floats:
        return transform_points(self.homography, np.array(_CELLS, np.float64))

    @property
    def pitch(self) -> float:
        return float(np.sqrt(polygon_area(self.corners))) / 3


def find_grids(blobs: Blobs) -> list[FaceGrid]:
    """Grids fitted to the 3x3 windows with the most inliers. A cell need not have a blob."""
    similar = _similar_pairs(blobs)
    outside: dict[_Window, int] = {}
    explained: set[tuple[int, int]] = set()
    for first, second in _seed_pairs(blobs, similar):
        if (first, second) in explained:
            continue
        inliers = _grow(blobs, np.flatnonzero(similar[first] | similar[second]), first, second)
        if len(inliers) >= 6:
            for (column, row), blob in inliers.items():
                for beside in ((column + 1, row), (column, row + 1)):
                    if beside in inliers:
                        explained |= {(blob, inliers[beside]), (inliers[beside], blob)}
        for window in _windows(inliers):
            outside[window] = max(outside.get(window, 0), len(inliers) - len(window))
    sides = blobs.sides.tolist()
    # Among equals, big blobs first: texture in the background makes many small ones.
    best = nlargest(_MAX_GRIDS, outside, key=lambda w: len(w) ** 3 * sum(sides[b] for _, b in w))
    return [FaceGrid(_upright(_fit_homography(blobs, dict(w))), len(w), outside[w]) for w in best]


def _windows(inliers: _Inliers) -> list[_Window]:
    """The fullest 3x3 windows on a lattice, each with cells relative to its own centre."""
    if len(inliers) < _MIN_BLOBS:
        return []
    inside: defaultdict[tuple[int, int], list[tuple[tuple[int, int], int]]] = defaultdict(list)
    for (column, row), blob in inliers.items():
        for x, y in _CELLS:
            inside[column - x, row - y].append(((x, y), blob))
    enough = max(max(map(len, inside.values())) - 1, _MIN_BLOBS)
    return [frozenset(window) for window in inside.values() if len(window) >= enough]


def _inverses(shapes: Floats) -> Floats:
    return np.asarray(shapes[..., ::-1, ::-1] * ((1, -1), (-1, 1)))


def _similar_pairs(blobs: Blobs) -> NDArray[np.bool_]:
    """Which pairs match in size and in foreshortening, as stickers on one face do."""
    ratios = blobs.sides[:, None] / blobs.sides
    # The trace is 2 for equal shapes, and grows as they differ.
    traces = _inverses(blobs.shapes).reshape(-1, 4) @ blobs.shapes.reshape(-1, 4).T
    return np.asarray((ratios < 1.6) & (ratios > 1 / 1.6) & (traces < 2.3))


def _seed_pairs(blobs: Blobs, similar: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The pairs likeliest to be adjacent stickers: close, large, and with many neighbours."""
    firsts, seconds = np.nonzero(np.triu(similar, 1))
    steps = blobs.centres[seconds] - blobs.centres[firsts]
    metric = _inverses(blobs.shapes[firsts] + blobs.shapes[seconds]) / 2
    larger = np.maximum(blobs.sides[firsts], blobs.sides[seconds])
    distance = np.sqrt(np.einsum("ni,nij,nj->n", steps, metric, steps)) / larger
    keep = (distance > 0.9) & (distance < 2.1)
    firsts, seconds, distance, larger = firsts[keep], seconds[keep], distance[keep], larger[keep]
    degree = np.bincount(np.concatenate([firsts, seconds])).clip(max=4)
    seed_score = (degree[firsts] + degree[seconds]) * np.sqrt(larger) / distance
    best = np.argsort(-seed_score)[:_MAX_SEEDS]
    return list(zip(firsts[best].tolist(), seconds[best].tolist(), strict=True))


def _grow(blobs: Blobs, similar: Indices, first: int, second: int) -> _Inliers:
    """The inliers of the lattice that two seed blobs imply, refitted over a growing radius."""
    origin, across = blobs.centres[first], blobs.centres[second] - blobs.centres[first]
    # Perpendicular in the plane of the face, given the foreshortening of the two blobs.
    down = (blobs.shapes[first] + blobs.shapes[second]) @ (-across[1], across[0]) / 2
    homography = np.array([*zip(across, down, origin, strict=True), (0, 0, 1)])
    inliers: _Inliers = {}
    for radius in (1, 2, 3):
        grown = _inliers(blobs, similar, homography, radius)
        if radius > 1 and grown == inliers:
            break
        inliers = grown
        if len(inliers) >= _MIN_BLOBS and radius < 3:
            homography = _fit_homography(blobs, inliers)
    return inliers


def _inliers(blobs: Blobs, similar: Indices, homography: Floats, radius: int) -> _Inliers:
    coordinates = transform_points(cv2.invert(homography)[1], blobs.centres[similar])
    near = []
    for blob, (x, y) in zip(similar.tolist(), coordinates.tolist(), strict=True):
        if (
            abs(x) < radius + _INLIER_TOLERANCE > abs(y)
            and (residual := hypot(x - round(x), y - round(y))) < _INLIER_TOLERANCE
        ):
            near.append((residual, (round(x), round(y)), blob))
    return {cell: blob for _, cell, blob in sorted(near, reverse=True)}


def _fit_homography(blobs: Blobs, inliers: _Inliers) -> Floats:
    """Linear least squares (DLT), regularised by the blobs' shape so that three points suffice."""
    chosen = list(inliers.values())
    points, shape = blobs.centres[chosen], blobs.shapes[chosen].sum(axis=0)
    origin = points.sum(axis=0) / len(chosen)
    # The matrix square root of the mean shape maps a unit square to a blob.
    root = shape + np.sqrt(cv2.determinant(shape)) * np.eye(2)
    root *= blobs.sides[chosen[0]] / np.sqrt(cv2.determinant(root))
    normalised = ((points - origin) @ cv2.invert(root)[1]).tolist()
    equations = [*_REGULARISATION]
    for (column, row), (x, y) in zip(inliers, normalised, strict=True):
        equations.append((column, row, 1, 0, 0, 0, -x * column, -x * row, x))
        equations.append((0, 0, 0, column, row, 1, -y * column, -y * row, y))
    system = np.array(equations, np.float64)
    solution = cv2.solve(system[:, :8], system[:, 8:], flags=cv2.DECOMP_NORMAL)[1]
    homography = np.append(solution, 1).reshape(3, 3)
    homography[:2] = root @ homography[:2] + origin[:, None] * homography[2]
    return homography


def _upright(homography: Floats) -> Floats:
    """Of a grid's four rotations, the one whose rows run most nearly left to right."""

    def levelness(rotated: Floats) -> float:
        # The trace of the Jacobian at the grid's centre.
        scaled = rotated / rotated[2, 2]
        return float(np.trace(scaled[:2, :2]) - scaled[:2, 2] @ scaled[2, :2])

    return np.asarray(max((homography @ turn for turn in QUARTER_TURNS), key=levelness))
