"""Cancellation: one token for each job, which its long loops poll, and one exception."""

from collections.abc import Callable


class Cancelled(BaseException):
    """The job was cancelled. It is no failure, so `except Exception` lets it pass."""


# A program that calls the API gets Ctrl-C as Python's own exception, wherever it happens to be.
# Code that must save or report something before a job ends catches both.
INTERRUPTIONS = (Cancelled, KeyboardInterrupt)


class CancelToken:
    """Any thread may cancel it. It also cancels itself, for good, once `when` returns true."""

    def __init__(self, when: Callable[[], bool] = lambda: False) -> None:
        self._when = when
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def is_cancelled(self) -> bool:
        if not self._cancelled and self._when():
            self.cancel()
        return self._cancelled

    def check(self) -> None:
        if self.is_cancelled:
            raise Cancelled
