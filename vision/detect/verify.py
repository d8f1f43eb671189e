"""Verification: fit the best hypotheses to the frame's seams, and score what each face shows."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from cuberig.vision.detect.blobs import Blobs, find_blobs, to_lab
from cuberig.vision.detect.pose import FACE_AXES, MIN_FACING, CubePose, cell_centres
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.detect.seams import COARSE, FINE, Measures, aligned, measure
from cuberig.vision.detect.search import Hypotheses, grown, match
from cuberig.vision.frame import Floats, Indices, ramp, resized

# A cell that scores more than this is taken for a sticker, and clutter seldom passes the second.
IS_STICKER, IS_SURE = 0.6, 0.75
# A cell's side in pixels at which blobs are best found, once the cube's size is known.
BLOB_PITCH = 26
_LOCAL_ROUNDS = ((8, 0.55), (8, 0.45))


class Candidate(NamedTuple):
    """A verified pose. Each clear face adds about 0.5 to its `score`.

    `clarity` is by face and `stickers` by (face, row, column), both from 0 to 1. A sticker outside
    the frame is NaN.
    """

    pose: CubePose
    fill: float
    score: float
    clarity: Floats
    stickers: Floats
    blobs: Blobs

    @property
    def layers(self) -> int:
        return int(self.stickers.shape[1])

    @property
    def hypothesis(self) -> Hypotheses:
        return Hypotheses(self.pose[None], np.array([self.fill]))

    @property
    def neighbours(self) -> Hypotheses:
        """This pose, and those a layer to each side of it, which explain most of the same blobs."""
        steps = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * 2 / self.layers
        return Hypotheses(self.pose.slid(steps), np.full(len(steps), self.fill))

    def has_sure_sides(self, face: int) -> bool:
        """Whether stickers run along every side of a face, so that none is in the background."""
        cells = self.stickers[face]
        return bool((np.array([*cells[[0, -1]], *cells.T[[0, -1]]]).mean(axis=1) > IS_SURE).all())

    def turned(self, symmetry: Floats) -> "Candidate":
        """The same view, with the cube's faces named as after one of its `SYMMETRIES`."""
        axes, flat = FACE_AXES, cell_centres(self.layers)
        cells = (flat @ axes[:, :2] + axes[:, 2:]).reshape(-1, 3)
        was = cdist(cells @ symmetry.T, cells).argmin(axis=1).reshape(self.stickers.shape)
        return self._replace(
            pose=self.pose.turned(symmetry),
            clarity=self.clarity[was[:, 0, 0] // was[0].size],
            stickers=self.stickers.ravel()[was],
        )


def verified(pyramid: Pyramid, hypotheses: Hypotheses, blobs: Blobs, layers: int) -> Candidate:
    """The best of the hypotheses, aligned to its seams."""
    faces, measures, clarity, _, scores = _scored(pyramid, hypotheses, blobs, layers)
    weights = _visibility(hypotheses.poses, faces) * ramp(clarity, 0.3, 0.7)
    poses = aligned(hypotheses.poses, faces, measures, weights)
    best = Hypotheses(poses, hypotheses.fills).chosen(np.argsort(-scores)[:2])
    faces, _, clarity, stickers, scores = _scored(pyramid, best, blobs, layers)
    n = int(scores.argmax())
    by_face, by_cell = np.zeros(6), np.zeros((6, layers, layers))
    by_face[faces[n]], by_cell[faces[n]] = clarity[n], stickers[n]
    return Candidate(best.poses[n], float(best.fills[n]), float(scores[n]), by_face, by_cell, blobs)


def refined(pyramid: Pyramid, hypotheses: Hypotheses, layers: int) -> Candidate:
    """The best pose near these, from the blobs round the first at the scale that suits it."""
    blobs = _blobs_near(pyramid, hypotheses.poses[0], layers)
    return verified(pyramid, grown(hypotheses, blobs, layers, _LOCAL_ROUNDS), blobs, layers)


def followed(pyramid: Pyramid, last: Candidate, guess: CubePose) -> Candidate:
    """The cube within half a cell of a guess, from its seams alone. Blobs would cost far more."""
    layers, poses = last.layers, guess[None]
    faces = poses.nearest_faces
    measures = measure(pyramid, poses[[0] * 3], faces[0], layers, COARSE)
    # A face's hidden or blurred seams are weak in any case. Its flat cells may lie astride them.
    poses = aligned(poses, faces, measures, _visibility(poses, faces), COARSE)
    faces = poses.nearest_faces
    measures = measure(pyramid, poses[[0] * 3], faces[0], layers)
    stickers = np.where(measures.in_frame, measures.cells, np.nan)
    clarity = clarity_of(measures, stickers)
    poses = aligned(poses, faces, measures, _visibility(poses, faces) * ramp(clarity, 0.2, 0.6))
    by_face, by_cell = np.zeros(6), np.zeros((6, layers, layers))
    by_face[faces[0]], by_cell[faces[0]] = clarity, stickers
    return last._replace(pose=poses[0], clarity=by_face, stickers=by_cell)


def outlined(pyramid: Pyramid, candidate: Candidate) -> tuple[Candidate, Indices]:
    """The cube fitted to its seams alone, and the faces that are flat within a whole outline.

    A solved stickerless face may show little more than that.
    """
    layers, poses = candidate.layers, candidate.pose[None]
    faces = poses.nearest_faces
    for reach in (COARSE, COARSE, COARSE, FINE, FINE):
        measures = measure(pyramid, poses[[0] * 3], faces[0], layers, reach)
        poses = aligned(poses, faces, measures, _visibility(poses, faces))
    sides = (measures.seams * (np.abs(measures.offsets) < 0.15))[..., [0, -1]].mean(axis=2)
    is_flat = (measures.flatness > 0.7) | ~measures.in_frame
    has_outline = (sides > 0.75).all(axis=(1, 2)) & is_flat.all(axis=(1, 2))
    has_seams = clarity_of(measures, measures.cells) > 0.3
    return candidate._replace(pose=poses[0]), faces[0, has_outline & has_seams]


def _blobs_near(pyramid: Pyramid, pose: CubePose, layers: int) -> Blobs:
    pitch = float(pose.scale) * 2 / layers
    corners = pose.project(np.indices((2, 2, 2)).reshape(3, -1).T * 2.0 - 1)
    left, top = (corners.min(axis=0) - pitch).clip(0, np.subtract(pose.size, 1)).astype(int)
    right, bottom = (corners.max(axis=0) + pitch).clip(0).astype(int)
    crop = pyramid.frame[top : max(bottom, top + 1), left : max(right, left + 1)]
    side = int(np.clip(max(crop.shape) * BLOB_PITCH / pitch, 16, 12 * BLOB_PITCH))
    return find_blobs(to_lab(resized(crop, side))).moved(max(crop.shape) / side, (left, top))


def _visibility(poses: CubePose, faces: Indices) -> Floats:
    return ramp(np.take_along_axis(poses.facing, faces, axis=1), MIN_FACING, 0.3)


def _scored(
    pyramid: Pyramid, hypotheses: Hypotheses, blobs: Blobs, layers: int
) -> tuple[Indices, Measures, Floats, Floats, Floats]:
    poses, count = hypotheses.poses, len(hypotheses.fills)
    matches = match(hypotheses, blobs, layers)
    faces = matches.faces
    measures = measure(pyramid, poses[np.repeat(np.arange(count), 3)], faces.ravel(), layers)
    stickers = sticker_likeness(measures, matches.quality)
    clarity = clarity_of(measures, stickers).reshape(count, 3)
    facing = np.take_along_axis(poses.facing, faces, axis=1)
    # A slightly stretched face fits a tilted cube, whose other faces are then rightly missing.
    missing = ramp(facing, 0.35, 0.6) * ramp(clarity, 0.5, 0) / 3
    scores = (_visibility(poses, faces) * ramp(clarity, 0.5, 1) - missing).sum(axis=1) / 2
    # Between grids that are as clear, the duller takes in some of a reflection.
    vividness = matches.vividness(blobs) + 1
    scores += 0.1 * np.log(vividness / vividness.max())
    stickers = stickers.reshape(count, 3, layers, layers)
    return faces, measures, clarity, stickers, scores - 0.03 * poses.prior_cost


def sticker_likeness(measures: Measures, quality: Floats) -> Floats:
    """From each cell's look, and the `quality` of its match with a blob. NaN outside the frame."""
    has_blob = ramp(quality, 0, 0.4).reshape(measures.cells.shape)
    return np.where(measures.in_frame, (has_blob + 2 * measures.cells) / 3, np.nan)


def clarity_of(measures: Measures, stickers: Floats) -> Floats:
    in_place = measures.seams * ramp(np.abs(measures.offsets), 0.16, 0.06)
    cells = np.nan_to_num(stickers, nan=0.5)
    cues = (cells, in_place[..., 1:-1], measures.junctions)
    means = np.array([cue.reshape(len(cue), -1).mean(axis=1) for cue in cues])
    # A grid that has slipped over an edge has a row in the background.
    outer = np.concatenate([cells.max(axis=1)[:, [0, -1]], cells.max(axis=2)[:, [0, -1]]], axis=1)
    # Lines drawn on something flat have everything but the gaps.
    doubt = ramp(outer.min(axis=1), -1.5, 0.6) * ramp(means[2], -1.5, 0.5)
    return np.asarray((0.6, 0.25, 0.15) @ means * doubt)
