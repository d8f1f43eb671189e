"""Jog a rig's motors one at a time, and write what is learnt into its file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, Table

from cuberig.common.files import write_atomically
from cuberig.robot import motion
from cuberig.robot.config.rig_file import parse_rig
from cuberig.robot.controllers.driver import Driver
from cuberig.robot.motion import Action, Joint, Segment, Servo, Stepper

# Slow enough to press Ctrl-C before a servo strains against something.
_JOG_US_PER_SECOND = 800
_SETTLE_SECONDS = 0.1


class Jogger:
    """Parks the servos one at a time. Each may then go anywhere in its range."""

    def __init__(self, driver: Driver, joints: Sequence[Joint]) -> None:
        self._driver = driver
        self._powered: set[str] = set()
        driver.start([_unlimited(joint) for joint in joints])
        self._move("wake", motion.WAKE)
        for joint in joints:
            self.park(joint)

    def park(self, joint: Joint) -> None:
        """Send a servo to its first position, out of the others' way."""
        if joint.positions:
            safe_us, _ = next(iter(joint.positions.values()))
            self.move_servo(joint, safe_us)

    def move_servo(self, joint: Joint, pulse_us: int) -> None:
        # The first pulse cannot be approached slowly: nothing knows where the servo is.
        wait = _SETTLE_SECONDS if joint.name in self._powered else motion.HOMING_SECONDS
        self._powered.add(joint.name)
        self._move(joint.name, Segment.of({joint.name: pulse_us}, wait))

    def turn_stepper(self, joint: Joint, quarters: int) -> None:
        steps = quarters * joint.steps_per_quarter
        self._move(joint.name, Segment.of({joint.name: steps}, _SETTLE_SECONDS))

    def _move(self, name: str, segment: Segment) -> None:
        self._driver.perform([Action(name, (), (segment,), 0, None)], lambda *_: None)


def _unlimited(joint: Joint) -> Joint:
    if isinstance(joint.motor, Stepper):
        return joint._replace(motor=joint.motor._replace(top_rate=joint.motor.start_rate))
    servo = Servo(motion.PULSES_US[0], motion.PULSES_US[-1], _JOG_US_PER_SECOND)
    return joint._replace(motor=servo)


def reversed_settings(joint: Joint) -> dict[str, int | str]:
    """The settings that make a motor turn the other way."""
    if isinstance(joint.motor, Stepper):
        return {"clockwise": "low" if joint.motor.forward_level else "high"}
    keys = sorted(joint.positions, key=lambda key: joint.positions[key])
    return {key: joint.positions[other][0] for key, other in zip(keys, keys[::-1], strict=True)}


def save_settings(
    text: str, keys: Sequence[str | int], settings: Mapping[str, object], path: Path
) -> str:
    """Change the table at `keys` in a rig file's text, keeping comments, and save it if sound."""
    document = tomlkit.parse(text)
    table: Any = document
    for key in keys:
        table = table[key]
    # Comments that head the next table are parsed as the end of this one.
    body = table.value.body if isinstance(table, Table) else []
    heading: list[Any] = []
    while body and body[-1][0] is None:
        heading.insert(0, body.pop())
    for key, value in settings.items():
        table[key] = _laid_out(value)
    body += heading
    changed = tomlkit.dumps(document)
    parse_rig(changed, str(path))
    write_atomically(path, changed)
    return changed


def _laid_out(value: object) -> object:
    """A list of lists has one to a line."""
    item = tomlkit.item(value)
    is_nested = isinstance(item, Array) and any(isinstance(each, list) for each in item)
    return item.multiline(True) if isinstance(item, Array) and is_nested else value
