"""The detector: fit one cube's pose to a frame, and sample the one, two or three faces in view."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.geometry import FACES, SHAPES, Face, Shape
from cuberig.vision.detect.identify import identified
from cuberig.vision.detect.interpret import Interpretation, readable_faces
from cuberig.vision.detect.pose import (
    FACE_AXES,
    FACE_CORNERS,
    SYMMETRIES,
    CubePose,
    on_face,
)
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.detect.sampling import FaceDetection, sample_faces
from cuberig.vision.detect.verify import Candidate, followed
from cuberig.vision.frame import Frame, Indices, resized

# Longest sides in pixels: the usual one, then one for a distant cube and one for a noisy frame.
WORKING_SIZES = (320, 640, 160)
_MAX_SIDE = 1280
_MIN_GLIMPSE = 0.4
# The names of the faces in view: left then right, top then bottom, or top, right and left.
_VIEWS = ((Face.F,), (Face.F, Face.R), (Face.U, Face.F), (Face.U, Face.R, Face.F))


class CubeDetection(NamedTuple):
    """The faces that can be read, each laid as on the net of the posed cube, and the evidence."""

    faces: Mapping[Face, FaceDetection]
    candidate: Candidate

    @property
    def pose(self) -> CubePose:
        return self.candidate.pose

    @property
    def shape(self) -> Shape:
        return SHAPES[self.candidate.layers]


def find_cube(
    frame: Frame,
    name: str = "the picture",
    shape: Shape | None = None,
    sizes: Sequence[int] = WORKING_SIZES,
    near: CubePose | None = None,
) -> CubeDetection:
    """A lone face is the front, upright. Two are the front and right, or the top and front.

    If the cube is known to be `near` a pose, its faces are named as in that instead.
    Its size is found from the picture. Given the `shape`, less proof is asked of a 2x2.
    Raises `ScanError`, which quotes `name`, if no such cube is in view.
    """
    size = frame.shape[1], frame.shape[0]
    if max(size) > _MAX_SIDE:
        found = find_cube(resized(frame, _MAX_SIDE), name, shape, sizes, near)
        pose = found.pose.resized(size)
        faces = {f: seen._replace(corners=pose.corners(f)) for f, seen in found.faces.items()}
        return CubeDetection(faces, found.candidate._replace(pose=pose))
    pyramid = Pyramid(frame)
    best = identified(pyramid, name, shape, sizes, is_thorough=near is None)
    return _sampled(pyramid, *(_renamed(best, near.resized(size)) if near else _upright(best)))


def follow_cube(frame: Frame, last: CubeDetection, guess: CubePose) -> CubeDetection:
    """The cube that was `last` seen, now near a guess. It has no faces if none shows.

    This is several times quicker than `find_cube`, but can settle a row to one side of the truth.
    Since the caller must check for that, a face that a hand half covers is given too.
    """
    pyramid = Pyramid(frame)
    candidate = followed(pyramid, last.candidate, guess)
    clearest = FACES[int(candidate.clarity.argmax())]
    glimpsed = [clearest] if candidate.clarity.max() > _MIN_GLIMPSE else []
    return _sampled(pyramid, candidate, readable_faces(candidate) or glimpsed)


def _upright(seen: Interpretation) -> tuple[Candidate, Sequence[Face]]:
    """The candidate with its readable faces named as one of `_VIEWS`, and that view."""
    candidate = seen.candidate
    rotations, choices = candidate.pose.rotation @ SYMMETRIES, []
    views = {frozenset(face.number for face in view): view for view in _VIEWS}
    for n, renamed in enumerate(_renumbered(seen.faces)):
        if view := views.get(frozenset(renamed.tolist())):
            axis = 0 if view == (Face.U, Face.F) else 1
            choices.append((rotations[n, axis, axis], n, view))
    _, n, view = max(choices)
    return candidate.turned(SYMMETRIES[n]), view


def _renamed(seen: Interpretation, near: CubePose) -> tuple[Candidate, Sequence[Face]]:
    """By the corners of the nearest face, which are surer than which way it is tilted."""
    pose = seen.candidate.pose
    face = max(seen.faces, key=lambda face: pose.facing[face.number])
    misses = near.project(on_face(face, FACE_CORNERS) @ SYMMETRIES) - pose.corners(face)
    n = (misses**2).sum(axis=(1, 2)).argmin()
    faces = [FACES[number] for number in sorted(_renumbered(seen.faces)[n])]
    return seen.candidate.turned(SYMMETRIES[n]), faces


def _renumbered(faces: Sequence[Face]) -> Indices:
    """The faces' numbers after each of the `SYMMETRIES`."""
    normals = FACE_AXES[[face.number for face in faces], 2]
    return np.asarray((normals @ SYMMETRIES @ FACE_AXES[:, 2].T).argmax(axis=2))


def _sampled(pyramid: Pyramid, candidate: Candidate, faces: Sequence[Face]) -> CubeDetection:
    found = sample_faces(pyramid, candidate.pose, faces, candidate.stickers) if faces else {}
    return CubeDetection(found, candidate)
