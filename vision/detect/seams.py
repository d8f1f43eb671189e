"""Check poses against the frame itself: are their cells flat, and their seams where they belong?"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.vision.detect.pose import FACE_AXES, MIN_FACING, CubePose
from cuberig.vision.detect.rectify import Pyramid, rectify
from cuberig.vision.frame import Floats, Frame, Indices, ramp

# In pixels of a rectified face: a cell's side, and the margin round the face.
_CELL, _MARGIN = 16, 8
_INTERIOR = slice(4, 12)
# Where there should be no seam, from a cell's middle.
_NEAR_MIDDLE = np.arange(-2, 2)
_MIN_CHROMA = 8
_GAMMA = (255 * (np.arange(256) / 255) ** 0.8).astype(np.uint8)
_TO_SCALED_LAB = np.array([[100 / 255, 0, 0, 0], [0, 0.5, 0, -64], [0, 0, 0.5, -64]])

_Lab = NDArray[np.float32]


class Reach(NamedTuple):
    """How far from its line a seam is looked for, in pixels, and its likely error, in cells."""

    pixels: int
    sigma: float


FINE, COARSE = Reach(4, 0.04), Reach(7, 0.15)


class Measures(NamedTuple):
    """What some faces show, by face. All but `offsets` run from 0 to 1.

    `cells` is how like a sticker each is: flat, and with an edge on each side. `seams` and their
    `offsets` in cells have axes (direction, row, line), with the lines between columns first, and
    then the same for the transposed face. `junctions` are the gaps where four stickers meet.
    """

    cells: Floats
    flatness: Floats
    in_frame: NDArray[np.bool_]
    seams: Floats
    offsets: Floats
    junctions: Floats


def measure(
    pyramid: Pyramid, poses: CubePose, faces: Indices, layers: int, reach: Reach = FINE
) -> Measures:
    """Face number `faces[n]` of `poses[n]`. One that is turned away shows nothing."""
    facing = poses.facing[np.arange(len(faces)), faces]
    shown = np.flatnonzero(facing >= min(MIN_FACING, facing.max()))
    found = _measure(pyramid, poses[shown], faces[shown], layers, reach)
    # Those that are not shown take a row of zeros, which is put at the end.
    rows = np.full(len(faces), -1)
    rows[shown] = np.arange(len(shown))
    return Measures._make(np.concatenate([part, np.zeros_like(part[:1])])[rows] for part in found)


def _measure(
    pyramid: Pyramid, poses: CubePose, faces: Indices, layers: int, reach: Reach
) -> Measures:
    patches, in_frame = rectify(pyramid, poses, faces, layers, _CELL)
    lab, count = _to_lab(patches), len(patches)
    cells = lab[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN].reshape(count, *(layers, _CELL) * 2, 3)
    inner = (
        cells[:, :, _INTERIOR, :, _INTERIOR].swapaxes(2, 3).reshape(count, layers, layers, -1, 3)
    )
    mean = np.full(inner.shape[3], 1 / inner.shape[3], np.float32)
    colours = mean @ inner
    flatness = ramp(_norms(inner - colours[..., None, :]) @ mean, 12, 4)
    # Black stickers are rare, and dark gaps in the background are not.
    brightness = ramp(colours[..., 0] + 2 * _chroma(colours), -10, 45)

    # Averaging along a row of cells takes out noise, and leaves the seams that cross it.
    bands = _bands(layers)
    rows = (bands @ lab.reshape(count, lab.shape[1], -1)).reshape(count, layers, -1, 3)
    profiles = np.stack([rows, (bands @ lab).swapaxes(1, 2)], axis=1)
    changes = _norms(profiles[..., 2:, :] - profiles[..., :-2, :])
    lines = _MARGIN - 1 + _CELL * np.arange(layers + 1)[:, None]
    near_line = np.arange(-reach.pixels, reach.pixels)
    windows = changes[..., lines + near_line]
    peaks = windows.max(axis=-1)
    # A seam must stand out from the cell beside it, or clutter would have seams everywhere.
    texture = changes[..., lines[:-1] + _CELL // 2 + _NEAR_MIDDLE].max(axis=-1) + 0.4
    before, after = (ramp(side / texture, 1, 3) for side in (peaks[..., :-1], peaks[..., 1:]))
    sides = (before + after) / 4
    seams = np.zeros(peaks.shape)
    seams[..., :-1] = before
    seams[..., 1:] = np.maximum(seams[..., 1:], after)
    # A dark gap has two edges, seldom equally strong. Its middle is wanted, hence the root.
    mass = np.sqrt((windows - 0.3 * peaks[..., None]).clip(0)) + 1e-6
    return Measures(
        flatness * brightness * (sides[:, 0] + sides[:, 1].swapaxes(1, 2)) ** 2,
        flatness * brightness,
        in_frame[:, _CELL:-_MARGIN:_CELL, _CELL:-_MARGIN:_CELL],
        seams,
        mass @ (near_line + 0.5) / mass.sum(axis=-1) / _CELL,
        _junctions(lab, colours),
    )


def aligned(
    poses: CubePose, faces: Indices, measures: Measures, weights: Floats, reach: Reach = FINE
) -> CubePose:
    """One step towards the seams. `faces` and their `weights` have axes (pose, face)."""
    layers = measures.cells.shape[1]
    lines, middles = np.meshgrid(np.arange(layers + 1), np.arange(layers) + 0.5)
    places = np.array([np.dstack([lines, middles]), np.dstack([middles, lines])])
    across = np.broadcast_to(np.eye(2)[:, None, None], places.shape)
    offsets = measures.offsets.reshape(*faces.shape, *places.shape[:3], 1)
    moves = np.broadcast_arrays(0, offsets * across, 0.1 * across, 0.1 * across[::-1])
    flat = ((places + np.array(moves)) * 2 / layers - 1).reshape(4, *faces.shape, -1, 2)
    axes = FACE_AXES[faces]
    points = (flat @ axes[..., :2, :] + axes[..., 2:, :]).reshape(4, len(faces), -1, 3)
    here, seen, beside, along = poses.project(points)
    # Scaled so that they measure a distance from the seam in cells.
    normals = (along - here)[..., ::-1] * (1, -1)
    normals *= 0.1 / ((normals * (beside - here)).sum(axis=-1, keepdims=True) + 1e-9)
    # Where the outline seems to be depends on the rim and the background, so it counts for less.
    trust = measures.seams * np.where((lines > 0) & (lines < layers), 1, 0.4)
    trust = (trust.reshape(*faces.shape, -1) * weights[..., None]).reshape(len(faces), -1, 1)
    return poses.fitted(points[0], seen, (normals * trust / reach.sigma)[..., None, :])


def _to_lab(patches: Frame) -> _Lab:
    """Each face gets its own exposure, since one may be in deep shade."""
    within = patches[:, _MARGIN:-_MARGIN:4, _MARGIN:-_MARGIN:4].reshape(len(patches), -1)
    brightest = np.sort(within, axis=1)[:, -within.shape[1] // 32].clip(40)
    lit = [cv2.convertScaleAbs(p, alpha=240 / b) for p, b in zip(patches, brightest, strict=True)]
    lab = cv2.cvtColor(cv2.LUT(np.concatenate(lit), _GAMMA), cv2.COLOR_RGB2Lab).astype(np.float32)
    return np.asarray(cv2.transform(lab, _TO_SCALED_LAB), np.float32).reshape(patches.shape)


@cache
def _bands(layers: int) -> NDArray[np.float32]:
    """The matrix that averages over the middle of each row of cells."""
    bands = np.zeros((layers, (layers + 1) * _CELL), np.float32)
    for n in range(layers):
        bands[n, _MARGIN + n * _CELL :][_INTERIOR] = 1
    return np.asarray(bands / bands.sum(axis=1, keepdims=True))


def _junctions(lab: _Lab, colours: _Lab) -> Floats:
    """How clearly a dark gap or a white body shows where each four stickers meet."""
    count = colours.shape[1] - 1
    near = (_MARGIN + _CELL * np.arange(1, count + 1)[:, None] + np.arange(-3, 3)).ravel()
    gaps = lab[:, near[:, None], near].reshape(-1, count, 6, count, 6, 3)
    gaps = gaps.swapaxes(2, 3).reshape(-1, count, count, 36, 3)
    ends = slice(1, None), slice(None, -1)
    around = np.stack([colours[:, rows, columns] for rows in ends for columns in ends], axis=3)
    dimmer = np.sort(around[..., 0])[..., :3].mean(axis=3)
    vivid = np.sort(_chroma(around))[..., 1:3].mean(axis=3)
    dark = ramp(gaps[..., 0].min(axis=3) / np.maximum(dimmer, 1), 0.97, 0.75)
    pale = ramp(_chroma(gaps).min(axis=3) / np.maximum(vivid, 1), 0.9, 0.6)
    return np.asarray(np.maximum(dark, pale * (vivid > _MIN_CHROMA)))


def _chroma(lab: _Lab) -> _Lab:
    return np.asarray(np.hypot(lab[..., 1], lab[..., 2]))


def _norms(vectors: _Lab) -> _Lab:
    return np.asarray(np.sqrt((vectors * vectors) @ np.ones(3, np.float32)))
