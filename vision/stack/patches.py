"""Segment a frame into convex patches of uniform colour, and fit a quadrilateral to each."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.colours import RGB
from cuberig.vision.detect.blobs import gradient_magnitude, to_lab
from cuberig.vision.frame import Floats, Frame
from cuberig.vision.quads import edge_lengths, polygon_area, square_to_quad

# No one threshold suits both a noisy face and the faint edge between two of one colour.
_GRADIENT_THRESHOLDS = (5.0, 3.0, 1.8, 1.1, 0.7, 0.45)
# Eroding a region by this many pixels separates it from others across a broken edge.
_EROSION_RADII = (1, 4)
# Fingers and a gripper's jaws cover some of a face, and its corners are round.
_MIN_SOLIDITY, _MIN_QUAD_FILL = 0.68, 0.9
# Most of a patch's boundary must lie on real edges, and not just on stronger noise.
_MIN_EDGE_GRADIENT, _MIN_EDGE_SUPPORT = 2.0, 0.65
_SAMPLE_SIDE = 24


class Patch(NamedTuple):
    """A uniform region: its convex `hull`, and the enclosing quadrilateral's `corners`, clockwise.

    It `is_face` if the hull fills the quadrilateral and the frame's border does not truncate it.
    """

    corners: Floats
    hull: NDArray[np.float32]
    colour: RGB
    is_face: bool
    is_truncated: bool

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))

    @property
    def area(self) -> float:
        return cv2.contourArea(self.hull)

    @property
    def edge_lengths(self) -> Floats:
        return edge_lengths(self.corners)

    def coverage(self, corners: Floats) -> float:
        """The fraction of a convex polygon that lies within this patch."""
        shape = corners.astype(np.float32)
        return cv2.intersectConvexConvex(self.hull, shape)[0] / max(cv2.contourArea(shape), 1)


def find_patches(frame: Frame, min_side: float = 14) -> list[Patch]:
    """The convex patches that are bounded by edges, with each face listed once."""
    gradient = gradient_magnitude(to_lab(frame))
    ridges = cv2.dilate(gradient, np.ones((7, 7), np.uint8))
    noise = float(np.median(ridges[::4, ::4]))
    is_edge = np.asarray(ridges > np.clip(2 * noise, _MIN_EDGE_GRADIENT, 2 * _MIN_EDGE_GRADIENT))
    found: list[Patch] = []
    for threshold in _GRADIENT_THRESHOLDS:
        flat = _without_specks((gradient < threshold).astype(np.uint8))
        for hull in chain(*(_hulls(flat, radius, min_side**2) for radius in _EROSION_RADII)):
            is_known = any(other.is_face and _is_same(hull, other) for other in found)
            if is_known or _edge_support(hull, is_edge) < _MIN_EDGE_SUPPORT:
                continue
            if patch := _patch(frame, hull):
                found.append(patch)
    return found


def _hulls(flat: NDArray[np.uint8], radius: int, min_area: float) -> Iterator[NDArray[np.float32]]:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    cores = cv2.erode(flat, disc, borderValue=0)
    contours, hierarchy = cv2.findContours(cores, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    parents = np.asarray(hierarchy[0, :, 3], np.intp)
    is_hole = parents >= 0
    areas -= np.bincount(parents[is_hole], areas[is_hole], len(areas))
    dilation = cv2.convexHull(cv2.findNonZero(disc)).reshape(1, -1, 2) - radius
    for n in np.flatnonzero(~is_hole & (areas >= min_area)).tolist():
        core = cv2.convexHull(contours[n]).reshape(-1, 1, 2)
        if areas[n] >= _MIN_SOLIDITY * cv2.contourArea(core):
            yield cv2.convexHull((core + dilation).reshape(-1, 2))[:, 0].astype(np.float32)


def _without_specks(flat: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The mask with small holes filled, since erosion would enlarge them."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(1 - flat)
    is_speck = np.maximum(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]) <= 6
    return np.asarray(flat | is_speck.take(np.asarray(labels, np.intp)), np.uint8)


def _edge_support(hull: NDArray[np.float32], is_edge: NDArray[np.bool_]) -> float:
    left, top, width, height = cv2.boundingRect(hull.clip(0))
    box = is_edge[top : top + height, left : left + width]
    line = np.zeros(box.shape, np.uint8)
    cv2.polylines(line, [(hull - (left, top)).astype(np.int32)], True, 1)
    return float(box[line.view(np.bool_)].mean())


def _is_same(hull: NDArray[np.float32], other: Patch) -> bool:
    shared = cv2.intersectConvexConvex(hull, other.hull)[0]
    return shared > 0.7 * max(cv2.contourArea(hull), other.area)


def _patch(frame: Frame, hull: NDArray[np.float32]) -> Patch | None:
    if (corners := _enclosing_quad(hull)) is None:
        return None
    colour, uniformity = sample_quad(frame, corners)
    if uniformity < 0.7:
        return None
    is_quad = cv2.contourArea(hull) > _MIN_QUAD_FILL * polygon_area(corners)
    is_whole = hull.min() > 1 and np.all(hull.max(axis=0) < np.array(frame.shape[1::-1]) - 2)
    return Patch(corners, hull, colour, bool(is_quad and is_whole), not is_whole)


def _enclosing_quad(hull: NDArray[np.float32]) -> Floats | None:
    """Reduce a hull to four edges, each time removing the edge whose loss adds least area."""
    points = [complex(*point) for point in cv2.approxPolyDP(hull, 0.8, True).reshape(-1, 2)]
    while len(points) > 4:
        options = []
        for n in range(len(points)):
            a, b, c, d = (points[n - back] for back in (3, 2, 1, 0))
            if (turn := _cross(b - a, d - c)) > 0:
                meeting = b + (b - a) * _cross(c - b, d - c) / turn
                options.append((abs(_cross(meeting - b, c - b)), n, meeting))
        if not options:
            return None
        _, n, points[n - 2] = min(options, key=lambda option: option[0])
        del points[n - 1]
    return np.array([(point.real, point.imag) for point in points]) if len(points) == 4 else None


def _cross(one: complex, other: complex) -> float:
    return (one.conjugate() * other).imag


def sample_quad(frame: Frame, corners: Floats) -> tuple[RGB, float]:
    """The median colour inside a quadrilateral, and its uniformity: the fraction of inliers."""
    step = 0.76 / _SAMPLE_SIDE
    inner = square_to_quad(corners) @ np.array([(step, 0, 0.12), (0, step, 0.12), (0, 0, 1)])
    size, flags = (_SAMPLE_SIDE, _SAMPLE_SIDE), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    rectified = cv2.warpPerspective(frame, inner, size, flags=flags)
    pixels = cv2.blur(rectified, (3, 3)).reshape(-1, 3).astype(float)
    median = np.median(pixels, axis=0)
    # Shade changes a pixel's brightness more than its tint.
    shade = ((pixels @ median + 1) / (median @ median + 1)).clip(0.75, 1.3)
    residuals = np.abs(pixels - shade[:, None] * median).max(axis=1)
    red, green, blue = map(int, median.round())
    return (red, green, blue), float(np.mean(residuals < 6 + 0.14 * median.max()))
