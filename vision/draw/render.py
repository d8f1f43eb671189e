"""Render synthetic frames of cubes, as from a cheap camera, for the simulator and for tests."""

from collections.abc import Mapping, Sequence
from enum import Enum

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cuberig.solver.model.colours import RGB
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.frame import Floats, Frame
from cuberig.vision.quads import square_to_quad

WIDTH, HEIGHT = 480, 360
_CELL = 60
# From the cube's centre to the camera, in half cubes.
_DISTANCE = 9
_LIGHT_DIRECTION = np.array([-0.3, 0.5, 0.8])


class Body(Enum):
    """The plastic's colour, and how far each tile stops short of its cell, in pixels."""

    BLACK = ((18, 18, 20), 5)
    WHITE = ((228, 228, 222), 6)
    STICKERLESS = (None, 1)


def render_face(
    colours: Sequence[RGB], rng: np.random.Generator, body: Body = Body.BLACK, tilt: float = 10
) -> Frame:
    """A frame of one face, from nine colours row by row, on a cluttered background.

    Position, size, perspective, light and noise are drawn from `rng`, as is a rotation of up to
    `tilt` degrees.
    """
    corners = _random_quad(rng, tilt)
    return _expose(_draw_face(_random_background(rng), _face_texture(colours, body), corners), rng)


def render_corner(
    colours: Sequence[RGB], rng: np.random.Generator, body: Body = Body.BLACK
) -> Frame:
    """A frame of a cube's corner, from the 27 colours of its top, right and front faces."""
    angles = rng.uniform((-52, 28, -8), (-38, 40, 8))
    hidden = [(0, 0, 0)] * 27
    return SceneRenderer(rng, body).render(
        [*colours, *hidden], Rotation.from_euler("yxz", angles, True)
    )


class SceneRenderer:
    """A fixed background, light and camera, for a series of frames of a whole cube."""

    def __init__(self, rng: np.random.Generator, body: Body = Body.BLACK) -> None:
        self._rng = rng
        self._body = body
        self._background = _random_background(rng)
        self._light = _light(rng)
        self._centre = np.array([WIDTH, HEIGHT]) / 2 + rng.uniform(-0.04, 0.04, 2) * HEIGHT
        self._scale = rng.uniform(0.2, 0.24) * HEIGHT

    def render(self, colours: Sequence[RGB], rotation: Rotation) -> Frame:
        """A frame from 54 colours in URFDLB order. Unrotated, it shows the front face, upright."""
        scene = self._background.copy()
        for face in FACES:
            normal, square = _face_geometry(face, rotation)
            if normal[2] * _DISTANCE <= 1.05:
                continue
            corners = self._centre + self._scale * _project(normal + square, _DISTANCE)
            shade = 0.75 + 0.25 * normal @ _LIGHT_DIRECTION
            texture = shade * _face_texture([colours[n] for n in face.stickers], self._body)
            scene = _draw_face(scene, texture.astype(np.uint8), corners)
        return _expose(scene, self._rng, self._light)


def _face_geometry(face: Face, rotation: Rotation) -> tuple[Floats, Floats]:
    """A rotated face's outward normal, and its corners relative to its centre, in half cubes."""
    normal, up = rotation.apply([face.normal, face.above.normal])
    right = np.cross(up, normal)
    return normal, np.array([up - right, up + right, right - up, -up - right])


def _project(points: Floats, distance: float) -> Floats:
    """Pinhole projection, with y downwards, for a camera this far along the z axis."""
    return np.asarray(points[:, :2] * (1, -1) / (1 - points[:, 2:] / distance))


def _draw_face(scene: Frame, face: Frame, corners: Floats) -> Frame:
    homography = square_to_quad(corners, side=len(face))
    size, keep = (WIDTH, HEIGHT), cv2.BORDER_TRANSPARENT
    return np.asarray(cv2.warpPerspective(face, homography, size, scene, borderMode=keep), np.uint8)


def _expose(scene: Frame, rng: np.random.Generator, light: Floats | None = None) -> Frame:
    soft = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.5, 1.1))
    lit = soft * (_light(rng) if light is None else light)
    noise = rng.standard_normal(lit.shape, np.float32) * rng.uniform(1, 4)
    return np.asarray((lit + noise).clip(0, 255), np.uint8)


