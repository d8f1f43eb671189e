"""Sample the stickers of a posed cube, and tell them from grippers, shafts and fingers.

A clear sticker gives the median of its middle. In any other cell the sticker is taken to be the
commonest colour that is neither dull, as the body and most grippers are, nor carried on past the
face's outline, as whatever holds the cube must be. So a strip beside a gripper is enough.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.geometry import SHAPE_BY_CELLS, Face, Shape
from cuberig.vision.detect.pose import CubePose
from cuberig.vision.detect.rectify import Pyramid, cells_of, face_maps, rectify
from cuberig.vision.frame import Floats, ramp

Mask = NDArray[np.bool_]
_Pixels = NDArray[np.float32]

# In pixels of a rectified face: a cell's side, and the margin round the face.
_CELL, _MARGIN = 24, 12
# Each pixel's place in its cell, from -0.5 to 0.5.
_Y, _X = (np.indices((_CELL, _CELL)) + 0.5) / _CELL - 0.5
_RADII = np.hypot(_X, _Y)
_MIDDLE = _RADII < 0.28
_RING = (_RADII > 0.22) & (_RADII < 0.35)
_STICKER = (np.maximum(abs(_X), abs(_Y)) < 0.42) & (_RADII < 0.5)
_BORDER = np.maximum(abs(_X), abs(_Y)) > 0.46
# Two pixels are of one colour if no channel differs by this fraction of the face's range.
_TOLERANCE = 0.14
# The least fraction of a cell that is worth reading.
_MIN_STRIP = 0.04
# A strip is often in its gripper's shadow, and blurred into it.
_STRIP_WEIGHT = 0.6
_WHITE_SATURATION = 0.25
_SAME_TINT = np.cos(np.radians(20))


class FaceDetection(NamedTuple):
    """A face's RGB samples and their weights by cell, and its corners clockwise from cell 0.

    A `covered` sticker has a weight of 0, unless it was read from a strip that shows.
    """

    samples: Floats
    weights: Floats
    corners: Floats
    covered: Mask

    @property
    def shape(self) -> Shape:
        return SHAPE_BY_CELLS[len(self.samples)]


def sample_faces(
    pyramid: Pyramid,
    pose: CubePose,
    faces: Sequence[Face],
    stickers: Floats,
    blocked: Mask | None = None,
) -> dict[Face, FaceDetection]:
    """`stickers` is how like a sticker each cell is, by (face, row, column), as in a `Candidate`.

    `blocked` marks the pixels of the frame that are known to be covered.
    """
    layers, numbers = stickers.shape[1], np.array([face.number for face in faces])
    patches, in_frame = rectify(pyramid, pose, numbers, layers, _CELL)
    usable = in_frame.copy()
    if blocked is not None:
        x, y = face_maps(pose, numbers, layers, _CELL).reshape(2, -1, usable.shape[2])
        behind = cv2.remap(blocked.astype(np.uint8), x, y, cv2.INTER_NEAREST)
        usable &= behind.reshape(usable.shape) == 0
    likeness = np.nan_to_num(stickers).reshape(6, -1)[numbers]
    return {
        face: _sample_face(
            patches[n].astype(np.float32), in_frame[n], usable[n], likeness[n], pose.corners(face)
        )
        for n, face in enumerate(faces)
    }


class _Palette(NamedTuple):
    """What a face's pixels are judged against: its body if dark, and the stickers' range above it.

    Haze raises the one and so narrows the other.
    """

    span: float
    floor: _Pixels

    def alike(self, one: _Pixels, other: _Pixels, slack: float = 1) -> Mask:
        return np.asarray(_most(np.abs(one - other)) < slack * _TOLERANCE * self.span)

    def vividness(self, pixels: _Pixels) -> Floats:
        """0 for the colour of a dark body, and 1 for any as bright or strong as a sticker."""
        lifted = pixels - self.floor
        return ramp(2.5 * _most(lifted) - 1.5 * _least(lifted), 0, self.span)


def _sample_face(
    patch: _Pixels, in_frame: Mask, usable: Mask, likeness: Floats, corners: Floats
) -> FaceDetection:
    cells, usable = cells_of(patch[None], _CELL), cells_of(usable[None], _CELL)
    samples, weights, level = _sample_middles(cells)
    body = _median(cells[:, _BORDER].reshape(-1, 3)[::3])
    is_dark = _most(body) < 0.55 * level and np.ptp(body) < 0.2 * level
    palette = _Palette(level - body.max() * is_dark, body * is_dark)
    intruders = _intruders(np.where(in_frame[..., None], patch, np.float32(np.nan)), palette)
    # Grippers come in sets, so two that plainly cross the outline give away the others.
    for colour in intruders[palette.alike(intruders[:, None], intruders, 1.5).sum(axis=1) > 1]:
        intruders[palette.alike(samples, colour, 1.5) & (likeness < 0.5)] = colour
    is_foreign = palette.alike(samples, intruders, 1.5)
    # A steel coupling is brighter than most grippers, and only a centre can have one.
    dullness = np.where(2 * np.arange(len(cells)) + 1 == len(cells), 0.6, 0.45)
    is_dull = (palette.vividness(samples) < dullness) & (_saturation(samples) < 0.45)
    is_whole = np.asarray(usable[:, _MIDDLE].all(axis=1))
    # On a white body a black sticker is enclosed, which no gripper is.
    is_white = _most(body) > 0.6 * level and _saturation(body) < _WHITE_SATURATION
    is_plain = np.where(is_dull, is_white & (likeness > 0.6), likeness > 0.8)
    is_clear = is_plain & is_whole & (weights > 0.9) & ~is_foreign
    # A sticker may run into a background of its own colour, as white does on a white wall.
    is_foreign &= ~(
        palette.alike(samples[:, None], samples[is_clear]).any(axis=1) & (weights > 0.9)
    )

    covered = np.zeros(len(cells), bool)
    for n in np.flatnonzero(~is_clear):
        pixels = cells[n][_STICKER & usable[n]]
        votes = np.where(palette.alike(pixels, intruders[n], 1.5), 0.1, 1)
        if is_dull[n]:
            votes *= palette.vividness(pixels) > palette.vividness(samples[n]) + 0.15
        is_suspect = is_dull[n] or is_foreign[n] or not is_whole[n]
        if is_suspect and is_white:
            # A white strip may be only the body.
            votes *= _saturation(pixels) > _WHITE_SATURATION
        colour, share = _commonest(pixels, votes, palette)
        is_middle = palette.alike(colour, samples[n], 1.5)
        if not is_suspect and (is_middle or _saturation(samples[n]) > _saturation(colour)):
            # The middle is the sticker, with glare, a logo or the edge of something else in it.
            weights[n] = max(weights[n], 0.5 if share > 0.2 else 0.2)
        elif share > _MIN_STRIP and not (
            is_foreign[n] and palette.alike(colour, intruders[n], 1.5)
        ):
            covered[n] = share < 0.35 and not _is_in_shadow(samples[n], colour)
            samples[n] = colour
            weights[n] = _STRIP_WEIGHT * ramp(share, 0, 3 * _MIN_STRIP)
        elif not is_whole[n] or (is_foreign[n] and (is_dull[n] or likeness[n] < 0.6)):
            weights[n], covered[n] = 0, True
    return FaceDetection(samples.astype(np.float64), weights.astype(np.float64), corners, covered)


def _sample_middles(cells: _Pixels) -> tuple[_Pixels, Floats, float]:
    """Each middle's colour and how uniform it is, and the brightness of a bright sticker."""
    middles = cells[:, _MIDDLE]
    # Glare only adds white, so the whitest third of the pixels is discarded.
    least_white = np.argsort(_least(middles), axis=1)[:, : middles.shape[1] * 2 // 3]
    samples = _median(np.take_along_axis(middles, least_white[..., None], axis=1), axis=1)
    deviation = _median(_most(np.abs(middles - samples[:, None])), axis=1)
    level = float(np.sort(_most(samples))[-2]) + 1
    if len(cells) % 2:
        # A ring avoids the centre's logo. Ink and gaps are darker than the sticker.
        centre = len(cells) // 2
        ring = cells[centre, _RING]
        ring = ring[np.argsort(ring.sum(axis=1))[len(ring) * 3 // 10 :]]
        samples[centre] = _median(ring)
        deviation[centre] = _median(_most(np.abs(ring - samples[centre])))
    return samples, ramp((deviation - _median(deviation)) / level, 0.15, 0.05), level


def _commonest(pixels: _Pixels, votes: Floats, palette: _Palette) -> tuple[_Pixels, float]:
    """The pixels' modal colour, favouring the vivid, and the share of a sticker that has it."""
    votes = votes * palette.vividness(pixels) ** 4 * (0.5 + _saturation(pixels))
    if not votes.any():
        return palette.floor, 0
    voters = pixels[votes > 0]
    alike = palette.alike(voters[:: len(voters) // 40 + 1, None], pixels) & (votes > 0)
    chosen = np.flatnonzero(alike[(alike @ votes).argmax()])
    # Blur and shadow mix a thin strip with the dark beside it, so its brightest part is taken.
    lifted = (pixels - palette.floor).clip(1)
    lengths = np.linalg.norm(lifted, axis=1)
    tint = lifted[chosen].sum(axis=0)
    is_same_tint = lifted @ tint > _SAME_TINT * lengths * np.linalg.norm(tint)
    purest = np.argsort(lengths * is_same_tint * (votes > 0))[-(len(chosen) // 2 + 1) :]
    return _median(pixels[purest]), len(chosen) / _STICKER.sum()


def _intruders(patch: _Pixels, palette: _Palette) -> _Pixels:
    """By cell, any colour that runs from well inside it across the outline with no edge, or NaN."""
    layers = len(patch) // _CELL - 1
    across = slice(_MARGIN - _CELL // 3, _MARGIN + _CELL // 3)
    sides = np.array([np.rot90(patch, n)[across, _MARGIN:-_MARGIN] for n in range(4)])
    crosses = palette.alike(sides.max(axis=1), sides.min(axis=1), 1.5).reshape(4, layers, _CELL)
    # Near its corners a cell has only the gaps between stickers.
    crosses[..., :3] = crosses[..., -3:] = False
    inside = sides[:, -1].reshape(4, layers, _CELL, 3)
    colours = np.full((layers, layers, 3), np.nan, np.float32)
    for side, n in np.argwhere(crosses.sum(axis=2) >= _CELL // 5).tolist():
        np.rot90(colours, side)[0, n] = _median(inside[side, n, crosses[side, n]])
    return colours.reshape(-1, 3)


def _is_in_shadow(dark: _Pixels, lit: _Pixels) -> bool:
    """Whether the two are one colour under more and less light. Greys cannot be told so."""
    return bool(_saturation(dark) > 0.45 and np.abs(_tint(dark) - _tint(lit)).max() < 0.2)


def _tint(colours: _Pixels) -> _Pixels:
    return np.asarray((colours + 1) / (colours.max(axis=-1, keepdims=True) + 1))


def _saturation(pixels: _Pixels) -> _Pixels:
    return np.asarray(1 - (_least(pixels) + 1) / (_most(pixels) + 1))


def _most(pixels: _Pixels) -> _Pixels:
    """The largest channel. NumPy's own reductions are slow over so short an axis."""
    return np.asarray(np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2]))


def _least(pixels: _Pixels) -> _Pixels:
    return -_most(-pixels)


def _median(values: _Pixels, axis: int = 0) -> _Pixels:
    return np.asarray(np.sort(values, axis=axis).take(values.shape[axis] // 2, axis=axis))
