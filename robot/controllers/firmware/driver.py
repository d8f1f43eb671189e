"""Feed a rig its actions, and give a true account if it stops."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import HaltedError, InputError, RigError
from cuberig.robot.config.joints import Joint
from cuberig.robot.config.schema import milliseconds
from cuberig.robot.controllers.base import Control, sit_out_pause
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.client import REPLY_SECONDS, ProtocolClient
from cuberig.robot.controllers.firmware.protocol import Status
from cuberig.robot.mechanisms.base import Action

# The board halts after this long without a line: three of the host's longest waits.
_SILENCE_MS = 3 * (protocol.LONGEST_WAIT_MS + milliseconds(REPLY_SECONDS))
_POLL_SECONDS = 0.1

# Told how many actions are done, and how many may have been started, before either is acted on.
OnProgress = Callable[[int, int], None]


class Driver(Protocol):
    def start(self, parts: Sequence[Joint]) -> None:
        """Make the board ready to move. Nothing moves yet."""

    def perform(self, actions: Sequence[Action], on_progress: OnProgress) -> float:
        """Returns the seconds taken, less pauses, or halts the rig and raises `HaltedError`."""

    def release(self) -> None:
        """Switch the motors off, even after a failure, if the board can be reached."""


class FirmwareDriver:
    """For boards that run cuberig's firmware."""

    def __init__(self, client: ProtocolClient, control: Control) -> None:
        self._client = client
        self._control = control
        self._pausing = False

    def start(self, parts: Sequence[Joint]) -> None:
        client = self._client
        client.listen()
        identity = client.greet()
        pin_count = protocol.read_count(identity.pins)
        for part in parts:
            for key, pin in part.pins.items():
                if pin >= pin_count:
                    raise InputError(
                        "bad-rig-file",
                        f"{part.table}.{key} is pin {pin}, but this board ({identity.board}) has "
                        f"pins up to {pin_count - 1}. Correct the rig file.",
                    )
        self._control.cancel.check()
        client.command("CLEAR")
        for part in parts:
            client.command(*protocol.setup_words(part.channel, part.actuator))
        client.command("ARM", str(_SILENCE_MS))

    def release(self) -> None:
        # A second Ctrl-C is no reason to leave the drivers on.
        for _ in range(2):
            with suppress(*INTERRUPTIONS):
                with suppress(RigError):
                    self._client.greet()
                    self._client.command("RELEASE")
                return

    def perform(self, actions: Sequence[Action], on_progress: OnProgress) -> float:
        first = status = None
        done = sent = paused_ms = 0
        try:
            first = status = self._wait(0)
            while done < len(actions) or self._pausing:
                self._poll_control()
                if self._pausing:
                    status = self._come_to_rest(status)
                    done = sent = status.done - first.done
                    on_progress(done, sent)
                    rested_at, status = status.ms, self._sit_out_pause()
                    paused_ms += status.ms - rested_at
                elif status.fault != protocol.NO_FAULT and not status.queued:
                    raise _halted(status)
                elif sent < min(len(actions), done + protocol.QUEUE_LENGTH):
                    # Counted first: if the reply is lost, the action may still be made.
                    sent += 1
                    on_progress(done, sent)
                    words = protocol.move_words(actions[sent - 1].segments)
                    self._client.command(*words, poll=self._control.cancel.check)
                else:
                    status = self._wait(status.done + 1)
                    done = status.done - first.done
                    on_progress(done, sent)
        except BaseException as error:
            interrupted = not isinstance(error, Exception)
            last = self._halt(actions[done:sent], at_once=interrupted)
            # A board that has restarted counts from nothing again, so its count says nothing.
            if last and first and status and last.done >= max(status.done, 1):
                done = last.done - first.done
                sent = min(sent, done + (last.queued > 0 or last.fault == protocol.STOPPED))
            if isinstance(error, RigError):
                raise HaltedError(error, done, sent) from error
            if interrupted:
                said = "Stopped." if last else "The board did not confirm the stop: cut the power."
                raise HaltedError(RigError("stopped", said), done, sent) from error
            raise
        return (status.ms - first.ms - paused_ms) % 2**32 / 1000

    def _wait(self, done: int) -> Status:
        longest = protocol.LONGEST_WAIT_MS
        words = ("WAIT", str(done), str(longest))
        return Status.read(self._client.command(*words, wait_ms=longest, poll=self._poll_control))

    def _poll_control(self) -> None:
        self._control.cancel.check()
        if not self._pausing and self._control.should_pause():
            self._pausing = True
            self._client.ask_for_pause()

    def _come_to_rest(self, status: Status) -> Status:
        """The board finishes the action in hand, and drops the next."""
        while (status := self._wait(status.done + 1)).queued:
            if status.fault == protocol.NO_FAULT:
                self._client.ask_for_pause()
        if status.fault == protocol.STOPPED:
            raise _halted(status)
        return status

    def _sit_out_pause(self) -> Status:
        sit_out_pause(self._control, lambda: self._wait(0))
        self._client.command("CLEAR")
        self._pausing = False
        return self._wait(0)

    def _halt(self, under_way: Sequence[Action], at_once: bool) -> Status | None:
        """The board's status once it is at rest, or the last that it gave."""
        last = None
        with suppress(RigError):
            try:
                last = self._client.halt(protocol.STOP if at_once else protocol.PAUSE)
                longest = max((action.seconds for action in under_way), default=0) + 1
                for _ in range(round(longest / _POLL_SECONDS)):
                    if not last or not last.queued:
                        break
                    self._client.idle(_POLL_SECONDS)
                    last = self._client.status()
            except INTERRUPTIONS:
                last = self._client.halt(protocol.STOP)
        return last


def _halted(status: Status) -> RigError:
    cause = "Noise or a gap on the line can cause this."
    return RigError("halted", f"The board halted ({status.fault}). {cause}")
