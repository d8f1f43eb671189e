"""The multi-scale face detector: one face anywhere in a frame, or three round a corner."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.vision.detect.blobs import find_blobs, to_lab
from cuberig.vision.detect.lattice import QUARTER_TURNS, FaceGrid, find_grids
from cuberig.vision.detect.sampling import sample_stickers, score_grid
from cuberig.vision.frame import Floats, Frame, resized

# Longest sides in pixels: the usual one, then one for a distant cube and one for a noisy frame.
WORKING_SIZES = (320, 640, 160)
_EARLY_EXIT_SCORE = 0.95
_MIN_SCORE = 0.78
# A tilted grid can mix stickers of two faces, so on its own it needs a higher score.
_MIN_TILTED_SCORE = 0.9
# A face that forms a corner with two others needs less.
_MIN_CORNER_SCORE = 0.68
# A face this foreshortened probably has others in view beside it.
_TILTED_ASPECT = 1.25
# A 4x4 face has seven stickers outside any 3x3 window; chance alignments give one or two.
_LARGER_CUBE_BLOBS = 5


class FaceDetection(NamedTuple):
    """A detected face: RGB samples and weights by cell, and corners clockwise from cell 0."""

    samples: Floats
    weights: Floats
    corners: Floats


class _ScoredGrid(NamedTuple):
    """A scored grid, in the pixels of the frame before it was scaled to a working size."""

    score: float
    grid: FaceGrid


def find_faces(
    frame: Frame, name: str = "the picture", sizes: Sequence[int] = WORKING_SIZES
) -> list[FaceDetection]:
    """One face as it lies, or the top, right and front of a corner view, each as on the net.

    Raises `ScanError`, which quotes `name`, if there is no 3x3 face.
    """
    scale = max(max(frame.shape) / max(WORKING_SIZES), 1)
    if scale > 1:
        frame = resized(frame, max(WORKING_SIZES))
    candidates: list[_ScoredGrid] = []
    grids: Sequence[FaceGrid] | None = None
    for size in sizes:
        candidates = sorted(candidates + _candidates(frame, size), key=lambda c: -c.score)
        plausible = [c for c in candidates if c.score >= _MIN_CORNER_SCORE]
        grids = _corner_view(_non_max_suppression(plausible))
        is_certain = candidates and candidates[0].score >= _EARLY_EXIT_SCORE
        if grids or (is_certain and not _is_tilted(candidates[0].grid)):
            break
    if not candidates:
        raise _no_face(name, [])
    score, best = candidates[0]
    if score < (_MIN_TILTED_SCORE if _is_tilted(best) and not grids else _MIN_SCORE):
        raise _no_face(name, [candidate.grid for candidate in candidates])
    if best.blobs_outside >= _LARGER_CUBE_BLOBS:
        cause = f"The grid in {name} has more than three rows or columns."
        hint = "Only 3x3 cubes can be read; if this is one, take it against a plainer background."
        raise ScanError("not-3x3", cause, hint=hint)
    return [
        FaceDetection(*sample_stickers(frame, grid), (grid.corners + 0.5) * scale - 0.5)
        for grid in grids or [best]
    ]


def _candidates(frame: Frame, size: int) -> list[_ScoredGrid]:
    lab = to_lab(resized(frame, size))
    scale = max(frame.shape) / size
    to_frame = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])
    found: list[_ScoredGrid] = []
    for grid in find_grids(find_blobs(lab)):
        centres = grid.cell_centres
        # Once a face is certain, only grids with enough blobs to be its neighbours matter.
        if found and found[0].score >= _EARLY_EXIT_SCORE and grid.blob_count < 6:
            continue
        if centres.min() >= 0 and np.all(centres < lab.shape[1::-1]):
            scaled = grid._replace(homography=to_frame @ grid.homography)
            found.append(_ScoredGrid(score_grid(lab, grid), scaled))
    return found


def _non_max_suppression(candidates: Sequence[_ScoredGrid]) -> list[FaceGrid]:
    """The best grids whose centres lie outside every better one."""
    kept: list[FaceGrid] = []
    for _, grid in candidates:
        centre = grid.cell_centres[4]
        if all(np.abs(other.to_grid(centre)).max() > 1.5 for other in kept):
            kept.append(grid)
    return kept[:5]


def _is_tilted(grid: FaceGrid) -> bool:
    a, b, c, d = grid.corners
    longest, shortest = np.linalg.svd([b + c - a - d, c + d - a - b], compute_uv=False)
    return bool(longest > _TILTED_ASPECT * shortest)


def _no_face(name: str, grids: Sequence[FaceGrid]) -> ScanError:
    # Four blobs in a square fit in four windows; four in any other pattern, in fewer.
    fours = [grid for grid in grids if grid.blob_count >= 4]
    if len(fours) >= 4 and all((grid.blob_count, grid.blobs_outside) == (4, 0) for grid in fours):
        cause = f"{name} seems to show a 2x2 cube."
        return ScanError("not-3x3", cause, hint="Only 3x3 cubes can be read.")
    hint = "Take it again, in focus and with all nine stickers in view."
    return ScanError("no-face", f"No 3x3 cube face was found in {name}.", hint=hint)


# The largest distance between two faces' estimates of a shared corner, in cells.
_CORNER_TOLERANCE = 0.7
# In the top, right and front faces, each laid as on a net: the corner where the three meet, and
# the corners that the top shares with the right, the right with the front, and the front with the
# top. Corners are counted clockwise from the top left.
_APEXES = (2, 0, 1)
_SHARED = (((0, 1), (1, 1)), ((1, 3), (2, 2)), ((2, 0), (0, 3)))


def _corner_view(grids: Sequence[FaceGrid]) -> tuple[FaceGrid, ...] | None:
    """The first three grids that meet at a corner, as the top, right and front of a cube."""
    corners = [grid.corners for grid in grids]
    for trio in combinations(range(len(grids)), 3):
        # The top is highest in the frame, and the right face comes next, clockwise.
        top, *others = sorted(trio, key=lambda n: corners[n][:, 1].mean())
        (ax, ay), (bx, by) = (corners[n].mean(axis=0) - corners[top].mean(axis=0) for n in others)
        order = [top, *(others if ax * by > ay * bx else others[::-1])]
        tolerance = _CORNER_TOLERANCE * max(grids[n].pitch for n in order)
        centre = np.mean([corners[n] for n in order], axis=(0, 1))
        turns = [
            (np.linalg.norm(corners[n] - centre, axis=1).argmin() - apex) % 4
            for n, apex in zip(order, _APEXES, strict=True)
        ]
        aligned = [np.roll(corners[n], -turn, axis=0) for n, turn in zip(order, turns, strict=True)]
        pairs = [*_SHARED, *combinations(enumerate(_APEXES), 2)]
        gaps = [np.linalg.norm(aligned[a][i] - aligned[b][j]) for (a, i), (b, j) in pairs]
        if all(gap < tolerance for gap in gaps):
            return tuple(
                grids[n]._replace(homography=grids[n].homography @ QUARTER_TURNS[turn])
                for n, turn in zip(order, turns, strict=True)
            )
    return None
