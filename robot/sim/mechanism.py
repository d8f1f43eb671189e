"""What all machines share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from itertools import pairwise

from cuberig.robot.config.joints import Drive, Motor
from cuberig.robot.sim.outputs import Signals
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import rotation, turn
from cuberig.solver.model.orientation import ORIENTATIONS

# How far a layer may be out of line, in quarter turns, and still let another pass: 3 degrees.
_SLACK = 1 / 30
# How near to a stop a servo must be.
SLACK_US = 15


class SimFaultError(Exception):
    pass


class SimMechanism(ABC):
    """`cube` is as seen from the rig's front. After a `fault` nothing moves any more.

    Layer turns are counted from 1. Those in `slips` fail to carry the layer, and those in `jams`
    stick.
    """

    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self.fault: str | None = None
        self.slips: Collection[int] = ()
        self.jams: Collection[int] = ()
        # Whether someone is holding the cube, so that it cannot fall.
        self.in_hand = True
        self._turns = 0

    @property
    def is_solved(self) -> bool:
        return self.holds(Cube(scheme=self.cube.scheme))

    def holds(self, cube: Cube) -> bool:
        """Whether this very cube is in the rig, any way round, square and unharmed."""
        return self.fault is None and self.is_square and self.cube in map(cube.held, ORIENTATIONS)

    @property
    @abstractmethod
    def is_square(self) -> bool:
        """Whether every layer is in line."""

    @property
    def shows_cube(self) -> bool:
        """Whether the camera has a clear view."""
        return self.is_square

    def drive(self, signals: Signals) -> None:
        if self.fault is None:
            try:
                self._move(signals)
            except SimFaultError as fault:
                self.fault = str(fault)

    @abstractmethod
    def _move(self, signals: Signals) -> None: ...

    def _turn(self, face: Face, before: float, after: float) -> None:
        if quarters := (round(after) - round(before)) % 4:
            self._turns += 1
            if self._turns in self.jams:
                raise SimFaultError(f"jam: the {face.word} layer stuck")
            if self._turns not in self.slips:
                self.cube = self.cube.apply([turn(face, quarters)])

    def _rotate(self, face: Face, before: float, after: float) -> None:
        if quarters := (round(after) - round(before)) % 4:
            self.cube = self.cube.apply([rotation(face, quarters)])


def is_square(quarters: float) -> bool:
    return abs(quarters - round(quarters)) <= _SLACK


def servo_quarters(width_us: int, stops: Mapping[int, int]) -> float:
    """A servo's angle, taken as linear between one stop and the next, and beyond the last."""
    for low, high in pairwise(stops):
        angle = low + (width_us - stops[low]) / (stops[high] - stops[low])
        if angle <= high:
            break
    return angle


def stepper_quarters(signals: Signals, motor: Motor, drive: Drive) -> float:
    """How far a stepper turns clockwise. A driver with no enable pin is always on."""
    if motor.enable_pin and signals.levels.get(motor.enable_pin) != (drive.enabled == "high"):
        return 0
    clockwise = signals.levels.get(motor.dir_pin, 0) == (motor.clockwise == "high")
    return (
        signals.steps.get(motor.step_pin, 0) * (1 if clockwise else -1) / drive.pulses_per_quarter
    )
