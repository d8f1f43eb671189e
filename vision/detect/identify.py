"""Which size of cube a frame shows, or why it cannot be told."""

from collections.abc import Collection, Sequence

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.solver.model.geometry import SHAPES, THREE, TWO, Face, Shape
from cuberig.vision.detect.extent import WHOLE, Doubt, doubt_of
from cuberig.vision.detect.interpret import (
    Interpretation,
    completed,
    interpret,
    spare_stickers,
    with_layers,
)
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.detect.verify import IS_STICKER, IS_SURE, Candidate

# The score by which a 2x2 must beat a 3x3, and that which a second face gives.
_LEAD, _FACE_AHEAD = 0.1, 0.4
# The clarity of a face that fingers half cover.
_GLIMPSED = 0.45
# A 3x3's grid that takes in the clutter round one face of a 2x2 is less clear than this.
_CLEAR_3X3 = 0.83


def identified(
    pyramid: Pyramid, name: str, shape: Shape | None, sizes: Sequence[int], is_thorough: bool
) -> Interpretation:
    """The cube, of any shape if that is None. Raises `ScanError`, which quotes `name`."""
    is_contested = False

    def rival(seen: Interpretation) -> Interpretation | None:
        nonlocal is_contested
        # A video's frames come too fast to ask why each has no face.
        if not seen.faces and len(sizes) == 1:
            return None
        if seen.layers == TWO.size:
            return _as_larger(pyramid, seen)
        # One working size may miss the further stickers that another has seen.
        is_contested |= _goes_on(seen)
        return _as_smaller(pyramid, seen, is_contested)

    seen = first = interpret(pyramid, (shape or THREE).size, sizes, rival)
    if not shape and not (first and first.faces):
        seen = interpret(pyramid, TWO.size, sizes, rival)
    if seen and seen.faces:
        if shape and seen.layers != shape.size:
            cause = f"The cube in {name} is a {SHAPES[seen.layers].name}."
            raise ScanError("not-3x3", cause, hint=f"A {shape.name} cube is needed.")
        seen = completed(pyramid, seen, sizes) if is_thorough else seen
        if seen.layers != TWO.size or not (
            doubt := doubt_of(pyramid, seen, shape is TWO, is_contested)
        ):
            return seen
        # Unless a 2x2 was expected, part of a larger grid is only an unreadable 3x3.
        if shape or doubt is not Doubt.MORE:
            cause, hint = doubt.value
            raise ScanError("not-3x3", f"The grid in {name} {cause}.", hint=hint)
    wanted = shape.name if shape else " or ".join(each.name for each in SHAPES.values())
    if first and first.other_size and (shape or first.other_size == "more"):
        cause = f"The grid in {name} has {first.other_size} than {first.layers} rows and columns."
        hint = f"A {wanted} cube is needed. If this is one, show more of it."
        raise ScanError("not-3x3", cause, hint=hint)
    hint = "Take it again, in focus and with a whole face in view."
    raise ScanError("no-face", f"No {wanted} cube face was found in {name}.", hint=hint)


def is_surely_3x3(candidate: Candidate, faces: Collection[Face]) -> bool:
    """A 3x3's grid can be laid over two faces of a 2x2, but a row then lies in the background."""
    if candidate.layers != THREE.size or not faces:
        return False
    return len(faces) > 1 or candidate.has_sure_sides(next(iter(faces)).number)


def _as_smaller(
    pyramid: Pyramid, large: Interpretation, is_contested: bool
) -> Interpretation | None:
    """A 2x2 that explains the same blobs better."""
    if large.other_size == "more" or is_surely_3x3(large.candidate, large.faces):
        return None
    small = with_layers(pyramid, large, TWO.size)
    return small if small and _beats(pyramid, small, large, is_contested) else None


def _as_larger(pyramid: Pyramid, small: Interpretation) -> Interpretation | None:
    """The same with no faces, if a 3x3 explains its blobs. That may itself be part of a 4x4."""
    large = with_layers(pyramid, small, THREE.size)
    if large and large.faces and not _beats(pyramid, small, large, _goes_on(large)):
        return small._replace(faces=[], other_size="more")
    return None


def _beats(
    pyramid: Pyramid, small: Interpretation, large: Interpretation, is_contested: bool
) -> bool:
    """The best four cells of a 3x3 always score well, so a 2x2 must also be seen to end there."""
    lead = small.candidate.score - large.candidate.score
    # A grid far smaller than the cube is a logo on it, or clutter.
    is_apart = small.candidate.pose.scale < large.candidate.pose.scale / 3
    if not small.faces or lead < _LEAD or is_apart:
        return False
    if lead > _FACE_AHEAD and np.sort(small.candidate.clarity)[-2] > _GLIMPSED:
        return True
    if large.candidate.clarity.max() > _CLEAR_3X3:
        return False
    doubt = doubt_of(pyramid, small, False, is_contested)
    if doubt is None:
        return bool(small.candidate.clarity.max() >= WHOLE)
    # Neither size is then believed, since chance may put one more sticker beside a 2x2.
    return doubt is not Doubt.MORE and bool(large.faces) and _count(large) <= TWO.cells + 1


def _goes_on(large: Interpretation) -> bool:
    """Whether a face has stickers beyond any 2x2 in both directions, as one edge cannot give."""
    is_sticker = large.candidate.stickers[large.candidate.clarity.argmax()] > IS_SURE
    has_sides = all(np.rot90(is_sticker, n)[0].any() for n in range(4))
    return has_sides and spare_stickers(is_sticker) >= 2


def _count(seen: Interpretation) -> int:
    """How many stickers its readable faces show."""
    return int(np.sum(seen.candidate.stickers[[face.number for face in seen.faces]] > IS_STICKER))
