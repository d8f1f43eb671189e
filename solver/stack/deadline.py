"""A search's time limit, cancellation and progress reports."""

import time
from math import inf

from cuberig.common.errors import CuberigError
from cuberig.common.progress import Listener

_FIRST_REPORT_SECONDS, _REPORT_SECONDS = 1.0, 0.2


class TimeUpError(CuberigError):
    """The search was cut short, which says nothing about whether there is a solution."""


class Deadline:
    """A time limit that starts when it is created. Searches poll it with `tick`."""

    def __init__(self, time_ms: int | None = None, listener: Listener | None = None) -> None:
        self._time_ms = inf if time_ms is None else time_ms
        self._listener = listener or Listener()
        self._started = time.monotonic()
        self._next_report = _FIRST_REPORT_SECONDS

    def tick(self, fraction: float | None = None) -> None:
        """Raise if cancelled or out of time, and report the `fraction` searched, if known."""
        self._listener.cancel.check()
        seconds = time.monotonic() - self._started
        if seconds * 1000 > self._time_ms:
            cause = f"The time limit of {self._time_ms} ms ran out before the search had finished."
            raise TimeUpError("time-limit", cause, hint="Give it longer.")
        if seconds >= self._next_report:
            self._next_report = seconds + _REPORT_SECONDS
            total = 100 if fraction else 0
            self._listener.progress(
                f"Searching for {seconds:.0f} s", int((fraction or 0) * total), total
            )
