"""The `sim://` port. pyserial finds this module by its name, and the class by its own."""

import time
from math import inf
from random import Random
from typing import TYPE_CHECKING

from serial import PortNotOpenError, SerialBase, SerialException

from cuberig.robot.sim.board import Board
from cuberig.robot.sim.external import SimExternal
from cuberig.robot.sim.faults import Faults, NoisyChannel
from cuberig.robot.sim.mechanism import SimMechanism

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Stands in for a wait with no end.
_LONG_SECONDS = 3600.0
# A paced clock makes up for sleeps that overran, but not for time in which nobody read.
_MOST_CATCHING_UP_SECONDS = 0.05


class Serial(SerialBase):
    """A port with a board on its far end. The board has no motors until `attach` wires some.

    Its clock runs only while the host reads, so no run has to be waited for, unless the URL gives
    a `pace`.
    """

    board: Board | SimExternal

    def open(self) -> None:
        address, _, query = (self.port or "").partition("?")
        if address.lower() != "sim://":
            raise SerialException("the simulator's port is sim:// with nothing after it")
        self._faults = Faults.from_query(query)
        random = Random(self._faults.seed)
        self._to_board, self._to_host = (
            NoisyChannel(self._faults, random),
            NoisyChannel(self._faults, random),
        )
        self._received = bytearray()
        self.board = Board(lambda signals: None)
        self._due = time.monotonic()
        self.is_open = True

    def attach(self, mechanism: SimMechanism) -> None:
        mechanism.slips, mechanism.jams = self._faults.slip, self._faults.jam
        self.board = mechanism if isinstance(mechanism, SimExternal) else Board(mechanism.drive)

    def close(self) -> None:
        if self.is_open:
            # The board outlives its host, and finishes what it may.
            self._run(self.board.now + _LONG_SECONDS, inf)
            self.is_open = False

    def _reconfigure_port(self) -> None:
        """pyserial calls this when a setting changes; here they are read as they are needed."""

    @property
    def in_waiting(self) -> int:
        self._check_connected()
        return len(self._received)

    def reset_input_buffer(self) -> None:
        self._check_connected()
        self._received.clear()

    def read(self, size: int = 1) -> bytes:
        self._check_connected()
        began = self.board.now
        self._run(began + (_LONG_SECONDS if self.timeout is None else self.timeout), size)
        self._keep_pace(self.board.now - began)
        data, self._received = bytes(self._received[:size]), self._received[size:]
        return data

    def write(self, data: "ReadableBuffer", /) -> int:
        self._check_connected()
        self._to_board.send(bytes(data), self.board.now, self.baudrate)
        return len(bytes(data))

    def _check_connected(self) -> None:
        if not self.is_open:
            raise PortNotOpenError
        if self.board.now >= self._faults.unplug:
            raise SerialException("the device was unplugged")

    def _keep_pace(self, seconds: float) -> None:
        now = time.monotonic()
        self._due = max(self._due, now - _MOST_CATCHING_UP_SECONDS) + seconds / self._faults.pace
        if self._due > now:
            time.sleep(self._due - now)

    def _run(self, deadline: float, bytes_wanted: float) -> None:
        board = self.board
        while len(self._received) < bytes_wanted and board.now < deadline:
            arrival = min(self._to_board.next_arrival, self._to_host.next_arrival)
            board.run_until(min(deadline, arrival, self._faults.reset))
            if board.now >= self._faults.reset:
                self._faults = self._faults._replace(reset=inf)
                board.reset()
            commands, replies = self._to_board.arrived(board.now), self._to_host.arrived(board.now)
            if board.now < self._faults.unplug:
                board.receive(commands)
                self._received += replies
            if board.output:
                self._to_host.send(bytes(board.output), board.now, self.baudrate)
                board.output.clear()
