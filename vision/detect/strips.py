"""Strips: what is left of stickers beside a finger, which seldom hides all of one."""

import numpy as np

from cuberig.vision.detect.pose import FACE_AXES
from cuberig.vision.detect.rectify import Pyramid, rectify
from cuberig.vision.detect.sampling import Mask
from cuberig.vision.detect.seams import COARSE, FINE, aligned, measure
from cuberig.vision.detect.search import Hypotheses, match
from cuberig.vision.detect.verify import IS_STICKER, Candidate, clarity_of, sticker_likeness
from cuberig.vision.frame import Floats, Frame, Indices

# In pixels of a rectified face: a cell's side, the part of it that is surely sticker, and where
# the gap before it lies.
CELL, _STICKER, _GAP = 20, np.arange(4, 16), np.arange(-2, 3)
# How like a sticker a cell is, by the thickness of its strip. Clutter makes thin ones.
_LIKENESS = np.array([0, 0, 0.62, 0.7, 0.8])
# In cells, across and down.
_SLIDES = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


def placed_by_strips(pyramid: Pyramid, candidate: Candidate, face: int) -> Candidate | None:
    """The face, here or a cell to one side, where each corner has a sticker or a strip of one.

    With fingers on an outer row, the other rows fit as well with one in the background.
    Strips add to the result's clarity, but not to its `stickers`, which sampling trusts.
    """
    layers, faces = candidate.layers, np.full(len(_SLIDES), face)
    poses = candidate.pose.slid(_SLIDES @ FACE_AXES[face, :2] * 2 / layers)
    for reach in (COARSE, FINE):
        measures = measure(pyramid, poses, faces, layers, reach)
        poses = aligned(poses, faces[:, None], measures, np.ones((len(faces), 1)), reach)
    measures = measure(pyramid, poses, faces, layers)
    matches = match(Hypotheses(poses, np.full(len(faces), candidate.fill)), candidate.blobs, layers)
    stickers = sticker_likeness(measures, matches.quality.reshape(len(faces), 3, -1)[:, face % 3])
    patches = zip(*rectify(pyramid, poses, faces, layers, CELL), strict=True)
    strips = np.array([thicknesses(levelled(patch, CELL // 2), seen) for patch, seen in patches])
    shown = np.fmax(stickers, _LIKENESS.take(strips.max(axis=1), mode="clip"))
    has_corners = (shown[:, :: layers - 1, :: layers - 1] > IS_STICKER).all(axis=(1, 2))
    clarity = clarity_of(measures, shown) * has_corners * is_half_clear(stickers)
    if not clarity[n := int(clarity.argmax())]:
        return None
    by_face, by_cell = np.zeros(6), np.zeros((6, layers, layers))
    by_face[face], by_cell[face] = clarity[n], stickers[n]
    score = max(candidate.score, clarity[n] - 0.5)
    return Candidate(poses[n], candidate.fill, score, by_face, by_cell, candidate.blobs)


def is_half_clear(stickers: Floats) -> Mask:
    """For each face, whether half of its cells are stickers in their own right."""
    return np.asarray((stickers > IS_STICKER).mean(axis=(-2, -1)) >= 0.5)


def levelled(patch: Frame, margin: int) -> Floats:
    """With a level of 1 for a bright sticker, of those within the margin."""
    within = patch[margin:-margin, margin:-margin]
    return patch / max(float(np.quantile(within.max(axis=2), 0.8)), 1)


def thicknesses(pixels: Floats, usable: Mask) -> Indices:
    """By cell, how many rows, and then columns, are of one colour with a gap at each end."""
    return np.array([_rows(pixels, usable), _rows(pixels.swapaxes(0, 1), usable.T).T])


def _rows(pixels: Floats, usable: Mask) -> Indices:
    lines = np.arange(CELL // 2, len(pixels), CELL)[:, None]
    runs = pixels[:, lines[:-1] + _STICKER]
    colours = runs.mean(axis=2)
    is_strip = np.abs(runs - colours[:, :, None]).max(axis=(2, 3)) < 0.1
    is_strip &= (colours.max(axis=2) > 0.35) & usable[:, lines[:-1] + _STICKER].all(axis=2)
    for gap in (pixels[:, lines[:-1] + _GAP], pixels[:, lines[1:] - 1 - _GAP]):
        is_dark = gap.max(axis=3).min(axis=2) < 0.75 * colours.max(axis=2)
        is_white = gap.min(axis=3).max(axis=2) > np.maximum(colours.min(axis=2) + 0.2, 0.6)
        is_strip &= is_dark | is_white
    return np.asarray(is_strip[lines[:-1] + np.arange(1, CELL - 1)].sum(axis=1))
