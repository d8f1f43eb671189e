"""Search for poses that explain a frame's blobs: seed from two, then match and refit in turn.

It is RANSAC with iterative closest points, run on all the hypotheses at once.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.geometry import FACES
from cuberig.vision.detect.blobs import Blobs, inverses, square_roots
from cuberig.vision.detect.pose import MIN_FACING, USUAL_NEARNESS, CubePose, cell_centres, on_face
from cuberig.vision.frame import Floats, Indices

_MAX_SEEDS = 12
# For each round: how many hypotheses go into it, and how far a match may be, in stickers.
_ROUNDS = ((200, 0.6), (64, 0.55), (24, 0.45))
# A hypothesis with less than this share of the best one's support is dropped.
_MIN_SUPPORT = 0.4
# The divergence at which two shapes no longer match: one axis 1.7 times as long, or both 1.45.
_SHAPE_GATE = 1.2
# How far a blob's centre is from its cell's, in stickers.
_CENTRE_SIGMA = 0.07
_FILLS = (0.55, 1.05)
# In cells, for the derivative of a projection.
_STEP = 0.01


class Hypotheses(NamedTuple):
    """A batch of poses, and for each the side of a sticker as a fraction of its cell's."""

    poses: CubePose
    fills: Floats

    def chosen(self, which: Indices) -> "Hypotheses":
        return Hypotheses(self.poses[which], self.fills[which])


class Matches(NamedTuple):
    """The three `faces` nearest each hypothesis's camera, and then by sticker of those faces:
    its point on the cube, its blob, how well they match from 0 (not at all) to 1, and their sizes'
    log ratio.
    """

    faces: Indices
    points: Floats
    blobs: Indices
    quality: Floats
    growth: Floats

    def vividness(self, blobs: Blobs) -> Floats:
        """By hypothesis, the mean over its blobs."""
        values = blobs.vividness[self.blobs] if len(blobs.centres) else 0
        return np.asarray((self.quality * values).sum(axis=1) / (self.quality.sum(axis=1) + 1e-6))


def search(blobs: Blobs, size: tuple[int, int], layers: int) -> Hypotheses:
    """Distinct poses, those that explain the most blobs first."""
    return grown(_seeds(blobs, size, layers), blobs, layers)


def grown(
    hypotheses: Hypotheses,
    blobs: Blobs,
    layers: int,
    rounds: tuple[tuple[int, float], ...] = _ROUNDS,
) -> Hypotheses:
    """The hypotheses fitted to the blobs that they come near, best first."""
    if not len(blobs.centres) or not len(hypotheses.fills):
        return hypotheses
    whitening = inverses(blobs.roots) / _CENTRE_SIGMA
    for most, reach in rounds:
        matches = match(hypotheses, blobs, layers, reach)
        best = _distinct(hypotheses.poses, matches, blobs)[:most]
        points, matched = matches.points[best], matches.blobs[best]
        quality, growth = matches.quality[best], matches.growth[best]
        weighted = whitening[matched] * np.sqrt(quality)[..., None, None]
        poses = hypotheses.poses[best].fitted(points, blobs.centres[matched], weighted)
        growth = (growth * quality).sum(axis=1) / (quality.sum(axis=1) + 0.5)
        hypotheses = Hypotheses(poses, (hypotheses.fills[best] * np.exp(growth)).clip(*_FILLS))
    return hypotheses.chosen(_distinct(hypotheses.poses, match(hypotheses, blobs, layers), blobs))


def match(hypotheses: Hypotheses, blobs: Blobs, layers: int, reach: float = 0.35) -> Matches:
    """Each sticker's nearest blob, in position and shape. `reach` is in stickers."""
    facing, faces = hypotheses.poses.facing, hypotheses.poses.nearest_faces
    points = _stickers(layers, 0)[:, faces].reshape(3, len(faces), -1, 3)
    in_view = np.repeat(np.maximum(facing[:, :3], facing[:, 3:]) > MIN_FACING, layers**2, axis=1)
    return Matches(faces, points[0], *_nearest(hypotheses, points, in_view, blobs, reach))


