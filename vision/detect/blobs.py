"""Find patches of flat colour that are shaped like stickers."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.vision.frame import Floats, Frame

# Lightness from 0 to 100, then a and b at half their usual scale, with grey at NEUTRAL.
Lab = NDArray[np.float32]
NEUTRAL = 64

# No one level suits both a faint seam and a noisy sticker, so all are tried.
_FLATNESS_LEVELS = (0.5, 0.8, 1.3, 2.1, 3.4, 5.5)
_SMALLEST_SIDE = 6
MOST_ELONGATION = 3.4
_MOMENTS = ("m00", "m10", "m01", "mu20", "mu11", "mu02")
_SPECK = np.ones((3, 3), np.uint8)


class Blobs(NamedTuple):
    """One row a blob: its centre as x, y, the side of a square of its area, and its shape.

    A shape is the 2x2 covariance of the blob's pixels, scaled to a determinant of 1. It is the
    identity for a square or a disc seen square on, and tells how a tilted one is foreshortened.
    """

    centres: Floats
    sides: Floats
    shapes: Floats


def to_lab(picture: Frame) -> Lab:
    """CIE Lab, with the exposure evened out so that dim pictures keep their edges."""
    brightest = max(float(np.percentile(picture[::4, ::4].max(axis=2), 99)), 16.0)
    curve = 255 * np.minimum(np.arange(256) / brightest, 1) ** 0.8
    lab = cv2.cvtColor(cv2.LUT(picture, curve.astype(np.uint8)), cv2.COLOR_RGB2Lab)
    scaled = cv2.transform(lab.astype(np.float32), np.diag([100 / 255, 0.5, 0.5]))
    return np.asarray(cv2.GaussianBlur(scaled, (0, 0), 0.9), np.float32)


def find_blobs(lab: Lab) -> Blobs:
    across, down = (cv2.Sobel(lab, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    slope = cv2.sqrt(cv2.transform(across * across + down * down, np.ones((1, 3))))
    largest_side = 0.45 * max(lab.shape)
    found = []
    # Loosest first: that outline lies closest to the sticker's true edge.
    for level in reversed(_FLATNESS_LEVELS):
        flat = cv2.morphologyEx((slope < level).view(np.uint8), cv2.MORPH_OPEN, _SPECK)
        outlines, nesting = cv2.findContours(flat, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for number, outline in enumerate(outlines):
            area = cv2.contourArea(outline)
            if _SMALLEST_SIDE**2 <= area <= largest_side**2 and nesting[0, number, 3] < 0:
                moments = cv2.moments(cv2.convexHull(outline))
                if area >= 0.8 * moments["m00"]:
                    found.append([moments[name] for name in _MOMENTS])
    return _distinct(_sticker_shaped(np.array(found).reshape(-1, len(_MOMENTS))))


def _sticker_shaped(moments: Floats) -> Blobs:
    areas = moments[:, 0]
    scaled = moments / areas[:, None]
    covariances = scaled[:, [3, 4, 4, 5]].reshape(-1, 2, 2)
    spreads = np.sqrt(np.linalg.det(covariances))
    shapes = covariances / spreads[:, None, None]
    # Area over spread is 12 for any parallelogram, 12.6 for an ellipse and 10.4 for a triangle.
    keep = (areas > 11.3 * spreads) & (elongation(shapes) < MOST_ELONGATION)
    return Blobs(scaled[keep, 1:3], np.sqrt(areas[keep]), shapes[keep])


def elongation(shapes: Floats) -> Floats:
    """Length over width."""
    half_trace = np.maximum((shapes[..., 0, 0] + shapes[..., 1, 1]) / 2, 1)
    return np.asarray(half_trace + np.sqrt(half_trace**2 - 1))


def _distinct(blobs: Blobs) -> Blobs:
    """Without the repeats of a blob that were found at stricter levels."""
    x, y = blobs.centres.T
    near = np.hypot(x[:, None] - x, y[:, None] - y) < 0.25 * blobs.sides
    ratios = blobs.sides[:, None] / blobs.sides
    keep = ~np.tril(near & (ratios > 0.65) & (ratios < 1.5), -1).any(axis=1)
    return Blobs(*(column[keep] for column in blobs))
