"""Homographies and quadrilaterals. A quadrilateral is four (x, y) corners, clockwise."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cuberig.vision.frame import Floats

UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float64)


def square_to_quad(corners: Floats, side: float = 1) -> Floats:
    """The homography from a square at the origin to these corners."""
    square, quad = (side * UNIT_SQUARE).astype(np.float32), corners.astype(np.float32)
    return np.asarray(cv2.getPerspectiveTransform(square, quad), np.float64)


def transform_points(homography: ArrayLike, points: Floats) -> Floats:
    """`points` may have any shape whose last axis is (x, y)."""
    mapped = cv2.perspectiveTransform(points.reshape(-1, 1, 2), np.asarray(homography))
    return np.asarray(mapped, np.float64).reshape(points.shape)


def edge_lengths(corners: Floats) -> Floats:
    """The length of each edge, from the first corner on."""
    return np.asarray(np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1))


def polygon_area(corners: Floats) -> float:
    return cv2.contourArea(corners.astype(np.float32))
