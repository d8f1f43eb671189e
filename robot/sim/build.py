"""The table of simulated mechanisms."""

from collections.abc import Callable
from typing import Any

from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.sim.flip import SimFlip
from cuberig.robot.sim.grippers import SimGrippers
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.robot.sim.steppers import SimExternal, SimSteppers
from cuberig.solver.model.cube import Cube

_PHYSICS: dict[str, Callable[[Any, Cube], SimMechanism]] = {
    "flip": SimFlip,
    "grippers": SimGrippers,
    "plain": SimExternal,
    "steppers": SimSteppers,
}


def build_mechanism(rig: Rig, cube: Cube) -> SimMechanism:
    """The rig at home, with the cube put in U up and F in front."""
    return _PHYSICS[rig.mechanism](rig, cube)
