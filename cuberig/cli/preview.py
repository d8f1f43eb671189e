"""Open a live scan's window, where there can be one."""

from collections.abc import Callable
from typing import TypeVar

from cuberig.cli.terminal.output import Output

# With no window to close, a script must not wait for ever.
PATIENCE_SECONDS = 60

Window = TypeVar("Window")


def open_window(output: Output, make: Callable[[], Window]) -> Window | None:
    """`make` should import its window's module itself, since not every Python has Tk."""
    try:
        from tkinter import TclError
    except ImportError:
        reason = "this Python has no Tk (on Debian: apt install python3-tk)"
    else:
        try:
            return make()
        except TclError:
            reason = "there is no display"
    output.note(f"Scanning without a preview, since {reason}. `cuberig ui` shows one in a browser.")
    return None
