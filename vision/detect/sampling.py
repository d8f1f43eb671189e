"""A rectified face: score it by its flat cells, seams and junctions, and sample its stickers."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cuberig.vision.detect.blobs import NEUTRAL, Lab
from cuberig.vision.detect.lattice import FaceGrid
from cuberig.vision.frame import Floats, Frame

# The side of one cell of a rectified face, in pixels.
CELL_PX = 24
_INTERIOR = slice(CELL_PX // 4, 3 * CELL_PX // 4)
_MIN_CHROMA = 8


def rectify(frame: Frame | Lab, grid: FaceGrid) -> NDArray[np.float32]:
    """The fronto-parallel image of the face, with `CELL_PX` pixels to a cell."""
    shift = 0.5 / CELL_PX - 1.5
    to_grid = np.array([[1 / CELL_PX, 0, shift], [0, 1 / CELL_PX, shift], [0, 0, 1]])
    face = cv2.warpPerspective(
        frame,
        grid.homography @ to_grid,
        (3 * CELL_PX, 3 * CELL_PX),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(face, np.float32)


def cells_of(face: NDArray[np.float32]) -> NDArray[np.float32]:
    """A rectified face split into its cells, of shape (9, CELL_PX, CELL_PX, 3)."""
    return face.reshape(3, CELL_PX, 3, CELL_PX, 3).swapaxes(1, 2).reshape(9, CELL_PX, CELL_PX, 3)


def score_grid(lab: Lab, grid: FaceGrid) -> float:
    """How clearly the grid lies on a cube face, from 0 to 1."""
    face = rectify(lab, grid)
    interiors = cells_of(face)[:, _INTERIOR, _INTERIOR].reshape(9, -1, 3)
    colours = np.median(interiors, axis=1)
    roughness = np.linalg.norm(interiors - colours[:, None], axis=2).mean(axis=1)
    # The centre may carry a logo.
    roughness[4] = min(roughness[4], np.median(roughness))
    flat_cells = _ramp(roughness, 12, 4)

    steps = np.concatenate([_seam_steps(face), _seam_steps(face.swapaxes(0, 1))])
    seams = _ramp(steps / (1 + 0.5 * np.median(roughness)), 0.4, 2)

    junctions = np.array(
        [_junction_score(face, colours, row, column) for row in (1, 2) for column in (1, 2)]
    )
    # The two weakest of each cue get half its weight: a grid one row off is right elsewhere.
    cues = [(cue.mean() + np.sort(cue)[:2].mean()) / 2 for cue in (flat_cells, seams, junctions)]
    return float(np.mean([*cues, grid.blob_count / 9]))


def _junction_score(
    face: NDArray[np.float32], colours: NDArray[np.float32], row: int, column: int
) -> float:
    """How clearly a dark gap or a white body shows where four stickers meet."""
    window = face[_near(row * CELL_PX), _near(column * CELL_PX)].reshape(-1, 3)
    neighbours = colours.reshape(3, 3, 3)[row - 1 : row + 1, column - 1 : column + 1].reshape(4, 3)
    dimmer = np.sort(neighbours[:, 0])[:3].mean()
    colourfulness = np.median(_chroma(neighbours))
    dark = _ramp(window[:, 0].min() / np.maximum(dimmer, 1), 0.97, 0.75)
    pale = _ramp(_chroma(window).min() / np.maximum(colourfulness, 1), 0.9, 0.6)
    return float(max(dark, pale * (colourfulness > _MIN_CHROMA)))


def _chroma(lab: NDArray[np.float32]) -> Floats:
    return np.asarray(np.hypot(lab[:, 1] - NEUTRAL, lab[:, 2] - NEUTRAL), np.float64)


def _near(line: int) -> slice:
    return slice(line - CELL_PX // 5, line + CELL_PX // 5)


def _seam_steps(face: NDArray[np.float32]) -> Floats:
    """The largest colour gradient across each of the six vertical seams."""
    profiles = face.reshape(3, CELL_PX, 3 * CELL_PX, 3)[:, _INTERIOR].mean(axis=1)
    changes = np.linalg.norm(profiles[:, 2:] - profiles[:, :-2], axis=2)
    return np.concatenate([changes[:, _near(line * CELL_PX - 1)].max(axis=1) for line in (1, 2)])


def _ramp(values: ArrayLike, zero_at: float, one_at: float) -> Floats:
    return np.clip((np.asarray(values, np.float64) - zero_at) / (one_at - zero_at), 0, 1)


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
