"""Flip-and-turn rigs, such as Cubotino: a holder under the cube, and a lid or arm above it.

With the lid open the holder spins the whole cube; with it closed, only the bottom layer. Moved
all the way, the lid tips the front face to the bottom. Positive is clockwise seen from below.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple, Self

from pydantic import model_validator

from cuberig.robot.config.joints import (
    Drive,
    Pulse,
    RotaryServo,
    ServoTable,
    StepperTable,
    in_order,
)
from cuberig.robot.config.schema import Seconds, Settings
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import HOMING_SECONDS, Action, Joint, Segment
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Moves, rotation, turn

LID, HOLDER, TURNTABLE = "lid", "holder", "turntable"


class Lid(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    READ = "read"
    FLIP = "flip"


_MEANINGS = {
    Lid.OPEN: "clear of the cube",
    Lid.CLOSED: "holding the upper two layers",
    Lid.READ: "where the camera sees the top face",
    Lid.FLIP: "far enough to tip the cube over",
}


class FlipPose(NamedTuple):
    """`holder` stays 0 on a turntable, where every quarter turn is as good as another."""

    lid: Lid
    holder: int


class LidTable(ServoTable):
    closed_us: Pulse
    open_us: Pulse
    read_us: Pulse | None = None
    flip_us: Pulse
    regrip: bool = False

    @model_validator(mode="after")
    def _positions_are_in_order(self) -> Self:
        reading = [self.read_us] if self.read_us else []
        lifts = in_order(self.closed_us, self.open_us, *reading, self.flip_us)
        pushes = in_order(*reading, self.open_us, self.closed_us, self.flip_us)
        if not lifts and not pushes:
            raise ValueError(
                "the positions must rise or fall in the order closed, open, read, flip "
                "or, for an arm that pushes, read, open, closed, flip"
            )
        return self

    @property
    def positions(self) -> dict[Lid, int]:
        return {position: pulse for position in Lid if (pulse := getattr(self, f"{position}_us"))}

    @property
    def joint(self) -> Joint:
        positions = {
            f"{position}_us": (pulse, _MEANINGS[position])
            for position, pulse in self.positions.items()
        }
        return Joint(LID, self.servo(self.positions.values()), self.wiring, positions)


class Turntable(StepperTable, Drive):
    """A holder on a stepper, which has no end positions. Its steps are per turn of the table."""


class FlipTimings(Settings):
    """Servos report nothing back, so each movement is followed by a wait."""

    open_closed: Seconds
    open_read: Seconds = 0.2
    open_flip: Seconds
    closed_flip: Seconds
    spin_quarter: Seconds | None = None
    turn_quarter: Seconds | None = None
    release: Seconds | None = None


class FlipRig(Rig):
    rotates_cube = True

    lid: LidTable
    holder: RotaryServo | None = None
    turntable: Turntable | None = None
    seconds: FlipTimings

    @model_validator(mode="after")
    def _has_one_holder(self) -> Self:
        if (self.holder is None) == (self.turntable is None):
            raise ValueError("give either a [holder] table or a [turntable] table")
        if self.holder and not (self.holder.clockwise_us and self.holder.anticlockwise_us):
            raise ValueError("holder needs both clockwise_us and anticlockwise_us")
        if self.holder and self.holder.half_us:
            raise ValueError("holder.half_us is not used by this mechanism")
        for key in ("spin_quarter", "turn_quarter", "release"):
            if (getattr(self.seconds, key) is None) != (self.holder is None):
                fault = "is missing" if self.holder else "is not used with a turntable"
                raise ValueError(f"seconds.{key} {fault}")
        return self

    @property
    def joints(self) -> tuple[Joint, ...]:
        joints = [self.lid.joint]
        if self.holder:
            joints.append(self.holder.joint(HOLDER, "below"))
        if self.turntable:
            joints.append(self.turntable.joint(self.turntable, TURNTABLE, "below"))
        return tuple(joints)

    def _servo_waits(self) -> Iterator[tuple[str, float, str, int]]:
        at = self.lid.positions
        for key in ("open_closed", "open_read", "open_flip", "closed_flip"):
            start, end = map(Lid, key.split("_"))
            yield key, getattr(self.seconds, key), LID, at.get(end, at[start]) - at[start]
        if holder := self.holder:
            for key in ("spin_quarter", "turn_quarter", "release"):
                travel = holder.overshoot_us if key == "release" else holder.quarter_us
                yield key, getattr(self.seconds, key), HOLDER, travel

    @property
    def home(self) -> FlipPose:
        return FlipPose(Lid.OPEN, 0)

    def may_end(self, pose: FlipPose) -> bool:
        return pose.holder == 0

    def actions(self, pose: FlipPose) -> Iterator[Action]:
        # The flipper has to come back before it can tip the cube again.
        nearer = min(
            Lid.OPEN, Lid.CLOSED, key=lambda s: abs(self.lid.positions[s] - self.lid.flip_us)
        )
        lifts = (nearer, Lid.FLIP) if pose.lid is Lid.FLIP else (Lid.FLIP,)
        yield self._moving(pose, "flip", (rotation(Face.L, 1),), lifts)
        for quarters, position, spin, twist in self._holder_moves(pose.holder):
            moves = (rotation(Face.D, quarters),)
            yield self._moving(pose, f"spin {quarters:+}", moves, [Lid.OPEN], spin, position)
            if self.lid.regrip:
                twist += self._lifts([Lid.CLOSED, Lid.OPEN, Lid.CLOSED])
            moves = (turn(Face.D, quarters),)
            yield self._moving(pose, f"turn {quarters:+}", moves, [Lid.CLOSED], twist, position)

    def _holder_moves(self, start: int) -> Iterator[tuple[int, int, list[Segment], list[Segment]]]:
        """Quarters, the position reached, and the segments of a spin and of a turn."""
        if table := self.turntable:
            for quarters in (1, -1, 2):
                amount = {TURNTABLE: quarters}
                yield quarters, 0, table.segments(amount, overshoot=False), table.segments(amount)
        if holder := self.holder:
            waits = self.seconds
            for position, pulse in holder.positions.items():
                if count := abs(position - start):
                    spin = Segment.of({HOLDER: pulse}, count * (waits.spin_quarter or 0))
                    # The cube is loose in the holder, so a layer is pushed past square.
                    overshot = {HOLDER: holder.overshoot(start, position)}
                    push = Segment.of(overshot, count * (waits.turn_quarter or 0))
                    back = Segment.of({HOLDER: pulse}, waits.release or 0)
                    yield position - start, position, [spin], [push, back]

    def camera_pose(self, pose: FlipPose) -> Action:
        position = Lid.READ if self.lid.read_us else Lid.OPEN
        return self._moving(pose, "look", (), [position], [self._camera_wait()])

    def parking(self, pose: FlipPose) -> Action:
        return self._moving(pose, "park", (), [Lid.OPEN])

    def homing(self) -> Action:
        # The lid goes first, so that centring the holder cannot twist a cube left inside.
        segments = [Segment.of({LID: self.lid.open_us}, HOMING_SECONDS)]
        if self.holder:
            segments.append(Segment.of({HOLDER: self.holder.centre_us}, HOMING_SECONDS))
        return self._action("home", (), segments, self.home)

    def _moving(
        self,
        pose: FlipPose,
        name: str,
        moves: Moves,
        lid_positions: Sequence[Lid],
        then: Sequence[Segment] = (),
        holder: int | None = None,
    ) -> Action:
        """Take the lid through its positions, then do the rest."""
        after = FlipPose(lid_positions[-1], pose.holder if holder is None else holder)
        pulses = {LID: self.lid.positions[pose.lid]}
        if self.holder:
            pulses[HOLDER] = self.holder.positions[pose.holder]
        return self._action(
            name, moves, [*self._lifts([pose.lid, *lid_positions]), *then], after, pulses
        )

    def _lifts(self, positions: Sequence[Lid]) -> list[Segment]:
        return [
            Segment.of({LID: self.lid.positions[end]}, self._lid_seconds(start, end))
            for start, end in pairwise(positions)
            if start != end
        ]

    def _lid_seconds(self, *ends: Lid) -> float:
        if Lid.FLIP in ends:
            return self.seconds.closed_flip if Lid.CLOSED in ends else self.seconds.open_flip
        waits = {Lid.CLOSED: self.seconds.open_closed, Lid.READ: self.seconds.open_read}
        return sum(waits.get(end, 0) for end in ends)
