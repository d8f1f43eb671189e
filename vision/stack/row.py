"""Read a row or a tower of plain cubes from one photo."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from cuberig.common.errors import AmbiguityError, ScanError
from cuberig.solver.model.colours import RGB
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.stack.colours import look_alike, name_colours
from cuberig.vision.stack.patches import Patch, find_patches, sample_within
from cuberig.vision.stack.sides import (
    LEAST_EVENNESS,
    MOST_GAP,
    MOST_OFFSET,
    Side,
    as_seen_from,
    expected_corners,
    find_sides,
    follows,
    share_an_edge,
    turned,
)

_WORKING_SIDE = 720
# A row this short is more often a part of something, so it is taken only on the user's word.
_LEAST_CUBES = 3
# With less of the next place in the picture, there is no telling whether a cube is there.
_LEAST_IN_VIEW = 0.15


class Row(NamedTuple):
    """The one or two sides in view, upper or left first. Each runs rightwards or downwards."""

    sides: tuple[tuple[str, ...], ...]

    @property
    def repeats(self) -> tuple[tuple[str, ...], ...]:
        """For each side, the colours that it shows more than once."""
        return tuple(tuple(c for c in dict.fromkeys(s) if s.count(c) > 1) for s in self.sides)

    @property
    def is_right(self) -> bool:
        return not any(self.repeats)


def read_row(picture: Frame, source: str = "the picture", cubes: int | None = None) -> Row:
    """Refuses unless every cube is read on every side in view, and there are `cubes` of them.

    Without `cubes`, it raises `AmbiguityError` if it cannot be sure where the row ends.
    """
    small = resized(picture, _WORKING_SIDE)
    patches = find_patches(small)
    sides = find_sides(small, patches)
    if not sides or len(sides[0]) < _LEAST_CUBES:
        raise ScanError(
            "no-row",
            f"There is no row of {_LEAST_CUBES} or more plain cubes in {source}. Push the cubes "
            "together, and show all of them against a background of another colour.",
        )
    length = len(sides[0])
    others = _unread(sides, patches)
    may_go_on = cubes is None and (length == _LEAST_CUBES or _may_go_on(sides, others, small))
    has_more = _is_in_a_grid(sides, others) or (
        len(sides) == 1 and _may_show_more(sides[0], others)
    )
    if has_more or cubes not in (None, length):
        raise ScanError(
            "row-unclear",
            f"{length} cubes were found in {source}, but not every face could be made out. Line "
            "the cubes up on a plain surface of another colour, and light them from one side.",
        )
    sides = _in_reading_order(sides)
    names = name_colours([face.colour for side in sides for face in side])
    row = names and Row(tuple(names[n : n + length] for n in range(0, len(names), length)))
    if not names or not row or len(set(names)) > length or not _repeats_are_sure(row, sides):
        raise ScanError(
            "colours-unclear",
            f"The colours in {source} cannot be told apart for sure, or are more than its {length} "
            "cubes should have. Show the whole row, in even light and without glare.",
        )
    if may_go_on:
        raise AmbiguityError(
            "row-length",
            f"{length} cubes were found in {source}, but the row may go on. Say how many there "
            "are (--cubes), or leave clear space at both ends.",
        )
    # The row's reflection in a polished table would pass for a second side.
    return Row(tuple(dict.fromkeys(row.sides)))


def _unread(sides: Sequence[Side], patches: Sequence[Patch]) -> list[Patch]:
    read = [face for side in sides for face in side]
    return [
        patch
        for patch in patches
        if _is_bright(patch.colour, sides)
        and sum(patch.covers(face.corners) * face.area for face in read) < 0.7 * patch.area
    ]


def _is_bright(colour: RGB, sides: Sequence[Side]) -> bool:
    """Shadows and reflections touch the row too, but are darker than any face."""
    return max(colour) > 0.6 * min(max(face.colour) for side in sides for face in side)


def _may_go_on(sides: Sequence[Side], others: Sequence[Patch], picture: Frame) -> bool:
    """Whether there seems to be another cube past an end of the row."""
    for ends in ([side[-1] for side in sides], [turned(side[0], 2) for side in sides]):
        if any(_continues(face, other) for other in others for face in ends):
            return True
    # A cube with no outline still differs from the background, there or in the picture at large.
    length, usual = len(sides[0]), np.median(picture[::8, ::8], axis=(0, 1))
    for places in ((-1, -2), (length, length + 1)):
        near, far = ([expected_corners(side, place) for side in sides] for place in places)
        if any(_share_in_view(corners, picture) < _LEAST_IN_VIEW for corners in near):
            return True
        colours = _even_colours(near, picture)
        if len(colours) == len(sides) and all(_is_bright(colour, sides) for colour in colours):
            grounds = np.array([usual, *_even_colours(far, picture)])
            slack = 6 + 0.14 * grounds.max(axis=1)
            if any(np.all(np.abs(grounds - colour).max(axis=1) > slack) for colour in colours):
                return True
    return False


def _in_view(corners: Floats, picture: Frame) -> Floats:
    return corners.clip(0, np.array(picture.shape[1::-1]) - 1)


def _share_in_view(corners: Floats, picture: Frame) -> float:
    part, whole = (cv2.contourArea(c.astype("f4")) for c in (_in_view(corners, picture), corners))
    return part / max(whole, 1)


def _even_colours(places: Sequence[Floats], picture: Frame) -> list[RGB]:
    seen = [place for place in places if _share_in_view(place, picture) >= _LEAST_IN_VIEW]
    samples = (sample_within(picture, _in_view(place, picture)) for place in seen)
    return [colour for colour, evenness in samples if evenness >= LEAST_EVENNESS]


def _is_in_a_grid(sides: Sequence[Side], others: Sequence[Patch]) -> bool:
    """Whether more faces lie beside these and in their plane, as on a twisty puzzle."""
    ways = [turned(other, n) for other in others if other.is_face for n in range(4)]
    outwards = (turned(face, n) for side in sides for face in side for n in (1, 3))
    return sum(any(follows(face, way) for way in ways) for face in outwards) > 1


def _may_show_more(side: Side, others: Sequence[Patch]) -> bool:
    """Whether a row of which one side was read seems to have a second in view."""
    flanks = [turned(other, n) for other in others if other.is_face for n in range(4)]
    flanked = sum(any(share_an_edge(face, other) for other in flanks) for face in side)
    # Seen at a slant, the end of the row would pass for one more cube.
    is_slanted = any(face.edges[0] < 0.85 * face.edges[1] for face in side)
    return is_slanted or flanked >= len(side) / 2


def _continues(face: Patch, other: Patch) -> bool:
    """Whether the other is the next face along, perhaps cut off or run into a face beside it."""
    along, across = as_seen_from(face, other.outline.astype(float)).T
    gaps = [-cv2.pointPolygonTest(other.outline, tuple(c), True) for c in face.corners[1:3]]
    overhangs = sorted(np.abs([across.min(), across.max() - 1]))
    return bool(
        max(gaps) < MOST_GAP * face.edges[0]
        and along.min() > 0.2
        and (1.2 if other.is_cut_off else 1.75) < along.max() < 3.3
        and overhangs[0] < MOST_OFFSET
        and overhangs[1] < 3
    )


def _in_reading_order(sides: Sequence[Side]) -> list[Side]:
    direction = sides[0][-1].centre - sides[0][0].centre
    along = int(abs(direction[1]) > abs(direction[0]))
    forwards = [side if direction[along] > 0 else side[::-1] for side in sides]
    return sorted(forwards, key=lambda side: sum(face.centre[1 - along] for face in side))


def _repeats_are_sure(row: Row, sides: Sequence[Side]) -> bool:
    """Faces on one side share their light, so two of one colour must look very much alike."""
    return all(
        look_alike(face.colour, side[names.index(name)].colour)
        for names, side in zip(row.sides, sides, strict=True)
        for name, face in zip(names, side, strict=True)
    )
