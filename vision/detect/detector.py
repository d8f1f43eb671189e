"""The detector: fit one cube's pose to a frame, and sample the one, two or three faces in view."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cuberig.common.errors import ScanError
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.detect.blobs import Blobs, find_blobs, to_lab
from cuberig.vision.detect.pose import (
    FACE_AXES,
    FACE_CORNERS,
    SYMMETRIES,
    CubePose,
    cell_centres,
    on_face,
)
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.detect.sampling import FaceDetection, sample_faces
from cuberig.vision.detect.search import blobs_beyond, search
from cuberig.vision.detect.verify import Candidate, followed, outlined, refined, verified
from cuberig.vision.frame import Frame, resized

# Longest sides in pixels: the usual one, then one for a distant cube and one for a noisy frame.
WORKING_SIZES = (320, 640, 160)
_MAX_SIDE = 1280
_VERIFIED = 5
_EARLY_EXIT_SCORE = 0.35
# A cell smaller than this at the working size is looked at again, enlarged.
_SMALL_PITCH = 20
# A face is reported if it is seen at no shallower an angle than this cosine, and is this clear.
_MIN_FACING, _MIN_CLARITY = 0.25, 0.7
# A face that is seen more squarely than this should be readable.
PLAIN_FACING = 0.35
# Two clear faces fix the pose, so less is asked of them, and still less of the third.
_MIN_PAIRED_CLARITY, _MIN_THIRD_CLARITY = 0.66, 0.5
_IS_STICKER = 0.6
# The names of the faces in view: left then right, top then bottom, or top, right and left.
_VIEWS = ((Face.F,), (Face.F, Face.R), (Face.U, Face.F), (Face.U, Face.R, Face.F))


class CubeDetection(NamedTuple):
    """The faces that can be read, each laid as on the net of the posed cube, and the evidence."""

    faces: Mapping[Face, FaceDetection]
    candidate: Candidate

    @property
    def pose(self) -> CubePose:
        return self.candidate.pose


def find_cube(
    frame: Frame,
    name: str = "the picture",
    layers: int = 3,
    sizes: Sequence[int] = WORKING_SIZES,
    near: CubePose | None = None,
) -> CubeDetection:
    """A lone face is the front, upright. Two are the front and right, or the top and front.

    If the cube is known to be `near` a pose, its faces are named as in that instead.
    Raises `ScanError`, which quotes `name`, if no cube with that many `layers` is in view.
    """
    size = frame.shape[1], frame.shape[0]
    if max(size) > _MAX_SIDE:
        found = find_cube(resized(frame, _MAX_SIDE), name, layers, sizes, near)
        pose = found.pose.resized(size)
        faces = {f: seen._replace(corners=pose.corners(f)) for f, seen in found.faces.items()}
        return CubeDetection(faces, found.candidate._replace(pose=pose))
    pyramid = Pyramid(frame)
    best = _best_reading(pyramid, layers, sizes)
    if best and best.other_size:
        cause = f"The grid in {name} has {best.other_size} than {layers} rows and columns."
        hint = f"Only {layers}x{layers} cubes can be read. If this is one, show more of it."
        raise ScanError("not-3x3", cause, hint=hint)
    if not best or not best.faces:
        hint = "Take it again, in focus and with a whole face in view."
        raise ScanError(
            "no-face", f"No {layers}x{layers} cube face was found in {name}.", hint=hint
        )
    if near:
        return _sampled(pyramid, *_renamed(best, near.resized(size)))
    return _sampled(pyramid, *_upright(_completed(pyramid, best, sizes)))


def follow_cube(frame: Frame, last: CubeDetection, guess: CubePose) -> CubeDetection:
    """The cube that was `last` seen, now near a guess. It has no faces if none can be read.

    This is several times quicker than `find_cube`, but can settle a row to one side of the truth.
    """
    pyramid = Pyramid(frame)
    candidate = followed(pyramid, last.candidate, guess)
    return _sampled(pyramid, candidate, _readable_faces(candidate))


class _Reading(NamedTuple):
    """A candidate's readable faces. It has none if its grid is of an `other_size`."""

    candidate: Candidate
    faces: Sequence[Face]
    other_size: str

    @property
    def is_convincing(self) -> bool:
        return bool(self.faces) and self.candidate.score > _EARLY_EXIT_SCORE


