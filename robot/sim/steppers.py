"""A motor on each face. Neighbouring faces share pieces, so they can jam."""

from cuberig.common.words import listed
from cuberig.robot.mechanisms.steppers import StepperRig
from cuberig.robot.sim.mechanism import SimFaultError, SimMechanism, is_square, stepper_quarters
from cuberig.robot.sim.outputs import Signals
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES


class SimSteppers(SimMechanism):
    def __init__(self, rig: StepperRig, cube: Cube) -> None:
        super().__init__(cube)
        self._rig = rig
        self._angles = dict.fromkeys(FACES, 0.0)

    @property
    def is_square(self) -> bool:
        return all(map(is_square, self._angles.values()))

    def _move(self, signals: Signals) -> None:
        travel = {
            face: quarters
            for face, motor in self._rig.motors.by_face().items()
            if (quarters := stepper_quarters(signals, motor, self._rig.drive))
        }
        for face, quarters in travel.items():
            neighbours = [other for other in FACES if other.axis != face.axis]
            if moving := [other for other in neighbours if other in travel]:
                raise SimFaultError(f"jam: {listed([face, *moving])} turned at the same time")
            if askew := [other for other in neighbours if not is_square(self._angles[other])]:
                raise SimFaultError(f"jam: {face} turned while {listed(askew)} was out of line")
            self._turn(face, self._angles[face], self._angles[face] + quarters)
            self._angles[face] += quarters
