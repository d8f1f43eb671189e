"""Flip-and-turn rigs, such as Cubotino: a holder under the cube, and a lid or arm above it.

With the lid open the holder spins the whole cube; with it closed, only the bottom layer. Moved
all the way, the lid tips the front face to the bottom. Positive is clockwise seen from below.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise, permutations
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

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

_Microseconds = Annotated[int, Field(ge=0)]


class Lid(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    READ = "read"
    FLIP = "flip"


_MEANINGS = {
    Lid.OPEN: "clear of the cube",
    Lid.CLOSED: "holding all but the bottom layer",
    Lid.READ: "where the camera sees the top face",
    Lid.FLIP: "far enough to tip the cube over",
}


class FlipPose(NamedTuple):
    """`holder` stays 0 on a turntable, where every quarter turn is as good as another."""

    lid: Lid
    holder: int


class LidTable(ServoTable):
    """Once closed, it backs off by `ease_off_us`, so that it does not press on the cube.

    It pauses at `read_us`: before a flip to meet the cube gently, and after one to let the cube
    drop into the holder before it closes.
    """

    closed_us: Pulse
    open_us: Pulse
    read_us: Pulse | None = None
    flip_us: Pulse
    ease_off_us: _Microseconds = 0
    pause_before_flip: bool = False
    pause_after_flip: bool = False
    regrip: bool = False
    calibrated: bool = True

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
        if (self.pause_before_flip or self.pause_after_flip) and not (lifts and reading):
            raise ValueError("a pause before or after a flip needs read_us, between open and flip")
        # A turn would be more segments than a board takes in one action.
        if self.regrip and (self.ease_off_us or self.pause_after_flip):
            raise ValueError("regrip cannot be used with ease_off_us or pause_after_flip")
        if 2 * self.ease_off_us > abs(self.open_us - self.closed_us):
            raise ValueError("ease_off_us must be at most half of the way from closed to open")
        return self

    @property
    def eased_us(self) -> int:
        """Where it rests when closed."""
        return self.closed_us + self.ease_off_us * (1 if self.open_us > self.closed_us else -1)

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


class Holder(RotaryServo):
    """Play differs with direction, so each arrival may have an overshoot of its own.

    One is `at` each end, and one at the centre coming `from` each end.
    """

    overshoot_at_anticlockwise_us: _Microseconds | None = None
    overshoot_at_clockwise_us: _Microseconds | None = None
    overshoot_from_anticlockwise_us: _Microseconds | None = None
    overshoot_from_clockwise_us: _Microseconds | None = None

    def _overshoot_key(self, start: int, position: int) -> str:
        end = "clockwise" if (position or start) > 0 else "anticlockwise"
        key = f"overshoot_{'at' if position else 'from'}_{end}_us"
        return "overshoot_us" if getattr(self, key) is None else key

    @property
    def longest_overshoot_us(self) -> int:
        arrivals = permutations(self.positions, 2)
        return max(abs(self.overshoot(start, end) - self.positions[end]) for start, end in arrivals)


class Turntable(StepperTable, Drive):
    """A holder on a stepper, which has no end positions. Its steps are per turn of the table."""


class FlipTimings(Settings):
    """Servos report nothing back, so each movement is followed by a wait."""

    open_closed: Seconds
    open_read: Seconds = 0.2
    open_flip: Seconds
    closed_flip: Seconds
    flip_closed: Seconds | None = None
    ease_off: Seconds = 0
    spin_quarter: Seconds | None = None
    turn_quarter: Seconds | None = None
    release: Seconds | None = None


class FlipRig(Rig):
    rotates_cube = True

    lid: LidTable
    holder: Holder | None = None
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
        for key in ("open_closed", "open_read", "open_flip", "closed_flip", "flip_closed"):
            start, end = map(Lid, key.split("_"))
            if (wait := getattr(self.seconds, key)) is not None:
                yield key, wait, LID, at.get(end, at[start]) - at[start]
        if holder := self.holder:
            for key in ("spin_quarter", "turn_quarter", "release"):
                travel = holder.longest_overshoot_us if key == "release" else holder.quarter_us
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
        back = Lid.READ if self.lid.pause_before_flip else nearer
        lifts = (back, Lid.FLIP) if pose.lid is Lid.FLIP else (Lid.FLIP,)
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
        pulses = {
            LID: self.lid.eased_us if pose.lid is Lid.CLOSED else self.lid.positions[pose.lid]
        }
        if self.holder:
            pulses[HOLDER] = self.holder.positions[pose.holder]
        return self._action(
            name, moves, [*self._lifts([pose.lid, *lid_positions]), *then], after, pulses
        )

    def _lifts(self, positions: Sequence[Lid]) -> list[Segment]:
        return [
            Segment.of({LID: pulse}, wait)
            for start, end in pairwise(positions)
            if start != end
            for pulse, wait in self._lid_legs(start, end)
        ]

    def _lid_legs(self, start: Lid, end: Lid) -> Iterator[tuple[int, float]]:
        """The pulses that take the lid from one position to another, each with its wait."""
        lid, wait = self.lid, self._lid_seconds(start, end)
        if lid.pause_after_flip and (start, end) == (Lid.FLIP, Lid.CLOSED):
            yield lid.positions[Lid.READ], wait
        if lid.pause_before_flip and start is not Lid.READ and end is Lid.FLIP:
            yield lid.positions[Lid.READ], wait
            wait = self._lid_seconds(Lid.READ, end)
        yield lid.positions[end], wait
        if lid.ease_off_us and end is Lid.CLOSED:
            yield lid.eased_us, self.seconds.ease_off

    def _lid_seconds(self, *ends: Lid) -> float:
        if ends == (Lid.FLIP, Lid.CLOSED) and self.seconds.flip_closed is not None:
            return self.seconds.flip_closed
        if Lid.FLIP in ends:
            return self.seconds.closed_flip if Lid.CLOSED in ends else self.seconds.open_flip
        waits = {Lid.CLOSED: self.seconds.open_closed, Lid.READ: self.seconds.open_read}
        return sum(waits.get(end, 0) for end in ends)
