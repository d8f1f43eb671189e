"""Render synthetic frames of cubes, as from a cheap camera, for the simulator and for tests."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from cuberig.solver.model.colours import RGB
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.draw.camera import (
    HEIGHT,
    WIDTH,
    Camera,
    expose,
    random_background,
    random_light,
)
from cuberig.vision.draw.occluders import Occluder, face_axes
from cuberig.vision.frame import Floats, Frame
from cuberig.vision.quads import square_to_quad

_CELL = 60
_LIGHT_DIRECTION = np.array([-0.3, 0.5, 0.8])
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_FRACTION_BITS = 4
# Motion blur is the mean of drawings this many pixels apart.
_BLUR_STEP, _MOST_BLUR_STEPS = 2.5, 8
_UNSEEN = (0, 0, 0)


class Body(Enum):
    """The plastic's colour, and how far each tile stops short of its cell, in pixels."""

    BLACK = ((18, 18, 20), 5)
    WHITE = ((228, 228, 222), 6)
    STICKERLESS = (None, 1)


class Placement(NamedTuple):
    """A cube's rotation and position. Unrotated at the origin, it shows its front, upright."""

    rotation: Rotation
    position: ArrayLike = (0, 0, 0)

    def apply(self, points: ArrayLike) -> Floats:
        return np.asarray(self.rotation.apply(np.array(points, float)) + np.asarray(self.position))

    def towards(self, other: "Placement", share: float) -> "Placement":
        turn = Rotation.from_rotvec(share * (other.rotation * self.rotation.inv()).as_rotvec())
        position = np.add(self.position, share * np.subtract(other.position, self.position))
        return Placement(turn * self.rotation, position)


class SceneRenderer:
    """A fixed background, light and camera, for a series of frames of a whole cube."""

    def __init__(
        self, rng: np.random.Generator, body: Body = Body.BLACK, camera: Camera | None = None
    ) -> None:
        across, down = rng.uniform(-0.04, 0.04, 2)
        self.camera = camera or Camera(scale=rng.uniform(0.2, 0.24), aim=(across, down))
        self._rng = rng
        self._body = body
        self._background = random_background(rng, self.camera.canvas_size)
        self._light = random_light(rng, self.camera.size)

    def render(
        self,
        colours: Sequence[RGB],
        placement: Placement | Rotation,
        occluders: Sequence[Occluder] = (),
        blurred_from: Placement | None = None,
    ) -> Frame:
        """A frame from a cube's colours in URFDLB order: 54 of them, or 24 for a 2x2.

        `blurred_from` is where the cube was when the shutter opened.
        """
        end = placement if isinstance(placement, Placement) else Placement(placement)
        moments = [end]
        if blurred_from is not None:
            corners = [self.camera.on_canvas(p.apply(_CORNERS)) for p in (end, blurred_from)]
            travel = np.abs(corners[0] - corners[1]).max()
            steps = min(int(travel / _BLUR_STEP), _MOST_BLUR_STEPS)
            moments += [blurred_from.towards(end, step / steps) for step in range(steps)]
        canvas = self._draw(colours, end, occluders)
        for count, moment in enumerate(moments[1:], 2):
            drawn = self._draw(colours, moment, occluders)
            cv2.addWeighted(canvas, 1 - 1 / count, drawn, 1 / count, 0, canvas)
        return expose(self.camera.through_lens(canvas), self._light, self._rng)

    def _draw(
        self, colours: Sequence[RGB], placement: Placement, occluders: Sequence[Occluder]
    ) -> Frame:
        canvas, eye, cells = self._background.copy(), self.camera.eye, len(colours) // 6
        normals = placement.rotation.apply([face.normal for face in FACES])
        in_view = normals @ (eye - np.asarray(placement.position)) > 1.05
        solids = [(occluder, placement.apply(occluder.points)) for occluder in occluders]
        solids.sort(key=lambda solid: -float(np.linalg.norm(solid[1].mean(axis=0) - eye)))

        def draw_occluders(in_front: bool) -> None:
            for occluder, points in solids:
                if in_view[occluder.face.number] == in_front:
                    _draw_solid(canvas, self.camera.on_canvas(points), occluder.colour)

        draw_occluders(in_front=False)
        for n in np.flatnonzero(in_view).tolist():
            own = tuple((r, g, b) for r, g, b in colours[cells * n : cells * (n + 1)])
            shade = 0.75 + 0.25 * normals[n] @ _LIGHT_DIRECTION
            texture = cv2.convertScaleAbs(_face_texture(own, self._body), alpha=shade)
            corners = self.camera.on_canvas(placement.apply(_FACE_CORNERS[n]))
            _draw_face(canvas, np.asarray(texture, np.uint8), corners)
        draw_occluders(in_front=True)
        return canvas


def render_face(
    colours: Sequence[RGB], rng: np.random.Generator, body: Body = Body.BLACK, tilt: float = 10
) -> Frame:
    """A frame of one face, from its colours row by row, on a cluttered background.

    Position, size, perspective, light and noise are drawn from `rng`, as is a rotation of up to
    `tilt` degrees. The camera is so nearly square on that no other face shows.
    """
    angles = rng.uniform(-1, 1, 3) * (5, 5, tilt)
    half = rng.uniform(0.2, 0.3)
    reach = 1.12 * half * np.sqrt(2) * np.cos(np.radians(angles[2] % 90 - 45))
    across, down = rng.uniform(-1, 1, 2) * (np.array([WIDTH / HEIGHT, 1]) / 2 - reach) * 0.8
    camera = Camera(scale=half * 8 / 9, aim=(across, down))
    hidden = [_UNSEEN] * len(colours)
    return SceneRenderer(rng, body, camera).render(
        [*2 * hidden, *colours, *3 * hidden], Rotation.from_euler("yxz", angles, True)
    )


