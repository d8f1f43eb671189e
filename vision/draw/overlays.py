"""Overlays of detections and labels, for previews and debug images."""

from collections.abc import Sequence
from math import isqrt

import cv2
import numpy as np

from cuberig.vision.detect.blobs import find_blobs, to_lab
from cuberig.vision.detect.detector import WORKING_SIZES
from cuberig.vision.detect.pose import cell_centres, grid_lines
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.estimate.result import ScanStatus
from cuberig.vision.frame import Frame, resized
from cuberig.vision.observation import FaceObservation
from cuberig.vision.quads import polygon_area, square_to_quad, transform_points

_SIZE = 640
_SEEKING, _STEADY, _INK = (255, 255, 255), (60, 255, 120), (0, 0, 0)
_TILE = 44


def with_grids(frame: Frame, faces: Sequence[FaceDetection], steady: bool = True) -> Frame:
    """The frame at preview size, with each face's grid and the colour sampled in each cell."""
    canvas, scale = resized(frame, _SIZE).copy(), _SIZE / max(frame.shape)
    for face in faces:
        corners, layers = face.corners * scale, face.shape.size
        homography = square_to_quad(corners, side=2)
        lines = list(transform_points(homography, grid_lines(layers) + 1).round().astype(np.int32))
        centres = (
            transform_points(homography, cell_centres(layers) + 1).round().astype(int).tolist()
        )
        cv2.polylines(canvas, lines, False, _INK, 4, cv2.LINE_AA)
        cv2.polylines(canvas, lines, False, _STEADY if steady else _SEEKING, 2, cv2.LINE_AA)
        radius = max(round(polygon_area(corners) ** 0.5 / 20), 3)
        for centre, sample in zip(centres, face.samples, strict=True):
            cv2.circle(canvas, centre, radius + 2, _INK, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(canvas, centre, radius, sample.tolist(), cv2.FILLED, cv2.LINE_AA)
    return canvas


def with_blobs(frame: Frame) -> Frame:
    """The frame with a ring on each blob, to show why no face was found."""
    canvas, scale = resized(frame, _SIZE).copy(), _SIZE / WORKING_SIZES[0]
    blobs = find_blobs(to_lab(resized(frame, WORKING_SIZES[0])))
    for centre, side in zip(blobs.centres * scale, blobs.sides * scale, strict=True):
        cv2.circle(canvas, centre.astype(int).tolist(), int(side / 2), _STEADY, 1, cv2.LINE_AA)
    return canvas


def sample_sheet(status: ScanStatus, observations: Sequence[FaceObservation]) -> Frame:
    """A sheet of each face's samples and their colour letters. A ? marks a doubtful one."""
    samples = {obs.name: obs.samples for obs in observations}
    sheet = np.full((4 * _TILE, 4 * _TILE * max(len(status.faces), 1), 3), 40, np.uint8)
    for number, face in enumerate(status.faces):
        for cell, (sample, colour) in enumerate(zip(samples[face.name], face.colours, strict=True)):
            row, column = divmod(cell, isqrt(len(face.colours)))
            left, top = int(_TILE * (4 * number + column + 0.5)), int(_TILE * (row + 0.5))
            sheet[top : top + _TILE - 2, left : left + _TILE - 2] = sample
            text = colour.letter + "?" * (cell in face.doubtful)
            ink = _INK if sample @ (0.3, 0.6, 0.1) > 100 else _SEEKING
            origin = (left + 8, top + 29)
            cv2.putText(sheet, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.7, ink, 2, cv2.LINE_AA)
    return sheet
