"""Name, list and open serial ports."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import serial
from filelock import FileLock, Timeout
from serial.tools.list_ports import comports

from cuberig.common.errors import RigError
from cuberig.common.files import is_there, state_path
from cuberig.common.log import LOG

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
_WINDOWS_ADVICE = {
    5: _ADVICE[errno.EBUSY],
    31: "With a CH340 chip, as on most Arduino clones, the cause is a newer Windows driver: roll "
    "it back in Device Manager, or install version 3.5 or earlier. Otherwise, plug it in again.",
}
_USUAL_ADVICE = (
    "Check the cable and the name (such as COM3 or /dev/ttyACM0) and that no other program has "
    f"the port open, or use {SIMULATED} for the simulator."
)


def is_simulated(url: str) -> bool:
    return url.lower().startswith(SIMULATED)


def _device_of(url: str) -> str:
    """One name of the many: links, macOS's tty. and cu., and Windows's com3 and \\\\.\\COM3."""
    name = os.path.realpath(url) if sys.platform != "win32" and "://" not in url else url
    return name.removeprefix("\\\\.\\").replace("/dev/tty.", "/dev/cu.").casefold()


def is_another_port(url: str, other: str) -> bool:
    """Whether `url` names a device that is there now, and is not the `other`."""
    if AUTO in (url, other) or is_simulated(url) or _device_of(url) == _device_of(other):
        return False
    return is_there(Path(url)) or any(_device_of(p.device) == _device_of(url) for p in usb_ports())


@contextmanager
def port_lock(url: str) -> Iterator[None]:
    """Keep any other cuberig from opening the port, which alone would reset the board on it."""
    name = _device_of(url)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(state_path("port", name[-100:], ".lock"), timeout=0))
        except Timeout as error:
            cause = f"Another cuberig is using {url}."
            hint = "Wait for it to finish, or stop it."
            raise RigError("port-unavailable", cause, hint=hint) from error
        except (OSError, NotImplementedError) as error:
            # pyserial's own lock still refuses a second user, though only once the port is open.
            LOG.debug("no lock for %s: %s", url, error)
        yield


@contextmanager
def open_port(url: str, baud: int) -> Iterator[serial.Serial]:
    with port_lock(url), _opened(url, baud) as port:
        yield port


def _opened(url: str, baud: int) -> serial.Serial:
    try:
        return serial.serial_for_url(
            url, baudrate=baud, timeout=READ_SECONDS, write_timeout=2, exclusive=True
        )
    # Beyond its own error, pyserial raises these for a bad URL or a baud rate that a system lacks.
    except (*PORT_FAILURES, ValueError, TypeError, NotImplementedError, re.error) as error:
        number = getattr(error, "errno", None)
        reason = os.strerror(number) if number else error
        hint = _ADVICE.get(number, _USUAL_ADVICE)
        # On Windows pyserial gives the number only in its message, after text in any language.
        if windows := re.search(r", None, ([0-9]+)\)", str(error)):
            hint = _WINDOWS_ADVICE.get(int(windows[1]), hint)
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
    # With its maker's driver on macOS a CH340 has two names, and Apple's may not work.
    doubled = {p.location for p in ports if "wchusbserial" in p.device and p.location}
    ports = [p for p in ports if not (doubled and p.location in doubled) or "wch" in p.device]
    return [PortInfo(p.device, p.description, p.vid) for p in ports if p.vid]
