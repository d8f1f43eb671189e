"""The motors that mechanisms are built from, as a rig file describes them."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from cuberig.robot.config.motors import (
    FASTEST_STEP_RATE,
    FASTEST_SWEEP,
    GENTLEST_RAMP,
    LED_PIN,
    NO_PIN,
    PINS,
    PULSES_US,
    Segment,
    Servo,
    Stepper,
)
from cuberig.robot.config.schema import Seconds, Settings, milliseconds

Pin = Annotated[int, Field(ge=PINS[0], le=PINS[-1])]
Pulse = Annotated[int, Field(ge=PULSES_US[0], le=PULSES_US[-1])]
Level = Literal["high", "low"]

# Long enough for a driver to power its coils after it is enabled.
WAKE = Segment((), 5)
# Long enough for a hobby servo to cross its whole range, from wherever it was left.
HOMING_SECONDS = 1.2


class Joint(NamedTuple):
    """A motor, and where its settings are in the rig file: in the table `table`.

    A servo has `stops`, each a key with its pulse and meaning, and the first is its safe place.
    A motor that turns something has `seen_from`, which is where clockwise is judged from.
    """

    table: str
    channel: str
    actuator: Stepper | Servo
    stops: Mapping[str, tuple[int, str]] = {}
    seen_from: str | None = None
    steps_per_quarter: int = 0

    @property
    def pins(self) -> dict[str, int]:
        fields = self.actuator._asdict().items()
        return {key: pin for key, pin in fields if key.endswith("pin") and pin != NO_PIN}


def check_pins(parts: Iterable[Joint]) -> None:
    """Refuse a pin with two jobs. Steppers may share a DIR pin, or an enable pin."""
    jobs: dict[int, tuple[str, str]] = {}
    for part in parts:
        for key, pin in part.pins.items():
            if pin == LED_PIN and key != "dir_pin":
                raise ValueError(
                    f"{part.table}.{key} is pin {pin}, which the bootloader pulses at every reset "
                    "to blink the LED, and that could move the motor; use it only as a dir_pin"
                )
            table, job = jobs.setdefault(pin, (part.table, key))
            if job != key or (table != part.table and key not in ("dir_pin", "enable_pin")):
                both = f"{table}.{job} and {part.table}.{key}"
                raise ValueError(f"{both} are both pin {pin}; give each its own")


def is_in_order(*pulses: int) -> bool:
    """Whether they only rise, or only fall."""
    return list(pulses) in (sorted(set(pulses)), sorted(set(pulses), reverse=True))


def servo_segment(targets: Mapping[str, int], seconds: float) -> Segment:
    return Segment(tuple(targets.items()), milliseconds(seconds))


class ServoSettings(Settings):
    pin: Pin
    speed_us_per_second: Annotated[int, Field(ge=100, le=FASTEST_SWEEP)] | None = None

    def servo(self, reach: Iterable[int]) -> Servo:
        # The board refuses any pulse outside the stops, whatever the host asks for.
        pulses = sorted(reach)
        return Servo(self.pin, pulses[0], pulses[-1], self.speed_us_per_second or 0)


ROTARY_STOPS = {
    0: ("centre_us", "square with the cube"),
    1: ("clockwise_us", "a quarter turn clockwise"),
    2: ("half_us", "half a turn clockwise"),
    -1: ("anticlockwise_us", "a quarter turn anticlockwise"),
}


class RotaryServo(ServoSettings):
    """A servo that turns a layer or the cube, between stops a quarter turn apart."""

    anticlockwise_us: Pulse | None = None
    centre_us: Pulse
    clockwise_us: Pulse | None = None
    half_us: Pulse | None = None
    overshoot_us: Annotated[int, Field(ge=0, le=150)] = 0

    @model_validator(mode="after")
    def _stops_are_sound(self) -> Self:
        pulses = list(self.stops.values())
        if len(pulses) < 2 or (self.half_us and not self.clockwise_us):
            raise ValueError("give clockwise_us or anticlockwise_us; half_us needs clockwise_us")
        if not is_in_order(*pulses):
            keys = ", ".join(ROTARY_STOPS[stop][0] for stop in self.stops)
            raise ValueError(f"{keys} must rise or fall in that order")
        if min(abs(a - b) for a, b in pairwise(pulses)) <= 4 * self.overshoot_us:
            raise ValueError("overshoot_us must be under a quarter of the gap between two stops")
        if not all(pulse in PULSES_US for pulse in self._reach):
            limits = f"{PULSES_US[0]} to {PULSES_US[-1]}"
            raise ValueError(f"the end stops plus overshoot_us must stay within {limits}")
        return self

    @property
    def stops(self) -> dict[int, int]:
        """The pulse for each number of quarter turns clockwise."""
        pulses = {stop: getattr(self, key) for stop, (key, _) in sorted(ROTARY_STOPS.items())}
        return {stop: pulse for stop, pulse in pulses.items() if pulse is not None}

    def overshoot(self, start: int, stop: int) -> int:
        """The pulse that overshoots `stop`, coming from `start`."""
        rising = self.stops[stop] > self.stops[start]
        return self.stops[stop] + (self.overshoot_us if rising else -self.overshoot_us)

    @property
    def _reach(self) -> tuple[int, int]:
        first, *_, last = self.stops
        return self.overshoot(last, first), self.overshoot(first, last)

    def part(self, table: str, channel: str, seen_from: str) -> Joint:
        stops = {
            key: (self.stops[stop], meaning)
            for stop, (key, meaning) in ROTARY_STOPS.items()
            if stop in self.stops
        }
        return Joint(table, channel, self.servo(self._reach), stops, seen_from)


class Motor(Settings):
    """How a stepper is wired. `clockwise` is the level of the DIR pin for a clockwise turn."""

    step_pin: Pin
    dir_pin: Pin
    enable_pin: Pin | None = None
    clockwise: Level = "high"


class Drive(Settings):
    """Distances and speeds are in full steps, so changing `microsteps` changes nothing else."""

    steps_per_revolution: Annotated[int, Field(ge=20, le=1600, multiple_of=4)] = 200
    microsteps: Literal[1, 2, 4, 8, 16, 32] = 1
    enabled: Level = "low"
    start_steps_per_second: Annotated[int, Field(ge=10)]
    top_steps_per_second: Annotated[int, Field(ge=10)]
    steps_per_second_squared: Annotated[int, Field(ge=GENTLEST_RAMP, le=1_000_000)] = 20_000
    overshoot_steps: Annotated[int, Field(ge=0)] = 0
    settle_seconds: Seconds = 0.005

    @model_validator(mode="after")
    def _is_within_reach(self) -> Self:
        if self.top_steps_per_second < self.start_steps_per_second:
            raise ValueError("top_steps_per_second must be at least start_steps_per_second")
        if self.top_steps_per_second * self.microsteps > FASTEST_STEP_RATE:
            raise ValueError(
                f"top_steps_per_second times microsteps must be at most {FASTEST_STEP_RATE}"
            )
        if self.overshoot_steps > self.steps_per_revolution / 16:
            raise ValueError("overshoot_steps must be at most a sixteenth of a revolution")
        return self

    @property
    def pulses_per_quarter(self) -> int:
        return self.steps_per_revolution // 4 * self.microsteps

    def part(self, motor: Motor, table: str, channel: str, seen_from: str) -> Joint:
        stepper = Stepper(
            motor.step_pin,
            motor.dir_pin,
            motor.enable_pin or NO_PIN,
            int(motor.clockwise == "high"),
            int(self.enabled == "high"),
            self.start_steps_per_second * self.microsteps,
            self.top_steps_per_second * self.microsteps,
            self.steps_per_second_squared * self.microsteps,
        )
        return Joint(table, channel, stepper, {}, seen_from, self.pulses_per_quarter)

    def segments(self, quarters: Mapping[str, int], overshoot: bool = True) -> list[Segment]:
        """Turn each channel by its quarters, going past square and back to take up slack."""
        extra = self.overshoot_steps * self.microsteps * overshoot
        past = {channel: extra if n > 0 else -extra for channel, n in quarters.items()}
        legs = [{c: n * self.pulses_per_quarter + past[c] for c, n in quarters.items()}]
        if extra:
            legs.append({channel: -steps for channel, steps in past.items()})
        return [Segment(tuple(leg.items()), milliseconds(self.settle_seconds)) for leg in legs]
