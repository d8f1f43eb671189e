"""Ctrl-C and its kin, and keys pressed too early."""

import json
import os
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest

from cuberig.cli.terminal.listener import Terminal
from cuberig.robot.sim.port import SimPort
from tests.support import seeded_cube

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")


@posix
def test_an_earlier_enter_does_not_open_the_grippers(monkeypatch):
    import tty

    keyboard, terminal = os.openpty()
    tty.setcbreak(terminal)
    with os.fdopen(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        # One stray Enter ends up in Python's buffer, and one waits in the terminal's.
        os.write(keyboard, b"\n\n")
        stdin.readline()
        os.write(keyboard, b"\n")
        output = Terminal(as_json=False)
        monkeypatch.setattr(output.aside, "print", lambda *_, **__: os.write(keyboard, b"no\n"))
        assert not output.confirm("Hold the cube.", needs_hands=True)
    os.close(keyboard)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_stops_the_motors_and_switches_them_off(cuberig, monkeypatch, name):
    number, sent = getattr(signal, name), []

    def traffic(_, direction, line):
        sent.extend([line] * (direction == ">"))
        if (len(sent) == 20 and direction == ">") or (name == "SIGHUP" and line == "!"):
            signal.raise_signal(number)

    monkeypatch.setattr(Terminal, "traffic", traffic)
    # The test runner may have been started with this signal ignored.
    usual = signal.default_int_handler if name == "SIGINT" else signal.SIG_DFL
    before = signal.signal(number, usual)
    try:
        run = ["run", "--rig", "six-stepper", "--port", "sim://", "--method", "layered", "--json"]
        ran = cuberig(*run, seeded_cube(1).facelets)
    finally:
        assert signal.signal(number, before) == usual
    assert (ran.status, ran.json["error"]["code"]) == (4, "stopped")
    assert "!" in sent
    assert "RELEASE" in sent[-1]


# Windows calls the console's handlers on a new thread, and ends the process when they return.
CLOSING_CONSOLE = """
import ctypes, os, signal, sys, threading
from unittest.mock import Mock
from cuberig.cli.app import execute
from cuberig.cli.terminal import keyboard
from cuberig.cli.terminal.listener import Terminal

handlers, sent = [], []

def close():
    any(handler(2) for handler in handlers)
    os._exit(99)

def traffic(_, direction, line):
    if direction == ">":
        sent.append(line)
        # In one call, since the signal may come between any two.
        os.write(2, line.encode() + os.linesep.encode())
        if len(sent) == 20:
            threading.Thread(target=close, daemon=True).start()

Terminal.traffic = traffic
ctypes.WINFUNCTYPE, ctypes.windll, signal.SIGBREAK = ctypes.CFUNCTYPE, Mock(), signal.SIGUSR1
ctypes.windll.kernel32.SetConsoleCtrlHandler = lambda handler, _: handlers.append(handler)
ctypes.windll.kernel32.GetStdHandle.return_value = 0
keyboard.sys = Mock(platform="win32", stdin=None)
keyboard._SIGNALS.append(signal.SIGBREAK)
execute(sys.argv[1:])
"""


@posix
def test_a_closing_windows_console_waits_for_the_motors_to_stop():
    """.ci/wine sends the real event, to `calibrate` and `ui` too."""
    run = ["run", "--rig", "six-stepper", "--port", "sim://?pace=1", "--method", "layered"]
    program = [sys.executable, "-c", CLOSING_CONSOLE, *run, "--json", seeded_cube(1).facelets]
    ran = subprocess.run(program, capture_output=True, text=True, timeout=120)
    assert "!" in ran.stderr.splitlines()
    assert "RELEASE" in ran.stderr.splitlines()[-1]
    assert json.loads(ran.stdout)["error"]["code"] == "stopped"


@pytest.mark.parametrize(
    "command", [["solve"], ["plan", "--rig", "cubotino"], ["run", "--rig", "cubotino", "--dry-run"]]
)
def test_ctrl_c_before_any_motor_is_reported(cuberig, monkeypatch, command):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("cuberig.cli.inputs.scrambled", interrupt)
    ran = cuberig(*command, "--scramble", "R", "--json")
    assert (ran.status, ran.json["error"]["code"]) == (130, "interrupted")
    assert "Interrupted" in cuberig(*command, "--scramble", "R").err


def test_a_closed_pipe_for_verbose_does_not_prevent_the_stop(cuberig, monkeypatch):
    sent, write = [], SimPort.write

    def broken_pipe(*_, **__):
        raise SystemExit(1)

    def note_and_write(port, data):
        sent.append(data)
        write(port, data)
        if len(sent) == 20:
            # As Rich does once Ctrl-C has ended the program that was reading.
            monkeypatch.setattr("rich.console.Console.print", broken_pipe)
            raise KeyboardInterrupt

    monkeypatch.setattr(SimPort, "write", note_and_write)
    run = ["run", "--rig", "six-stepper", "--port", "sim://", "--method", "layered", "--json", "-v"]
    ran = cuberig(*run, seeded_cube(1).facelets)
    assert (ran.status, sent[20], b"RELEASE" in sent[-1]) == (4, b"!\n", True)


def test_ctrl_c_while_a_camera_opens_is_an_interruption(cuberig, monkeypatch):
    monkeypatch.setattr("cv2.VideoCapture", Mock(side_effect=KeyboardInterrupt))
    assert cuberig("scan", "--camera", 0, "--json").json["error"]["code"] == "interrupted"
