"""Read a row or a tower of stack-puzzle cubes from one photo."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from cuberig.common.errors import AmbiguityError, Remedy, ScanError
from cuberig.solver.model.colours import RGB
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.quads import polygon_area
from cuberig.vision.stack.colours import look_alike, name_colours
from cuberig.vision.stack.patches import Patch, find_patches, sample_quad
from cuberig.vision.stack.sides import (
    MAX_GAP,
    MAX_OFFSET,
    MIN_UNIFORMITY,
    Side,
    expected_corners,
    find_sides,
    follows,
    rotated,
    share_an_edge,
    to_face_coordinates,
)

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
        raise ScanError(
            "no-row",
            f"There is no row of {_MIN_CUBES} or more plain cubes in {source}.",
            hint="Push the cubes together, and show all of them against a background of another "
            "colour.",
        )
    length = len(sides[0])
    others = _unused_patches(sides, patches)
    may_continue = cubes is None and (length == _MIN_CUBES or _may_continue(sides, others, small))
    faces = [rotated(other, n) for other in others if other.is_face for n in range(4)]
    has_more = _is_in_a_grid(sides, faces) or (len(sides) == 1 and _may_show_more(sides[0], faces))
    if has_more or cubes not in (None, length):
        raise ScanError(
            "row-unclear",
            f"{length} cubes were found in {source}, but not every face could be made out.",
            hint="Line the cubes up on a plain surface of another colour, and light them from one "
            "side.",
        )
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
