"""The joints that mechanisms are built from, as a rig file describes them."""

from collections.abc import Iterable, Mapping
from itertools import pairwise, permutations
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cuberig.robot import motion
from cuberig.robot.config.schema import JointTable, Seconds, Settings
from cuberig.robot.motion import LAMP, PULSES_US, Joint, Lamp, Segment, Servo, Stepper

Pulse = Annotated[int, Field(ge=PULSES_US[0], le=PULSES_US[-1])]
Level = Literal["high", "low"]
# Half a revolution and its overshoot must fit in 15 bits.
_MOST_STEPS = 51_200
MOST_OVERSHOOT_US = 150


def in_order(*pulses: float) -> bool:
    """Whether they only rise, or only fall."""
    return list(pulses) in (sorted(set(pulses)), sorted(set(pulses), reverse=True))


class ServoTable(JointTable):
    motor_kind = "servo"
    speed_us_per_second: Annotated[int, Field(ge=100, le=motion.FASTEST_SWEEP)] | None = None

    def servo(self, reach: Iterable[int]) -> Servo:
        """Its limits are those of its `reach`, so that a controller can refuse any other pulse."""
        pulses = sorted(reach)
        return Servo(pulses[0], pulses[-1], self.speed_us_per_second or 0)


ROTARY_POSITIONS = {
    0: ("centre_us", "square with the cube"),
    1: ("clockwise_us", "a quarter turn clockwise"),
    2: ("half_us", "half a turn clockwise"),
    -1: ("anticlockwise_us", "a quarter turn anticlockwise"),
}


class RotaryServo(ServoTable):
    """A servo that turns a layer or the cube, between positions a quarter turn apart."""

    anticlockwise_us: Pulse | None = None
    centre_us: Pulse
    clockwise_us: Pulse | None = None
    half_us: Pulse | None = None
    overshoot_us: Annotated[int, Field(ge=0, le=MOST_OVERSHOOT_US)] = 0

    @model_validator(mode="after")
    def _positions_are_sound(self) -> Self:
        pulses = list(self.positions.values())
        if len(pulses) < 2 or (self.half_us and not self.clockwise_us):
            raise ValueError("give clockwise_us or anticlockwise_us; half_us needs clockwise_us")
        if not in_order(*pulses):
            keys = ", ".join(ROTARY_POSITIONS[position][0] for position in self.positions)
            raise ValueError(f"{keys} must rise or fall in that order")
        for start, position in permutations(self.positions, 2):
            key = self._overshoot_key(start, position)
            if min(abs(a - b) for a, b in pairwise(pulses)) <= 4 * getattr(self, key):
                raise ValueError(f"{key} must be under a quarter of the gap between two positions")
            if self.overshoot(start, position) not in PULSES_US:
                limits = f"{PULSES_US[0]} to {PULSES_US[-1]}"
                raise ValueError(f"the end positions plus {key} must stay within {limits}")
        return self

    @property
    def positions(self) -> dict[int, int]:
        """The pulse for each number of quarter turns clockwise."""
        pulses = (self.anticlockwise_us, self.centre_us, self.clockwise_us, self.half_us)
        return {position: pulse for position, pulse in enumerate(pulses, -1) if pulse is not None}

    @property
    def quarter_us(self) -> int:
        """The longest quarter turn."""
        return max(abs(a - b) for a, b in pairwise(self.positions.values()))

    def overshoot(self, start: int, position: int) -> int:
        """The pulse that overshoots `position`, coming from `start`."""
        rising = self.positions[position] > self.positions[start]
        past_us: int = getattr(self, self._overshoot_key(start, position))
        return self.positions[position] + (past_us if rising else -past_us)

    def _overshoot_key(self, start: int, position: int) -> str:
        return "overshoot_us"

    @property
    def _reach(self) -> tuple[int, int]:
        first, *_, last = self.positions
        return self.overshoot(last, first), self.overshoot(first, last)

    def joint(self, name: str, seen_from: str) -> Joint:
        positions = {
            key: (self.positions[position], meaning)
            for position, (key, meaning) in ROTARY_POSITIONS.items()
            if position in self.positions
        }
        return Joint(name, self.servo(self._reach), self.wiring, positions, seen_from)


class LampTable(JointTable):
    motor_kind = "lamp"
    brightness_percent: Annotated[int, Field(ge=1, le=100)] = 100

    @property
    def joint(self) -> Joint:
        return Joint(LAMP, Lamp(self.brightness_percent), self.wiring)


class StepperTable(JointTable):
    """`clockwise` is the level of its driver's DIR input for a clockwise turn."""

    motor_kind = "stepper"
    clockwise: Level = "high"


class Drive(Settings):
    """Distances and speeds are in full steps, so changing `microsteps` changes nothing else."""

    steps_per_revolution: Annotated[int, Field(ge=20, multiple_of=4)] = 200
    microsteps: Literal[1, 2, 4, 8, 16, 32] = 1
    enabled: Level = "low"
    start_steps_per_second: Annotated[int, Field(ge=10)]
    top_steps_per_second: Annotated[int, Field(ge=10)]
    steps_per_second_squared: Annotated[int, Field(ge=motion.GENTLEST_RAMP, le=1_000_000)] = 20_000
    overshoot_steps: Annotated[int, Field(ge=0)] = 0
    settle_seconds: Seconds = 0.005

    @model_validator(mode="after")
    def _is_within_reach(self) -> Self:
        if self.top_steps_per_second < self.start_steps_per_second:
            raise ValueError("top_steps_per_second must be at least start_steps_per_second")
        if self.steps_per_revolution * self.microsteps > _MOST_STEPS:
            raise ValueError(f"steps_per_revolution times microsteps must be at most {_MOST_STEPS}")
        if self.overshoot_steps > self.steps_per_revolution / 16:
            raise ValueError("overshoot_steps must be at most a sixteenth of a revolution")
        return self

    @property
    def steps_per_quarter(self) -> int:
        """In microsteps, as a controller counts them."""
        return self.steps_per_revolution // 4 * self.microsteps

    def joint(self, motor: StepperTable, name: str, seen_from: str) -> Joint:
        stepper = Stepper(
            int(motor.clockwise == "high"),
            int(self.enabled == "high"),
            self.start_steps_per_second * self.microsteps,
            self.top_steps_per_second * self.microsteps,
            self.steps_per_second_squared * self.microsteps,
            self.microsteps,
        )
        return Joint(name, stepper, motor.wiring, {}, seen_from, self.steps_per_quarter)

    def segments(self, quarters: Mapping[str, int], overshoot: bool = True) -> list[Segment]:
        """Turn each joint by its quarters, going past square and back to take up slack."""
        extra = self.overshoot_steps * self.microsteps * overshoot
        past = {name: extra if n > 0 else -extra for name, n in quarters.items()}
        legs = [{name: n * self.steps_per_quarter + past[name] for name, n in quarters.items()}]
        if extra:
            legs.append({name: -steps for name, steps in past.items()})
        return [Segment.of(leg, self.settle_seconds) for leg in legs]
