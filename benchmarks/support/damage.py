"""Ways that a camera, its light or its user spoils a picture."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from cuberig.common.errors import ScanError
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.occluders import random_skin
from cuberig.vision.frame import Floats, Frame, resized

Damage = Callable[[Frame, Generator], Frame]


def _bytes(values: Floats | cv2.typing.MatLike) -> Frame:
    return np.asarray(np.clip(values, 0, 255), np.uint8)


def rotation(picture: Frame, random: Generator) -> Frame:
    """By any angle."""
    height, width = picture.shape[:2]
    side = int(np.hypot(width, height))
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(0, 360), 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    return _bytes(cv2.warpAffine(picture, turn, (side, side), borderValue=(90, 90, 90)))


def scale(picture: Frame, random: Generator) -> Frame:
    """Down to 140 to 240 pixels."""
    return resized(picture, int(random.integers(140, 240)))


def blur(picture: Frame, random: Generator) -> Frame:
    """A sigma of up to 0.6% of the picture."""
    return _bytes(
        cv2.GaussianBlur(picture, (0, 0), random.uniform(2, 6) * max(picture.shape) / 1e3)
    )


def noise(picture: Frame, random: Generator) -> Frame:
    """A sigma of 8 to 24 levels."""
    return _bytes(
        picture + random.standard_normal(picture.shape, np.float32) * random.uniform(8, 24)
    )


def cast(picture: Frame, random: Generator) -> Frame:
    """Each channel of each picture up to 18% off."""
    return _bytes(picture * random.uniform(0.82, 1.18, 3))


def exposure(picture: Frame, random: Generator) -> Frame:
    """Each picture from 0.3 to 1.5 times as bright."""
    return _bytes(picture * random.uniform(0.3, 1.5))


def overexposure(picture: Frame, random: Generator) -> Frame:
    """1.6 to 2.5 times as bright. It is meant for one picture of a set."""
    return _bytes(picture * random.uniform(1.6, 2.5))


def shadow(picture: Frame, random: Generator) -> Frame:
    """A soft edge across the cube, with 50 to 80% of the light beyond it."""
    x, y, side = _from_a_spot_on_the_cube(picture, random)
    angle = random.uniform(0, 2 * np.pi)
    beyond = np.clip((x * np.cos(angle) + y * np.sin(angle)) / side * 4 + 0.5, 0, 1)
    return _bytes(picture * (1 - random.uniform(0.2, 0.5) * beyond)[..., None])


def glare(picture: Frame, random: Generator) -> Frame:
    """A highlight about the size of a sticker, up to pure white."""
    x, y, side = _from_a_spot_on_the_cube(picture, random)
    shine = random.uniform(0.4, 1) * np.exp(-(x**2 + y**2) / (random.uniform(0.1, 0.2) * side) ** 2)
    return _bytes(picture + (255.0 - picture) * shine[..., None])


def finger(picture: Frame, random: Generator) -> Frame:
    """In half the pictures, a fingertip over part of a sticker at the edge."""
    corners = np.roll(_corners(picture), random.integers(4), axis=0)
    middle, side = corners.mean(axis=0), np.linalg.norm(corners[0] - corners[1])
    edge = corners[0] + random.uniform() * (corners[1] - corners[0])
    ends = [edge + reach * (middle - edge) for reach in (-1, random.uniform(-0.1, 0.25))]
    skin = np.array([225, 165, 135]) * random.uniform(0.4, 1)
    covered = picture.copy()
    if random.uniform() < 0.5:
        start, end = np.array(ends).astype(int).tolist()
        cv2.line(covered, start, end, skin.tolist(), max(int(side / 4), 1), cv2.LINE_AA)
    return covered


def two_fingers(picture: Frame, random: Generator) -> Frame:
    """Side by side, from an edge of the face and about as far as its middle."""
    corners = np.roll(_corners(picture), random.integers(4), axis=0)
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    covered, skin, first = picture.copy(), random_skin(random), random.uniform(0.25, 0.45)
    for y in (first, first + 0.32):
        ends = [(random.uniform(0.6, 0.9), y), (1.8, y + random.uniform(-0.2, 0.2))]
        start, end = (corners[0] + ends @ np.array([across, down])).astype(int).tolist()
        cv2.line(covered, start, end, skin, max(int(0.27 * np.linalg.norm(down)), 1), cv2.LINE_AA)
    return covered


def jpeg(picture: Frame, random: Generator) -> Frame:
    """Quality 8 to 30."""
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(8, 30))]
    encoded = cv2.imencode(".jpg", picture[..., ::-1], quality)[1]
    return np.ascontiguousarray(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))[..., ::-1])


DAMAGES: tuple[Damage, ...] = (
    rotation,
    scale,
    blur,
    noise,
    cast,
    exposure,
    shadow,
    glare,
    finger,
    jpeg,
)


def _corners(picture: Frame) -> Floats:
    try:
        return next(iter(find_cube(picture).faces.values())).corners
    except ScanError:
        height, width = picture.shape[:2]
        return np.array(
            [(x * width / 4, y * height / 4) for x, y in ((1, 1), (3, 1), (3, 3), (1, 3))]
        )


def _from_a_spot_on_the_cube(picture: Frame, random: Generator) -> tuple[Floats, Floats, float]:
    """Each pixel's x and y from the spot, and the side of the face."""
    corners = _corners(picture)
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    spot = corners[0] + random.uniform() * across + random.uniform() * down
    y, x = np.indices(picture.shape[:2])
    return x - spot[0], y - spot[1], float(np.linalg.norm(across))
