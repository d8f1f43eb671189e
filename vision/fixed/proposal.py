"""The outline that is proposed to a camera's owner, and their corrections to it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from cuberig.common.errors import InputError, ScanError
from cuberig.common.words import counted
from cuberig.solver.model.geometry import FACES
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.detect.pose import FACE_AXES, CubePose
from cuberig.vision.detect.rectify import Pyramid
from cuberig.vision.fixed.cover import Cover, behind_shaft, find_cover
from cuberig.vision.fixed.outline import Outline, to_pixels
from cuberig.vision.fixed.samplers import fitted_near, is_clear
from cuberig.vision.fixed.view import View
from cuberig.vision.frame import Floats, Frame

# The cube is searched for in no more pictures than this.
_MOST_SEARCHED = 6
# A side that is seen at a smaller cosine than this cannot be read.
_MIN_FACING = 0.15
# In pixels. A sticker needs a few.
_MIN_SCALE = 8


@dataclass(frozen=True, eq=False)
class Proposal:
    """An outline for a camera's `frames`, to be shown on the first of them.

    `unclear` counts those with no cube at that outline. `cover` is None if that is most of them.
    `told` has the stickers that the owner says are hidden, or are not.
    """

    frames: Sequence[Frame]
    outline: Outline
    unclear: int
    cover: Cover | None
    told: Mapping[int, bool] = field(default_factory=dict)

    @property
    def fits(self) -> bool:
        return self.cover is not None

    @property
    def hidden(self) -> list[int]:
        """A hidden centre is taken to have a shaft on it, unless the pictures show otherwise."""
        outline, found = self.outline, self.cover.hidden if self.cover else ()
        is_hidden = dict.fromkeys(found, True) | dict(self.told)
        shape = outline.view.shape
        for side, centre in zip(FACES, shape.centres, strict=False):
            if self.cover and side in outline.view.sides and is_hidden.get(centre):
                for sticker in behind_shaft(outline.pose(outline.size), side, shape):
                    is_hidden.setdefault(sticker, sticker in self.cover.doubtful)
        return sorted(sticker for sticker in is_hidden if is_hidden[sticker])

    def with_hidden(self, stickers: Iterable[int], hidden: bool = True) -> "Proposal":
        return replace(self, told={**self.told, **dict.fromkeys(stickers, hidden)})

    def turned(self) -> "Proposal":
        """With the sides' names moved one step clockwise."""
        view, pose = self.outline.view, self.outline.pose(self.outline.size)
        return replace(_at(self.frames, Outline.of(view, view.turned(pose))), told=self.told)

    def with_corners(self, corners: Floats) -> "Proposal":
        """From rough corners, as fractions of the frame. They are then fitted to the seams."""
        outline = replace(self.outline, corners=corners, distortion=0, covered=())
        require_possible(outline)
        return replace(_at(self.frames, outline), told=self.told)


def propose(frames: Sequence[Frame], view: View) -> Proposal:
    """If no cube is found, the outline only shows how its corners are numbered."""
    size, poses = (frames[0].shape[1], frames[0].shape[0]), []
    for frame in frames[:_MOST_SEARCHED]:
        with suppress(ScanError):
            pose = find_cube(frame, shape=view.shape).pose.resized(size)
            nearest = set(np.argsort(-pose.facing)[: len(view.sides)])
            # Of the namings that make those faces the view's sides, the one most like the view.
            symmetry = next(
                each
                for each in view.namings(pose)[0]
                if set((view.normals @ each.T @ FACE_AXES[:, 2].T).argmax(axis=1)) == nearest
            )
            if _shows_every_side(view, pose := pose.turned(symmetry)):
                poses.append(pose)
    if not poses:
        return Proposal(frames, Outline.of(view, view.usual_pose(size)), len(frames), None)
    # The one that the others agree with best, in case some are wrong.
    pose = min(poses, key=lambda pose: sum(min(view.shift(pose, other), 1) for other in poses))
    return _at(frames, Outline.of(view, pose))


def require_possible(outline: Outline) -> None:
    view, pixels = outline.view, to_pixels(outline.corners, outline.size)
    hint = f"Give the {len(view.corners)} corners in the order of their numbers."
    if len(pixels) != len(view.corners):
        raise InputError("bad-outline", f"That is {counted(len(pixels), 'corner')}.", hint=hint)
    # Seen from outside, each side's corners run clockwise.
    area = cv2.contourArea(pixels[:6].astype(np.float32), oriented=True)
    if area > (2 * _MIN_SCALE) ** 2 and np.abs(outline.corners - 0.5).max() < 1.5:
        pose = outline.pose(outline.size)
        misfit = np.abs(pose.project(view.corners) - pixels).max()
        if misfit < 0.3 * pose.scale and _shows_every_side(view, pose):
            return
    raise InputError("bad-outline", "No cube has its corners there.", hint=hint)


def _shows_every_side(view: View, pose: CubePose) -> bool:
    return all(pose.facing[side.number] > _MIN_FACING for side in view.sides)


def _at(frames: Sequence[Frame], outline: Outline) -> Proposal:
    view, size, pose = outline.view, outline.size, outline.pose(outline.size)
    fits = [
        (f, fitted_near(Pyramid(f), view, pose.resized((f.shape[1], f.shape[0])))) for f in frames
    ]
    clear = [(frame, fit) for frame, fit in fits if is_clear(view, fit)]
    if 2 * len(clear) <= len(frames):
        return Proposal(frames, outline, len(frames) - len(clear), None)
    fitted = [Outline.of(view, fit.pose) for _, fit in clear]
    corners = np.median([each.corners for each in fitted], axis=0)
    outline = Outline(view, size, corners, float(np.median([each.distortion for each in fitted])))
    cover = find_cover([f for f, _ in clear], [fit for _, fit in clear], view, outline.pose(size))
    return Proposal(
        frames, replace(outline, covered=cover.polygons), len(frames) - len(clear), cover
    )
