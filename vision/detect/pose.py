"""A cube's pose before an uncalibrated camera: projection, and a fit to points in the frame.

The cube spans -1 to 1 on each axis, with x to the right, y up and z to the front. A point X is
seen at `centre + A X / (1 + g X)`, which is any pinhole camera, and then moved by radial
distortion. Priors keep the camera near one with square pixels that looks towards the cube, so a
few points are enough, and cropped or slightly stretched pictures still fit.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cuberig.solver.model.geometry import FACES, Face, cross
from cuberig.vision.frame import Floats, Indices

# For each face: the directions in which its columns and rows count up, and its outward normal.
FACE_AXES = np.array(
    [(cross(f.above.normal, f.normal), f.above.opposite.normal, f.normal) for f in FACES], float
)
# The 24 rotations that take the cube to itself.
SYMMETRIES = np.array(
    [
        (cross(up.normal, f.normal), up.normal, f.normal)
        for f in FACES
        for up in FACES
        if up.axis != f.axis
    ],
    float,
)
# A face's corners in its own coordinates, clockwise from the top left.
FACE_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)

# Nothing can be made out on a face that is seen at a shallower angle than this cosine.
MIN_FACING = 0.15
# Nearness is the reciprocal of the camera's distance in half cubes: 0.15 is about 19 cm.
USUAL_NEARNESS = 0.15
_MIN_NEARNESS = 0.02
# Of stretch, shear, the perspective across and down the frame, nearness and distortion.
_PRIOR_SIGMAS = np.array([0.05, 0.04, 0.03, 0.03, 0.1, 0.1])
# A residual of this many standard deviations has half its weight.
_OUTLIER_SIGMAS = 2.0


def on_face(face: Face, points: ArrayLike) -> Floats:
    """Points of a face, each (across, down) from -1 to 1, as points of the cube."""
    axes = FACE_AXES[face.number]
    return np.asarray(np.asarray(points) @ axes[:2] + axes[2])


def cell_centres(layers: int) -> Floats:
    """A face's cells, row by row, in its own coordinates."""
    steps = (2 * np.arange(layers) + 1) / layers - 1
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def grid_lines(layers: int) -> Floats:
    """A face's seams and outline, in its own coordinates, each in enough points to bend."""
    along, across = np.meshgrid(np.linspace(-1, 1, 13), np.linspace(-1, 1, layers + 1))
    return np.concatenate([np.dstack([along, across]), np.dstack([across, along])])


