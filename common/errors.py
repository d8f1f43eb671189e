"""The errors that cuberig raises."""

from collections.abc import Iterable


class CuberigError(Exception):
    """A failure with a stable `code`, a message that names the next step, and its stickers."""

    def __init__(self, code: str, message: str, stickers: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.stickers = tuple(sorted(set(stickers)))

    def __str__(self) -> str:
        return self.message

    def __reduce__(self) -> tuple[object, ...]:
        # Subclasses take other arguments, and an error that cannot be unpickled hangs a Pool.
        return _blank, (type(self), *self.args), self.__dict__


def _blank(kind: type[CuberigError], *arguments: object) -> CuberigError:
    return kind.__new__(kind, *arguments)


class InputError(CuberigError, ValueError):
    """Something the user gave cannot be used."""


class AmbiguityError(CuberigError):
    """There is more than one cube that it could be, and the user must choose."""


class ReplayError(CuberigError):
    """A solution or plan did not do its job on the model, so it was withheld."""

    def __init__(self, what: str, facelets: str) -> None:
        super().__init__(
            "replay-failed",
            f"The {what} failed its replay on the model and was not used. "
            f"This is a bug in cuberig: please report it with the state {facelets}.",
        )


class ScanError(InputError):
    """The pictures do not show one cube beyond doubt. `stickers` are the doubtful ones, if any."""


class CameraError(CuberigError):
    """A camera cannot be opened, or has stopped."""


class RigError(CuberigError):
    """A fault in the port, the board or the mechanism."""


class HaltedError(RigError):
    """A list of actions was cut short.

    The first `done` were surely made. Those from there up to `started` are in doubt: made, half
    made or not begun. None after that was begun.
    """

    def __init__(self, code: str, message: str, done: int, started: int) -> None:
        super().__init__(code, message)
        self.done = done
        self.started = started