def _face_texture(colours: Sequence[RGB], body: Body) -> Frame:
    face = np.full((3 * _CELL, 3 * _CELL, 3), 15, np.uint8)
    plastic, inset = body.value
    for cell, colour in enumerate(colours):
        left, top = _CELL * (cell % 3), _CELL * (cell // 3)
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


def _random_quad(rng: np.random.Generator, tilt: float) -> Floats:
    half = rng.uniform(0.2, 0.3) * HEIGHT
    angles = np.radians(rng.uniform(-tilt, tilt) + np.array([225, 315, 45, 135]))
    corners = half * np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)])
    corners += rng.uniform(-0.06, 0.06, (4, 2)) * half
    centre = rng.uniform(-corners.min(axis=0), (WIDTH, HEIGHT) - corners.max(axis=0))
    return np.asarray(centre + corners)


def _random_background(rng: np.random.Generator) -> Frame:
    scene = np.full((HEIGHT, WIDTH, 3), rng.uniform(40, 170) + rng.uniform(-20, 20, 3), np.uint8)
    for _ in range(10):
        start, end = rng.integers(0, (WIDTH, HEIGHT), (2, 2)).tolist()
        cv2.line(scene, start, end, rng.uniform(20, 200, 3).tolist(), int(rng.integers(2, 40)))
    return scene


def _light(rng: np.random.Generator) -> Floats:
    """A gain for each pixel and channel: exposure and white balance, with a linear falloff."""
    across, down = rng.uniform(-0.15, 0.15, 2)
    falloff = 1 + np.linspace(-across, across, WIDTH) + np.linspace(-down, down, HEIGHT)[:, None]
    return np.asarray(falloff[..., None] * rng.uniform(0.65, 1) * rng.uniform(0.92, 1.08, 3))


# From one cube's centre to the next, in half cubes.
_PITCH = 2.06
# A face's rounded rim is this much darker than the face, and takes this much of its width.
_RIM_SHADE, _RIM = 0.7, 0.04
_FRACTION_BITS = 4

FaceColours = Mapping[Face, RGB]


def render_stack_face(cube: FaceColours, rng: np.random.Generator, tilt: float = 8) -> Frame:
    """A frame of the front face, near the centre and up to `tilt` degrees from square on."""
    rotation = Rotation.from_euler("yxz", rng.uniform(-tilt, tilt, 3), degrees=True)
    return render_cubes([cube], rotation, rng.uniform(0.15, 0.26) * HEIGHT, rng)


def render_cubes(
    cubes: Sequence[FaceColours], rotation: Rotation, scale: float, rng: np.random.Generator
) -> Frame:
    """A row of cubes. Unrotated, it runs from left to right and shows their fronts."""
    scene = _random_background(rng)
    centre = np.array([WIDTH, HEIGHT]) / 2 + rng.uniform(-0.05, 0.05, 2) * HEIGHT
    eye = np.array([0, 0, 6 + 3 * len(cubes)])
    light_direction = np.array([*rng.uniform(-0.6, 0.6, 2), 0.7])

    def fill(points: Floats, colour: Floats) -> None:
        pixels = centre + scale * _project(points, eye[2])
        corners = (pixels * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillConvexPoly(scene, corners, colour.tolist(), cv2.LINE_AA, _FRACTION_BITS)

    offsets = _PITCH * (np.arange(len(cubes)) - (len(cubes) - 1) / 2)
    centres = rotation.apply([(x, 0, 0) for x in offsets])
    for n in np.argsort(-np.linalg.norm(centres - eye, axis=1)):
        for face in FACES:
            normal, square = _face_geometry(face, rotation)
            if normal @ (eye - centres[n] - normal) > 0:
                colour = (0.72 + 0.28 * normal @ light_direction) * np.array(cubes[n][face])
                fill(centres[n] + normal + square, _RIM_SHADE * colour)
                fill(centres[n] + normal + (1 - _RIM) * square, colour)
    return _expose(scene, rng)
