"""Find the port that a cuberig board is on."""

from cuberig.common.errors import RigError
from cuberig.common.words import listed
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.client import ProtocolClient
from cuberig.robot.controllers.firmware.protocol import Identity
from cuberig.robot.controllers.ports import open_port, usb_ports
from cuberig.robot.controllers.transport import LineTransport


def listen_for_banner(device: str) -> Identity | None:
    """Open a port, which resets an Arduino, and listen for the greeting. Nothing is sent."""
    with open_port(device, protocol.BAUD) as port:
        return ProtocolClient(LineTransport(port)).listen()


def find_board() -> str:
    """The one port on which a cuberig board greets. Other makers' ports are not even opened."""
    found, failures = [], []
    for port in usb_ports():
        try:
            if port.maker and listen_for_banner(port.device):
                found.append(port.device)
        except RigError as error:
            failures.append(f" {error.message}")
    if len(found) > 1:
        raise RigError(
            "many-boards", f"There are boards on {listed(found)}. Choose one with --port."
        )
    if not found:
        advice = "Run `cuberig doctor`, or name the port with --port."
        raise RigError(
            "no-board", f"No cuberig board greeted on any USB port. {advice}{''.join(failures)}"
        )
    return found[0]
