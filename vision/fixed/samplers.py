"""The sampler seam: a fixed camera's frame becomes samples by a search or a taught outline."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Protocol

import numpy as np

from cuberig.common.errors import Remedy, ScanError
from cuberig.common.words import counted
from cuberig.solver.model.geometry import Face
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.detect.pose import CubePose, on_face
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.detect.sampling import FaceDetection, sample_faces
from cuberig.vision.detect.search import Hypotheses
from cuberig.vision.detect.verify import Candidate, refined, verified
from cuberig.vision.fixed.outline import Outline
from cuberig.vision.fixed.view import View
from cuberig.vision.frame import Frame

# Naming the faces any other way must be this many degrees further from the view.
_MIN_NAMING_MARGIN = 14
# In stickers. From a half on, a sticker would be nearer to its neighbour's place than to its own.
MOST_SHIFT = 0.4
# Of the sides in view, on average. Clutter seldom gets above 0.4.
_MIN_CLARITY = 0.5
# A fit elsewhere must find this many more stickers, to show that the camera has moved.
_MIN_LEAD = 0.5
_USUAL_FILL = 0.8
_ASPECT_TOLERANCE = 0.02


class Sampler(Protocol):
    def sample(self, frame: Frame, name: str) -> Mapping[Face, FaceDetection]:
        """Each side in view, as it lies on the net. Raises `ScanError`, which quotes `name`."""


class SearchingSampler:
    """It finds the cube in each frame, and takes it to lie as nearly like the view as can be."""

    def __init__(self, view: View) -> None:
        self._view = view

    def sample(self, frame: Frame, name: str) -> Mapping[Face, FaceDetection]:
        found, sides = find_cube(frame, name, self._view.shape), self._view.sides
        (symmetry, *_), (nearest, second, *_) = self._view.namings(found.pose)
        readable = [face.normal for face in found.faces] @ symmetry
        if len(found.faces) < len(sides):
            cause = (
                f"The camera should see {counted(len(sides), 'face')}, but {name} shows "
                f"{len(found.faces)}."
            )
        elif second - nearest < _MIN_NAMING_MARGIN or not all(
            (self._view.normals @ readable.T > 0.5).any(axis=1)
        ):
            cause = f"The cube in {name} is turned too far to tell which side is which."
        else:
            named = found.candidate.turned(symmetry)
            return sample_faces(Pyramid(frame), named.pose, sides, named.stickers)
        raise ScanError("wrong-view", cause, hint="Aim it as the rig file says.").add_hints(
            Remedy.TEACH_CAMERA
        )


class TaughtSampler:
    """It follows the cube a little way from its outline, and refuses one that is further off."""

    def __init__(self, outline: Outline, hidden: Collection[int] = ()) -> None:
        self._outline = outline
        self._pose = outline.pose(outline.size)
        self._clear = [n for n in outline.uncovered() if n not in hidden]

    def sample(self, frame: Frame, name: str) -> Mapping[Face, FaceDetection]:
        outline, view, size = self._outline, self._outline.view, (frame.shape[1], frame.shape[0])
        if abs(np.log(np.divide(*size) / np.divide(*outline.size))) > _ASPECT_TOLERANCE:
            shapes = ["{}x{}".format(*each) for each in (size, outline.size)]
            raise _moved(f"The camera was taught at {shapes[1]}, but {name} is {shapes[0]}.")
        pyramid, taught = Pyramid(frame), self._pose.resized(size)
        here = fitted_near(pyramid, view, taught)
        # Only stickers that should be clear count, or a gripper would make a shifted grid fit best.
        rival = max(_elsewhere(pyramid, view, taught, here), key=self._found, default=here)
        if self._found(rival) > self._found(here) + _MIN_LEAD:
            shift = view.shift(taught, rival.pose)
            raise _moved(
                f"The camera has been knocked, or the cube is not seated: in {name} it is "
                f"{shift:.1f} stickers from where it was taught."
            )
        if not is_clear(view, here):
            raise _moved(
                f"There is no cube at the taught outline in {name}: the camera has been knocked, "
                "or its view is dark or blocked."
            )
        moved = (here.pose.project(view.corners) - taught.project(view.corners)).mean(axis=0)
        blocked = outline.mask(size, moved) if outline.covered else None
        return sample_faces(pyramid, here.pose, view.sides, here.stickers, blocked)

    def _found(self, candidate: Candidate) -> float:
        """How many of the clear stickers it finds. One beyond the frame counts as a half."""
        return float(np.nan_to_num(candidate.stickers.ravel()[self._clear], nan=0.5).sum())


def fitted_near(pyramid: Pyramid, view: View, pose: CubePose) -> Candidate:
    """The best fit to a frame within `MOST_SHIFT` of a pose."""
    start = Hypotheses(pose[None], np.array([_USUAL_FILL]))
    free = refined(pyramid, start, view.shape.size)
    # Stickers that give no blob can lead that fit astray, so there is one to the seams alone.
    still = verified(pyramid, start, free.blobs, view.shape.size)
    near = [fit for fit in (free, still) if view.shift(pose, fit.pose) <= MOST_SHIFT]
    return max(near, key=lambda fit: fit.score, default=still._replace(clarity=np.zeros(6)))


def is_clear(view: View, candidate: Candidate) -> bool:
    return bool(candidate.clarity[[side.number for side in view.sides]].mean() >= _MIN_CLARITY)


def _elsewhere(pyramid: Pyramid, view: View, taught: CubePose, here: Candidate) -> list[Candidate]:
    """Clear fits beyond `MOST_SHIFT`.

    After a shift by a whole sticker most of the grid still fits, so those shifts are always tried.
    """
    side = max(view.sides, key=lambda side: taught.facing[side.number])
    steps = np.array(list(product((0, -1, 1), repeat=2))) * 2 / view.shape.size
    centre, *beside = here.pose.project(on_face(side, steps))
    parameters = np.tile(here.pose.parameters, (len(beside), 1))
    parameters[:, :2] += np.array(beside) - centre
    shifted = Hypotheses(replace(here.pose, parameters=parameters), np.full(len(beside), here.fill))
    rivals = [verified(pyramid, shifted, here.blobs, view.shape.size)]
    with suppress(ScanError):
        found = find_cube(pyramid.frame, shape=view.shape).candidate
        rivals.append(found.turned(view.namings(found.pose, taught)[0][0]))
    return [r for r in rivals if is_clear(view, r) and view.shift(taught, r.pose) > MOST_SHIFT]


def _moved(cause: str) -> ScanError:
    return ScanError("camera-moved", cause, hint=Remedy.TEACH_AGAIN)
