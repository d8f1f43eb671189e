import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from cuberig.robot.controllers.firmware import flashing
from tests.firmware.emulator import Emulator


@pytest.fixture(scope="session")
def tools():
    missing = [
        t for t in ("arduino-builder", "avrdude", "g++", "pkg-config") if not shutil.which(t)
    ]
    if not missing and subprocess.run(["pkg-config", "--exists", "simavr"]).returncode:
        missing = ["libsimavr-dev"]
    if missing:
        reason = f"needs {', '.join(missing)}; `scripts/start.py test` installs them on Debian"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def images(tools, tmp_path_factory):
    return {
        name: flashing.build(flashing.BOARDS[name], tmp_path_factory.mktemp(name))
        for name in ("uno", "mega")
    }


@pytest.fixture(scope="session")
def emulator_program(tools, tmp_path_factory):
    program = tmp_path_factory.mktemp("emulator") / "emulator"
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "simavr"], text=True)
    source = Path(__file__).with_name("emulator.c")
    subprocess.run(["gcc", "-O2", source, "-o", program, *flags.split(), "-lutil"], check=True)
    return program


@pytest.fixture
def emulate(emulator_program, images, tmp_path):
    """Start a board. It runs the firmware unless given another image."""
    with ExitStack() as stack:

        def start(board, image=None, speed_limit=1):
            image = image or images[board].hex_file
            return stack.enter_context(
                Emulator(emulator_program, board, image, tmp_path, speed_limit)
            )

        yield start
