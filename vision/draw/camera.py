"""The renderer's camera: a pinhole, a lens that distorts, and a cheap sensor.

It shares no code with the detector's camera model, so that rendered frames are a fair test of
that. Lengths are in half cubes, with x to the right, y up, and the camera on the z axis.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from cuberig.vision.frame import Floats, Frame

WIDTH, HEIGHT = 480, 360

Gains = NDArray[np.float32]


@dataclass(frozen=True)
class Camera:
    """It is `distance` from the origin, and panned so that the origin is seen at `aim`.

    `aim`, from the middle of the frame, and `scale`, which is half a cube, are in frame heights.
    With a `distortion` of 0.2, the frame's corners show what would lie 20% beyond them.
    """

    size: tuple[int, int] = (WIDTH, HEIGHT)
    distance: float = 9
    scale: float = 0.22
    aim: tuple[float, float] = (0, 0)
    distortion: float = 0

    @property
    def eye(self) -> Floats:
        return np.array([0, 0, self.distance], float)

    @property
    def canvas_size(self) -> tuple[int, int]:
        """Of the undistorted image, which is what gets drawn."""
        width, height = (round(n * (1 + max(self.distortion, 0))) for n in self.size)
        return width, height

    def on_canvas(self, points: Floats) -> Floats:
        rays = (points - self.eye) @ self._pan.T
        focal = self.scale * self.size[1] * self.distance
        depths = np.maximum(-rays[..., 2:], 0.1)
        return np.asarray(_middle(self.canvas_size) + focal * rays[..., :2] * (1, -1) / depths)

    def pixels(self, points: Floats) -> Floats:
        """Where points are in the finished frame."""
        ideal = seen = self.on_canvas(points) - _middle(self.canvas_size)
        for _ in range(30):
            seen = (seen + ideal / _stretch(seen, self.size, self.distortion)) / 2
        return np.asarray(seen + _middle(self.size))

    def through_lens(self, canvas: Frame) -> Frame:
        if not self.distortion:
            return canvas
        sources = _lens_map(self.size, self.canvas_size, self.distortion)
        return np.asarray(cv2.remap(canvas, *sources, cv2.INTER_LINEAR), np.uint8)

    @cached_property
    def _pan(self) -> Floats:
        across, down = np.arctan(np.divide(self.aim, self.scale * self.distance))
        return np.asarray(Rotation.from_euler("yx", (-across, -down)).as_matrix())


def _middle(size: tuple[int, int]) -> Floats:
    return np.asarray((np.array(size) - 1) / 2)


def _stretch(offsets: Floats, size: tuple[int, int], distortion: float) -> Floats:
    squared = (offsets**2).sum(axis=-1, keepdims=True) / (_middle(size) ** 2).sum()
    return np.asarray(1 + distortion * squared)


@lru_cache(maxsize=8)
def _lens_map(
    size: tuple[int, int], canvas_size: tuple[int, int], distortion: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    offsets = np.stack(np.meshgrid(*map(np.arange, size)), axis=-1) - _middle(size)
    sources = offsets * _stretch(offsets, size, distortion) + _middle(canvas_size)
    return sources[..., 0].astype(np.float32), sources[..., 1].astype(np.float32)


def random_background(rng: np.random.Generator, size: tuple[int, int]) -> Frame:
    scene = np.empty((size[1], size[0], 3), np.uint8)
    wall = rng.uniform(40, 170) + rng.uniform(-20, 20, 3)
    cv2.rectangle(scene, (0, 0), size, wall.tolist(), cv2.FILLED)
    for _ in range(10):
        start, end = rng.integers(0, size, (2, 2)).tolist()
        cv2.line(scene, start, end, rng.uniform(20, 200, 3).tolist(), int(rng.integers(2, 40)))
    return scene


def random_light(rng: np.random.Generator, size: tuple[int, int]) -> Gains:
    """A gain for each pixel and channel: exposure and white balance, with a linear falloff."""
    across, down = rng.uniform(-0.15, 0.15, 2)
    falloff = 1 + np.linspace(-across, across, size[0]) + np.linspace(-down, down, size[1])[:, None]
    gains = rng.uniform(0.65, 1) * rng.uniform(0.92, 1.08, 3)
    return np.asarray(
        cv2.merge([(gain * falloff).astype(np.float32) for gain in gains]), np.float32
    )


def expose(scene: Frame, light: Gains, rng: np.random.Generator) -> Frame:
    """The scene as a sensor gives it: soft, unevenly lit and noisy."""
    lit = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.5, 1.1)) * light
    start = rng.integers(scene.size)
    noise = _noise(scene.size)[start : start + scene.size].reshape(scene.shape)
    return np.asarray(
        cv2.addWeighted(lit, 1, noise, rng.uniform(1, 4), 0, dtype=cv2.CV_8U), np.uint8
    )


@cache
def _noise(count: int) -> NDArray[np.float32]:
    """Each frame takes another stretch of this, since fresh noise costs more than the drawing."""
    return np.random.default_rng(0).standard_normal(2 * count, np.float32)
