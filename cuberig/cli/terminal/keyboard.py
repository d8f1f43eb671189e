"""Keys that were pressed too early, and the other ways of saying Ctrl-C."""

import signal
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from cuberig.common.cancel import Cancelled, CancelToken

# Ctrl-C, a kill, a closed terminal, and Ctrl-Break on Windows.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
_CTRL_CLOSE_EVENT, _STD_INPUT_HANDLE = 2, -10
# A Windows INPUT_RECORD: a key event, down, once, and Enter's key code, scan code and character.
_ENTER = struct.pack("HiHHHHI", 1, True, 1, 0x0D, 0x1C, 0x0D, 0)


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
        _outlast_console()
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@cache
def _outlast_console() -> object:
    """On Windows, have a closing console wait for the job to stop, as it does after Ctrl-Break.

    The cache keeps the handler alive. It is never removed, since that blocks while it runs.
    """
    if sys.platform != "win32":
        return None
    import ctypes

    kernel32 = ctypes.windll.kernel32

    def on_event(event: int) -> bool:
        if event != _CTRL_CLOSE_EVENT:
            return False
        if callable(signal.getsignal(signal.SIGBREAK)):
            signal.raise_signal(signal.SIGBREAK)
            # Only a key ends a wait for the keyboard. The signal is handled before it is read.
            keyboard = ctypes.c_void_p(kernel32.GetStdHandle(_STD_INPUT_HANDLE))
            kernel32.WriteConsoleInputW(keyboard, _ENTER, 1, ctypes.byref(ctypes.c_ulong()))
        # Windows ends the process when this returns, or else after five seconds.
        threading.main_thread().join()
        return True

    handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(on_event)
    kernel32.SetConsoleCtrlHandler(handler, True)
    return handler
