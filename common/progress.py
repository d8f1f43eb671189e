"""How a front end follows long work."""

from cuberig.common.cancel import CancelToken


class Listener:
    """Override what you need. Methods are called on the job's thread, which polls `cancel`."""

    def __init__(self, cancel: CancelToken | None = None) -> None:
        self.cancel = cancel or CancelToken()

    def progress(self, task: str, done: int, total: int) -> None:
        """`done` of the task's `total` steps are finished. A `total` of 0 is unknown."""

    def notice(self, text: str) -> None:
        """Something happened that the user should know of."""
