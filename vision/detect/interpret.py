"""Decide what a frame shows: which verified pose is the cube, and which faces can be read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.detect.blobs import Blobs, find_blobs, to_lab
from cuberig.vision.detect.pose import FACE_AXES, cell_centres
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.detect.sampling import Mask
from cuberig.vision.detect.search import blobs_beyond, match, search
from cuberig.vision.detect.strips import is_half_clear, placed_by_strips
from cuberig.vision.detect.verify import IS_STICKER, Candidate, outlined, refined, verified
from cuberig.vision.frame import resized

_VERIFIED = 5
_EARLY_EXIT_SCORE = 0.35
# A cell smaller than this at the working size is looked at again, enlarged.
_SMALL_PITCH = 20
# A face is reported if it is seen at no shallower an angle than this cosine, and is this clear.
_MIN_FACING, _MIN_CLARITY = 0.25, 0.7
# A face that is seen more squarely than this should be readable.
PLAIN_FACING = 0.35
# Two clear faces fix the pose, so less is asked of them, and still less of the third.
_MIN_PAIRED_CLARITY, _MIN_THIRD_CLARITY = 0.66, 0.43
_MORE_VIVID = 1.15


class Interpretation(NamedTuple):
    """A candidate's readable faces. It has none if its grid is of an `other_size`."""

    candidate: Candidate
    faces: Sequence[Face]
    other_size: str

    @property
    def layers(self) -> int:
        return self.candidate.layers

    @property
    def is_convincing(self) -> bool:
        return bool(self.faces) and self.candidate.score > _EARLY_EXIT_SCORE

    @property
    def lacks_a_face(self) -> bool:
        return bool((self.candidate.pose.facing > PLAIN_FACING).sum() > len(self.faces))

    @property
    def merit(self) -> float:
        return self.candidate.score + 0.15 * len(self.faces) if self.faces else -np.inf


def _judged(candidate: Candidate) -> Interpretation:
    other_size = _other_size(candidate)
    return Interpretation(candidate, [] if other_size else readable_faces(candidate), other_size)


def interpret(
    pyramid: Pyramid,
    layers: int,
    sizes: Sequence[int],
    instead: Callable[[Interpretation], Interpretation | None] = lambda _: None,
) -> Interpretation | None:
    """The best at any working size, unless a caller offers another `instead` of one of them."""
    found: list[tuple[float, Interpretation]] = []
    for size in sizes:
        scale = max(pyramid.frame.shape) / size
        blobs = find_blobs(to_lab(resized(pyramid.frame, size))).moved(scale)
        if first := _explain(pyramid, blobs, layers, _SMALL_PITCH * scale):
            best = _second_look(pyramid, first, blobs, _SMALL_PITCH * scale) or first
            if other := instead(best):
                return other
            found.append((max(first.candidate.score, best.candidate.score), best))
            if best.is_convincing:
                break
    if not found:
        return None
    best = max(found, key=lambda scored: scored[0])[1]
    # One working size may miss the further stickers that another has seen.
    larger = (seen for _, seen in found if seen.other_size == "more")
    return next((seen for seen in larger if _is_same_grid(seen, best)), best)


def _is_same_grid(one: Interpretation, other: Interpretation) -> bool:
    a, b = one.candidate.pose, other.candidate.pose
    distance = np.linalg.norm(a.project(np.zeros((1, 3))) - b.project(np.zeros((1, 3))))
    return bool(abs(np.log(a.scale / b.scale)) < 0.2 and distance < 2 * a.scale)


def with_layers(pyramid: Pyramid, seen: Interpretation, layers: int) -> Interpretation | None:
    """The same blobs, as a cube of another size."""
    return _explain(pyramid, seen.candidate.blobs, layers, 0)


