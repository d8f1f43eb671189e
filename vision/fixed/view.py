"""What a fixed camera is meant to see of the cube, and poses compared with that."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from cuberig.solver.model.geometry import THREE, Face, Shape
from cuberig.vision.detect.pose import FACE_AXES, SYMMETRIES, CubePose, cell_centres, on_face
from cuberig.vision.frame import Floats


@dataclass(frozen=True)
class View:
    """The one, two or three `sides` in the frame, with the side `top` towards its top."""

    sides: tuple[Face, ...]
    top: Face
    shape: Shape = THREE

    @cached_property
    def stickers(self) -> list[int]:
        """Those in view, side after side."""
        return [sticker for side in self.sides for sticker in self.shape.on(side)]

    @cached_property
    def normals(self) -> Floats:
        return FACE_AXES[[side.number for side in self.sides], 2]

    @cached_property
    def rotation(self) -> Floats:
        """That of a pose which shows each side equally."""
        towards = self.normals.sum(axis=0)
        right = np.cross(self.top.normal, towards)
        axes = np.array([right, np.cross(towards, right), towards])
        return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))

    @cached_property
    def corners(self) -> Floats:
        """The cube's corners in view: clockwise from the top left, then any within the outline."""
        corners = np.array(list(product((-1.0, 1.0), repeat=3)))
        corners = corners[(corners @ self.normals.T > 0).any(axis=1)]
        right, up, _ = self.rotation @ corners.T
        angles = (np.arctan2(up, -right) - 0.01) % (2 * np.pi)
        return np.asarray(corners[np.lexsort([angles, np.hypot(right, up) < 0.5])])

    def usual_pose(self, size: tuple[int, int]) -> CubePose:
        return CubePose.of(self.rotation, np.divide(size, 2), 0.22 * min(size), size)

    def namings(self, pose: CubePose, like: CubePose | None = None) -> tuple[Floats, Floats]:
        """The symmetries that rename a pose's faces, and the degrees that each is from this view.

        The nearest comes first. A pose that it should be `like` takes the view's place.
        """
        wanted = self.rotation if like is None else like.rotation
        traces = (pose.rotation @ SYMMETRIES * wanted).sum(axis=(1, 2))
        degrees = np.degrees(np.arccos(np.clip((traces - 1) / 2, -1, 1)))
        order = np.argsort(degrees)
        return SYMMETRIES[order], degrees[order]

    def turned(self, pose: CubePose) -> CubePose:
        """The pose with the same sides in view, and their names moved one step clockwise."""
        turns = self.rotation @ SYMMETRIES @ self.rotation.T
        steps = np.arctan2(turns[:, 0, 1], turns[:, 0, 0]) - 0.01
        about_line_of_sight = turns[:, 2, 2] > 0.99
        return pose.turned(
            SYMMETRIES[np.where(about_line_of_sight, steps % (2 * np.pi), 7).argmin()]
        )

    def shift(self, pose: CubePose, other: CubePose) -> float:
        """How far most stickers move from one pose to the other, in their own widths."""
        offsets = np.array([(0, 0), (1, 0), (0, 1)]) / self.shape.size
        cells = cell_centres(self.shape.size) + offsets[:, None]
        points = np.concatenate([on_face(side, cells) for side in self.sides], axis=1)
        centres, *edges = pose.project(points)
        widths = 2 * (np.stack(edges, axis=-1) - centres[..., None])
        moves = np.linalg.pinv(widths) @ (other.project(points[0]) - centres)[..., None]
        return float(np.quantile(np.abs(moves).max(axis=(1, 2)), 0.7))
