"""Find what always covers the cube: whatever stays the same while the stickers change."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from cuberig.solver.model.geometry import Face, Shape
from cuberig.vision.detect.pose import FACE_AXES, CubePose, cell_centres
from cuberig.vision.detect.rectify import Pyramid, cells_of, face_maps, rectify
from cuberig.vision.detect.verify import IS_STICKER, Candidate
from cuberig.vision.fixed.outline import to_fractions
from cuberig.vision.fixed.view import View
from cuberig.vision.frame import Floats, Frame, resized

# A cell's side, in pixels of a rectified face.
_CELL = 32
_OFFSETS = np.abs((np.indices((_CELL, _CELL)) + 0.5) / _CELL - 0.5)
# On any cube, this much of a cell is sticker.
_STICKER = (_OFFSETS.max(axis=0) < 0.36) & (np.hypot(*_OFFSETS) < 0.4)
_WIDEST_STICKER = _OFFSETS.max(axis=0) < 0.45
# A change of sticker moves some channel by this fraction of the cube's brightness.
_CHANGE = 0.3
# A pixel is covered if it changes by less than this fraction of what its sticker does.
_STEADY = 0.4
_MIN_COVER, _MIN_STRIP = 0.15, 0.03
# A sticker keeps its colour by chance in one of 36 sets of three pictures, and 7,776 sets of six.
_FEW_PICTURES, ENOUGH_PICTURES = 3, 6
# In half cubes: 4 cm long, and 1 cm across with its coupling.
_SHAFT_LENGTH, _SHAFT_RADIUS = 1.4, 0.2


class Cover(NamedTuple):
    """`polygons` lie over the `partly` covered stickers, and nothing shows of the `hidden`.

    The `doubtful` may have kept their colour by chance. Stickers are numbered as on the net.
    `pictures` counts those that show different stickers.
    """

    polygons: tuple[Floats, ...]
    partly: tuple[int, ...]
    hidden: tuple[int, ...]
    doubtful: tuple[int, ...]
    pictures: int


def find_cover(
    frames: Sequence[Frame], fits: Sequence[Candidate], view: View, pose: CubePose
) -> Cover:
    """From frames and the cube's fit to each. The polygons are for the cube at `pose`."""
    layers, sides = view.shape.size, np.array([side.number for side in view.sides])
    rectified = [
        rectify(Pyramid(frame), fit.pose, sides, layers, _CELL)[0] * gains
        for frame, fit, gains in zip(frames, fits, _gains(frames), strict=True)
    ]
    cells = np.array([cells_of(faces, _CELL) for faces in rectified])
    change = _CHANGE * np.quantile(cells.max(axis=-1), 0.9)
    pictures = _count_different(np.median(cells[:, :, _STICKER], axis=2), change)
    likeness = np.nan_to_num([fit.stickers[sides].ravel() for fit in fits]).mean(axis=0)
    maps = to_fractions(
        np.stack([*face_maps(pose, sides, layers, _CELL)], -1, dtype=float), pose.size
    )

    polygons, partly, hidden, doubtful = [], [], [], []
    spreads = np.ptp(cells, axis=0).max(axis=-1)
    for sticker, spread, like, places in zip(
        view.stickers, spreads, likeness, cells_of(maps, _CELL), strict=True
    ):
        # A rig that only turns faces never changes a centre, so there only a whole one counts.
        is_centre = sticker in view.shape.centres
        own_change = np.quantile(spread[_WIDEST_STICKER], 0.5 if is_centre else 1 - _MIN_STRIP)
        steady = spread < (_STEADY * own_change if own_change > change else np.inf)
        if steady[_STICKER].mean() <= _MIN_COVER:
            continue
        is_proven = (pictures >= ENOUGH_PICTURES and not is_centre) or (
            pictures >= _FEW_PICTURES and like < IS_STICKER
        )
        if not is_proven:
            doubtful.append(sticker)
        elif own_change > change:
            polygons += _polygons(steady & _WIDEST_STICKER, places)
            partly.append(sticker)
        else:
            hidden.append(sticker)
    return Cover(tuple(polygons), tuple(partly), tuple(hidden), tuple(doubtful), pictures)


def behind_shaft(pose: CubePose, side: Face, shape: Shape) -> list[int]:
    """The stickers whose middles a shaft on this side's centre hides from the camera."""
    *across, height = FACE_AXES[side.number] @ pose.eye
    heights = np.linspace(0, min(_SHAFT_LENGTH, (height - 1) / 2), 40)
    shadow = np.outer(heights / (heights + 1 - height), across)
    distances = cdist(cell_centres(shape.size), shadow).min(axis=1)
    return [shape.on(side)[n] for n in np.flatnonzero(distances < _SHAFT_RADIUS)]


def _gains(frames: Sequence[Frame]) -> Floats:
    """What undoes each frame's exposure and white balance, since most of a scene stays the same."""
    shape = resized(frames[0], 64).shape[1::-1]
    small = np.array([cv2.resize(f, shape, interpolation=cv2.INTER_AREA) for f in frames]) + 8.0
    return np.asarray(np.median(np.median(small, axis=0) / small, axis=(1, 2)))


def _count_different(colours: Floats, change: float) -> int:
    """How many pictures, each given as its cells' colours, differ in half from all before them."""
    differs = (np.abs(colours[:, None] - colours).max(axis=-1) > change).mean(axis=-1) > 0.4
    return sum(bool(differs[n, :n].all()) for n in range(len(colours)))


def _polygons(steady: NDArray[np.bool_], places: Floats) -> list[Floats]:
    solid = cv2.morphologyEx(steady.astype(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    contours, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rough = [cv2.approxPolyDP(c, 1.2, True)[:, 0] for c in contours if cv2.contourArea(c) > 20]
    return [places[*points.astype(int).T[::-1]] for points in rough if len(points) > 2]