def _second_look(
    pyramid: Pyramid, first: Interpretation, blobs: Blobs, small_pitch: float
) -> Interpretation | None:
    """A grid may be a tiled floor, a reflection in the table, or the logo on a real cube.

    The real one is then among the blobs that are of another size, or more vivid.
    """
    candidate, is_tiled = first.candidate, first.other_size == "more"
    layers = candidate.layers
    ratios = blobs.sides / (candidate.fill * candidate.pose.scale * 2 / layers)
    vividness, is_own = _vividness(candidate, blobs)
    is_vivid = (blobs.vividness > _MORE_VIVID * vividness) & ~is_own
    is_other_size = np.abs(np.log(ratios)) > 0.45 if is_tiled else ratios > layers
    others = blobs.chosen(is_vivid | is_other_size)
    if not is_tiled and (not first.faces or (others.merits > 0.7).sum() < layers + 2):
        return None
    second = _explain(pyramid, others, layers, small_pitch)
    # Among the chosen blobs alone, part of a larger cube would pass for a whole one.
    if not second or not _judged(second.candidate._replace(blobs=blobs)).is_convincing:
        return None
    is_logo = second.candidate.pose.scale > layers * candidate.pose.scale
    its_vividness, is_its = _vividness(second.candidate, blobs)
    # Clutter can make four cells, which are more vivid than a white face but less clear.
    is_as_clear = layers > 2 or second.candidate.score > candidate.score - 0.02
    is_real = is_tiled or is_logo or (is_as_clear and its_vividness > _MORE_VIVID * vividness)
    return second if is_real and (is_its & is_own).sum() < 2 else None


def _vividness(candidate: Candidate, blobs: Blobs) -> tuple[float, Mask]:
    """That of the blobs that are its stickers, and which those are."""
    matches = match(candidate.hypothesis, blobs, candidate.layers)
    is_own = np.isin(np.arange(len(blobs.centres)), matches.blobs[matches.quality > 0])
    return float(matches.vividness(blobs)[0]), is_own


def completed(pyramid: Pyramid, seen: Interpretation, sizes: Sequence[int]) -> Interpretation:
    """Look harder if a face in plain view is unread, or if one fits the pose poorly."""
    if seen.lacks_a_face:
        seen = max(seen, _with_outlined_faces(pyramid, seen), key=lambda r: len(r.faces))
    pose = seen.candidate.pose
    clarity = seen.candidate.clarity[[face.number for face in seen.faces]]
    if not seen.lacks_a_face and (len(clarity) == 1 or clarity.min() > 0.85):
        return seen
    # Programs often squeeze a camera's 4:3 picture to 16:9, or the reverse.
    width, height = pose.size
    stretch = 4 / 3 if (max(pose.size) > 1.55 * min(pose.size)) == (width > height) else 3 / 4
    other = Pyramid(np.asarray(cv2.resize(pyramid.frame, (width, round(height * stretch)))))
    found = interpret(other, seen.layers, sizes[:1])
    if found and found.faces and found.lacks_a_face:
        found = _with_outlined_faces(other, found)
    if not found or found.merit < seen.merit + 0.1:
        return seen
    candidate = found.candidate._replace(pose=found.candidate.pose.resized(pose.size))
    return found._replace(candidate=candidate)


def _with_outlined_faces(pyramid: Pyramid, seen: Interpretation) -> Interpretation:
    candidate, numbers = outlined(pyramid, seen.candidate)
    is_seen = candidate.pose.facing > _MIN_FACING
    faces = [f for f in FACES if is_seen[f.number] and (f in seen.faces or f.number in numbers)]
    return Interpretation(candidate, faces, "")


