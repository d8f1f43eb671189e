"""Rendered frames from one fixed camera."""

import numpy as np
from scipy.spatial.transform import Rotation

from cuberig.solver.model.geometry import Face
from cuberig.vision.draw.camera import Camera
from cuberig.vision.draw.render import Placement, SceneRenderer
from cuberig.vision.fixed.outline import to_fractions
from cuberig.vision.fixed.view import View
from tests.support import seeded_cube

FACE = View((Face.F,), Face.U)
EDGE = View((Face.F, Face.R), Face.U)
CORNER = View((Face.D, Face.B, Face.L), Face.U)


class Scene:
    """A wide lens, a little askew of the view. `roll` is in degrees, anticlockwise."""

    def __init__(self, view, occluders=(), roll=4):
        self.view, self._occluders = view, occluders
        self._camera = Camera(distance=7, scale=0.2, aim=(0.08, 0), distortion=0.2)
        self._renderer = SceneRenderer(np.random.default_rng(1), camera=self._camera)
        askew = Rotation.from_euler("xyz", (3, -2, roll), degrees=True)
        self._rotation = askew * Rotation.from_matrix(view.rotation)

    def frame(self, seed, stickers_right=0):
        colours = [colour.rgb for colour in seeded_cube(seed, self.view.shape).colours]
        placement = Placement(self._rotation, (stickers_right * 2 / self.view.shape.size, 0, 0))
        return self._renderer.render(colours, placement, self._occluders)

    def frames(self, count):
        return [self.frame(seed) for seed in range(count)]

    @property
    def corners(self):
        pixels = self._camera.pixels(self._rotation.apply(self.view.corners))
        return to_fractions(pixels, self._camera.size)


def misread(faces, seed):
    """The stickers whose samples are nearer in hue to another of the cube's colours."""
    [shape] = {face.shape for face in faces.values()}
    colours = seeded_cube(seed, shape).colours
    palette = list(set(colours))
    directions = np.array([c.rgb / np.linalg.norm(c.rgb) for c in palette])
    return [
        sticker
        for side, face in faces.items()
        for sticker, sample in zip(shape.on(side), face.samples, strict=True)
        if palette[np.argmax(directions @ sample)] != colours[sticker]
    ]
