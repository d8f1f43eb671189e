"""Open the right kind of driver for a rig, on a real port or the simulator's."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from cuberig.common.errors import InputError
from cuberig.pipeline.listener import Watcher
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.client import Link
from cuberig.robot.controllers.firmware.controller import find_board
from cuberig.robot.controllers.firmware.driver import Driver, FirmwareDriver
from cuberig.robot.controllers.ports import AUTO, open_port
from cuberig.robot.controllers.sketch import PlainDriver
from cuberig.robot.controllers.transport import Wire
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.mechanisms.external import PlainRig
from cuberig.robot.sim import protocol_sim
from cuberig.robot.sim.mechanism import Machine


@contextmanager
def open_driver(rig: Rig, url: str, machine: Machine | None, watcher: Watcher) -> Iterator[Driver]:
    """`machine` is wired to the board if the port is the simulator's."""
    sketch = rig.sketch if isinstance(rig, PlainRig) else None
    if url == AUTO and sketch:
        raise InputError("usage", "A sketch of your own cannot be recognised. Name its port.")
    device = find_board() if url == AUTO else url
    with open_port(device, sketch.baud if sketch else protocol.BAUD) as port:
        simulated = port if isinstance(port, protocol_sim.Serial) else None
        if simulated and machine:
            simulated.attach(machine)

        def clock() -> float:
            return simulated.board.now if simulated else time.monotonic()

        wire = Wire(port, watcher.traffic)
        if sketch:
            yield PlainDriver(wire, sketch, clock, watcher)
        else:
            yield FirmwareDriver(Link(wire), watcher)
