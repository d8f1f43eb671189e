"""What a fixed camera is taught: the cube's outline and what covers it, in fractions of a frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cuberig.vision.detect.pose import CubePose, cell_centres, on_face
from cuberig.vision.detect.sampling import Mask
from cuberig.vision.fixed.view import View
from cuberig.vision.frame import Floats

_FRACTION_BITS = 4


@dataclass(frozen=True, eq=False)
class Outline:
    """The `corners` of a view, in a frame of `size`. A `covered` polygon within one is a hole."""

    view: View
    size: tuple[int, int]
    corners: Floats
    distortion: float = 0
    covered: tuple[Floats, ...] = ()

    @classmethod
    def of(cls, view: View, pose: CubePose) -> "Outline":
        corners = to_fractions(pose.project(view.corners), pose.size)
        return cls(view, pose.size, corners, pose.distortion)

    def pose(self, size: tuple[int, int]) -> CubePose:
        """The most usual camera that has this distortion and sees the corners in their places."""
        points, pixels = self.view.corners, to_pixels(self.corners, size)
        pose = _plausible_pose(self.view, pixels, size)
        parameters = np.append(pose.parameters[:11], self.distortion)
        # Gauss-Newton steps of least norm, so that what the corners leave open stays as it is.
        nudges = 1e-5 * np.eye(11, 12) * np.where(np.arange(12) < 8, pose.scale, 1)
        for _ in range(4):
            seen = CubePose(np.vstack([parameters, parameters + nudges]), size).project(points)
            slopes = (seen[1:] - seen[0]).reshape(len(nudges), -1).T
            parameters += np.linalg.lstsq(slopes, (pixels - seen[0]).ravel(), 1e-4)[0] @ nudges
        return replace(pose, parameters=parameters)

    def mask(self, size: tuple[int, int], shift: Floats | float = 0) -> Mask:
        """The pixels that are covered, once the picture has moved by `shift` pixels."""
        mask = np.zeros(size[::-1], np.uint8)
        polygons = [(to_pixels(p, size) + shift) * 2**_FRACTION_BITS for p in self.covered]
        cv2.fillPoly(mask, [p.astype(np.int32) for p in polygons], [1], shift=_FRACTION_BITS)
        return mask.astype(bool)

    def middles(self) -> dict[int, list[float]]:
        """Where each sticker's middle is, in fractions of the frame, by its number on the net."""
        view = self.view
        points = np.vstack([on_face(side, cell_centres(view.shape.size)) for side in view.sides])
        places = to_fractions(self.pose(self.size).project(points), self.size).tolist()
        return dict(zip(view.stickers, places, strict=True))

    def uncovered(self) -> list[int]:
        """The stickers whose middles are in the frame and not covered."""
        middles, clear = self.middles(), np.pad(~self.mask(self.size), 1)
        pixels = to_pixels(np.array(list(middles.values())), self.size)
        pixels = pixels.round().clip(-1, self.size).astype(int) + 1
        return [n for n, (x, y) in zip(middles, pixels, strict=True) if clear[y, x]]


def to_fractions(pixels: Floats, size: tuple[int, int]) -> Floats:
    return np.asarray((pixels + 0.5) / size)


def to_pixels(fractions: Floats, size: tuple[int, int]) -> Floats:
    return np.asarray(fractions * size - 0.5)


def _plausible_pose(view: View, pixels: Floats, size: tuple[int, int]) -> CubePose:
    # The best turn and scale of the usual view are one complex factor.
    usual = view.corners @ view.rotation[:2].T @ (1, 1j)
    seen = (pixels - pixels.mean(axis=0)) @ (1, -1j)
    factor = np.vdot(usual, seen) / np.vdot(usual, usual)
    cos, sin = np.cos(np.angle(factor)), np.sin(np.angle(factor))
    rotation = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)]) @ view.rotation
    scale = max(abs(factor), 1)
    pose = CubePose.of(rotation, pixels.mean(axis=0), scale, size)
    for sigma in np.geomspace(0.3, 0.005, 12) * scale:
        pose = pose.fitted(view.corners, pixels, np.tile(np.eye(2) / sigma, (len(pixels), 1, 1)))
    return pose
