"""Choose the machine for a rig."""

from collections.abc import Callable
from typing import Any

from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.sim.external import PlainMachine
from cuberig.robot.sim.flip import FlipMachine
from cuberig.robot.sim.grippers import GripperMachine
from cuberig.robot.sim.mechanism import Machine
from cuberig.robot.sim.steppers import StepperMachine
from cuberig.solver.model.cube import Cube

_MACHINES: dict[str, Callable[[Any, Cube], Machine]] = {
    "flip": FlipMachine,
    "grippers": GripperMachine,
    "plain": PlainMachine,
    "steppers": StepperMachine,
}


def build_machine(rig: Rig, cube: Cube) -> Machine:
    """The rig at home, with the cube put in U up and F in front."""
    return _MACHINES[rig.mechanism](rig, cube)
