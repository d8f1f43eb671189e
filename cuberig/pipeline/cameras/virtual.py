"""The virtual camera: a simulated mechanism and its cube, as a cheap fixed camera sees them."""

import numpy as np
from scipy.spatial.transform import Rotation

from cuberig.pipeline.cameras.mounts import outline_of, unmirrored, view_of
from cuberig.pipeline.simulation import cube_in_view
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.vision.draw.camera import HEIGHT, WIDTH, Camera
from cuberig.vision.draw.occluders import PRINTED_BLACK, STEEL, gripper, shaft
from cuberig.vision.draw.render import Body, Placement, SceneRenderer, render_face
from cuberig.vision.fixed.outline import Outline, to_pixels
from cuberig.vision.frame import Floats, Frame

# In half cubes: how far an open gripper is drawn back, and the cube's play in the rig.
_WITHDRAWN, _PLAY = 0.8, 0.008
# The misfit that is worth bringing a camera from far off to touching the cube.
_PIXELS_PER_NEARNESS = 30


class VirtualCamera:
    """Cameras with one `seed` see one kind of cube, and each `number` has its own light and aim.

    A taught camera is aimed so that the cube is in its outline. `knock` moves the cube in the
    frame, in half cubes to the right and up.
    """

    def __init__(
        self, mechanism: SimMechanism, mount: CameraMount, seed: int, number: int = 0
    ) -> None:
        self.knock = (0.0, 0.0)
        self._mechanism = mechanism
        self._mount = mount
        self._random = random = np.random.default_rng([seed, number])
        if outline := outline_of(mount):
            camera, self._rotation = _aimed_at(outline)
        else:
            camera, askew = _any_camera(random), random.uniform(-4, 4, 3)
            usual = Rotation.from_matrix(view_of(mount).rotation)
            self._rotation = Rotation.from_rotvec(askew, degrees=True) * usual
        self._covered = outline.mask(camera.size) if outline else None
        self._scene = SceneRenderer(random, list(Body)[seed % len(Body)], camera)

    def capture(self) -> Frame:
        mechanism, visible = self._mechanism, self._mount.visible_places
        # The file does not say what hides a sticker, so that is drawn as a patch of steel.
        colours = [
            colour.rgb if place in visible or place not in self._mount.places else STEEL
            for place, colour in enumerate(cube_in_view(mechanism).colours)
        ]
        parts = [shaft(face) for face in mechanism.shafts]
        parts += [
            gripper(side, over, _WITHDRAWN * is_open) for side, over, is_open in mechanism.fingers
        ]
        play, wobble = self._random.normal(0, _PLAY, (2, 3))
        placement = Placement(
            Rotation.from_rotvec(wobble) * self._rotation, np.add(play, (*self.knock, 0))
        )
        frame = self._scene.render(colours, placement, [o for part in parts for o in part])
        if self._covered is not None:
            frame[self._covered] = PRINTED_BLACK
        return unmirrored(frame, self._mount)


def held_up(cube: Cube, seed: int) -> dict[str, Frame]:
    """A picture of each face, by its name, as a person shows them to a webcam."""
    random, body = np.random.default_rng(seed), list(Body)[seed % len(Body)]
    return {
        face.word: render_face([cube.colours[n].rgb for n in cube.shape.on(face)], random, body)
        for face in FACES
    }


def _any_camera(random: np.random.Generator) -> Camera:
    across, down = random.uniform(-1, 1, 2) * (0.12, 0.04)
    distance, scale, distortion = random.uniform((6, 0.2, 0.05), (9, 0.24, 0.3))
    return Camera((WIDTH, HEIGHT), distance, scale, (across, down), distortion)


def _aimed_at(outline: Outline) -> tuple[Camera, Rotation]:
    """The camera, and the cube's rotation, that put its corners nearest to the outline's."""
    # Imported here since it is slow to load, and most dry runs are not taught.
    from scipy.optimize import least_squares

    zoom = WIDTH / max(outline.size)
    size = max(round(outline.size[0] * zoom), 2), max(round(outline.size[1] * zoom), 2)
    pose, wanted = outline.pose(size), to_pixels(outline.corners, size)

    def built(values: Floats) -> tuple[Camera, Rotation]:
        nearness, scale, across, down = values[3:]
        camera = Camera(size, 1 / nearness, scale, (across, down), outline.distortion)
        return camera, Rotation.from_rotvec(values[:3]) * Rotation.from_matrix(pose.rotation)

    def errors(values: Floats) -> Floats:
        camera, rotation = built(values)
        misses = camera.pixels(rotation.apply(outline.view.corners)) - wanted
        # One face seen square on says nothing of the camera's distance.
        return np.append(misses, _PIXELS_PER_NEARNESS * (values[3] - start[3]))

    aim = (pose.project(np.zeros((1, 3)))[0] - np.divide(size, 2)) / size[1]
    start = np.array([0, 0, 0, 0.15, pose.scale / size[1], *aim])
    least, most = np.full((2, 7), np.inf) * [[-1], [1]]
    least[3], most[3] = 0.02, 0.45
    return built(least_squares(errors, start, bounds=(least, most)).x)
