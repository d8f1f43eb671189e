"""Sticker sampling: a robust colour and a weight for each cell of a rectified face."""

import numpy as np

from cuberig.vision.detect.grid_score import CELL_PX, cells_of, rectify
from cuberig.vision.detect.lattice import FaceGrid
from cuberig.vision.frame import Floats, Frame

_RADII = np.hypot(*(np.indices((CELL_PX, CELL_PX)) - (CELL_PX - 1) / 2)) / CELL_PX
_DISC = _RADII < 0.28
_RING = (_RADII > 0.22) & (_RADII < 0.35)


def sample_stickers(frame: Frame, grid: FaceGrid) -> tuple[Floats, Floats]:
    """Nine RGB samples, and their weights: 1 for a uniform cell, down to 0 for a mixed one."""
    cells = cells_of(rectify(frame, grid))
    discs = cells[:, _DISC]
    # Glare only adds white, so the whitest third of the pixels is discarded.
    least_white = np.argsort(discs.min(axis=2), axis=1)[:, : discs.shape[1] * 2 // 3]
    samples = np.median(np.take_along_axis(discs, least_white[..., None], axis=1), axis=1)
    deviation = np.median(np.abs(discs - samples[:, None]).max(axis=2), axis=1)
    deviation -= np.median(deviation)
    weights = np.clip(1.5 - deviation / (0.1 * samples.max() + 1), 0, 1)

    # The centre is sampled on a ring, to avoid a logo. Ink and gaps are darker than the sticker.
    ring = cells[4, _RING]
    brightness = ring.sum(axis=1)
    samples[4] = np.median(ring[brightness >= np.percentile(brightness, 30)], axis=0)
    weights[4] = 1
    return samples.astype(np.float64), weights.astype(np.float64)
