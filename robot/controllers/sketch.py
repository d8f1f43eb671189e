"""Drive a builder's own sketch: one move a line, then wait for its reply."""

from collections.abc import Callable, Sequence

from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import HaltedError, RigError
from cuberig.robot.config.joints import Joint
from cuberig.robot.controllers.base import Control, sit_out_pause
from cuberig.robot.controllers.firmware.driver import OnProgress
from cuberig.robot.controllers.transport import LineTransport, restarted
from cuberig.robot.mechanisms.base import Action
from cuberig.robot.mechanisms.external import Sketch
from cuberig.solver.model.moves import Move


class SketchDriver:
    """Such a sketch cannot tell a repeat from a new move, so nothing is ever sent twice."""

    def __init__(
        self, transport: LineTransport, sketch: Sketch, clock: Callable[[], float], control: Control
    ) -> None:
        self._transport = transport
        self._sketch = sketch
        self._clock = clock
        self._control = control

    def start(self, parts: Sequence[Joint]) -> None:
        greeting = self._sketch.greeting
        # A reset can leave noise in front of the greeting.
        heard = self._transport.greeting(
            self._sketch.boot_seconds, lambda line: greeting and _text(line).endswith(greeting)
        )
        if greeting and not heard:
            raise RigError(
                "no-greeting",
                f"{self._transport.name} did not say {greeting!r}. Check the port, and "
                "sketch.baud, sketch.greeting and sketch.boot_seconds in the rig file.",
            )

    def release(self) -> None:
        """The sketch looks after its own motors."""

    def perform(self, actions: Sequence[Action], on_progress: OnProgress) -> float:
        began, done, started = self._clock(), 0, 0
        try:
            for action in actions:
                if self._control.should_pause():
                    rested_at = self._clock()
                    sit_out_pause(self._control, self._drain)
                    began += self._clock() - rested_at
                self._control.cancel.check()
                started += 1
                on_progress(done, started)
                for move in action.moves:
                    self._make(move)
                if not action.moves:
                    self._hears(None, action.seconds)
                done += 1
                on_progress(done, started)
        except INTERRUPTIONS as interrupt:
            message = "Stopped." + " The sketch will finish the move that it has." * (
                started > done
            )
            raise HaltedError(RigError("stopped", message), done, started) from interrupt
        except RigError as error:
            raise HaltedError(error, done, started) from error
        return round(self._clock() - began, 3)

    def _make(self, move: Move) -> None:
        sketch = self._sketch
        self._drain()
        self._transport.write(f"{move}{sketch.line_end}".encode())
        if not self._hears(sketch.reply_to(move), sketch.timeout_seconds):
            raise RigError(
                "no-reply",
                f"The sketch did not answer {move} with {sketch.reply_to(move)!r} within "
                f"{sketch.timeout_seconds:g} s. Check sketch.reply in the rig file.",
            )

    def _drain(self) -> None:
        """Nothing said before a move is sent can be the reply to it."""
        if any(_text(line) == self._sketch.greeting for line in self._transport.drain()):
            raise restarted()

    def _hears(self, reply: str | None, seconds: float) -> bool:
        for text in map(_text, self._transport.lines(seconds, self._control.cancel.check)):
            if text == reply:
                return True
            if text == self._sketch.greeting:
                raise restarted()
        return False


def _text(line: bytes) -> str:
    return line.decode(errors="replace").strip()
