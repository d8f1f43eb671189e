"""A search's time limit, and its reports of progress."""

import time
from collections.abc import Callable
from math import inf

from cuberig.common.errors import CuberigError

_REPORT_SECONDS = 0.2

# Told the seconds so far and, where the method can tell, roughly what share has been searched.
OnProgress = Callable[[float, float | None], None]


class TimeUpError(CuberigError):
    """The search was cut short, which says nothing about whether there is a solution."""


class Deadline:
    """It starts when it is made. `on_progress` may raise an exception to stop the search."""

    def __init__(self, time_ms: int | None = None, on_progress: OnProgress | None = None) -> None:
        self._time_ms = inf if time_ms is None else time_ms
        self._on_progress = on_progress
        self._started = time.monotonic()
        self._reported = 0.0

    def tick(self, share: float | None = None) -> None:
        seconds = time.monotonic() - self._started
        if seconds * 1000 > self._time_ms:
            raise TimeUpError(
                "time-limit",
                f"The time limit of {self._time_ms} ms ran out before the search had finished. "
                "Give it longer.",
            )
        if self._on_progress and seconds - self._reported > _REPORT_SECONDS:
            self._reported = seconds
            self._on_progress(seconds, share)
