"""A rig with its builder's own sketch, which takes one move a line."""

from math import inf

from cuberig.robot.mechanisms.external import ExternalRig
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.robot.sim.outputs import Signals
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Move
from cuberig.solver.parsing.notation import parse_moves


class SimExternal(SimMechanism):
    """Both the mechanism and its board, since nothing is known of what lies between them."""

    def __init__(self, rig: ExternalRig, cube: Cube) -> None:
        super().__init__(cube)
        self._sketch = rig.sketch
        self.now = 0.0
        self.output = bytearray()
        self.reset()

    @property
    def is_square(self) -> bool:
        return True

    def reset(self) -> None:
        self._incoming = b""
        self._move_in_hand: Move | None = None
        self._busy_until = self.now + self._sketch.boot_seconds / 2

    def receive(self, data: bytes) -> None:
        self._incoming += data
        line, end, rest = self._incoming.partition(self._sketch.line_end.encode())
        if end:
            self._incoming = rest
            try:
                [move] = parse_moves(line.decode())
            except ValueError:
                return
            if self._busy_until == inf and move.face != self._sketch.undriven_face:
                self._move_in_hand, self._busy_until = move, self.now + self._sketch.turn_seconds

    def run_until(self, when: float) -> None:
        self.now = min(when, self._busy_until)
        if self.now == self._busy_until:
            self.drive(Signals({}, {}, {}))
            move, self._move_in_hand, self._busy_until = self._move_in_hand, None, inf
            if said := self._sketch.reply_to(move) if move else self._sketch.greeting:
                self.output += f"{said}\r\n".encode()

    def _move(self, signals: Signals) -> None:
        if move := self._move_in_hand:
            self._turn(move.face, 0, move.quarters)
