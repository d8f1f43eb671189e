"""The one job that may hold the rig. Every open page sees it, and any of them can stop it."""

import secrets
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from threading import Condition, Lock, Thread
from typing import NamedTuple, TypeVar

from cuberig.common.cancel import CancelToken
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.robot.controllers.ports import is_simulated
from cuberig.web.calls import Json, RefusalError, error_json

# A job that no page has asked about for this long is stopped, which frees the port and motors.
ABANDONED_SECONDS = 600.0
_MOST_LOG_LINES = 1000
_POLL_SECONDS = 0.1

T = TypeVar("T")


class Question(NamedTuple):
    """An answer must quote `id`, so that a late or repeated click cannot answer the next one."""

    id: str
    text: str
    choices: tuple[str, ...]
    needs_hands: bool


class Seen(NamedTuple):
    """How many of a job's log lines and actions a page has had already."""

    lines: int = 0
    actions: int = 0


class RigJob(JobListener, ABC):
    """`work` runs on a thread of its own, and pages call the rest from theirs."""

    kind = ""

    def __init__(self, rig_name: str, port: str) -> None:
        super().__init__(CancelToken(lambda: self.unwatched_seconds > ABANDONED_SECONDS))
        self.id = secrets.token_hex(8)
        self.rig_name = rig_name
        self.port = port
        self._changed = Condition()
        self._watched_at = time.monotonic()
        self._activity = "Starting"
        self._log: deque[str] = deque(maxlen=_MOST_LOG_LINES)
        self._logged = 0
        self._notice = ""
        self._question: Question | None = None
        self._answer = ""
        self.outcome: Json | None = None

    @abstractmethod
    def work(self) -> str:
        """Do the job, and say how it went."""

    def run(self) -> None:
        try:
            self.outcome = {"message": self.work()}
        except Exception as error:
            self.outcome = error_json(error)

    @property
    def unwatched_seconds(self) -> float:
        return time.monotonic() - self._watched_at

    def stop(self) -> None:
        self.cancel.cancel()

    def entered(self, phase: Phase) -> None:
        self._activity = phase.capitalize()

    def notice(self, text: str) -> None:
        self._notice = text

    def traffic(self, direction: str, line: str) -> None:
        with self._changed:
            self._log.append(f"{direction} {line}")
            self._logged += 1

    def simulated(self, request: str) -> None:
        self.traffic("#", request)

    def confirm(self, request: str, needs_hands: bool) -> bool:
        # Every request has someone's hands near the rig, whether or not the cube depends on them.
        return self.ask(request, {"Done, go on": True}, needs_hands=True)

    def ask(self, text: str, choices: Mapping[str, T], needs_hands: bool = False) -> T:
        """Wait for a person to choose. Nothing is ever assumed: only a stop ends the wait."""
        with self._changed:
            self._question = Question(secrets.token_hex(8), text, tuple(choices), needs_hands)
            while self._question and not self.cancel.is_cancelled:
                self._changed.wait(_POLL_SECONDS)
            self._question = None
        self.cancel.check()
        return choices[self._answer]

    def answer(self, question: str, choice: str) -> None:
        with self._changed:
            asked = self._question
            if not asked or asked.id != question or choice not in asked.choices:
                hint = "Read the one that is shown now."
                raise RefusalError(409, "stale-question", "That question is over.", hint)
            self._answer, self._question, self._notice = choice, None, ""
            self._changed.notify_all()

    def report(self, seen: Seen) -> Json:
        """Asking for it is how a page shows that it is still there."""
        with self._changed:
            self._watched_at = time.monotonic()
            unseen = max(0, len(self._log) - (self._logged - seen.lines))
            return {
                "id": self.id,
                "kind": self.kind,
                "rig": self.rig_name,
                "port": self.port,
                "simulated": is_simulated(self.port),
                "activity": "Stopping" if self.cancel.is_cancelled else self._activity,
                "notice": self._notice,
                "question": self._question._asdict() if self._question else None,
                "log": list(self._log)[unseen:],
                "logged": self._logged,
                "outcome": self.outcome,
            }


class JobRunner:
    """`job` is the one under way, or else the last. `cut_short` is one that closing stopped."""

    def __init__(self) -> None:
        self.job: RigJob | None = None
        self._thread: Thread | None = None
        self.cut_short: RigJob | None = None
        self._closed = False
        self._lock = Lock()

    def require_free(self) -> None:
        if self._closed or (self.job and not self.job.outcome):
            cause = "The rig is in use, perhaps from another tab."
            raise RefusalError(409, "rig-busy", cause, "Let that finish, or press Stop.")

    def start(self, make_job: Callable[[], RigJob]) -> None:
        with self._lock:
            self.require_free()
            self.job = make_job()
            self._thread = Thread(target=self.job.run)
            self._thread.start()

    def stop(self) -> None:
        # The lock makes a stop wait for a start that is under way, and then apply to it.
        with self._lock:
            if self.job:
                self.job.stop()

    def close(self) -> None:
        """Stop the motors, wait until they have stopped, and take no other job."""
        with self._lock:
            self._closed = True
            if self.job and not self.job.outcome:
                self.job.stop()
                self.cut_short = self.job
        if self._thread:
            self._thread.join()
