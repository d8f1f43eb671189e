"""Rendered pictures that have a grid of four cells in them, but no 2x2 cube."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from benchmarks.support.views import hands
from cuberig.solver.model.colours import RGB, WESTERN_SCHEME
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.draw.camera import HEIGHT, WIDTH, Camera, expose, random_light
from cuberig.vision.draw.occluders import Occluder, finger, random_skin
from cuberig.vision.draw.render import Body, SceneRenderer, render_cubes
from cuberig.vision.frame import Frame

Lookalike = Callable[[Generator, Body], Frame]


def cropped(random: Generator, body: Body) -> Frame:
    """The frame's edges leave two rows and columns of a 3x3 or 4x4, and up to half of a third."""
    layers, camera = int(random.integers(3, 5)), Camera(scale=0.3)
    frame = _picture(_paints(6 * layers**2, random), random, body, camera, tilt=3)
    across, down = (2 + random.uniform(0, 0.5, 2)) * 2 / layers - 1
    right, bottom = camera.pixels(np.array([across, -down, 1])).astype(int)
    return np.ascontiguousarray(np.rot90(frame[:bottom, :right], int(random.integers(4))))


def covered(random: Generator, body: Body) -> Frame:
    """Fingers lie along a row and a column of a 3x3."""
    skin, (across, down) = random_skin(random), random.uniform(0.6, 0.8, 2)
    tips = random.uniform(-0.8, -0.4, 2)
    fingers = [
        finger(Face.F, (across, tips[0]), np.pi / 2 + random.uniform(-0.1, 0.1), skin),
        finger(Face.F, (tips[1], down), random.uniform(-0.1, 0.1), skin),
    ]
    return _picture(_paints(54, random), random, body, Camera(), 8, fingers)


def held(random: Generator, body: Body) -> Frame:
    """A 3x3 or 4x4 with a thumb or two fingers on its face."""
    return hands(_paints(6 * int(random.integers(3, 5)) ** 2, random), random, body)[0]


def blocks(random: Generator, body: Body) -> Frame:
    """A 4x4 that has been turned only through its middle, like a 2x2."""
    paints = np.reshape(_paints(24, random), (6, 2, 2, 3)).repeat(2, axis=1).repeat(2, axis=2)
    camera = Camera(scale=random.uniform(0.15, 0.25))
    return _picture(paints.reshape(-1, 3).tolist(), random, body, camera, 45)


def larger(random: Generator, body: Body) -> Frame:
    """A 3x3 or 4x4 in two colours, so that many neighbours are alike."""
    paints, count = _paints(2, random), 6 * int(random.integers(3, 5)) ** 2
    colours = [paints[n] for n in random.integers(2, size=count)]
    return _picture(colours, random, body, Camera(scale=random.uniform(0.1, 0.25)), 45)


def window(random: Generator, body: Body) -> Frame:
    """Four panes of sky, as tall as they are wide or taller, in a frame of the body's colour."""
    wall = random.uniform(60, 200) + random.uniform(-15, 15, 3)
    scene = np.full((HEIGHT, WIDTH, 3), wall, np.uint8)
    pane = random.uniform(50, 90) * np.array([1, random.choice([1, random.uniform(1, 1.6)])])
    middle, bar = np.array([WIDTH, HEIGHT]) / 2, random.uniform(2, 6)
    sky = 250 - random.uniform(0, 1) * np.array([110, 55, 5])
    wood = body.value[0] or (90, 60, 40)
    start, end = (middle + np.outer((-1, 1), pane + bar)).astype(int).tolist()
    cv2.rectangle(scene, start, end, wood, cv2.FILLED)
    for signs in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        start, end = (middle + signs * np.array([(bar, bar), pane - bar])).astype(int).tolist()
        cv2.rectangle(scene, start, end, sky.tolist(), cv2.FILLED)
    turn = cv2.getRotationMatrix2D(middle.tolist(), random.uniform(-10, 10), 1)
    turned = cv2.warpAffine(scene, turn, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    return expose(np.asarray(turned, np.uint8), random_light(random, (WIDTH, HEIGHT)), random)


def stack(random: Generator, body: Body) -> Frame:
    """Two to four cubes of the stack puzzle in a row, with two faces of each in view."""
    count = int(random.integers(2, 5))
    cubes = [dict(zip(FACES, _paints(6, random), strict=True)) for _ in range(count)]
    angles = random.uniform((-15, 25, -10), (15, 65, 10))
    rotation = Rotation.from_euler("yxz", angles, degrees=True)
    return render_cubes(cubes, rotation, random.uniform(30, 45), random)


LOOKALIKES: tuple[Lookalike, ...] = (cropped, covered, held, blocks, larger, window, stack)


def _paints(count: int, random: Generator) -> list[RGB]:
    return [WESTERN_SCHEME[n].rgb for n in random.integers(6, size=count)]


def _picture(
    colours: Sequence[RGB],
    random: Generator,
    body: Body,
    camera: Camera,
    tilt: float,
    covers: Sequence[Occluder] = (),
) -> Frame:
    rotation = Rotation.from_euler("yxz", random.uniform(-tilt, tilt, 3), degrees=True)
    return SceneRenderer(random, body, camera).render(colours, rotation, covers)
