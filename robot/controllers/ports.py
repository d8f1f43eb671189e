"""Name, list and open serial ports."""

import errno
import os
import re
import sys
from typing import NamedTuple

import serial
from serial.tools.list_ports import comports

from cuberig.common.errors import RigError

SIMULATED, AUTO = "sim://", "auto"
# A transport measures its waits in reads of this length.
READ_SECONDS = 0.1

if sys.platform == "win32":
    PORT_FAILURES: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    # SerialException is an OSError, but a port that vanishes can also raise termios.error.
    PORT_FAILURES = (OSError, termios.error)

_ADVICE: dict[int | None, str] = {
    errno.EACCES: "On Linux, add yourself to the dialout group and log in again.",
    errno.EBUSY: "Close the program that is using it, such as the Arduino serial monitor.",
    errno.EAGAIN: "Close the program that is using it, such as another cuberig.",
}
_USUAL_ADVICE = (
    "Check the cable and the name (such as COM3 or /dev/ttyACM0) and that no other program has "
    f"the port open, or use {SIMULATED} for the simulator."
)


def is_simulated(url: str) -> bool:
    return url.lower().startswith(SIMULATED)


def open_port(url: str, baud: int) -> serial.Serial:
    try:
        return serial.serial_for_url(
            url, baudrate=baud, timeout=READ_SECONDS, write_timeout=2, exclusive=True
        )
    # Beyond its own error, pyserial raises these for a bad URL or a baud rate that a system lacks.
    except (*PORT_FAILURES, ValueError, TypeError, NotImplementedError, re.error) as error:
        # On Windows pyserial gives no number, and the cause is only in its message.
        number = getattr(error, "errno", None)
        reason = os.strerror(number) if number else error
        hint = _ADVICE.get(number, _USUAL_ADVICE)
        raise RigError("port-unavailable", f"Cannot open {url} ({reason}).", hint=hint) from error


# The USB vendors of Arduinos, and of the serial chips on their clones.
ARDUINO_VENDORS = {
    0x2341: "Arduino",
    0x2A03: "Arduino",
    0x1A86: "CH340",
    0x0403: "FTDI",
    0x10C4: "CP210x",
}


class PortInfo(NamedTuple):
    device: str
    description: str
    vendor: int

    @property
    def is_permitted(self) -> bool:
        return sys.platform == "win32" or os.access(self.device, os.R_OK | os.W_OK)


def usb_ports() -> list[PortInfo]:
    ports = sorted(comports(), key=lambda port: port.device)
    return [PortInfo(p.device, p.description, p.vid) for p in ports if p.vid]
