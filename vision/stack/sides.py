"""Chain patches into the sides of a row of cubes, and interpolate faces that gave no patch.

Where a cube has one colour on both visible sides, the edge between them may not show at all.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from cuberig.vision.frame import Floats, Frame
from cuberig.vision.quads import UNIT_SQUARE, edge_lengths, square_to_quad, transform_points
from cuberig.vision.stack.patches import Patch, sample_quad

# How far a neighbour's corners may be from their predicted position, in face widths.
MAX_GAP, MAX_OFFSET = 0.45, 0.25
# An interpolated face must be this uniform.
MIN_UNIFORMITY = 0.9

# One side of the row. Each face's first edge points along it, towards the next face.
Side = list[Patch]
# The faces of a side that have been found, by their position in the row.
_Chain = dict[int, Patch]


def find_sides(frame: Frame, patches: Sequence[Patch]) -> list[Side]:
    """The one or two sides of the likeliest row, of equal length. Empty if there is no row."""
    chains = sorted(_chains([patch for patch in patches if _could_be_face(patch)]), key=_score)
    if not chains:
        return []
    first = chains[-1]
    for other in reversed(chains):
        if (second := _alongside(first, other)) and (
            sides := _completed((first, second), frame, patches)
        ):
            return sides
    is_whole = len(first) == max(first) - min(first) + 1
    return [[first[position] for position in sorted(first)]] if is_whole else []


def expected_corners(side: Side, position: int) -> Floats:
    """The predicted corners of a face at this position, which may be past either end."""
    return _expected(dict(enumerate(side)), position)


def _could_be_face(patch: Patch) -> bool:
    return patch.is_face and bool(patch.edge_lengths.max() < 4 * patch.edge_lengths.min())


def rotated(face: Patch, quarters: int) -> Patch:
    return face._replace(corners=np.roll(face.corners, -quarters, axis=0))


def to_face_coordinates(face: Patch, points: Floats) -> Floats:
    """The points in the face's own plane, where it is the unit square."""
    return transform_points(np.linalg.inv(square_to_quad(face.corners)), points)


def follows(face: Patch, other: Patch) -> bool:
    """Whether `other` is the next face along, in the same plane and of the same size."""
    along, across = to_face_coordinates(face, other.corners).T
    near, far = along[[0, 3]], along[[1, 2]]
    return bool(
        np.all((near > 0.93) & (near < 1 + MAX_GAP))
        and np.all(np.abs(np.log((far - near).clip(0.01))) < 0.3)
        and np.all(np.abs(across - (0, 0, 1, 1)) < MAX_OFFSET)
    )


def _chains(faces: Sequence[Patch]) -> Iterator[_Chain]:
    """Every run of faces, in both directions. It may skip a position once two give its pitch."""
    oriented = [rotated(face, quarters) for face in faces for quarters in range(4)]
    corners = np.array([each.corners for each in oriented])
    following = [_next(each, oriented, corners) for each in oriented]
    preceding = {after: before for before, after in enumerate(following)}
    for start in (n for n, after in enumerate(following) if after is not None):
        if start in preceding:
            continue
        chain = {0: oriented[start]}
        for step, neighbour_of in ((1, dict(enumerate(following))), (-1, preceding)):
            position, at = 0, start
            while len(chain) < len(faces):
                if (found := neighbour_of.get(at)) is None:
                    position += step
                    if (found := _nearest(_expected(chain, position + step), corners)) is None:
                        break
                position, at = position + step, found
                chain[position] = oriented[at]
        yield chain


def _next(face: Patch, oriented: Sequence[Patch], corners: Floats) -> int | None:
    gaps = np.linalg.norm(corners[:, [0, 3]] - face.corners[[1, 2]], axis=2).max(axis=1)
    near = np.flatnonzero(gaps < 0.7 * face.edge_lengths.max()).tolist()
    return next((n for n in near if follows(face, oriented[n])), None)


def _nearest(expected: Floats, corners: Floats) -> int | None:
    """The index of the quadrilateral that lies at the expected corners, if any does."""
    errors = np.linalg.norm(corners - expected, axis=2).max(axis=1)
    return int(errors.argmin()) if errors.min() < MAX_GAP * edge_lengths(expected).min() else None


def _expected(chain: _Chain, position: int) -> Floats:
    """The predicted corners at a position, from a homography fitted to the known faces."""
    pitch = np.median(
        [
            (to_face_coordinates(chain[a], chain[b].corners)[:, 0].mean() - 0.5) / (b - a)
            for a, b in pairwise(sorted(chain))
        ]
    )
    planar = np.vstack([UNIT_SQUARE + np.array([pitch * n, 0]) for n in chain])
    homography = cv2.findHomography(planar, np.vstack([face.corners for face in chain.values()]))[0]
    wanted = UNIT_SQUARE + np.array([pitch * position, 0])
    return np.zeros((4, 2)) if homography is None else transform_points(homography, wanted)


def _score(chain: _Chain) -> float:
    return len(chain) * sum(face.area for face in chain.values())


def share_an_edge(face: Patch, other: Patch) -> bool:
    tolerance = 0.35 * face.edge_lengths[0]
    return (
        any(
            np.linalg.norm(one.corners[[0, 1]] - two.corners[[3, 2]], axis=1).max() < tolerance
            for one, two in ((face, other), (other, face))
        )
        and face.coverage(other.corners) < 0.3
    )


def _alongside(chain: _Chain, other: _Chain) -> _Chain | None:
    """`other`, renumbered to this chain's positions, if it is the next side of the same cubes."""
    for shift in {a - b for a in chain for b in other if share_an_edge(chain[a], other[b])}:
        moved = {position + shift: face for position, face in other.items()}
        common = chain.keys() & moved.keys()
        if len(common) > 1 and all(share_an_edge(chain[n], moved[n]) for n in common):
            return moved
    return None


def _completed(chains: Sequence[_Chain], frame: Frame, patches: Sequence[Patch]) -> list[Side]:
    """Both sides with every face filled in, or nothing if a face cannot be made out."""
    known = chains[0].keys() | chains[1].keys()

    def is_cube(position: int) -> bool:
        return position in known or _is_merged_pair(chains, position, patches)

    first, last = min(known), max(known)
    positions = range(first - is_cube(first - 1), last + is_cube(last + 1) + 1)
    found = [
        [chain.get(n) or _interpolated(chain, n, frame) for n in positions] for chain in chains
    ]
    sides = [[face for face in side if face] for side in found]
    is_whole = all(len(side) == len(positions) for side in sides)
    return sides if is_whole and all(map(is_cube, positions)) else []


def _is_merged_pair(chains: Sequence[_Chain], position: int, patches: Sequence[Patch]) -> bool:
    """Whether some patch has the shape of both faces of a cube at this position."""
    both = np.vstack([_expected(chain, position) for chain in chains]).astype(np.float32)
    hull = np.asarray(cv2.convexHull(both)[:, 0], float)
    max_area = 1.3 * cv2.contourArea(hull.astype(np.float32))
    return any(patch.area < max_area and patch.coverage(hull) > 0.8 for patch in patches)


def _interpolated(chain: _Chain, position: int, frame: Frame) -> Patch | None:
    corners = _expected(chain, position)
    if corners.min() < 0 or np.any(corners.max(axis=0) > frame.shape[1::-1]):
        return None
    colour, uniformity = sample_quad(frame, corners)
    face = Patch(corners, corners.astype(np.float32), colour, is_face=True, is_truncated=False)
    return face if uniformity >= MIN_UNIFORMITY else None
