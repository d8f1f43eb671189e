"""Lead someone through calibrating a rig, a motor at a time, from any front end."""

from abc import ABC, abstractmethod
from os.path import realpath
from pathlib import Path

from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import HaltedError, InputError, RigError
from cuberig.common.files import is_there
from cuberig.common.words import listed
from cuberig.pipeline.connection import open_driver
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.session import require
from cuberig.robot.calibration import Jogger, reversed_settings, save_settings
from cuberig.robot.config.joints import Joint
from cuberig.robot.config.motors import PULSES_US
from cuberig.robot.config.rig_file import RigFileError, parse_rig, rig_text, shipped_rigs
from cuberig.robot.controllers.ports import is_simulated
from cuberig.robot.sim.mechanism import SimMechanism

_Settings = dict[str, int | str]


class Guide(JobListener, ABC):
    """Asks the user. To give up, raise from any of these; the motors are then switched off."""

    def began(self, part: Joint) -> None:
        """The questions that follow are about this motor."""

    @abstractmethod
    def watch(self) -> None:
        """Return once the user is watching the motor, which is about to move."""

    @abstractmethod
    def turned_as_asked(self, question: str) -> bool | None:
        """The answer to a question about its direction, or None to see it move again."""

    @abstractmethod
    def jog(self, aim: str, pulse_us: int) -> int | None:
        """The next pulse width to try, or None to keep this one."""

    def saved(self, part: Joint) -> None:
        """This motor's settings are in the file."""


class Calibration:
    """The file is saved at `path` after each motor, and `saved` lists their tables."""

    def __init__(self, rig_name: str, save_as: Path | None = None) -> None:
        self._text = rig_text(rig_name)
        self.rig = parse_rig(self._text, rig_name)
        self.path = save_as or Path(rig_name)
        self.saved: list[str] = []
        if not self.rig.joints:
            message = "This rig's motors belong to its own sketch. Tune them there."
            raise InputError("usage", message)
        shipped = rig_name in shipped_rigs()
        if shipped and save_as is None:
            raise InputError("usage", f"{rig_name} ships with cuberig. Add --save my-rig.toml.")
        is_own_file = not shipped and realpath(self.path) == realpath(rig_name)
        if is_there(self.path) and not is_own_file:
            message = f"{self.path} exists. Save under another name, or go on with it as --rig."
            raise InputError("would-overwrite", message)

    def run(self, port: str, guide: Guide, mechanism: SimMechanism | None = None) -> None:
        """`mechanism` stands behind a simulated port."""
        try:
            if not is_simulated(port):
                require(guide, "Take the cube out and keep clear: each motor will move.", True)
            with open_driver(self.rig, port, mechanism, guide) as driver:
                try:
                    jogger = Jogger(driver, self.rig.joints)
                    for part in self.rig.joints:
                        self._calibrate(part, jogger, guide)
                finally:
                    driver.release()
        except INTERRUPTIONS as interrupt:
            raise HaltedError(RigError("stopped", "Stopped."), 0, 0) from interrupt

    def _calibrate(self, part: Joint, jogger: Jogger, guide: Guide) -> None:
        while part.table not in self.saved:
            guide.began(part)
            settings = _settings_of(part, jogger, guide)
            part = _with_stops(part, settings)
            try:
                self._text = save_settings(self._text, part, settings, self.path)
                self.saved.append(part.table)
            except RigFileError as error:
                guide.notice(f"{listed(error.problems)}. Go through this motor again.")
            except InputError:
                found = (f"{part.table}.{key} = {value!r}" for key, value in settings.items())
                guide.notice("\n".join(["These could not be saved:", *found]))
                raise
        guide.saved(part)
        jogger.park(part)


def _settings_of(part: Joint, jogger: Jogger, guide: Guide) -> _Settings:
    settings: _Settings = {}
    if part.seen_from and not _turns_the_right_way(part, jogger, guide):
        settings = reversed_settings(part)
        part = _with_stops(part, settings)
    for key, (pulse, meaning) in part.stops.items():
        wanted: int | None = pulse
        while wanted is not None:
            if wanted in PULSES_US:
                pulse = wanted
                jogger.move_servo(part, pulse)
            else:
                guide.notice(f"Widths run from {PULSES_US[0]} to {PULSES_US[-1]}.")
            wanted = guide.jog(f"{key}: {meaning}.", pulse)
        settings[key] = pulse
    return settings


def _with_stops(part: Joint, settings: _Settings) -> Joint:
    stops = {key: (int(settings[key]), meaning) for key, (_, meaning) in part.stops.items()}
    return part._replace(stops=stops)


def _turns_the_right_way(part: Joint, jogger: Jogger, guide: Guide) -> bool:
    sense = "clockwise"
    while True:
        if part.stops:
            (centre, _), (quarter, _), *_ = part.stops.values()
            sense = list(part.stops)[1].removesuffix("_us")
            jogger.move_servo(part, centre)
            guide.watch()
            jogger.move_servo(part, (centre + quarter) // 2)
        else:
            jogger.turn_stepper(part, 1)
        answer = guide.turned_as_asked(f"Seen from {part.seen_from}, did it turn {sense}?")
        if not part.stops:
            jogger.turn_stepper(part, -1)
        if answer is not None:
            return answer
        guide.notice(f"If it did not move, check the motor's power and {listed(part.pins)}.")
