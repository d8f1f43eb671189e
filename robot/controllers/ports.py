"""Open a serial port, real or simulated."""

import errno
import os
import re
import sys
from typing import NamedTuple

import serial
from serial.tools.list_ports import comports

from cuberig.common.errors import RigError

SIMULATED = "sim://"
# The link measures its patience in reads of this length.
READ_SECONDS = 0.1

if sys.platform == "win32":
    PORT_FAILURES: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    # SerialException is an OSError, but a port that vanishes can also raise termios.error.
    PORT_FAILURES = (OSError, termios.error)

if "cuberig.robot.sim" not in serial.protocol_handler_packages:
    serial.protocol_handler_packages.append("cuberig.robot.sim")

_ADVICE: dict[int | None, str] = {
    errno.EACCES: "On Linux, add yourself to the dialout group and log in again.",
    errno.EBUSY: "Close the program that is using it, such as the Arduino serial monitor.",
    errno.EAGAIN: "Close the program that is using it, such as another cuberig.",
}
_USUAL_ADVICE = (
    "Check the cable and the name (such as COM3 or /dev/ttyACM0) and that no other program has "
    f"the port open, or use {SIMULATED} for the simulator."
)
_SIMULATOR_ADVICE = f"Write it as {SIMULATED} or, with faults, as {SIMULATED}?unplug=30&slip=3,9."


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
        advice = _SIMULATOR_ADVICE if is_simulated(url) else _ADVICE.get(number, _USUAL_ADVICE)
        raise RigError("port-unavailable", f"Cannot open {url} ({reason}). {advice}") from error


AUTO = "auto"
# The USB vendors of Arduinos, and of the serial chips on their clones.
_VENDORS = {0x2341: "Arduino", 0x2A03: "Arduino", 0x1A86: "CH340", 0x0403: "FTDI", 0x10C4: "CP210x"}


class PortInfo(NamedTuple):
    """`maker` is None unless the port could be an Arduino's."""

    device: str
    description: str
    maker: str | None

    @property
    def is_permitted(self) -> bool:
        return sys.platform == "win32" or os.access(self.device, os.R_OK | os.W_OK)


def usb_ports() -> list[PortInfo]:
    ports = sorted(comports(), key=lambda port: port.device)
    return [PortInfo(p.device, p.description, _VENDORS.get(p.vid)) for p in ports if p.vid]
