import os
import sys
from types import SimpleNamespace

import pytest
import serial

from cuberig.robot.controllers import ports
from cuberig.robot.controllers.firmware import flashing
from tests.support import refused


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_port_in_use_is_refused_under_any_name_without_being_opened(tmp_path, monkeypatch):
    master, slave = os.openpty()
    device, link = os.ttyname(slave), tmp_path / "by-id"
    link.symlink_to(device)
    opened, for_url = [], serial.serial_for_url
    monkeypatch.setattr(
        serial, "serial_for_url", lambda url, **rest: opened.append(url) or for_url(url, **rest)
    )
    with ports.open_port(device, 9600):
        with refused("port-unavailable", "Another cuberig"), ports.open_port(str(link), 9600):
            pass
        with refused("port-unavailable", "Another cuberig"):
            flashing.flash(flashing.BOARDS["uno"], device)
    assert opened == [device]
    with ports.open_port(str(link), 9600) as again:
        assert again.is_open
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize(("number", "says"), [(31, "CH340"), (5, "Close the program")])
def test_windows_errors_are_known_by_number_in_any_language(monkeypatch, number, says):
    def fail(*_, **__):
        original = f"PermissionError(13, 'Uno de los dispositivos no funciona.', None, {number})"
        raise serial.SerialException(f"Cannot configure port. Original message: {original}")

    monkeypatch.setattr(serial, "serial_for_url", fail)
    with refused("port-unavailable", says), ports.open_port("COM5", 9600):
        pass


def test_a_ch340_with_two_names_on_macos_is_one_port(monkeypatch):
    listed = [
        ("cu.usbserial-1410", 0x1A86, "20-1"),
        ("cu.wchusbserial1410", 0x1A86, "20-1"),
        ("cu.usbserial-1420", 0x1A86, "20-2"),
        ("cu.usbmodem01", 0x1FFB, "20-3"),
        ("cu.usbmodem03", 0x1FFB, "20-3"),
    ]
    found = [SimpleNamespace(device=d, description="", vid=v, location=at) for d, v, at in listed]
    monkeypatch.setattr(ports, "comports", lambda: found)
    assert {port.device for port in ports.usb_ports()} == {name for name, *_ in listed[1:]}
