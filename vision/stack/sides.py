"""Join faces into the sides of a row of cubes, and fill in those that have no clear outline.

Where a cube has one colour on both sides in view, the edge between them may not show at all.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from cuberig.vision.frame import Floats, Frame
from cuberig.vision.stack.patches import Patch, sample_within, square_to

# How far a neighbour's corners may be from where they should be, in faces.
MOST_GAP, MOST_OFFSET = 0.45, 0.25
# A face with no outline of its own must be this even where it is expected.
LEAST_EVENNESS = 0.9
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)

# One side of the row. Each face's first edge points along it, towards the next face.
Side = list[Patch]
# The faces of a side that have been found, by their place in the row.
_Line = dict[int, Patch]


def find_sides(picture: Frame, patches: Sequence[Patch]) -> list[Side]:
    """The one or two sides of the likeliest row, of equal length. Empty if there is no row."""
    lines = sorted(_lines([patch for patch in patches if _could_be_face(patch)]), key=_weight)
    if not lines:
        return []
    first = lines[-1]
    for other in reversed(lines):
        if (second := _alongside(first, other)) and (
            sides := _completed((first, second), picture, patches)
        ):
            return sides
    is_whole = len(first) == max(first) - min(first) + 1
    return [[first[place] for place in sorted(first)]] if is_whole else []


def expected_corners(side: Side, place: int) -> Floats:
    """Where a face would be at this place, which may be past either end."""
    return _expected(dict(enumerate(side)), place)


def _could_be_face(patch: Patch) -> bool:
    return patch.is_face and bool(patch.edges.max() < 4 * patch.edges.min())


def turned(face: Patch, quarters: int) -> Patch:
    return face._replace(corners=np.roll(face.corners, -quarters, axis=0))


def as_seen_from(face: Patch, points: Floats) -> Floats:
    """The points in the face's own plane, where it is the unit square."""
    return np.asarray(
        cv2.perspectiveTransform(points[None], np.linalg.inv(square_to(face.corners)))[0]
    )


def follows(face: Patch, other: Patch) -> bool:
    """Whether the other is the next face along, in the same plane and of the same size."""
    along, across = as_seen_from(face, other.corners).T
    near, far = along[[0, 3]], along[[1, 2]]
    return bool(
        np.all((near > 0.93) & (near < 1 + MOST_GAP))
        and np.all(np.abs(np.log((far - near).clip(0.01))) < 0.3)
        and np.all(np.abs(across - (0, 0, 1, 1)) < MOST_OFFSET)
    )


def _lines(faces: Sequence[Patch]) -> Iterator[_Line]:
    """Every run of faces, in both directions. It may skip a place, once two have set its pace."""
    ways = [turned(face, quarters) for face in faces for quarters in range(4)]
    corners = np.array([way.corners for way in ways])
    following = [_next(way, ways, corners) for way in ways]
    preceding = {after: before for before, after in enumerate(following)}
    for start in (n for n, after in enumerate(following) if after is not None):
        if start in preceding:
            continue
        line = {0: ways[start]}
        for step, neighbour_of in ((1, dict(enumerate(following))), (-1, preceding)):
            place, at = 0, start
            while len(line) < len(faces):
                if (found := neighbour_of.get(at)) is None:
                    place += step
                    if (found := _nearest(_expected(line, place + step), corners)) is None:
                        break
                place, at = place + step, found
                line[place] = ways[at]
        yield line


def _next(face: Patch, ways: Sequence[Patch], corners: Floats) -> int | None:
    gaps = np.linalg.norm(corners[:, [0, 3]] - face.corners[[1, 2]], axis=2).max(axis=1)
    near = np.flatnonzero(gaps < 0.7 * face.edges.max()).tolist()
    return next((n for n in near if follows(face, ways[n])), None)


def _nearest(expected: Floats, corners: Floats) -> int | None:
    """Which of these faces lies where one is expected."""
    misses = np.linalg.norm(corners - expected, axis=2).max(axis=1)
    edge = np.linalg.norm(expected - np.roll(expected, 1, axis=0), axis=1).min()
    return int(misses.argmin()) if misses.min() < MOST_GAP * edge else None


def _expected(line: _Line, place: int) -> Floats:
    """The corners of the face at this place, from the perspective of those that are known."""
    pitch = np.median(
        [
            (as_seen_from(line[a], line[b].corners)[:, 0].mean() - 0.5) / (b - a)
            for a, b in pairwise(sorted(line))
        ]
    )
    flat = np.vstack([_UNIT_SQUARE + np.array([pitch * n, 0]) for n in line])
    view = cv2.findHomography(flat, np.vstack([face.corners for face in line.values()]))[0]
    wanted = _UNIT_SQUARE + np.array([pitch * place, 0])
    return (
        wanted * 0 if view is None else np.asarray(cv2.perspectiveTransform(wanted[None], view)[0])
    )


def _weight(line: _Line) -> float:
    return len(line) * sum(face.area for face in line.values())


def share_an_edge(face: Patch, other: Patch) -> bool:
    slack = 0.35 * face.edges[0]
    return (
        any(
            np.linalg.norm(one.corners[[0, 1]] - two.corners[[3, 2]], axis=1).max() < slack
            for one, two in ((face, other), (other, face))
        )
        and face.covers(other.corners) < 0.3
    )


def _alongside(line: _Line, other: _Line) -> _Line | None:
    """The other line, in this one's places, if it is the next side of the same cubes."""
    for shift in {a - b for a in line for b in other if share_an_edge(line[a], other[b])}:
        moved = {place + shift: face for place, face in other.items()}
        common = line.keys() & moved.keys()
        if len(common) > 1 and all(share_an_edge(line[n], moved[n]) for n in common):
            return moved
    return None


def _completed(lines: Sequence[_Line], picture: Frame, patches: Sequence[Patch]) -> list[Side]:
    """Both sides with every face. Empty if one cannot be made out."""
    known = lines[0].keys() | lines[1].keys()

    def is_cube(place: int) -> bool:
        return place in known or _has_two_faces_in_one(lines, place, patches)

    first, last = min(known), max(known)
    places = range(first - is_cube(first - 1), last + is_cube(last + 1) + 1)
    found = [[line.get(n) or _filled_in(line, n, picture) for n in places] for line in lines]
    sides = [[face for face in side if face] for side in found]
    is_whole = all(len(side) == len(places) for side in sides)
    return sides if is_whole and all(map(is_cube, places)) else []


def _has_two_faces_in_one(lines: Sequence[_Line], place: int, patches: Sequence[Patch]) -> bool:
    """Whether some patch has the shape of both faces of a cube at this place."""
    both = np.vstack([_expected(line, place) for line in lines]).astype(np.float32)
    outline = np.asarray(cv2.convexHull(both)[:, 0], float)
    most = 1.3 * cv2.contourArea(outline.astype(np.float32))
    return any(patch.area < most and patch.covers(outline) > 0.8 for patch in patches)


def _filled_in(line: _Line, place: int, picture: Frame) -> Patch | None:
    corners = _expected(line, place)
    if corners.min() < 0 or np.any(corners.max(axis=0) > picture.shape[1::-1]):
        return None
    colour, evenness = sample_within(picture, corners)
    face = Patch(corners, corners.astype(np.float32), colour, is_face=True, is_cut_off=False)
    return face if evenness >= LEAST_EVENNESS else None
