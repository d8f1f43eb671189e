"""The simulated board's pins: what a segment does to them, and what they do to joints."""

from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import NamedTuple

from cuberig.robot.controllers.firmware.protocol import Channel, has_direction_clash
from cuberig.robot.motion import Joint, Segment, Servo, Stepper


class Signals(NamedTuple):
    """What a probe on each pin would record during one segment.

    `levels` are of DIR and enable pins, `steps` counts pulses, and `widths` are servo pulses.
    """

    levels: Mapping[int, int]
    steps: Mapping[int, int]
    widths: Mapping[int, int]


def joint_motion(signals: Signals, joints: Iterable[Joint]) -> dict[str, int]:
    """What the signals do to the joints, wired as these are. It need not be as the host thinks."""
    motion = {}
    for name, motor, pins, *_ in joints:
        if isinstance(motor, Servo):
            if pins.pin in signals.widths:
                motion[name] = signals.widths[pins.pin]
        # A driver with no enable pin is always on.
        elif not pins.enable_pin or signals.levels.get(pins.enable_pin) == motor.enabled_level:
            sign = 1 if signals.levels.get(pins.dir_pin, 0) == motor.forward_level else -1
            if steps := signals.steps.get(pins.step_pin):
                motion[name] = sign * steps
    return motion


class Outputs:
    def __init__(self, on_signals: Callable[[Signals], None]) -> None:
        self.channels: dict[str, Channel] = {}
        self.ends_at = inf
        self._on_signals = on_signals
        self._levels: dict[int, int] = {}
        self._pulses: dict[str, int] = {}
        self._in_hand: tuple[Segment, float] | None = None

    def switch_on(self) -> None:
        """Enable the drivers. A servo gets no pulse until its first target."""
        for pins, motor in self.channels.values():
            if isinstance(motor, Stepper):
                self._levels[pins[2]] = motor.enabled_level

    def switch_off(self) -> None:
        self._levels.clear()
        self._pulses.clear()

    def can_make(self, segment: Segment) -> bool:
        names = {name for name, _ in segment.targets}
        if len(names) < len(segment.targets) or not names <= set(self.channels):
            return False
        return not has_direction_clash(segment, self.channels) and all(
            motor.least_us <= target <= motor.most_us
            for name, target in segment.targets
            if isinstance(motor := self.channels[name].motor, Servo)
        )

    def begin(self, segment: Segment, now: float) -> None:
        self._in_hand = (segment, now)
        motors = {name: channel.motor for name, channel in self.channels.items()}
        self.ends_at = now + segment.seconds(motors, self._pulses)

    def cut(self, now: float) -> None:
        """End the segment in hand, if any, and signal as much of it as there was time for."""
        if self._in_hand is None:
            return
        segment, began = self._in_hand
        elapsed = inf if now >= self.ends_at else now - began
        self._in_hand, self.ends_at = None, inf
        steps, widths = {}, {}
        for name, target in segment.targets:
            pins, motor = self.channels[name]
            if isinstance(motor, Stepper):
                self._levels[pins[1]] = motor.dir_level(target)
                steps[pins[0]] = _part(abs(target), elapsed, motor.seconds(target))
            else:
                start = self._pulses.get(name, target)
                width = start + _part(target - start, elapsed, motor.seconds(target - start))
                widths[pins[0]] = self._pulses[name] = width
        self._on_signals(Signals(dict(self._levels), steps, widths))


def _part(distance: int, elapsed: float, needed: float) -> int:
    return distance if elapsed >= needed else int(distance * elapsed / needed)
