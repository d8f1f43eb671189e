"""Whether a small grid is a whole cube. Four cells are also a window, or part of a larger cube."""

from collections.abc import Sequence
from enum import Enum
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.geometry import Face
from cuberig.vision.detect.interpret import Interpretation
from cuberig.vision.detect.pose import FACE_AXES, MIN_FACING, CubePose
from cuberig.vision.detect.rectify import Pyramid, cells_of, face_maps, rectify
from cuberig.vision.detect.sampling import Mask
from cuberig.vision.detect.seams import measure
from cuberig.vision.detect.search import blobs_beyond
from cuberig.vision.detect.strips import CELL, levelled, thicknesses
from cuberig.vision.detect.verify import Candidate
from cuberig.vision.frame import Floats

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
# The least thickness of a strip. One that points away from the face has the outline for one of its
# two ends, so clutter makes it more easily.
_STRIP_BESIDE, _STRIP_AWAY = 3, 9
# The frame must reach this far beyond the cube, in half cubes.
_MARGIN = 0.2
# The clarity of a face that shows about three of its stickers; two and strips of two; all four.
_CLEAR, _HELD, WHOLE = 0.8, 0.85, 0.93
# In nats. A picture that was squeezed from 4:3 to 16:9 costs three times this.
_MAX_PRIOR_COST = 5
# In cells. Four corners with a radius of 0.03 take this much area from their stickers.
_MIN_ROUNDING = 0.0008


class Doubt(Enum):
    """A cause, to follow the picture's name, and the next step."""

    MORE = "has more than 2 rows and columns", "Show a whole face, on a plain background."
    HIDDEN = "may be part of a larger cube", "Show its whole outline, with space all round."
    UNLIKE = "may not be a cube", "Start with another face, or show two faces at once."


def doubt_of(
    pyramid: Pyramid, seen: Interpretation, is_expected: bool, is_contested: bool = False
) -> Doubt | None:
    """Why this may not be a 2x2. If one `is_expected`, only the signs of a larger cube count.

    It `is_contested` if a 3x3's grid has found stickers beyond it, as it may in clutter too.
    """
    candidate, faces, layers = seen.candidate, seen.faces, seen.layers
    pose, is_lone = candidate.pose, (candidate.clarity >= _CLEAR).sum() < 2
    nearest = max(faces, key=lambda face: pose.facing[face.number])
    beyond = max(
        blobs_beyond(candidate.hypothesis, f.number, candidate.blobs, layers) for f in faces
    )
    # Chance puts a blob beside a face, but seldom when one of its own cells is no sticker too.
    is_flawed = not is_expected and candidate.clarity.max() < WHOLE
    if beyond + is_flawed >= layers or _is_subdivided(pyramid, pose, faces, layers):
        return Doubt.MORE
    pixels, in_frame, is_outside = _surroundings(pyramid, candidate, nearest)
    least = np.full((layers + 2,) * 2, _STRIP_BESIDE)
    least[1:-1] = _STRIP_AWAY
    strips = np.logical_or(*(thicknesses(pixels, is_outside) >= (least, least.T)))
    # A second face is good evidence of where the first one ends.
    needed = 2 + (not is_lone) + is_expected
    if max(np.rot90(strips, n)[1:, 1:].sum() for n in range(4)) >= needed:
        return Doubt.MORE
    if is_expected:
        return None
    ring: list[NDArray[Any]] = [pixels, in_frame, is_outside, strips]
    hidden, vivid = np.transpose([_next_cells(*(np.rot90(a, n) for a in ring)) for n in range(4)])
    # Clutter gives stickers and vivid cells, so those count only where fingers hide the rest.
    is_part = (is_contested and hidden.any()) or np.any((hidden >= 2) & (hidden + vivid == 4))
    if _is_cut(pose) or hidden.max() == 4 or (is_lone and is_part):
        return Doubt.HIDDEN
    if is_flawed and (len(faces) > 1 or candidate.clarity.max() < _HELD):
        return Doubt.UNLIKE
    # Two cubes of the stack puzzle, seen over an edge, look like a tilted or squeezed face.
    is_odd = seen.lacks_a_face or pose.prior_cost > _MAX_PRIOR_COST
    is_unlike = is_lone and (is_odd or _is_window(pyramid, pose, nearest, layers))
    return Doubt.UNLIKE if is_unlike else None


def _is_subdivided(pyramid: Pyramid, pose: CubePose, faces: Sequence[Face], layers: int) -> bool:
    """Whether seams cross the cells' middles, as when a 4x4 has blocks of one colour."""
    numbers = np.array([face.number for face in faces])
    finer = measure(pyramid, pose[None][[0] * len(faces)], numbers, 2 * layers)
    seams = finer.seams * (np.abs(finer.offsets) < 0.15)
    return bool(seams[..., 1::2].mean(axis=(1, 2, 3)).max() > 0.5)


