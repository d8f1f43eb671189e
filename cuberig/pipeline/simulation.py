"""The simulated bench: a controller's twin, a mechanism, virtual cameras and a stand-in person."""

from contextlib import AbstractContextManager
from random import Random
from typing import TYPE_CHECKING

from cuberig.common.errors import RigError
from cuberig.pipeline.bench import Bench, Chore, Prompt
from cuberig.pipeline.listener import JobListener
from cuberig.robot.controllers.driver import Driver
from cuberig.robot.controllers.ports import SIMULATED
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.scan import cameras_of
from cuberig.robot.sim.build import build_mechanism
from cuberig.robot.sim.faults import Faults
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.goals import goal_for

if TYPE_CHECKING:
    from cuberig.vision.frame import Frame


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
        self.mechanism = build_mechanism(rig, cube or random_cube(random, rig.shape))
        self._loaded = self.mechanism.cube
        super().__init__(rig, port)
        self._look = random.getrandbits(32)
        if cameras:
            # Imported here so that a run with no camera does not wait for OpenCV.
            from cuberig.pipeline.cameras.virtual import VirtualCamera

            self.cameras = [
                VirtualCamera(self.mechanism, mount, self._look, number).capture
                for number, mount in enumerate(cameras_of(rig, cameras))
            ]

    def shown_by_hand(self) -> dict[str, "Frame"]:
        """Pictures of the cube before it is loaded, upright and in URFDLB order."""
        from cuberig.pipeline.cameras.virtual import held_up

        return held_up(self.mechanism.cube, self._look)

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

    def refutes(self, goal: Cube | None) -> bool:
        return not self.mechanism.holds(goal_for(self._loaded, goal))


def cube_in_view(mechanism: SimMechanism) -> Cube:
    if not mechanism.shows_cube:
        raise RigError("camera-blocked", "The simulated camera has no clear view of the cube.")
    if mechanism.is_dark:
        raise RigError("camera-blocked", "The simulated rig's lamp is not lit.")
    return mechanism.cube
