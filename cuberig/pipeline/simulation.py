"""The simulated bench: a controller's twin, a mechanism, virtual cameras and a stand-in person."""

from contextlib import AbstractContextManager
from random import Random
from typing import TYPE_CHECKING

from cuberig.common.errors import RigError
from cuberig.pipeline.bench import Bench, Chore, Prompt
from cuberig.pipeline.listener import JobListener
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.controllers.driver import Driver
from cuberig.robot.controllers.ports import SIMULATED
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.scan import cameras_of
from cuberig.robot.sim.build import build_mechanism
from cuberig.robot.sim.faults import Faults
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube

if TYPE_CHECKING:
    from cuberig.vision.frame import Frame

# Whatever hides a sticker is drawn as a patch of steel.
_STEEL = (110, 112, 118)


class SimBench(Bench):
    """The rig holds `cube`, or else a random one. Every prompt is shown, and answered at once.

    The `seed` chooses that cube, and how it looks to the `cameras`. The port may give faults.
    """

    witness = "simulator"

    def __init__(
        self,
        rig: Rig,
        port: str = SIMULATED,
        cube: Cube | None = None,
        cameras: int = 0,
        seed: int | None = None,
    ) -> None:
        random = Random(seed)
        self.mechanism = build_mechanism(rig, cube or random_cube(random))
        self._scheme = self.mechanism.cube.scheme
        mounts, look = cameras_of(rig, cameras) if cameras else (), random.getrandbits(32)
        virtual = [VirtualCamera(self.mechanism, mount, look, n) for n, mount in enumerate(mounts)]
        super().__init__(rig, port, [camera.capture for camera in virtual])

    def open(self, listener: JobListener) -> AbstractContextManager[Driver]:
        faults = Faults.from_url(self.port)
        self.mechanism.slips, self.mechanism.jams = faults.slip, faults.jam
        return self.rig.controller.simulate(self.mechanism, faults, listener)

    def ask(self, prompt: Prompt, listener: JobListener) -> bool:
        self.tell(prompt, listener)
        return True

    def tell(self, prompt: Prompt, listener: JobListener) -> None:
        listener.simulated(prompt.text)
        if prompt.chore is Chore.HOLD:
            self.mechanism.in_hand = True

    @property
    def fault(self) -> str | None:
        return self.mechanism.fault

    def refutes(self, goal: Cube) -> bool:
        return not self.mechanism.holds(Cube(goal.facelets, self._scheme))


def cube_in_view(mechanism: SimMechanism) -> Cube:
    if not mechanism.shows_cube:
        raise RigError("camera-blocked", "The simulated camera has no clear view of the cube.")
    return mechanism.cube


class VirtualCamera:
    """Cameras with one `seed` see one kind of cube, and each `number` sees it in its own light."""

    def __init__(
        self, mechanism: SimMechanism, mount: CameraMount, seed: int, number: int = 0
    ) -> None:
        # Imported here and below so that a run with no camera does not wait for them.
        from numpy.random import default_rng

        self._mechanism = mechanism
        self._mount = mount
        self._seed = seed
        self._random = default_rng([seed, number])

    def capture(self) -> "Frame":
        from cuberig.vision.draw.render import Body, render_corner, render_face

        mount, colours = self._mount, cube_in_view(self._mechanism).colours
        seen = [colours[n].rgb if n in mount.visible_places else _STEEL for n in mount.places]
        body = list(Body)[self._seed % len(Body)]
        frame = (render_corner if mount.corner else render_face)(seen, self._random, body)
        frame = frame[::-1, ::-1] if mount.is_upside_down else frame
        return (frame[:, ::-1] if mount.mirrored else frame).copy()
