"""Blob detection: connected regions of low colour gradient that are shaped like stickers."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.vision.frame import Floats, Frame

# Lightness from 0 to 100, then a and b at half their usual scale, with grey at NEUTRAL.
Lab = NDArray[np.float32]
NEUTRAL = 64

# No one threshold suits both a faint seam and a noisy sticker, so all are tried.
_GRADIENT_THRESHOLDS = (0.5, 0.8, 1.3, 2.1, 3.4, 5.5)
_MIN_SIDE = 6
_MAX_ELONGATION = 3.4
_MOMENTS = ("m00", "m10", "m01", "mu20", "mu11", "mu02")
_KERNEL = np.ones((3, 3), np.uint8)


class Blobs(NamedTuple):
    """Sticker candidates, one a row: centroid (x, y), square root of the area, and shape.

    A shape is the 2x2 covariance of the blob's pixels, scaled to a determinant of 1. It is the
    identity for a fronto-parallel square or disc, and gives the foreshortening of a tilted one.
    """

    centres: Floats
    sides: Floats
    shapes: Floats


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
    found = []
    # Highest threshold first: its contour lies closest to the sticker's true edge.
    for threshold in reversed(_GRADIENT_THRESHOLDS):
        flat = cv2.morphologyEx((gradient < threshold).view(np.uint8), cv2.MORPH_OPEN, _KERNEL)
        contours, hierarchy = cv2.findContours(flat, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for number, contour in enumerate(contours):
            area = cv2.contourArea(contour)
            if _MIN_SIDE**2 <= area <= max_side**2 and hierarchy[0, number, 3] < 0:
                moments = cv2.moments(cv2.convexHull(contour))
                if area >= 0.8 * moments["m00"]:
                    found.append([moments[name] for name in _MOMENTS])
    return _deduplicated(_sticker_shaped(np.array(found).reshape(-1, len(_MOMENTS))))


def _sticker_shaped(moments: Floats) -> Blobs:
    areas = moments[:, 0]
    scaled = moments / areas[:, None]
    covariances = scaled[:, [3, 4, 4, 5]].reshape(-1, 2, 2)
    root_dets = np.sqrt(np.linalg.det(covariances))
    shapes = covariances / root_dets[:, None, None]
    # Area / root_det is 12 for any parallelogram, 12.6 for an ellipse and 10.4 for a triangle.
    keep = (areas > 11.3 * root_dets) & (_elongation(shapes) < _MAX_ELONGATION)
    return Blobs(scaled[keep, 1:3], np.sqrt(areas[keep]), shapes[keep])


def _elongation(shapes: Floats) -> Floats:
    """The ratio of major to minor axis."""
    half_trace = np.maximum((shapes[..., 0, 0] + shapes[..., 1, 1]) / 2, 1)
    return np.asarray(half_trace + np.sqrt(half_trace**2 - 1))


def _deduplicated(blobs: Blobs) -> Blobs:
    """The blobs without the duplicates that lower thresholds found."""
    x, y = blobs.centres.T
    near = np.hypot(x[:, None] - x, y[:, None] - y) < 0.25 * blobs.sides
    ratios = blobs.sides[:, None] / blobs.sides
    keep = ~np.tril(near & (ratios > 0.65) & (ratios < 1.5), -1).any(axis=1)
    return Blobs(*(column[keep] for column in blobs))