def render_corner(
    colours: Sequence[RGB], rng: np.random.Generator, body: Body = Body.BLACK
) -> Frame:
    """A frame of a cube's corner, from the colours of its top, right and front faces."""
    angles = rng.uniform((-52, 28, -8), (-38, 40, 8))
    return SceneRenderer(rng, body).render(
        [*colours, *[_UNSEEN] * len(colours)], Rotation.from_euler("yxz", angles, True)
    )


# Clockwise from the top left of each face as it lies on the net.
_FACE_CORNERS = np.array([_SQUARE @ face_axes(face)[:2] + face.normal for face in FACES])
_CORNERS = _FACE_CORNERS[[0, 3]].reshape(8, 3)


def _draw_face(canvas: Frame, texture: Frame, corners: Floats) -> None:
    (left, top), (right, bottom) = np.maximum(
        [corners.min(axis=0), corners.max(axis=0) + 2], 0
    ).astype(int)
    if (window := canvas[top:bottom, left:right]).size:
        homography = square_to_quad(corners - (left, top), side=len(texture) - 1)
        size, keep = window.shape[1::-1], cv2.BORDER_TRANSPARENT
        window[:] = cv2.warpPerspective(texture, homography, size, window.copy(), borderMode=keep)


def _draw_solid(canvas: Frame, pixels: Floats, colour: RGB) -> None:
    """Its outline, darker towards the rim."""
    outline = np.asarray(cv2.convexHull(pixels.astype(np.float32))[:, 0], float)
    middle = outline.mean(axis=0)
    for size, shade in ((1, 0.8), (0.92, 0.9), (0.8, 1)):
        _fill(canvas, middle + size * (outline - middle), shade * np.array(colour))


def _fill(canvas: Frame, outline: Floats, colour: Floats) -> None:
    corners = (outline * 2**_FRACTION_BITS).astype(np.int32)
    cv2.fillConvexPoly(canvas, corners, colour.tolist(), cv2.LINE_AA, _FRACTION_BITS)


@lru_cache(maxsize=12)
def _face_texture(colours: tuple[RGB, ...], body: Body) -> Frame:
    layers = isqrt(len(colours))
    face = np.full((layers * _CELL, layers * _CELL, 3), 15, np.uint8)
    plastic, inset = body.value
    for cell, colour in enumerate(colours):
        left, top = _CELL * (cell % layers), _CELL * (cell // layers)
        if plastic:
            _draw_tile(face, left, top, 1, plastic)
        _draw_tile(face, left, top, inset, colour)
    return face


def _draw_tile(face: Frame, left: int, top: int, inset: int, colour: RGB, radius: int = 7) -> None:
    near, far = inset + radius, _CELL - 1 - inset - radius
    corners = (left + near, top + near), (left + far, top + far)
    cv2.rectangle(face, *corners, colour, cv2.FILLED)
    # A thick outline has round corners.
    cv2.rectangle(face, *corners, colour, 2 * radius)


# From one cube's centre to the next, in half cubes.
_PITCH = 2.06
# A face's rounded rim is this much darker than the face, and takes this much of its width.
_RIM_SHADE, _RIM = 0.7, 0.04

FaceColours = Mapping[Face, RGB]


def render_stack_face(cube: FaceColours, rng: np.random.Generator, tilt: float = 8) -> Frame:
    """A frame of the front face, near the centre and up to `tilt` degrees from square on."""
    rotation = Rotation.from_euler("yxz", rng.uniform(-tilt, tilt, 3), degrees=True)
    return render_cubes([cube], rotation, rng.uniform(0.15, 0.26) * HEIGHT, rng)


def render_cubes(
    cubes: Sequence[FaceColours], rotation: Rotation, scale: float, rng: np.random.Generator
) -> Frame:
    """A row of cubes. Unrotated, it runs from left to right and shows their fronts."""
    scene = random_background(rng, (WIDTH, HEIGHT))
    across, down = rng.uniform(-0.05, 0.05, 2)
    camera = Camera(distance=6 + 3 * len(cubes), scale=scale / HEIGHT, aim=(across, down))
    eye = camera.eye
    light_direction = np.array([*rng.uniform(-0.6, 0.6, 2), 0.7])

    def fill(points: Floats, colour: Floats) -> None:
        _fill(scene, camera.on_canvas(points), colour)

    offsets = _PITCH * (np.arange(len(cubes)) - (len(cubes) - 1) / 2)
    centres = rotation.apply([(x, 0, 0) for x in offsets])
    for n in np.argsort(-np.linalg.norm(centres - eye, axis=1)):
        for face in FACES:
            normal = rotation.apply(face.normal)
            square = rotation.apply(_FACE_CORNERS[face.number]) - normal
            if normal @ (eye - centres[n] - normal) > 0:
                colour = (0.72 + 0.28 * normal @ light_direction) * np.array(cubes[n][face])
                fill(centres[n] + normal + square, _RIM_SHADE * colour)
                fill(centres[n] + normal + (1 - _RIM) * square, colour)
    return expose(scene, random_light(rng, camera.size), rng)
