"""Lock a webcam's exposure and white balance, which each of OpenCV's backends does its own way."""

from collections.abc import Mapping
from enum import StrEnum
from math import isclose
from typing import NamedTuple

import cv2


class Control(StrEnum):
    """Values are the driver's: kelvin, and an exposure in 0.1 ms on Linux or log2 s on Windows."""

    EXPOSURE = "exposure"
    WHITE_BALANCE = "white_balance"


class _Properties(NamedTuple):
    """The one that takes the value, and any whose value `manual` must come first."""

    value: int
    mode: int | None = None
    manual: int = 0


# On Windows, setting a value switches its automatic control off. AVFoundation has neither.
_BACKENDS = {
    "V4L2": {
        Control.EXPOSURE: _Properties(cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE, 1),
        Control.WHITE_BALANCE: _Properties(cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_AUTO_WB, 0),
    },
    "MSMF": {
        Control.EXPOSURE: _Properties(cv2.CAP_PROP_EXPOSURE),
        Control.WHITE_BALANCE: _Properties(cv2.CAP_PROP_TEMPERATURE),
    },
    "DSHOW": {
        Control.EXPOSURE: _Properties(cv2.CAP_PROP_EXPOSURE),
        Control.WHITE_BALANCE: _Properties(cv2.CAP_PROP_WHITE_BALANCE_BLUE_U),
    },
}
# Drivers round a value to their own steps.
_TOLERANCE = 0.05


class Locks:
    """The values `wanted` of one camera. `ignored` has those that it has not been seen to take."""

    def __init__(self, wanted: Mapping[Control, float]) -> None:
        self._wanted = wanted
        self._modes: dict[int, float] = {}
        self.ignored = list(wanted)

    def apply(self, capture: cv2.VideoCapture) -> None:
        self.ignored = [c for c, value in self._wanted.items() if not self._set(capture, c, value)]

    def undo(self, capture: cv2.VideoCapture) -> None:
        """A driver keeps its modes for the next program that opens the camera."""
        while self._modes:
            capture.set(*self._modes.popitem())

    def _set(self, capture: cv2.VideoCapture, control: Control, value: float) -> bool:
        if not (properties := _BACKENDS.get(capture.getBackendName(), {}).get(control)):
            return False
        if properties.mode is not None:
            before = capture.get(properties.mode)
            if not capture.set(properties.mode, properties.manual):
                return False
            self._modes[properties.mode] = before
        # A driver may clamp a value and still report success.
        return capture.set(properties.value, value) and isclose(
            capture.get(properties.value), value, rel_tol=_TOLERANCE
        )
