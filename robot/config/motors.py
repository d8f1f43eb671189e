"""Motors and their movements, as the board knows them. Nothing here knows of cubes."""

from collections.abc import Mapping
from math import sqrt
from typing import NamedTuple

# Pins 0 and 1 carry the serial link, and a Mega's last pin is 69.
PINS = range(2, 70)
NO_PIN = 0
LED_PIN = 13
PULSES_US = range(400, 2601)
FASTEST_STEP_RATE = 20_000
GENTLEST_RAMP = 100
FASTEST_SWEEP = 60_000


class Stepper(NamedTuple):
    """A STEP/DIR driver. Rates are pulses a second; a positive move sets DIR to `forward_level`."""

    step_pin: int
    dir_pin: int
    enable_pin: int
    forward_level: int
    enabled_level: int
    start_rate: int
    top_rate: int
    acceleration: int

    def dir_level(self, steps: int) -> int:
        return self.forward_level if steps > 0 else 1 - self.forward_level

    def seconds(self, steps: int) -> float:
        """Speeding up from the start rate, and slowing down to it again."""
        start, steps = self.start_rate, abs(steps)
        peak = min(self.top_rate, sqrt(start**2 + self.acceleration * steps))
        if peak <= start:
            return steps / start
        ramp_steps = (peak**2 - start**2) / self.acceleration
        return 2 * (peak - start) / self.acceleration + (steps - ramp_steps) / peak


class Servo(NamedTuple):
    """Pulse widths are microseconds. With a `speed` of 0 the pulse jumps to its target."""

    pin: int
    least_us: int
    most_us: int
    speed: int

    def seconds(self, travel_us: int) -> float:
        return abs(travel_us) / self.speed if self.speed else 0.0


# By channel: "m0" to "m5" are steppers, and "s0" to "s7" servos.
Actuators = Mapping[str, Stepper | Servo]


class Segment(NamedTuple):
    """Motors that start together, and the wait after the last has arrived.

    A stepper's target is a signed number of steps, and a servo's is a pulse width.
    """

    targets: tuple[tuple[str, int], ...]
    settle_ms: int

    def travel_seconds(self, actuators: Actuators, pulses: Mapping[str, int]) -> float:
        """`pulses` is where the servos are. One that has had no pulse yet jumps."""
        times = (actuators[c].seconds(_travel(c, target, pulses)) for c, target in self.targets)
        return max(times, default=0.0)

    def has_direction_clash(self, actuators: Actuators) -> bool:
        """Whether two steppers that share a DIR pin need it at different levels."""
        levels = {
            (motor.dir_pin, motor.dir_level(steps))
            for channel, steps in self.targets
            if isinstance(motor := actuators[channel], Stepper)
        }
        return len(levels) > len({pin for pin, _ in levels})


def _travel(channel: str, target: int, pulses: Mapping[str, int]) -> int:
    return target if channel.startswith("m") else target - pulses.get(channel, target)
