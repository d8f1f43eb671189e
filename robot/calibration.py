"""Jog a rig's motors one at a time, and write what is learnt into its file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from cuberig.common.files import write_atomically
from cuberig.robot.config.joints import HOMING_SECONDS, WAKE, Joint, servo_segment
from cuberig.robot.config.motors import PULSES_US, Segment, Servo, Stepper
from cuberig.robot.config.rig_file import parse_rig
from cuberig.robot.controllers.firmware.driver import Driver
from cuberig.robot.mechanisms.base import Action

# Slow enough to press Ctrl-C before a servo strains against something.
_JOG_US_PER_SECOND = 800
_SETTLE_MS = 100


class Jogger:
    """Parks the servos one at a time. Each may then go anywhere in its range."""

    def __init__(self, driver: Driver, parts: Sequence[Joint]) -> None:
        self._driver = driver
        self._powered: set[str] = set()
        driver.start([_unlimited(part) for part in parts])
        self._move("wake", WAKE)
        for part in parts:
            self.park(part)

    def park(self, part: Joint) -> None:
        """Send a servo to its first stop, out of the others' way."""
        if part.stops:
            safe_us, _ = next(iter(part.stops.values()))
            self.move_servo(part, safe_us)

    def move_servo(self, part: Joint, pulse_us: int) -> None:
        # The first pulse cannot be approached slowly: nothing knows where the servo is.
        wait = _SETTLE_MS / 1000 if part.channel in self._powered else HOMING_SECONDS
        self._powered.add(part.channel)
        self._move(part.table, servo_segment({part.channel: pulse_us}, wait))

    def turn_stepper(self, part: Joint, quarters: int) -> None:
        steps = quarters * part.steps_per_quarter
        self._move(part.table, Segment(((part.channel, steps),), _SETTLE_MS))

    def _move(self, name: str, segment: Segment) -> None:
        self._driver.perform([Action(name, (), (segment,), 0, None)], lambda *_: None)


def _unlimited(part: Joint) -> Joint:
    if isinstance(part.actuator, Stepper):
        return part._replace(actuator=part.actuator._replace(top_rate=part.actuator.start_rate))
    servo = Servo(part.actuator.pin, PULSES_US[0], PULSES_US[-1], _JOG_US_PER_SECOND)
    return part._replace(actuator=servo)


def reversed_settings(part: Joint) -> dict[str, int | str]:
    """The settings that make a motor turn the other way."""
    if isinstance(part.actuator, Stepper):
        return {"clockwise": "low" if part.actuator.forward_level else "high"}
    keys = sorted(part.stops, key=lambda key: part.stops[key])
    return {key: part.stops[other][0] for key, other in zip(keys, keys[::-1], strict=True)}


def save_settings(text: str, part: Joint, settings: Mapping[str, int | str], path: Path) -> str:
    """Change these settings in a rig file's text, keeping its comments, and save it if sound."""
    document = tomlkit.parse(text)
    table: Any = document
    for key in part.table.split("."):
        table = table[key]
    for key, value in settings.items():
        table[key] = value
    changed = tomlkit.dumps(document)
    parse_rig(changed, str(path))
    write_atomically(path, changed)
    return changed
