"""Rendered scenes, and a judge of detections that knows only what was painted."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.geometry import FACES
from cuberig.vision.draw.camera import Camera
from cuberig.vision.draw.render import Body, SceneRenderer

FRONT = Rotation.from_euler("z", 5, degrees=True)
EDGE = Rotation.from_euler("yz", (-42, 5), degrees=True)
CORNER = Rotation.from_euler("yx", (-42, 33), degrees=True)


def paint(seed, layers=3):
    chosen = np.random.default_rng(seed).permutation(6 * layers**2) % 6
    return [WESTERN_SCHEME[n].rgb for n in chosen]


def scene(colours, rotation, seed=0, body=Body.BLACK, occluders=(), **camera):
    renderer = SceneRenderer(np.random.default_rng(seed), body, Camera(**camera))
    return renderer.render(colours, rotation, occluders)


def on_floor(colours, rotation, floor, seed=0, **camera):
    """`floor` takes the cube's pixels and their mask to what lies behind it."""
    frame = scene(colours, rotation, seed, **camera)
    corners = rotation.apply(np.indices((2, 2, 2)).reshape(3, -1).T * 2.0 - 1)
    outline = cv2.convexHull(Camera(**camera).on_canvas(corners).round().astype(np.int32))
    mask = cv2.fillConvexPoly(np.zeros(frame.shape[:2], np.uint8), outline, 1)[..., None] > 0
    return np.where(mask, frame, floor(frame, mask)).astype(np.uint8)


def tiles(pitch):
    def floor(frame, _mask):
        y, x = np.indices(frame.shape[:2])
        shade = np.where((x // pitch + y // pitch) % 2, 190, 150)
        return np.where((x % pitch < 3) | (y % pitch < 3), 40, shade)[..., None] * (1, 0.95, 0.85)

    return floor


def glossy(frame, mask):
    """A dark table that mirrors the cube in its lowest edge."""
    bottom = np.flatnonzero(mask.any(axis=1))[-1]
    rows = (2 * bottom - np.arange(len(frame))).clip(0, len(frame) - 1)
    return 35 + 0.4 * (frame * mask)[rows]


def faces_read(found, colours):
    """Which face each detection is, or None if it is none. Covered stickers count as right."""
    painted = np.array(colours, float).reshape(6, -1, 3)
    side = round(painted.shape[1] ** 0.5)
    turns = [np.rot90(np.arange(side**2).reshape(side, side), n).ravel() for n in range(4)]

    def names(samples):
        # The light is tinted, but less than any two of the colours differ.
        tints = [
            c / np.max(c, axis=-1, keepdims=True) for c in (samples + 1, painted.reshape(-1, 3))
        ]
        return np.linalg.norm(tints[0][:, None] - np.unique(tints[1], axis=0), axis=2).argmin(1)

    def which(seen):
        for face, truth in zip(FACES, map(names, painted), strict=True):
            if any(((names(seen.samples) == truth[t]) | (seen.weights < 0.5)).all() for t in turns):
                return face
        return None

    return [which(seen) for seen in found.faces.values()]
