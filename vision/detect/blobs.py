"""Blob detection: connected regions of low colour gradient that are shaped like stickers."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cuberig.vision.frame import Floats, Frame, Indices, ramp

# Lightness from 0 to 100, then a and b at half their usual scale, with grey at NEUTRAL.
Lab = NDArray[np.float32]
NEUTRAL = 64

# No one threshold suits both a faint seam and a noisy sticker, so all are tried.
_GRADIENT_THRESHOLDS = (0.5, 0.8, 1.3, 2.1, 3.4, 5.5)
_MIN_SIDE = 5
_MAX_ELONGATION = 4.5
_EDGE_WIDTH = 3
_ANGLES = np.arange(8) * np.pi / 8
_SQUARE_HARMONIC = 0.08
_MOMENTS = ("m00", "m10", "m01", "mu20", "mu11", "mu02")
_KERNEL = np.ones((3, 3), np.uint8)


class Blobs(NamedTuple):
    """Sticker candidates, one a row.

    `shapes` are twelve times the covariance of a blob's pixels, which is J Jᵀ if the matrix J takes
    a unit square to the blob. `axes` is the phasor exp(4iθ) of the direction of its sides, once
    `roots` (the shapes' square roots) are undone; it shrinks to 0 for a round blob. `merits` run
    from 0 to 1, and are low for the small, faint and dark blobs of which clutter has many.
    `vividness` is mostly chroma, with enough of lightness to tell white from its reflection.
    """

    centres: Floats
    shapes: Floats
    axes: NDArray[np.complex128]
    merits: Floats
    vividness: Floats

    @property
    def sides(self) -> Floats:
        return np.asarray(determinants(self.shapes) ** 0.25)

    @property
    def roots(self) -> Floats:
        return square_roots(self.shapes)

    def chosen(self, which: NDArray[np.bool_] | Indices) -> "Blobs":
        return Blobs._make(column[which] for column in self)

    def moved(self, scale: float, origin: ArrayLike = (0, 0)) -> "Blobs":
        """In the pixels of a frame `scale` times as large, of which theirs began at `origin`."""
        centres = (self.centres + 0.5) * scale - 0.5 + np.asarray(origin)
        return self._replace(centres=centres, shapes=self.shapes * scale**2)


def to_lab(frame: Frame) -> Lab:
    """Smoothed CIE Lab, with the exposure normalised so that dim frames keep their edges."""
    brightest = max(float(np.percentile(frame[::4, ::4].max(axis=2), 99)), 16.0)
    lut = 255 * np.minimum(np.arange(256) / brightest, 1) ** 0.8
    lab = cv2.cvtColor(cv2.LUT(frame, lut.astype(np.uint8)), cv2.COLOR_RGB2Lab)
    scaled = cv2.transform(lab.astype(np.float32), np.diag([100 / 255, 0.5, 0.5]))
    return np.asarray(cv2.GaussianBlur(scaled, (0, 0), 0.9), np.float32)


def gradient_magnitude(lab: Lab) -> NDArray[np.float32]:
    """The norm of the Sobel gradient over all three channels."""
    dx, dy = (cv2.Sobel(lab, cv2.CV_32F, n, 1 - n, scale=1 / 8) for n in (1, 0))
    return np.asarray(cv2.sqrt(cv2.transform(dx * dx + dy * dy, np.ones((1, 3)))), np.float32)


def find_blobs(lab: Lab) -> Blobs:
    gradient = gradient_magnitude(lab)
    max_side = 0.45 * max(lab.shape)
    hulls, found = [], []
    # Highest threshold first: its contour lies closest to the sticker's true edge.
    for threshold in reversed(_GRADIENT_THRESHOLDS):
        flat = cv2.morphologyEx((gradient < threshold).view(np.uint8), cv2.MORPH_OPEN, _KERNEL)
        for contour in cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            # A hole's contour runs the other way round, and so has the other sign.
            area = -cv2.contourArea(contour, oriented=True)
            if _MIN_SIDE**2 <= area <= max_side**2:
                moments = cv2.moments(hull := cv2.convexHull(contour))
                if area >= 0.8 * moments["m00"]:
                    hulls.append(hull[:, 0])
                    found.append([moments[name] for name in _MOMENTS])
    table = np.array(found).reshape(-1, len(_MOMENTS))
    areas, scaled = table[:, 0], table / table[:, :1]
    centres, shapes = scaled[:, 1:3], 12 * scaled[:, [3, 4, 4, 5]].reshape(-1, 2, 2)
    spans = np.sqrt(determinants(shapes))
    # Area / span is 1 for any parallelogram, 1.05 for an ellipse and 0.87 for a triangle.
    is_sticker = (areas > 0.94 * spans) & (
        np.trace(shapes, axis1=1, axis2=2) < (_MAX_ELONGATION + 1 / _MAX_ELONGATION) * spans
    )
    kept = np.flatnonzero(is_sticker)
    same = _same_blobs(centres[kept], np.sqrt(spans[kept]))
    is_first = ~np.tril(same, -1).any(axis=1)
    kept, stability = kept[is_first], same[is_first].sum(axis=1)
    x, y = centres[kept].T.astype(int)
    lightness, chroma = lab[y, x, 0], 2 * np.hypot(*(lab[y, x, 1:].T - NEUTRAL))
    merits = ramp(stability, -1, 3) * ramp(spans[kept] ** 0.5, -10, 18)
    merits *= ramp(lightness + chroma, -30, 60)
    axes = _axes([hulls[n] for n in kept], square_roots(shapes[kept]))
    # The slope of an edge, which no threshold counts as flat, belongs to the sticker.
    grown = square_roots(shapes[kept]) + _EDGE_WIDTH * np.eye(2)
    return Blobs(centres[kept], grown @ grown, axes, merits, chroma + lightness / 4)


def _same_blobs(centres: Floats, sides: Floats) -> NDArray[np.bool_]:
    """Which pairs are one blob, found at two thresholds."""
    x, y = centres.T
    near = np.hypot(x[:, None] - x, y[:, None] - y) < 0.25 * sides
    ratios = sides[:, None] / sides
    return np.asarray(near & (ratios > 0.65) & (ratios < 1.5))


def _axes(hulls: Sequence[cv2.typing.MatLike], roots: Floats) -> NDArray[np.complex128]:
    """The fourth harmonic of each hull's width, which is least across a square's sides."""
    if not hulls:
        return np.zeros(0, complex)
    counts = [len(hull) for hull in hulls]
    normals = inverses(roots) @ np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    reach = (np.concatenate(hulls)[:, None] @ np.repeat(normals, counts, axis=0))[:, 0]
    starts = np.cumsum([0, *counts[:-1]])
    widths = np.maximum.reduceat(reach, starts) - np.minimum.reduceat(reach, starts)
    return np.asarray(-(widths @ np.exp(4j * _ANGLES)) / widths.sum(axis=1) / _SQUARE_HARMONIC)


def determinants(matrices: Floats) -> Floats:
    """Of 2x2 matrices. NumPy's own routines cost far more for many small ones."""
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def inverses(matrices: Floats) -> Floats:
    adjugates = matrices[..., ::-1, ::-1].swapaxes(-1, -2) * ((1, -1), (-1, 1))
    return np.asarray(adjugates / (determinants(matrices) + 1e-12)[..., None, None])


def square_roots(shapes: Floats) -> Floats:
    spans = np.sqrt(determinants(shapes))[..., None, None]
    traces = shapes[..., :1, :1] + shapes[..., 1:, 1:]
    return np.asarray((shapes + spans * np.eye(2)) / np.sqrt(traces + 2 * spans))
