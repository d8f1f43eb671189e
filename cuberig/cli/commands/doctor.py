"""`cuberig doctor`."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.hints import FLAGS
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.output import ExitStatus
from cuberig.common.errors import CuberigError, RigError
from cuberig.common.files import is_there
from cuberig.solver.registry import FAST, load_solver


class Finding(NamedTuple):
    """`ok` is None for something that is absent, and that not everybody needs."""

    topic: str
    ok: bool | None
    message: str


@command()
def doctor(terminal: Terminal, port: options.OptionalPort = None) -> None:
    """Check ports, cameras, permissions, firmware and the solver.

    Ports are opened only if you give --port, because opening one resets the board on it.

    Example: cuberig doctor --port auto
    """
    findings = [*_ports(), _firmware(port), *_cameras(), _toolchain(), _solver()]
    terminal.record(findings=[finding._asdict() for finding in findings])
    for topic, ok, message in findings:
        mark, style = {True: ("ok", ""), None: ("--", ""), False: ("!!", "red")}[ok]
        terminal.say(f"{mark} {topic:<9} {message}", style=style)
    if any(finding.ok is False for finding in findings):
        terminal.status = ExitStatus.RIG_FAULT


def _ports() -> Iterator[Finding]:
    from cuberig.robot.controllers.ports import ARDUINO_VENDORS, usb_ports

    ports = usb_ports()
    for port in ports:
        name = f"{port.device} ({port.description})"
        if not (maker := ARDUINO_VENDORS.get(port.vendor)):
            yield Finding("port", None, f"{name} does not look like an Arduino.")
        elif port.is_permitted:
            yield Finding("port", True, f"{name} could be an Arduino: {maker}.")
        else:
            yield Finding("port", False, f"{name} may not be opened. {_join_group(port.device)}")
    if not any(port.vendor in ARDUINO_VENDORS for port in ports):
        advice = "Plug the board in, with a cable that carries data."
        if shutil.which("brltty"):
            advice += " brltty is installed, and can take over a CH340 clone's port."
        yield Finding("port", None, f"No Arduino was found. {advice}")


def _join_group(device: str) -> str:
    try:
        group = Path(device).group()
    except (OSError, KeyError, NotImplementedError):
        group = "dialout"
    return f"Run `sudo usermod -aG {group} $USER`, then log in again."


def _firmware(port: str | None) -> Finding:
    from cuberig.robot.controllers.firmware import protocol
    from cuberig.robot.controllers.firmware.controller import FirmwareController
    from cuberig.robot.controllers.ports import AUTO

    if port is None:
        return Finding("firmware", None, "Not checked. Add --port auto, or name the port.")
    try:
        device = FirmwareController().find_port() if port == AUTO else port
        identity = FirmwareController().probe(device, ask=True)
    except RigError as error:
        return Finding("firmware", False, error.worded(FLAGS))
    flash = protocol.REFLASH
    if identity is None:
        return Finding("firmware", False, f"No cuberig board answered on {device}. {flash}")
    found = f"{device} ({identity.board}) runs firmware {identity.firmware}."
    if (identity.protocol, identity.firmware) == (str(protocol.VERSION), str(protocol.FIRMWARE)):
        return Finding("firmware", True, found)
    usable = None if identity.protocol == str(protocol.VERSION) else False
    return Finding(
        "firmware", usable, f"{found} This cuberig has firmware {protocol.FIRMWARE}. {flash}"
    )


def _cameras() -> Iterator[Finding]:
    try:
        from cuberig.vision.sources.video import working_cameras
    except ImportError as error:
        yield Finding("camera", False, f"OpenCV cannot be loaded ({error}). Install cuberig again.")
        return
    sizes = working_cameras()
    for number, (width, height) in sizes.items():
        yield Finding("camera", True, f"Camera {number} gives {width}x{height} pictures.")
    locked = [path for path in sorted(Path("/dev").glob("video*")) if not os.access(path, os.R_OK)]
    if locked:
        yield Finding(
            "camera", False, f"{locked[0]} may not be opened. {_join_group(str(locked[0]))}"
        )
    elif not sizes:
        on_mac = sys.platform == "darwin"
        advice = "Let the terminal use the camera, in System Settings. " if on_mac else ""
        yield Finding("camera", None, f"No camera gives pictures. {advice}Photos work without one.")


def _toolchain() -> Finding:
    from cuberig.robot.controllers.firmware.flashing import INSTALL_ADVICE, find_toolchain

    if toolchain := find_toolchain():
        return Finding("toolchain", True, f"`cuberig firmware flash` will use {toolchain}.")
    return Finding("toolchain", None, f"No Arduino tools were found. {INSTALL_ADVICE}")


def _solver() -> Finding:
    try:
        load_solver(FAST)
    except CuberigError as error:
        return Finding("solver", None, error.message)
    from cuberig.solver.twophase.table_cache import tables_path

    if is_there(tables_path()):
        return Finding("solver", True, f"The fast solver's tables are in {tables_path().parent}.")
    return Finding("solver", None, "The fast solver builds its tables on first use.")