def blobs_beyond(hypothesis: Hypotheses, face: int, blobs: Blobs, layers: int) -> int:
    """How many blobs carry on a face's grid past its outline, and are no sticker of the cube."""
    points = _stickers(layers, 1)[:, None, face]
    nearest, quality, _ = _nearest(hypothesis, points, np.ones(points.shape[1:3], bool), blobs, 0.3)
    ring = np.abs(cell_centres(layers + 2)).max(axis=1) > layers / (layers + 2)
    if beyond := set(nearest[(quality > 0.3) & ring]):
        own = match(hypothesis, blobs, layers, reach=0.45)
        beyond -= set(own.blobs[own.quality > 0])
    return len(beyond)


def _nearest(
    hypotheses: Hypotheses, points: Floats, wanted: NDArray[np.bool_], blobs: Blobs, reach: float
) -> tuple[Indices, Floats, Floats]:
    nearest, quality = np.zeros(wanted.shape, np.intp), np.zeros(wanted.shape)
    if not len(blobs.centres):
        return nearest, quality, quality
    (x, y), *stepped = np.moveaxis(hypotheses.poses.project(points), 3, 1)
    (ax, ay), (bx, by) = (np.array(stepped) - (x, y)) * hypotheses.fills[:, None] / _STEP
    xx, xy, yy = ax * ax + bx * bx, ax * ay + bx * by, ay * ay + by * by
    det = np.maximum(xx * yy - xy * xy, 1e-6)
    # The Mahalanobis distance to a blob, and the symmetric divergence of the two shapes, are both
    # bilinear in terms of the sticker and terms of the blob. So one product gives every cost.
    near, shape = 1 / reach**2, 1 / _SHAPE_GATE
    ours = (
        *(near * x * x + shape * xx, 2 * (near * x * y + shape * xy), near * y * y + shape * yy),
        *(-2 * near * x, -2 * near * y, np.full_like(x, near)),
        *(shape * yy / det, -2 * shape * xy / det, shape * xx / det),
    )
    metric, upper = inverses(blobs.shapes), (slice(None), (0, 0, 1), (0, 1, 1))
    pull = (metric @ blobs.centres[..., None])[..., 0]
    theirs = (metric[upper], pull, (pull * blobs.centres).sum(axis=1), blobs.shapes[upper])
    costs = np.stack(ours, axis=-1)[wanted] @ np.column_stack(theirs).T
    nearest[wanted] = costs.argmin(axis=1)
    quality[wanted] = (1 + 4 * shape - costs[np.arange(len(costs)), nearest[wanted]]).clip(0, 1)
    return nearest, quality, np.log(blobs.sides[nearest] / det**0.25)


@cache
def _stickers(layers: int, extra: int) -> Floats:
    """By face and cell: each sticker's centre, then that a step across, then a step down.

    The grid has `extra` more cells all round than the face.
    """
    cells = cell_centres(layers + 2 * extra) * (1 + 2 * extra / layers)
    steps = np.array([(0, 0), (1, 0), (0, 1)]) * _STEP * 2 / layers
    return np.array([[on_face(face, cells + step) for face in FACES] for step in steps])


def _distinct(poses: CubePose, matches: Matches, blobs: Blobs) -> Indices:
    """The hypotheses by their support, less any that puts the cube where a better one does."""
    support = (np.sqrt(matches.quality) * blobs.merits[matches.blobs]).sum(axis=1)
    order = np.argsort(0.3 * poses.prior_cost - support)
    order = order[support[order] >= _MIN_SUPPORT * support.max()]
    poses = poses[order]
    centres, scales, rotations = poses.parameters[:, :2] @ (1, 1j), poses.scale, poses.rotation
    is_near = np.abs(centres[:, None] - centres) + np.abs(scales[:, None] - scales) < 0.2 * scales
    worse, better = np.nonzero(np.tril(is_near, -1))
    # The sum is 3 if the rotation between two poses is one of the cube's symmetries.
    between = (rotations[worse].swapaxes(1, 2) @ rotations[better]) ** 2
    return np.delete(order, worse[(between * between).sum(axis=(1, 2)) > 2.85])