def _explain(
    pyramid: Pyramid, blobs: Blobs, layers: int, small_pitch: float
) -> Interpretation | None:
    hypotheses = search(blobs, pyramid.frame.shape[1::-1], layers)
    if not (count := min(len(hypotheses.fills), _VERIFIED)):
        return None
    best = verified(pyramid, hypotheses.chosen(np.arange(count)), blobs, layers)
    seen = _judged(best)
    is_doubtful = np.any(best.clarity[best.pose.facing > _MIN_FACING] < _MIN_CLARITY)
    if best.score > -0.2 and (is_doubtful or best.pose.scale * 2 / layers < small_pitch):
        # A grid of another size is not slid, since part of it might then pass for a cube.
        other = refined(pyramid, best.hypothesis if seen.other_size else best.neighbours, layers)
        seen = _judged(other) if other.score > best.score else seen
    return _placed(pyramid, seen)


def _placed(pyramid: Pyramid, seen: Interpretation) -> Interpretation:
    """A lone face with a weak side is placed by the strips that show beside any fingers."""
    candidate, face = seen.candidate, int(seen.candidate.clarity.argmax())
    is_settled = len(seen.faces) > 1 or seen.other_size == "more" or candidate.has_sure_sides(face)
    if is_settled or not is_half_clear(candidate.stickers[face]):
        return seen
    placed = placed_by_strips(pyramid, candidate, face)
    if placed and placed.clarity[face] >= (candidate.clarity[face] if seen.faces else _MIN_CLARITY):
        return Interpretation(placed, [FACES[face]], "")
    return seen


def _clear_faces(candidate: Candidate) -> list[Face]:
    is_in_frame = np.isnan(candidate.stickers).mean(axis=(1, 2)) < 0.5
    clarity = candidate.clarity * (candidate.pose.facing > _MIN_FACING) * is_in_frame
    is_paired = np.sort(clarity)[-2] >= _MIN_PAIRED_CLARITY and clarity.max() >= _MIN_CLARITY
    return [
        f for f in FACES if clarity[f.number] >= (_MIN_THIRD_CLARITY if is_paired else _MIN_CLARITY)
    ]


def readable_faces(candidate: Candidate) -> list[Face]:
    """The clear faces, unless the cube could lie a layer or more to one side of them."""
    faces = _clear_faces(candidate)
    if not faces:
        return []
    numbers = [face.number for face in faces]
    stickers = candidate.stickers[numbers].ravel()
    places = (cell_centres(candidate.layers) @ FACE_AXES[numbers, :2]).reshape(-1, 3)
    # A face fixes the cube's place along its normal. Along any other axis, both ends must show.
    slides = places.T[~FACE_AXES[numbers, 2].any(axis=0)]
    for end in (
        *(stickers[s == s.min()] for s in slides),
        *(stickers[s == s.max()] for s in slides),
    ):
        # A row beyond the frame cannot be checked, so then all the rest must be beyond doubt.
        best = np.nanmin(stickers) if np.isnan(end).all() else np.nanmax(end)
        if best < IS_STICKER:
            return []
    return faces


def _other_size(candidate: Candidate) -> str:
    """Whether the grid has "more" or "fewer" rows than the cube that was fitted to it."""
    layers = candidate.layers
    faces = [face.number for face in _clear_faces(candidate)]
    # A cube with one more layer has 2n + 1 stickers beyond a face, and fingers may hide some.
    # A reflection gives one row.
    beyond = (blobs_beyond(candidate.hypothesis, n, candidate.blobs, layers) for n in faces)
    if any(count > layers for count in beyond):
        return "more"
    is_sticker = candidate.stickers[faces or [int(candidate.clarity.argmax())]] > IS_STICKER
    spare = np.array([spare_stickers(face) for face in is_sticker])
    has_smaller = is_sticker.sum(axis=(1, 2)) - spare == (layers - 1) ** 2
    return "fewer" if layers > 2 and np.all(has_smaller & (spare < 2)) else ""


def spare_stickers(is_sticker: Mask) -> int:
    """How many of a face's stickers are left out by the best grid of one layer fewer."""
    windows = sliding_window_view(is_sticker, (len(is_sticker) - 1,) * 2)
    return int(is_sticker.sum() - windows.sum(axis=(2, 3)).max())
