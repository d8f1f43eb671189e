"""A camera pointed at the simulator's cube."""

import numpy as np

from cuberig.common.errors import RigError
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.vision.draw.render import Body, render_corner, render_face
from cuberig.vision.frame import Frame

# Whatever hides a sticker is drawn as a patch of steel.
_STEEL = (110, 112, 118)


class VirtualCamera:
    """Cameras with one `seed` see one kind of cube, and each `number` sees it in its own light."""

    def __init__(
        self, mechanism: SimMechanism, pose: CameraMount, seed: int, number: int = 0
    ) -> None:
        self._mechanism = mechanism
        self._pose = pose
        self._random = np.random.default_rng([seed, number])
        self._body = list(Body)[seed % len(Body)]

    def capture(self) -> Frame:
        if not self._mechanism.shows_cube:
            raise RigError("camera-blocked", "The simulated camera has no clear view of the cube.")
        pose, colours = self._pose, self._mechanism.cube.colours
        visible = pose.visible_places
        seen = [colours[n].rgb if n in visible else _STEEL for n in pose.places]
        picture = (render_corner if pose.corner else render_face)(seen, self._random, self._body)
        return np.rot90(picture, 2 * pose.is_upside_down).copy()