def _read(candidate: Candidate) -> _Reading:
    other_size = _other_size(candidate)
    return _Reading(candidate, [] if other_size else _readable_faces(candidate), other_size)


def _best_reading(pyramid: Pyramid, layers: int, sizes: Sequence[int]) -> _Reading | None:
    found: list[tuple[float, _Reading]] = []
    for size in sizes:
        scale = max(pyramid.frame.shape) / size
        blobs = find_blobs(to_lab(resized(pyramid.frame, size))).moved(scale)
        if first := _explain(pyramid, blobs, layers, _SMALL_PITCH * scale):
            best = _second_look(pyramid, first, blobs, _SMALL_PITCH * scale) or first
            found.append((max(first.candidate.score, best.candidate.score), best))
            if best.is_convincing:
                break
    return max(found, key=lambda scored: scored[0])[1] if found else None


def _second_look(
    pyramid: Pyramid, first: _Reading, blobs: Blobs, small_pitch: float
) -> _Reading | None:
    """A grid may be a tiled floor with the cube on it, and a small cube the logo of a real one."""
    candidate, is_tiled = first.candidate, first.other_size == "more"
    layers = candidate.stickers.shape[1]
    ratios = blobs.sides / (candidate.fill * candidate.pose.scale * 2 / layers)
    others = blobs.chosen(np.abs(np.log(ratios)) > 0.45 if is_tiled else ratios > layers)
    if not is_tiled and (not first.faces or (others.merits > 0.7).sum() < layers + 2):
        return None
    second = _explain(pyramid, others, layers, small_pitch)
    return second if second and second.is_convincing else None


def _completed(pyramid: Pyramid, reading: _Reading, sizes: Sequence[int]) -> _Reading:
    """Look harder for a face that the pose says is in plain view."""
    if (reading.candidate.pose.facing > PLAIN_FACING).sum() <= len(reading.faces):
        return reading
    width, height = size = reading.candidate.pose.size
    readings = [reading, _with_outlined_faces(pyramid, reading)]
    if len(readings[1].faces) == 1:
        # Programs often squeeze a camera's 4:3 picture to 16:9, or the reverse.
        stretch = 4 / 3 if (max(size) > 1.55 * min(size)) == (width > height) else 3 / 4
        other = Pyramid(np.asarray(cv2.resize(pyramid.frame, (width, round(height * stretch)))))
        found = _best_reading(other, reading.candidate.stickers.shape[1], sizes)
        if found and found.faces:
            candidate, faces, _ = _with_outlined_faces(other, found)
            unstretched = candidate._replace(pose=candidate.pose.resized(size))
            readings.append(_Reading(unstretched, faces, ""))
    return max(readings, key=lambda each: len(each.faces))


def _with_outlined_faces(pyramid: Pyramid, reading: _Reading) -> _Reading:
    candidate, numbers = outlined(pyramid, reading.candidate)
    is_seen = candidate.pose.facing > _MIN_FACING
    faces = [f for f in FACES if is_seen[f.number] and (f in reading.faces or f.number in numbers)]
    return _Reading(candidate, faces, "")


def _explain(pyramid: Pyramid, blobs: Blobs, layers: int, small_pitch: float) -> _Reading | None:
    hypotheses = search(blobs, pyramid.frame.shape[1::-1], layers)
    if not (count := min(len(hypotheses.fills), _VERIFIED)):
        return None
    best = verified(pyramid, hypotheses.chosen(np.arange(count)), blobs, layers)
    is_doubtful = np.any(best.clarity[best.pose.facing > _MIN_FACING] < _MIN_CLARITY)
    if best.score > -0.2 and (is_doubtful or best.pose.scale * 2 / layers < small_pitch):
        best = max(best, refined(pyramid, best.hypothesis, layers), key=lambda each: each.score)
    return _read(best)


