"""A proposed outline drawn on its picture, with a scale from which to read off corrections."""

import cv2
import numpy as np

from cuberig.vision.detect.pose import FACE_CORNERS, cell_centres, grid_lines, on_face
from cuberig.vision.fixed.outline import to_pixels
from cuberig.vision.fixed.proposal import Proposal
from cuberig.vision.frame import Floats, Frame, resized

_SIZE = 1000
_FITS, _MISFITS, _COVERED = (60, 255, 120), (255, 70, 70), (255, 60, 240)
_TEXT, _INK = (255, 255, 255), (0, 0, 0)


def draw_proposal(proposal: Proposal, with_scale: bool = True) -> Frame:
    """The scale is in percent of the frame. What is covered is tinted, and corners are numbered."""
    outline, canvas = proposal.outline, resized(proposal.frames[0], _SIZE).copy()
    size = width, height = canvas.shape[1], canvas.shape[0]
    pose, colour = outline.pose(size), _FITS if proposal.fits else _MISFITS
    covered, hidden = outline.mask(size).astype(np.uint8), proposal.hidden
    shape, middles = outline.view.shape, cell_centres(outline.view.shape.size)
    for side in outline.view.sides:
        for sticker, middle in zip(shape.on(side), middles, strict=True):
            if sticker in hidden:
                cell = pose.project(on_face(side, middle + FACE_CORNERS / shape.size))
                cv2.fillPoly(covered, [cell.round().astype(np.int32)], [1])
    canvas[covered > 0] = (canvas[covered > 0] + np.array(_COVERED)) // 2
    for percent in range(10, 100, 10) if with_scale else ():
        x, y = width * percent // 100, height * percent // 100
        canvas[::4, x] = canvas[y, ::4] = _TEXT
        canvas[2::4, x] = canvas[y, 2::4] = _INK
        _write(canvas, str(percent), np.array([x, 12]), 0.5)
        _write(canvas, str(percent), np.array([14, y]), 0.5)
    for side in outline.view.sides:
        seams = list(pose.project(on_face(side, grid_lines(shape.size))).round().astype(np.int32))
        cv2.polylines(canvas, seams, False, colour, 2, cv2.LINE_AA)
        for number, middle in enumerate(pose.project(on_face(side, middles)), 1):
            _write(canvas, f"{side}{number}", middle, 0.45)
    for number, corner in enumerate(to_pixels(outline.corners, size), 1):
        within = corner.clip(14, np.subtract(size, 14))
        cv2.circle(canvas, within.astype(int).tolist(), 14, colour, cv2.FILLED, cv2.LINE_AA)
        _write(canvas, str(number), within, 0.7)
    return canvas


def _write(canvas: Frame, text: str, middle: Floats, scale: float) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    x, y = (middle + np.array([-width, height]) / 2).astype(int).tolist()
    cv2.rectangle(canvas, (x - 1, y + 2), (x + width, y - height), _INK, cv2.FILLED)
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, _TEXT, 1, cv2.LINE_AA)
