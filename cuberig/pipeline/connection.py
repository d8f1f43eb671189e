"""Open the right kind of driver for a rig, on a real port or the simulator's."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from cuberig.common.errors import InputError
from cuberig.pipeline.listener import JobListener
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.client import ProtocolClient
from cuberig.robot.controllers.firmware.controller import find_board
from cuberig.robot.controllers.firmware.driver import Driver, FirmwareDriver
from cuberig.robot.controllers.ports import AUTO, open_port
from cuberig.robot.controllers.sketch import SketchDriver
from cuberig.robot.controllers.transport import LineTransport
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.mechanisms.external import ExternalRig
from cuberig.robot.sim import protocol_sim
from cuberig.robot.sim.mechanism import SimMechanism


@contextmanager
def open_driver(
    rig: Rig, url: str, mechanism: SimMechanism | None, listener: JobListener
) -> Iterator[Driver]:
    """`mechanism` is wired to the board if the port is the simulator's."""
    sketch = rig.sketch if isinstance(rig, ExternalRig) else None
    if url == AUTO and sketch:
        raise InputError("usage", "A sketch of your own cannot be recognised. Name its port.")
    device = find_board() if url == AUTO else url
    with open_port(device, sketch.baud if sketch else protocol.BAUD) as port:
        simulated = port if isinstance(port, protocol_sim.Serial) else None
        if simulated and mechanism:
            simulated.attach(mechanism)

        def clock() -> float:
            return simulated.board.now if simulated else time.monotonic()

        transport = LineTransport(port, listener.traffic)
        if sketch:
            yield SketchDriver(transport, sketch, clock, listener)
        else:
            yield FirmwareDriver(ProtocolClient(transport), listener)
