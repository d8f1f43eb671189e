"""The guided set-up of the chosen rig: its file, with each change to it, and the steps done."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from shutil import make_archive
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import Field

from cuberig.common.errors import InputError
from cuberig.common.files import read_stream, write_atomically
from cuberig.robot.config.editing import Draft
from cuberig.robot.config.importing import MOST_BYTES, import_settings
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text, shipped_rigs
from cuberig.robot.controllers.firmware import flashing
from cuberig.robot.controllers.firmware.controller import FirmwareController
from cuberig.robot.controllers.ports import is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.vision.sources.video import open_camera
from cuberig.web.calls import Json, Reporter, call, file_call, long_call
from cuberig.web.choices import RigChoices, checked_camera, whole_name
from cuberig.web.hints import BUTTONS
from cuberig.web.jobs.job import RigJob
from cuberig.web.jobs.runner import JobRunner
from cuberig.web.jobs.setup import (
    CameraTeaching,
    FirstTurn,
    Flash,
    MotorCalibration,
    PortCheck,
    sight_json,
)
from cuberig.web.workspace.cube import CubePart
from cuberig.web.workspace.part import Part, Value
from cuberig.web.workspace.robot import RobotPart
from cuberig.web.workspace.scanning import Name

_Whole = Annotated[int, Field(strict=True)]


class SetupValue(Value):
    """The `text` that a rig `file` last had, and what came of each step that is `done`."""

    file: str = ""
    text: str = ""
    done: dict[str, str] = Field(default_factory=dict)


class Camera(Value):
    device: str
    mirrored: bool


class SetupPart(Part[SetupValue]):
    """The file is the truth. What is changed in it elsewhere becomes a step that can be undone."""

    def __init__(
        self, folder: Path, choices: RigChoices, runner: JobRunner, robot: RobotPart, cube: CubePart
    ) -> None:
        self._choices, self._runner, self._robot, self._cube = choices, runner, robot, cube
        self._rehearsal = folder / "rehearsal.toml"
        super().__init__(folder / "setup.json", SetupValue())

    def describe(self, value: SetupValue) -> Json:
        return {"done": value.done}

    def view(self) -> Json:
        file = self._robot.value.rig
        if file in shipped_rigs():
            return {"file": None}
        try:
            changed = Path(file).stat().st_mtime_ns
        except OSError:
            changed = 0
        history = super().view() if file == self.value.file else {"done": {}}
        return {"file": file, **history, **_rig_json(file, changed, self.value.text)}

    @call
    def create(self, robot: str, name: Name) -> None:
        self._runner.require_free()
        if robot not in shipped_rigs():
            raise InputError("unknown-rig", "That is no rig of cuberig's.", hint="Choose another.")
        write_atomically(path := self._choices.new_file(name), rig_text(robot))
        with self._robot.lock:
            self._robot.choose(rig=whole_name(str(path)))

    @file_call
    def import_calibration(self, data: bytes, /, name: Name) -> None:
        value, settings = self._current(), read_stream(BytesIO(data), name, MOST_BYTES)
        text, notes = import_settings(value.text, settings, Path(value.file).name, name)
        self._write("Import", text, calibration="\n".join(notes))

    @call
    def wire(self, joints: dict[str, dict[str, _Whole | list[_Whole]]]) -> None:
        """All at once, since two pins cannot be exchanged one at a time."""
        value = self._current()
        draft, known = Draft(value.text), _wiring(load_rig(value.file))
        for joint, pins in known.items():
            given = joints.get(joint, {})
            changed = {key: given[key] for key in pins if given.get(key, pins[key]) != pins[key]}
            draft.set(joint.split("."), changed)
        self._write("Change the wiring", draft.text, wiring="Saved.")

    @call
    def name_cameras(self, cameras: Annotated[list[Camera], Field(min_length=1)]) -> None:
        value = self._current()
        draft, rig = Draft(value.text), load_rig(value.file)
        singles, several = _camera_tables(rig)
        tables = singles if len(cameras) == 1 and singles else several
        if len(cameras) != len(tables):
            cause = f"This rig has no places for {len(cameras)} cameras."
            raise InputError("no-camera", cause, hint="Reload the page.")
        for table, camera in zip(tables, cameras, strict=True):
            settings = {"device": checked_camera(camera.device), "mirrored": camera.mirrored}
            draft.set(table, settings, implied={"mirrored": False})
        for table, mount in zip(several, rig.cameras, strict=True):
            if table not in tables and mount.device:
                draft.disable(table, "device")
        self._write("Name the cameras", draft.text)

    @long_call
    def look(self, reporter: Reporter, /, source: str) -> None:
        """Show what a camera sees, until the page hangs up."""
        with open_camera(checked_camera(source), reporter.cancel) as camera:
            while True:
                reporter.offer(**sight_json(camera.capture()))

    @call
    def sketch(self) -> str:
        """The firmware for the Arduino IDE, as a zip file in base 64."""
        with TemporaryDirectory() as folder:
            flashing.export(Path(folder))
            archive = make_archive(f"{folder}/sketch", "zip", folder, flashing.SKETCH)
            return b64encode(Path(archive).read_bytes()).decode()

    @call
    def begin(
        self, step: Literal["port", "firmware", "motors", "cameras", "test"], board: str = ""
    ) -> None:
        file, port = self._current().file, self._robot.value.port
        if step == "firmware" and board not in flashing.BOARDS:
            raise InputError(
                "usage", "Say which kind of board it is.", hint="Choose from the list."
            )
        jobs: dict[str, Callable[[], RigJob]] = {
            "port": lambda: PortCheck(file, port),
            "firmware": lambda: Flash(file, port, board),
            "motors": lambda: MotorCalibration(file, port, self._scratch(port)),
            "cameras": lambda: CameraTeaching(file, port, self._scratch(port), self._cube),
            "test": lambda: FirstTurn(file, load_rig(file), port, self._cube),
        }
        self._runner.start(jobs[step], self._ended)

    def before_step(self) -> None:
        self._current()

    def after_step(self) -> None:
        write_atomically(Path(self.value.file), self.value.text)

    def _scratch(self, port: str) -> Path | None:
        """What is measured on the simulator must not become a real rig's calibration."""
        if not is_simulated(port):
            return None
        with suppress(OSError):
            self._rehearsal.unlink()
        return self._rehearsal

    def _ended(self, job: RigJob, success: str | None) -> None:
        """A job that was stopped may have saved a part of its work."""
        with self.lock:
            done = {step: words for step, words in self.value.done.items() if step != job.kind}
            if success:
                done[job.kind] = "On the simulator only. " * job.simulates + success
            self.edit(job.title, self.value.but(text=rig_text(job.rig_name), done=done))

    def _current(self) -> SetupValue:
        self._runner.require_free()
        file = self._robot.value.rig
        if file in shipped_rigs():
            cause = "This rig comes with cuberig, and cannot be changed."
            raise InputError("usage", cause, hint="Make your own from it first.")
        if file != self.value.file:
            self.establish(SetupValue(file=file, text=rig_text(file)))
        self.edit("Change the file elsewhere", self.value.but(text=rig_text(file)))
        return self.value

    def _write(self, name: str, text: str, **done: str) -> None:
        value = self.value
        parse_rig(text, Path(value.file).name)
        write_atomically(Path(value.file), text)
        self.edit(name, value.but(text=text, done=value.done | done))


@lru_cache(maxsize=1)
def _rig_json(file: str, *_version: object) -> Json:
    try:
        rig = load_rig(file)
    except InputError as error:
        return {"fault": error.worded(BUTTONS)}
    uses_several = len(rig.devices) > 1 or not rig.camera
    return {
        "wiring": _wiring(rig),
        "boards": list(flashing.BOARDS) if isinstance(rig.controller, FirmwareController) else [],
        "has_motors": bool(rig.joints),
        "uses_several": uses_several,
        "cameras": [
            {
                "sees": [side.word for side in mount.sides],
                "device": mount.device,
                "mirrored": mount.mirrored,
                "is_one_of_several": mount is not rig.camera,
            }
            for mount in (rig.camera, *rig.cameras)
            if mount
        ],
    }


def _wiring(rig: Rig) -> dict[str, dict[str, object]]:
    """Each joint's pins and channels."""
    return {
        joint.name: {key: value for key, value in joint.wiring if type(value) in (int, list, tuple)}
        for joint in rig.outputs
    }


def _camera_tables(rig: Rig) -> tuple[list[tuple[str | int, ...]], list[tuple[str | int, ...]]]:
    return [("camera",)] * bool(rig.camera), [("cameras", n) for n in range(len(rig.cameras))]
