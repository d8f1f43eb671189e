"""Each stand-in keeps a camera's controls, and answers as that backend of OpenCV does."""

import cv2
import numpy as np
import pytest

from cuberig.pipeline.bench import real_bench
from cuberig.pipeline.listener import JobListener
from cuberig.vision.sources.camera_controls import Control
from cuberig.vision.sources.video import VideoSource
from tests.support import edited_rig

# ruff: noqa: RUF012
EXPOSURE, BALANCE = Control


class Webcam:
    backend = "AVFOUNDATION"
    controls = {}

    def __init__(self):
        self.values = {EXPOSURE: 0, BALANCE: 4000}
        self.automatic = set(Control)

    def isOpened(self):  # noqa: N802
        return True

    def getBackendName(self):  # noqa: N802
        return self.backend

    def read(self):
        return True, np.zeros((4, 4, 3), np.uint8)

    def release(self):
        pass

    def get(self, key):
        return self.values.get(self.controls.get(key), -1)

    def set(self, key, value):
        return False

    def switch(self, control, is_automatic):
        (self.automatic.add if is_automatic else self.automatic.discard)(control)
        return True


class V4L2(Webcam):
    """A value is refused while its control is automatic, and clamped without a word."""

    backend = "V4L2"
    controls = {cv2.CAP_PROP_EXPOSURE: EXPOSURE, cv2.CAP_PROP_WB_TEMPERATURE: BALANCE}
    # Each control, with its modes for manual and for automatic.
    modes = {cv2.CAP_PROP_AUTO_EXPOSURE: (EXPOSURE, 1, 3), cv2.CAP_PROP_AUTO_WB: (BALANCE, 0, 1)}

    def get(self, key):
        if key not in self.modes:
            return super().get(key)
        control, manual, automatic = self.modes[key]
        return automatic if control in self.automatic else manual

    def set(self, key, value):
        if key in self.modes:
            control, manual, automatic = self.modes[key]
            return value in (manual, automatic) and self.switch(control, value == automatic)
        if key not in self.controls or self.controls[key] in self.automatic:
            return False
        self.values[self.controls[key]] = min(max(value, 1), 6500)
        return True


class DirectShow(Webcam):
    backend = "DSHOW"
    controls = {cv2.CAP_PROP_EXPOSURE: EXPOSURE, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U: BALANCE}

    def set(self, key, value):
        if key == cv2.CAP_PROP_AUTO_EXPOSURE:
            return self.switch(EXPOSURE, value == 1)
        if key not in self.controls:
            return False
        self.values[self.controls[key]] = value
        return self.switch(self.controls[key], False)


class MediaFoundation(DirectShow):
    backend = "MSMF"
    controls = {cv2.CAP_PROP_EXPOSURE: EXPOSURE, cv2.CAP_PROP_TEMPERATURE: BALANCE}

    def get(self, key):
        """It gives a control's default, whatever has been set."""
        return Webcam().values.get(self.controls.get(key), 0)


@pytest.fixture
def plug_in(monkeypatch):
    def plug(camera):
        monkeypatch.setattr("cv2.VideoCapture", lambda *_: camera)
        return camera

    return plug


@pytest.mark.parametrize(
    ("kind", "exposure", "restored"),
    [
        (V4L2, 150, {EXPOSURE, BALANCE}),
        (DirectShow, -6, {EXPOSURE}),
        (MediaFoundation, -6, {EXPOSURE}),
    ],
)
def test_controls_are_locked_while_the_camera_is_open(plug_in, kind, exposure, restored):
    camera, locks = plug_in(kind()), {EXPOSURE: exposure, BALANCE: 4600}
    with VideoSource("0", locks=locks) as source:
        assert (camera.values, camera.automatic, source.ignored) == (locks, set(), [])
    assert camera.automatic == restored


def test_a_control_with_no_lock_is_left_alone(plug_in):
    camera = plug_in(V4L2())
    with VideoSource("0", locks={BALANCE: 4600}):
        assert camera.automatic == {EXPOSURE}


@pytest.mark.parametrize(
    ("kind", "ignored"), [(V4L2, "exposure"), (Webcam, "exposure and white_balance")]
)
def test_the_owner_is_told_of_a_lock_that_the_camera_did_not_take(plug_in, kind, ignored):
    rig = edited_rig("cubotino", ("[camera]", "[camera]\nexposure = -6\nwhite_balance = 4600"))
    owner, notices = JobListener(), []
    owner.notice = notices.append
    plug_in(kind())
    with real_bench(rig, "COM7", ["0"], owner):
        [notice] = notices
    assert f"did not take the {ignored} in" in notice
