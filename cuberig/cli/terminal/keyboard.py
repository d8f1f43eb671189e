"""Keys that were pressed too early, and the other ways of saying Ctrl-C."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cuberig.common.cancel import Cancelled, CancelToken

# Ctrl-C, a kill, a closed terminal, and Ctrl-Break on Windows.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def discard_typed_ahead() -> None:
    """At a terminal, forget what has been typed and not yet read. A pipe is left alone."""
    with suppress(OSError):
        if is_interactive():
            descriptor = sys.stdin.fileno()
            _flush_terminal(descriptor)
            # Python's own buffer cannot be emptied without blocking, so it is replaced.
            encoding = sys.stdin.encoding
            sys.stdin = open(descriptor, encoding=encoding, errors="replace", closefd=False)  # noqa: SIM115


def _flush_terminal(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        with suppress(termios.error):
            termios.tcflush(descriptor, termios.TCIFLUSH)


@contextmanager
def cancelling_on_signals(token: CancelToken) -> Iterator[None]:
    """Have Ctrl-C or a request to end cancel the job, so that motors stop and it is reported."""

    def interrupt(*_: object) -> None:
        # A closing terminal often signals twice, and the second must not cut the stop short.
        for number in previous.keys() - {signal.SIGINT}:
            signal.signal(number, signal.SIG_IGN)
        token.cancel()
        # Raised as well, to end a wait for the keyboard.
        raise Cancelled

    on_main_thread = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    usual = (signal.SIG_DFL, signal.default_int_handler)
    taken = [n for n in _SIGNALS if on_main_thread and signal.getsignal(n) in usual]
    previous = {number: signal.getsignal(number) for number in taken}
    try:
        for number in previous:
            signal.signal(number, interrupt)
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
