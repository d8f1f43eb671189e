"""The simulated board's pins: what a segment does to them, whole or cut short."""

from collections.abc import Callable, Mapping
from math import inf
from typing import NamedTuple

from cuberig.robot.config.motors import Segment, Servo, Stepper


class Signals(NamedTuple):
    """What a probe on each pin would record during one segment.

    `levels` are of DIR and enable pins, `steps` counts pulses, and `widths` are servo pulses.
    """

    levels: Mapping[int, int]
    steps: Mapping[int, int]
    widths: Mapping[int, int]


class Outputs:
    def __init__(self, on_signals: Callable[[Signals], None]) -> None:
        self.actuators: dict[str, Stepper | Servo] = {}
        self.ends_at = inf
        self._on_signals = on_signals
        self._levels: dict[int, int] = {}
        self._pulses: dict[str, int] = {}
        self._in_hand: tuple[Segment, float] | None = None

    def switch_on(self) -> None:
        """Enable the drivers. A servo gets no pulse until its first target."""
        steppers = (motor for motor in self.actuators.values() if isinstance(motor, Stepper))
        self._levels |= {motor.enable_pin: motor.enabled_level for motor in steppers}

    def switch_off(self) -> None:
        self._levels.clear()
        self._pulses.clear()

    def can_make(self, segment: Segment) -> bool:
        channels = {channel for channel, _ in segment.targets}
        if len(channels) < len(segment.targets) or not channels <= set(self.actuators):
            return False
        return not segment.has_direction_clash(self.actuators) and all(
            motor.least_us <= target <= motor.most_us
            for channel, target in segment.targets
            if isinstance(motor := self.actuators[channel], Servo)
        )

    def begin(self, segment: Segment, now: float) -> None:
        self._in_hand = (segment, now)
        travel = segment.travel_seconds(self.actuators, self._pulses)
        self.ends_at = now + travel + segment.settle_ms / 1000

    def cut(self, now: float) -> None:
        """End the segment in hand, if any, and signal as much of it as there was time for."""
        if self._in_hand is None:
            return
        segment, began = self._in_hand
        elapsed = inf if now >= self.ends_at else now - began
        self._in_hand, self.ends_at = None, inf
        steps, widths = {}, {}
        for channel, target in segment.targets:
            motor = self.actuators[channel]
            if isinstance(motor, Stepper):
                self._levels[motor.dir_pin] = motor.dir_level(target)
                steps[motor.step_pin] = _part(abs(target), elapsed, motor.seconds(target))
            else:
                start = self._pulses.get(channel, target)
                width = start + _part(target - start, elapsed, motor.seconds(target - start))
                widths[motor.pin] = self._pulses[channel] = width
        self._on_signals(Signals(dict(self._levels), steps, widths))


def _part(distance: int, elapsed: float, needed: float) -> int:
    return distance if elapsed >= needed else int(distance * elapsed / needed)
