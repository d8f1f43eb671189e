"""Read a row or a tower of stack-puzzle cubes from one photo."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from cuberig.common.errors import AmbiguityError, Remedy, ScanError
from cuberig.solver.model.colours import RGB
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.quads import (
    UNIT_SQUARE,
    edge_lengths,
    polygon_area,
    square_to_quad,
    transform_points,
)
from cuberig.vision.stack.colours import look_alike, name_colours
from cuberig.vision.stack.patches import Patch, find_patches, sample_quad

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


_WORKING_SIDE = 720
# A row this short is often part of something else, so it is accepted only if the count is given.
_MIN_CUBES = 3
# With less of the next position in the frame, there is no telling whether a cube is there.
_MIN_IN_VIEW = 0.15


class Row(NamedTuple):
    """Colours on the one or two visible sides, upper or left first, rightwards or downwards."""

    sides: tuple[tuple[str, ...], ...]

    @property
    def repeats(self) -> tuple[tuple[str, ...], ...]:
        """For each side, the colours that it shows more than once."""
        return tuple(tuple(c for c in dict.fromkeys(s) if s.count(c) > 1) for s in self.sides)

    @property
    def is_right(self) -> bool:
        return not any(self.repeats)


def read_row(frame: Frame, source: str = "the picture", cubes: int | None = None) -> Row:
    """The row in a frame. Raises `ScanError` unless every visible face of all `cubes` is read.

    Without `cubes`, it raises `AmbiguityError` if it cannot be sure where the row ends.
    """
    small = resized(frame, _WORKING_SIDE)
    patches = find_patches(small)
    sides = find_sides(small, patches)
    if not sides or len(sides[0]) < _MIN_CUBES:
        cause = f"There is no row of {_MIN_CUBES} or more cubes in {source}."
        hint = "Push the cubes together, and show them all against another colour."
        raise ScanError("no-row", cause, hint=hint)
    length = len(sides[0])
    others = _unused_patches(sides, patches)
    may_continue = cubes is None and (length == _MIN_CUBES or _may_continue(sides, others, small))
    faces = [rotated(other, n) for other in others if other.is_face for n in range(4)]
    has_more = _is_in_a_grid(sides, faces) or (len(sides) == 1 and _may_show_more(sides[0], faces))
    if has_more or cubes not in (None, length):
        cause = f"{length} cubes were found in {source}, but not every face could be made out."
        hint = "Line them up on a plain surface of another colour, and light them from one side."
        raise ScanError("row-unclear", cause, hint=hint)
    sides = _in_reading_order(sides)
    names = name_colours([face.colour for side in sides for face in side])
    row = names and Row(tuple(names[n : n + length] for n in range(0, len(names), length)))
    if not names or not row or len(set(names)) > length or not _repeats_are_sure(row, sides):
        raise ScanError(
            "colours-unclear",
            f"The colours in {source} cannot be told apart for sure, or are more than its {length} "
            "cubes should have.",
            hint="Show the whole row, in even light and without glare.",
        )
    if may_continue:
        cause = f"{length} cubes were found in {source}, but the row may go on."
        raise AmbiguityError("row-length", cause, hint=Remedy.GIVE_CUBE_COUNT)
    # The row's reflection in a polished table would pass for a second side.
    return Row(tuple(dict.fromkeys(row.sides)))


def _unused_patches(sides: Sequence[Side], patches: Sequence[Patch]) -> list[Patch]:
    read = [face for side in sides for face in side]
    return [
        patch
        for patch in patches
        if _is_bright(patch.colour, sides)
        and sum(patch.coverage(face.corners) * face.area for face in read) < 0.7 * patch.area
    ]


def _is_bright(colour: RGB, sides: Sequence[Side]) -> bool:
    """Whether a colour is bright enough for a face. Shadows and reflections are darker."""
    return max(colour) > 0.6 * min(max(face.colour) for side in sides for face in side)


def _may_continue(sides: Sequence[Side], others: Sequence[Patch], frame: Frame) -> bool:
    """Whether there seems to be another cube past an end of the row."""
    for ends in ([side[-1] for side in sides], [rotated(side[0], 2) for side in sides]):
        if any(_continues(face, other) for other in others for face in ends):
            return True
    # A cube that gave no patch still differs from the local or the overall background.
    length, median = len(sides[0]), np.median(frame[::8, ::8], axis=(0, 1))
    for positions in ((-1, -2), (length, length + 1)):
        near, far = ([expected_corners(side, position) for side in sides] for position in positions)
        if any(_share_in_view(corners, frame) < _MIN_IN_VIEW for corners in near):
            return True
        colours = _uniform_colours(near, frame)
        if len(colours) == len(sides) and all(_is_bright(colour, sides) for colour in colours):
            backgrounds = np.array([median, *_uniform_colours(far, frame)])
            tolerance = 6 + 0.14 * backgrounds.max(axis=1)
            if any(np.all(np.abs(backgrounds - rgb).max(axis=1) > tolerance) for rgb in colours):
                return True
    return False


def _clipped(corners: Floats, frame: Frame) -> Floats:
    return corners.clip(0, np.array(frame.shape[1::-1]) - 1)


def _share_in_view(corners: Floats, frame: Frame) -> float:
    return polygon_area(_clipped(corners, frame)) / max(polygon_area(corners), 1)


def _uniform_colours(quads: Sequence[Floats], frame: Frame) -> list[RGB]:
    seen = [quad for quad in quads if _share_in_view(quad, frame) >= _MIN_IN_VIEW]
    samples = (sample_quad(frame, _clipped(quad, frame)) for quad in seen)
    return [colour for colour, uniformity in samples if uniformity >= MIN_UNIFORMITY]


def _is_in_a_grid(sides: Sequence[Side], others: Sequence[Patch]) -> bool:
    """Whether more faces lie beside these and in their plane, as on a twisty puzzle."""
    outwards = (rotated(face, n) for side in sides for face in side for n in (1, 3))
    return sum(any(follows(face, other) for other in others) for face in outwards) > 1


def _may_show_more(side: Side, others: Sequence[Patch]) -> bool:
    """Whether a row of which one side was read seems to have a second in view."""
    flanked = sum(any(share_an_edge(face, other) for other in others) for face in side)
    # Seen at a slant, the end of the row would pass for one more cube.
    is_slanted = any(face.edge_lengths[0] < 0.85 * face.edge_lengths[1] for face in side)
    return is_slanted or flanked >= len(side) / 2


def _continues(face: Patch, other: Patch) -> bool:
    """Whether `other` is the next face along, perhaps truncated or merged with a neighbour."""
    along, across = to_face_coordinates(face, other.hull.astype(float)).T
    gaps = [-cv2.pointPolygonTest(other.hull, tuple(c), True) for c in face.corners[1:3]]
    overhangs = sorted(np.abs([across.min(), across.max() - 1]))
    return bool(
        max(gaps) < MAX_GAP * face.edge_lengths[0]
        and along.min() > 0.2
        and (1.2 if other.is_truncated else 1.75) < along.max() < 3.3
        and overhangs[0] < MAX_OFFSET
        and overhangs[1] < 3
    )


def _in_reading_order(sides: Sequence[Side]) -> list[Side]:
    direction = sides[0][-1].centre - sides[0][0].centre
    along = int(abs(direction[1]) > abs(direction[0]))
    forwards = [side if direction[along] > 0 else side[::-1] for side in sides]
    return sorted(forwards, key=lambda side: sum(face.centre[1 - along] for face in side))


def _repeats_are_sure(row: Row, sides: Sequence[Side]) -> bool:
    """Whether faces of one name on one side look alike, as they must in the same light."""
    return all(
        look_alike(face.colour, side[names.index(name)].colour)
        for names, side in zip(row.sides, sides, strict=True)
        for name, face in zip(names, side, strict=True)
    )