def _is_cut(pose: CubePose) -> bool:
    """By the middles of the outline's sides, since a corner may touch the frame's edge."""
    corners = _outline(pose, (1 + _MARGIN) * _CORNERS)
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    return bool(((middles < 0) | (middles > pose.size)).any())


def _outline(pose: CubePose, points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(pose.project(points).astype(np.float32))[:, 0], float)


def _surroundings(pyramid: Pyramid, candidate: Candidate, face: Face) -> tuple[Floats, Mask, Mask]:
    """A face rectified with one more cell all round, at a level of 1 for a bright sticker.

    Then which pixels are in the frame, and which of those are outside the cube.
    """
    pose, layers = candidate.pose, candidate.layers
    normal, numbers = FACE_AXES[face.number, 2], np.array([face.number])
    wider = pose.turned(np.eye(3) + 2 / layers * (np.eye(3) - np.outer(normal, normal)))
    [patch], [in_frame] = rectify(pyramid, wider, numbers, layers + 2, CELL)
    cube = np.zeros(pyramid.frame.shape[:2], np.uint8)
    # A lone face's tilt is unsure, so a side that should show and does not is no part of the cube.
    is_real = (pose.facing > 0) & ((pose.facing < MIN_FACING) | (candidate.clarity > 0.25))
    corners = _CORNERS[(_CORNERS @ FACE_AXES[is_real, 2].T > 0).any(axis=1)]
    cv2.fillConvexPoly(cube, _outline(pose, 1.05 * corners).round().astype(np.int32), [1])
    x, y = face_maps(wider, numbers, layers + 2, CELL)[:, 0]
    is_outside = in_frame & (cv2.remap(cube, x, y, cv2.INTER_NEAREST) == 0)
    return levelled(patch, 3 * CELL // 2), in_frame, is_outside


def _next_cells(pixels: Floats, in_frame: Mask, is_outside: Mask, strips: Mask) -> tuple[int, int]:
    """Of the four cells to the right and below, how many fingers or the frame's edge hide.

    Then how many more look like plastic. What is like the background elsewhere is neither.
    """
    patch, seen, outside = (cells_of(each[None], CELL) for each in (pixels, in_frame, is_outside))
    rows, columns = np.indices(strips.shape).reshape(2, -1)
    elsewhere = (rows == 0) | (columns == 0)
    background = patch[elsewhere][outside[elsewhere]]
    if not len(background):
        return 4, 0
    is_odd = outside & (np.abs(patch - np.median(background[::7], axis=0)).max(axis=3) > 0.1)
    red, green, blue = np.moveaxis(patch, 3, 0)
    is_skin = (green < 0.88 * red) & (green > 0.5 * red) & (blue < green) & (blue > 0.3 * red)
    is_skin &= is_odd & (red > 0.2)
    # A stickerless cube's seams may be too faint to give blobs or strips.
    least, most = patch.min(axis=3), patch.max(axis=3)
    is_plastic = is_odd & ((least > 0.75) | ((least < 0.45 * most) & (most > 0.35)))
    skin, either, area = np.sum([is_skin, is_skin | is_plastic, outside], axis=(2, 3))
    is_cut = (seen.mean(axis=(1, 2)) < 0.7) & (2 * is_odd.sum(axis=(1, 2)) >= area)
    is_next = ~elsewhere & ((rows == rows.max()) ^ (columns == columns.max()))
    is_hidden = (strips.ravel() | is_cut | (skin > 0.3 * area))[is_next]
    return int(is_hidden.sum()), int((~is_hidden & (either > area / 2)[is_next]).sum())


def _is_window(pyramid: Pyramid, pose: CubePose, face: Face, layers: int) -> bool:
    """Whether the cells are all pale, with square corners. Stickers have round ones."""
    cell = 2 * CELL
    [patch], _ = rectify(pyramid, pose, np.array([face.number]), layers, cell)
    colours = np.median(cells_of(patch[None], cell), axis=(1, 2))
    if np.any(colours.min(axis=1) < 0.45 * colours.max(axis=1)):
        return False
    near = 3 * cell // 2 + np.arange(-cell // 3, cell // 3)
    departure = np.abs(patch[near[:, None], near] - np.median(colours, axis=0)).max(axis=2)
    # Where two bars cross, however blurred, they hide no more than the sum of what each does.
    ends = [0, 1, -2, -1]
    bars = departure[ends].max(axis=0) + departure[:, ends].max(axis=1)[:, None]
    return bool((departure - bars).clip(0).sum() <= _MIN_ROUNDING * cell**2 * departure.max())
