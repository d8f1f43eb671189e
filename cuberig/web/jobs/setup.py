"""The jobs that set a rig up. Each is one of the guide's steps, whose name is its `kind`."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from cuberig.common.errors import InputError, RigError, ScanError
from cuberig.common.words import listed
from cuberig.pipeline.calibrate import Calibration, Guide, StepBack
from cuberig.pipeline.cameras.scan import Frames
from cuberig.pipeline.cameras.sources import bench_for
from cuberig.pipeline.cameras.teach import CameraGuide, Teaching, findings
from cuberig.pipeline.commission import flash_board, require_own_port, try_a_turn
from cuberig.robot.config.camera_mount import place_name
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.controllers.ports import AUTO
from cuberig.robot.motion import Joint
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.outlines import draw_proposal
from cuberig.vision.fixed.proposal import Proposal
from cuberig.vision.frame import Frame
from cuberig.web.calls import Json
from cuberig.web.cubes import jpeg_text, outlines_json
from cuberig.web.jobs.job import RigJob
from cuberig.web.jobs.runs import CubeJob
from cuberig.web.workspace.cube import CubePart
from cuberig.web.workspace.scanning import Sight

_JOGS_US = (-100, -20, -5, 5, 20, 100)
_BACK, _KEEP, _TURN_LABELS, _ON_PICTURE = "Back a step", "Keep it", "Turn the labels", ""
_REVIEW = (
    "The grid should lie on the cube's seams, and each label on its side of the rig: U on top, D "
    "underneath, and F, B, L and R at the front, back, left and right. Drag a corner to move it. "
    "Click a sticker to say that it is hidden, or is not."
)
_AIMING_SECONDS = 0.1
_REHEARSED = "That was a rehearsal, so nothing was saved."


def sight_json(frame: Frame) -> Json:
    """A picture, with any faces that are found in it."""
    faces = []
    with suppress(ScanError):
        faces = list(find_cube(frame).faces.values())
    sight = Sight.of(faces)
    outlines = outlines_json(frame, sight.outlines)
    return {"picture": jpeg_text(frame), "outlines": outlines, "size": sight.size}


class PortCheck(RigJob):
    kind, title = "port", "Checking the connection"

    def work(self) -> str:
        self.activity, rig = "Checking", load_rig(self.rig_name)
        port = rig.controller.find_port() if self.port == AUTO else self.port
        found = list(rig.controller.examine(port, rig.outputs))
        words = "\n".join(finding.message for finding in found)
        if any(finding.ok is False for finding in found):
            raise RigError("no-board", words)
        return words


class Flash(RigJob):
    kind, title = "firmware", "Putting on the firmware"

    def __init__(self, rig_name: str, port: str, board: str) -> None:
        require_own_port(port)
        super().__init__(rig_name, port)
        self._board = board

    def work(self) -> str:
        self.ask(
            f"This replaces the program on the board at {self.port}, for good. Switch off the "
            "motors' power first. Once it has begun, Stop cannot cut it short.",
            {"Replace it": None},
        )
        self.activity = "Building and uploading"
        return flash_board(self._board, self.port)


class MotorCalibration(RigJob, Guide):
    kind, title = "motors", "Calibrating"

    def __init__(self, rig_name: str, port: str, scratch: Path | None) -> None:
        super().__init__(rig_name, port)
        self._calibration = Calibration(rig_name, scratch)

    def work(self) -> str:
        try:
            self._calibration.run(self.port, self)
        except RigError as error:
            saved = [] if self.simulates else self._calibration.saved
            raise error.add_hints(f"Saved: {listed(saved)}." if saved else None)  # noqa: B904
        return _REHEARSED if self.simulates else "Every motor is calibrated, and saved."

    def began(self, joint: Joint) -> None:
        joints = [each.name for each in self._calibration.rig.joints]
        self.activity = f"Motor {joints.index(joint.name) + 1} of {len(joints)}: {joint.name}"

    def watch(self) -> None:
        self._step("Watch this motor: it is about to turn.", {"Turn it": None})

    def turned_as_asked(self, question: str) -> bool | None:
        answer = self._step(question, {"Yes": True, "No": False, "Show me again": None})
        return None if answer is None else bool(answer)

    def jog(self, aim: str, pulse_us: int) -> int | None:
        jogs = {f"{jog:+}": pulse_us + jog for jog in _JOGS_US}
        text = f"Nudge it until it is at {aim}\nThe pulse is now {pulse_us} µs."
        return self._step(text, {**jogs, _KEEP: None}, *jogs)

    def _step(self, text: str, choices: dict[str, int | None], *repeats: str) -> int | None:
        choice = self.ask(text, {name: name for name in (*choices, _BACK)}, repeats)
        if choice == _BACK:
            raise StepBack
        return choices[choice]


class _Correction(BaseModel):
    corners: list[tuple[float, float]] | None = None
    sticker: int | None = None


class CameraTeaching(CubeJob, CameraGuide):
    kind, title = "cameras", "Teaching the cameras"
    aims = True

    def __init__(self, rig_name: str, port: str, scratch: Path | None, cube: CubePart) -> None:
        self._teaching = Teaching(rig_name, scratch)
        self._pictures: list[Json] = []
        super().__init__(rig_name, self._teaching.rig, port, cube)

    def turn(self) -> str:
        self._teaching.run(self.port, (), self)
        return f"{_REHEARSED if self.simulates else 'The outlines are saved.'} {self._notice}"

    def is_aimed(self, frames: Frames) -> bool:
        self.activity, self._pictures = "Aiming", [sight_json(frame) for frame in frames]
        self.pose(
            "Aim each camera so that the cube is whole and sharp in its picture, with no glare. "
            "Fix it in place, and keep clear: the rig will then turn the cube.",
            ["It is aimed"],
        )
        if is_aimed := self.take_answer(_AIMING_SECONDS) is not None:
            self._pictures = []
        return is_aimed

    def review(self, camera: str, proposal: Proposal) -> Proposal | None:
        self.activity = camera.capitalize()
        text = "\n".join([_REVIEW, *findings(proposal)])
        corrections = [_TURN_LABELS, _ON_PICTURE]
        choices = {name: name for name in [_KEEP] * proposal.fits + corrections}
        refusals = 0
        while True:
            self._pictures = [_proposal_json(proposal, refusals)]
            if (choice := self.ask(text, choices, corrections)) == _KEEP:
                self._pictures = []
                return None
            try:
                return proposal.turned() if choice else _corrected(proposal, self.details)
            except InputError as error:
                self.notice(error.cause)
                refusals += 1

    def report(self) -> Json:
        return {**super().report(), "pictures": self._pictures}


def _proposal_json(proposal: Proposal, refusals: int) -> Json:
    outline, hidden = proposal.outline, proposal.hidden
    stickers = [
        {"number": n, "name": place_name(n, outline.view.shape), "at": at, "hidden": n in hidden}
        for n, at in outline.middles().items()
    ]
    corners = outline.corners.round(4).tolist()
    return {
        "picture": jpeg_text(draw_proposal(proposal, with_scale=False)),
        "outlines": [],
        "handles": {"corners": corners, "stickers": stickers, "refusals": refusals},
    }


def _corrected(proposal: Proposal, details: object) -> Proposal:
    with suppress(ValidationError):
        correction = _Correction.model_validate(details)
        if correction.corners:
            return proposal.with_corners(np.array(correction.corners))
        if (sticker := correction.sticker) in proposal.outline.middles() and sticker is not None:
            return proposal.with_hidden([sticker], sticker not in proposal.hidden)
    raise InputError("usage", "That is no corner or sticker of this picture.")


class FirstTurn(CubeJob):
    kind, title = "test", "A slow test turn"

    def turn(self) -> str:
        # The record of a run that stopped in a terminal is about to go, but the cube stays lost.
        value = self.cube_part.value
        before = value.but(own=value.own.but(is_lost=self.cube_part.is_lost))
        with bench_for(self.rig, self.port, (), self) as bench:
            try_a_turn(bench, self, lambda question: self.ask(question, {"Yes": True, "No": False}))
        if not self.simulates:
            self.cube_part.establish(before)
        return "The rig made a turn, and turned it back."
