"""Keys that were pressed too early, and the other ways of saying Ctrl-C."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# A kill, a closed terminal, and Ctrl-Break on Windows.
_ENDINGS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def discard_typed_ahead() -> None:
    """At a terminal, forget what has been typed and not yet read. A pipe is left alone."""
    with suppress(OSError):
        if sys.stdin and sys.stdin.isatty():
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
def interruptible() -> Iterator[None]:
    """Treat a request to end as Ctrl-C, so that motors are stopped and an account is given."""

    def interrupt(*_: object) -> None:
        # A closing terminal often signals twice, and the second must not cut the stop short.
        for number in taken:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    on_main_thread = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    taken = [n for n in _ENDINGS if on_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