def _clear_faces(candidate: Candidate) -> list[Face]:
    clarity = candidate.clarity * (candidate.pose.facing > _MIN_FACING)
    is_paired = np.sort(clarity)[-2] >= _MIN_PAIRED_CLARITY and clarity.max() >= _MIN_CLARITY
    return [
        f for f in FACES if clarity[f.number] >= (_MIN_THIRD_CLARITY if is_paired else _MIN_CLARITY)
    ]


def _readable_faces(candidate: Candidate) -> list[Face]:
    """The clear faces, unless the cube could lie a layer or more to one side of them."""
    faces = _clear_faces(candidate)
    if not faces:
        return []
    numbers = [face.number for face in faces]
    stickers = candidate.stickers[numbers].ravel()
    places = (cell_centres(candidate.stickers.shape[1]) @ FACE_AXES[numbers, :2]).reshape(-1, 3)
    # A face fixes the cube's place along its normal. Along any other axis, both ends must show.
    slides = places.T[~FACE_AXES[numbers, 2].any(axis=0)]
    for end in (
        *(stickers[s == s.min()] for s in slides),
        *(stickers[s == s.max()] for s in slides),
    ):
        # A row beyond the frame cannot be checked, so then all the rest must be beyond doubt.
        best = np.nanmin(stickers) if np.isnan(end).all() else np.nanmax(end)
        if best < _IS_STICKER:
            return []
    return faces


def _other_size(candidate: Candidate) -> str:
    """Whether the grid has "more" or "fewer" rows than the cube that was fitted to it."""
    layers = candidate.stickers.shape[1]
    faces = [face.number for face in _clear_faces(candidate)]
    # A cube with one more layer has 2n + 1 stickers beyond a face. Chance gives one or two.
    beyond = (blobs_beyond(candidate.hypothesis, n, candidate.blobs, layers) for n in faces)
    if any(count >= 2 * layers - 1 for count in beyond):
        return "more"
    is_sticker = candidate.stickers[faces or [int(candidate.clarity.argmax())]] > _IS_STICKER
    windows = sliding_window_view(is_sticker, (layers - 1, layers - 1), axis=(1, 2))
    has_smaller = np.any(windows.all(axis=(3, 4)), axis=(1, 2))
    spare = is_sticker.sum(axis=(1, 2)) - (layers - 1) ** 2
    return "fewer" if layers > 2 and np.all(has_smaller & (spare < 2)) else ""


def _upright(reading: _Reading) -> tuple[Candidate, Sequence[Face]]:
    """The candidate with its readable faces named as one of `_VIEWS`, and that view."""
    candidate, normals = reading.candidate, FACE_AXES[[face.number for face in reading.faces], 2]
    rotations, choices = candidate.pose.rotation @ SYMMETRIES, []
    views = {frozenset(face.number for face in view): view for view in _VIEWS}
    for n, renamed in enumerate((normals @ SYMMETRIES @ FACE_AXES[:, 2].T).argmax(axis=2)):
        if view := views.get(frozenset(renamed.tolist())):
            axis = 0 if view == (Face.U, Face.F) else 1
            choices.append((rotations[n, axis, axis], n, view))
    _, n, view = max(choices)
    return candidate.turned(SYMMETRIES[n]), view


def _renamed(reading: _Reading, near: CubePose) -> tuple[Candidate, Sequence[Face]]:
    """By the corners of the nearest face, which are surer than which way it is tilted."""
    pose = reading.candidate.pose
    face = max(reading.faces, key=lambda face: pose.facing[face.number])
    misses = near.project(on_face(face, FACE_CORNERS) @ SYMMETRIES) - pose.corners(face)
    candidate = reading.candidate.turned(SYMMETRIES[(misses**2).sum(axis=(1, 2)).argmin()])
    return candidate, _clear_faces(candidate)


def _sampled(pyramid: Pyramid, candidate: Candidate, faces: Sequence[Face]) -> CubeDetection:
    found = sample_faces(pyramid, candidate.pose, faces, candidate.stickers) if faces else {}
    return CubeDetection(found, candidate)
