"""Boards and systems that behave other than the simulator does."""

import pytest

from cuberig.common.errors import RigError
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.client import ProtocolClient
from cuberig.robot.controllers.firmware.protocol import Line, Status
from cuberig.robot.controllers.ports import open_port
from cuberig.robot.controllers.transport import LineTransport
from cuberig.robot.sim.board import BOOT_SECONDS

OLD_GREETING = Line(0, ("READY", "protocol=1", "firmware=1", "board=old", "pins=20")).encode()


def test_a_greeting_left_in_the_usb_chip_does_not_end_the_wait_for_the_bootloader():
    with open_port("sim://", protocol.BAUD) as port:
        port.board.output += OLD_GREETING
        assert ProtocolClient(LineTransport(port)).listen().board == "sim"
        assert port.board.now >= BOOT_SECONDS


@pytest.mark.parametrize("noise", [b"\xff\x00", OLD_GREETING[:20]])
def test_noise_from_the_reset_does_not_hide_the_greeting(noise):
    with open_port("sim://", protocol.BAUD) as port:
        port.board.output += noise
        assert ProtocolClient(LineTransport(port)).listen().board == "sim"


def test_a_board_with_no_bootloader_is_still_heard():
    with open_port("sim://", protocol.BAUD) as port:
        port.board.run_until(BOOT_SECONDS)
        port.board.output[:] = OLD_GREETING
        assert ProtocolClient(LineTransport(port)).listen().board == "old"


@pytest.mark.parametrize("reply", ["OK", "OK done=x queued=0 fault=none ms=1"])
def test_a_reply_without_its_numbers_is_an_error(reply):
    with pytest.raises(RigError, match="does not follow the protocol"):
        Status.read(Line(1, tuple(reply.split())))