def _seeds(blobs: Blobs, size: tuple[int, int], layers: int) -> Hypotheses:
    """For each likely pair: every place on a face, and both ways that the face may be tilted."""
    firsts, steps, diagonal = _seed_pairs(blobs)
    cells = np.array(list(product(range(layers), repeat=2)))
    fits = (cells[:, 0] < layers - 1) & ((cells[:, 1] < layers - 1) | ~diagonal[:, None])
    seed, cell = np.nonzero(fits)
    # Complex numbers are points of the frame. A camera without stretch or shear sees a cube's
    # three axes so that their squares sum to zero, which gives the third from the other two.
    across, down = (steps[seed] * layers / 2).T
    outwards = np.sqrt(-(across**2) - down**2)
    axes = np.concatenate([np.stack([across, -down, sign * outwards], 1) for sign in (1, -1)])
    seed, cell = np.tile(seed, 2), np.tile(cell, 2)
    matrix = np.stack([axes.real, axes.imag], axis=1)
    towards = np.cross(matrix[:, 1], matrix[:, 0])
    depth = -USUAL_NEARNESS * towards / np.linalg.norm(towards, axis=1, keepdims=True)
    parts = blobs.centres[firsts[seed]], matrix.reshape(-1, 6), depth, np.zeros(len(seed))
    # So far the origin is the first blob. It moves to the cube's centre.
    sticker = on_face(FACES[2], (2 * cells[cell] + 1) / layers - 1)
    poses = CubePose(np.column_stack(parts), size).slid(-sticker)
    pitches = np.sqrt(np.abs((steps[:, 0].conj() * steps[:, 1]).imag))
    return Hypotheses(poses, (blobs.sides[firsts] / pitches)[seed])


def _seed_pairs(blobs: Blobs) -> tuple[Indices, NDArray[np.complex128], NDArray[np.bool_]]:
    """Likely neighbours: the first blob, a cell across and down, and whether they are diagonal."""
    metric, sides = inverses(blobs.shapes).reshape(-1, 4), blobs.sides
    traces = metric @ blobs.shapes.reshape(-1, 4).T
    firsts, seconds = np.nonzero(np.triu(traces + traces.T - 4 < _SHAPE_GATE, 1))
    roots = square_roots((blobs.shapes[firsts] + blobs.shapes[seconds]) / 2)
    between = blobs.centres[seconds] - blobs.centres[firsts]
    steps = (inverses(roots) @ between[..., None])[..., 0] @ (1, 1j)
    length = np.abs(steps) + 1e-9
    alignment = ((blobs.axes[firsts] + blobs.axes[seconds]) / 2 * (steps.conj() / length) ** 4).real
    diagonal = alignment < -0.1
    pitch = length / np.where(diagonal, np.sqrt(2), 1)
    likely = (pitch > 0.85) & (pitch < 1.75)
    merit = likely * (0.2 + np.abs(alignment).clip(0, 0.6)) / np.where(diagonal, 1.5, 1) / pitch
    merit *= np.sqrt(blobs.merits[firsts] * blobs.merits[seconds])
    degree = np.bincount(np.r_[firsts, seconds], np.r_[merit, merit], len(sides)).clip(0, 2)
    merit *= np.sqrt(sides[firsts] * (degree[firsts] + degree[seconds]))
    chosen: list[int] = []
    uses = np.zeros(len(sides))
    for _ in range(_MAX_SEEDS if likely.any() else 0):
        # Blobs that have seeded already give way, so that a tiled floor does not take every seed.
        best = int((merit * 0.5 ** (uses[firsts] + uses[seconds])).argmax())
        if merit[best] > 0:
            chosen.append(best)
            merit[best] = 0
            uses[[firsts[best], seconds[best]]] += 1
    across = np.where(diagonal, steps * (1 - 1j) / 2, steps)[chosen]
    square = np.stack([across, across * 1j], axis=1)
    in_frame = roots[chosen] @ np.stack([square.real, square.imag], axis=1)
    return firsts[chosen], in_frame[:, 0] + 1j * in_frame[:, 1], diagonal[chosen]
