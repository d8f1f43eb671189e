"""A simulated mechanism: it derives turns, jams, collisions and drops from its joints' motion."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from cuberig.robot.motion import LAMP, Joint
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import rotation, turn
from cuberig.solver.model.orientation import ORIENTATIONS

# How far a layer may be out of line, in quarter turns, and still let another pass: 3 degrees.
_SLACK = 1 / 30
# How near to a position a servo must be.
SLACK_US = 15

# For each joint that moves, by name: a servo's new pulse width, or a stepper's steps clockwise.
# A lamp's target is its brightness in percent.
Motion = Mapping[str, int]


class SimFaultError(Exception):
    """A jam, a collision or a drop."""


class Fingers(NamedTuple):
    """The gripper on `side` has a finger on the face `over`, and one on its opposite."""

    side: Face
    over: Face
    is_open: bool


class SimMechanism(ABC):
    """`joints` are as built, and `cube` is as seen from the rig's front.

    Layer turns are counted from 1. Those in `slips` fail to carry the layer, and those in `jams`
    stick. After a `fault` nothing moves any more.
    """

    def __init__(self, joints: Sequence[Joint], cube: Cube) -> None:
        self.joints = joints
        self.cube = cube
        self.fault: str | None = None
        self.slips: Collection[int] = ()
        self.jams: Collection[int] = ()
        # Whether someone is holding the cube, so that it cannot fall.
        self.in_hand = True
        self.lamp_percent = 0
        self._turns = 0

    @property
    def is_dark(self) -> bool:
        return not self.lamp_percent and any(joint.name == LAMP for joint in self.joints)

    @property
    def is_solved(self) -> bool:
        return self.cube.is_solved and self.holds(self.cube)

    def holds(self, cube: Cube) -> bool:
        """Whether this very cube is in the rig, any way round, square and unharmed."""
        return self.fault is None and self.is_square and self.cube in map(cube.held, ORIENTATIONS)

    @property
    def is_square(self) -> bool:
        """Whether every layer is in line."""
        return True

    @property
    def shows_cube(self) -> bool:
        """Whether the camera has a clear view."""
        return self.is_square

    @property
    def shafts(self) -> Sequence[Face]:
        """The faces that have one on their centre."""
        return ()

    @property
    def fingers(self) -> Sequence[Fingers]:
        return ()

    def drive(self, motion: Motion) -> None:
        """Move these joints at the same time."""
        self.lamp_percent = motion.get(LAMP, self.lamp_percent)
        if self.fault is None:
            try:
                self._move({name: to for name, to in motion.items() if name != LAMP})
            except SimFaultError as fault:
                self.fault = str(fault)

    @abstractmethod
    def _move(self, motion: Motion) -> None: ...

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


def servo_quarters(width_us: int, positions: Mapping[int, int]) -> float:
    """A servo's angle, taken as linear between one position and the next, and beyond the last."""
    for low, high in pairwise(positions):
        angle = low + (width_us - positions[low]) / (positions[high] - positions[low])
        if angle <= high:
            break
    return angle