@dataclass(frozen=True, eq=False)
class CubePose:
    """One pose, or a batch along a first axis, in a frame of `size` (width, height).

    The twelve `parameters` are the centre and A in pixels, g, and the distortion.
    """

    parameters: Floats
    size: tuple[int, int]

    @classmethod
    def of(
        cls,
        rotation: Floats,
        centre: ArrayLike,
        scale: float,
        size: tuple[int, int],
        nearness: float = USUAL_NEARNESS,
        distortion: float = 0,
    ) -> "CubePose":
        """Unrotated, the front face is upright. `scale` is half the cube's side in pixels.

        With a positive `distortion` straight lines bow outwards, as through a wide lens.
        """
        axes = scale * rotation[:2] * [[1], [-1]]
        parts = np.asarray(centre), axes.ravel(), -nearness * rotation[2], [distortion]
        return cls(np.concatenate(parts, dtype=float), size)

    def __getitem__(self, index: int | list[int] | Indices | None) -> "CubePose":
        return replace(self, parameters=self.parameters[index])

    @property
    def distortion(self) -> float:
        return float(self.parameters[11])

    @cached_property
    def scale(self) -> Floats:
        """Half the cube's side in pixels, at the depth of its centre."""
        return np.asarray(np.sqrt((self.parameters[..., 2:8] ** 2).sum(axis=-1) / 2))

    @cached_property
    def rotation(self) -> Floats:
        """From the cube's axes to the camera's: right, up and towards the camera."""
        return _rotation(self.parameters)

    @property
    def eye(self) -> Floats:
        """Where the camera is, in the cube's coordinates."""
        towards = self.rotation[..., 2, :]
        nearness = -(self.parameters[..., 8:11] * towards).sum(axis=-1, keepdims=True)
        return np.asarray(towards / np.maximum(nearness, _MIN_NEARNESS))

    @cached_property
    def facing(self) -> Floats:
        """For each face, the cosine of the angle at which it is seen: 1 square on, 0 edge on."""
        rays = self.eye[..., None, :] - FACE_AXES[:, 2]
        return np.asarray((rays * FACE_AXES[:, 2]).sum(axis=-1) / np.linalg.norm(rays, axis=-1))

    @property
    def nearest_faces(self) -> Indices:
        """The numbers of three faces: of each opposite pair, the one nearer the camera."""
        return np.asarray(np.arange(3) + 3 * (self.facing[..., :3] < self.facing[..., 3:]))

    def project(self, points: Floats) -> Floats:
        """Points (..., n, 3) of the cube, as pixels (..., n, 2)."""
        return self._project(points)[0].swapaxes(-1, -2)

    def corners(self, face: Face) -> Floats:
        """In pixels, clockwise from the top left of the face as it lies on the net."""
        return self.project(on_face(face, FACE_CORNERS))

    def turned(self, rotation: Floats) -> "CubePose":
        """The pose after the cube has turned by this matrix about its own axes."""
        turned = self.parameters.copy()
        turned[2:11] = (turned[2:11].reshape(3, 3) @ rotation).ravel()
        return replace(self, parameters=turned)

    def slid(self, steps: Floats) -> "CubePose":
        """The poses after the cube has moved by each of the `steps` (n, 3) along its own axes."""
        parameters = np.array(np.broadcast_to(self.parameters, (len(steps), 12)))
        matrix = parameters[:, 2:11].reshape(-1, 3, 3)
        image = matrix @ steps[..., None]
        matrix /= 1 + image[:, 2:]
        offset = image[:, :2] / (1 + image[:, 2:])
        matrix[:, :2] -= offset * matrix[:, 2:]
        parameters[:, :2] += offset[..., 0]
        parameters[:, 2:11] = matrix.reshape(-1, 9)
        return replace(self, parameters=parameters)

    def resized(self, size: tuple[int, int]) -> "CubePose":
        """The same view, in a frame that has been scaled to `size`."""
        factors, scaled = np.divide(size, self.size), self.parameters.copy()
        scaled[..., :2] = (scaled[..., :2] + 0.5) * factors - 0.5
        scaled[..., 2:8] *= np.repeat(factors, 3)
        return CubePose(scaled, size)

    def fitted(
        self, points: Floats, pixels: Floats, whitening: Floats, damping: float = 3
    ) -> "CubePose":
        """One robust Levenberg-Marquardt step towards seeing `points` at `pixels`.

        `whitening` (..., n, k, 2) takes each point's error in pixels to k errors in standard
        deviations: two for a point, one for a point on a line, and zeros for one that is unused.
        """
        projected, offsets, depths, bend = self._project(points)
        # Points run along the last axis, where NumPy is fast: each of these is (..., k, n).
        misses = pixels.swapaxes(-1, -2) - projected
        by_x, by_y = (np.atleast_2d(whitening[..., n]).swapaxes(-1, -2) for n in range(2))
        residuals = by_x * misses[..., :1, :] + by_y * misses[..., 1:, :]
        trust = 1 / np.sqrt(1 + (residuals**2).sum(axis=-2, keepdims=True) / _OUTLIER_SIGMAS**2)
        by_x, by_y = (trust * by_x)[..., None, :, :], (trust * by_y)[..., None, :, :]
        spread = (points.swapaxes(-1, -2) / depths)[..., None, :]
        by_depth, by_bend = (
            by_x * each[..., None, :1, :] + by_y * each[..., None, 1:, :]
            for each in (offsets, bend)
        )
        rows = by_x, by_y, by_x * spread, by_y * spread, -by_depth * spread, by_bend
        batch = self.parameters.shape[:-1]
        # In units of the cube's own size, so that one damping suits every parameter.
        units = np.where(np.arange(12) < 8, self.scale[..., None], 1)
        prior = _prior(self.parameters[..., None, :] + 1e-5 * units[..., None, :] * _NUDGES)
        slopes = (prior[..., 1:, :] - prior[..., :1, :]) / 1e-5
        data = np.concatenate(rows, axis=-3).reshape(*batch, 12, -1) * units[..., None]
        transposed = np.concatenate([data, slopes], axis=-1)
        errors = np.concatenate([(residuals * trust).reshape(*batch, -1), -prior[..., 0, :]], -1)
        normal = transposed @ transposed.swapaxes(-1, -2) + damping**2 * np.eye(12)
        step = np.linalg.solve(normal, transposed @ errors[..., None])[..., 0]
        return replace(self, parameters=self.parameters + step * units)

    @property
    def prior_cost(self) -> Floats:
        """How unlike a real camera this one is, in nats."""
        return np.asarray((_prior(self.parameters) ** 2).sum(axis=-1) / 2)

    def _project(self, points: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Pixels as (..., 2, n), then offsets from the centre, depths, and d pixels / d k."""
        matrix = self.parameters[..., 2:11].reshape(*self.parameters.shape[:-1], 3, 3)
        homogeneous = matrix @ points.swapaxes(-1, -2)
        depths = np.maximum(1 + homogeneous[..., 2:, :], 0.05)
        offsets = homogeneous[..., :2, :] / depths
        middle = (np.array(self.size)[:, None] - 1) / 2
        radial = offsets + (self.parameters[..., :2, None] - middle)
        squared = (radial * radial).sum(axis=-2, keepdims=True) / ((middle * middle).sum() + 1)
        shrink = 1 / np.maximum(1 + 2 * self.parameters[..., 11:, None] * squared, 0.25)
        radial *= np.sqrt(shrink)
        return middle + radial, offsets, depths, radial * (-squared * shrink)


_NUDGES = np.eye(13, 12, -1)
# From the outer product of two vectors to their cross product. `np.cross` is slow for few.
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)


def _rotation(parameters: Floats) -> Floats:
    rows = np.empty((*parameters.shape[:-1], 3, 3))
    rows[..., 0, :], rows[..., 1, :] = parameters[..., 2:5], -parameters[..., 5:8]
    outer = rows[..., 0, :, None] * rows[..., 1, None, :]
    rows[..., 2, :] = outer.reshape(*rows.shape[:-2], 9) @ _CROSS
    return np.asarray(rows / (np.sqrt((rows * rows) @ np.ones((3, 1))) + 1e-12))


def _prior(parameters: Floats) -> Floats:
    """Each departure from a usual camera, in standard deviations."""
    rotation = _rotation(parameters)
    across, down = ((parameters[..., n : n + 3] ** 2).sum(axis=-1) for n in (2, 5))
    departures = np.empty((*parameters.shape[:-1], 6))
    departures[..., 0] = (across - down) / (across + down + 1e-12)
    departures[..., 1] = (rotation[..., 0, :] * rotation[..., 1, :]).sum(axis=-1)
    departures[..., 2:5] = (rotation @ parameters[..., 8:11, None])[..., 0]
    departures[..., 4] += USUAL_NEARNESS
    departures[..., 5] = parameters[..., 11]
    return np.asarray(departures / _PRIOR_SIGMAS)
