"""Prepare a solver in the background, while a rig boots and scans or a person shows faces."""

import atexit
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.log import LOG
from cuberig.common.progress import Listener
from cuberig.solver.model.geometry import Shape
from cuberig.solver.registry import SOLVERS, load_solver

if TYPE_CHECKING:
    from cuberig.robot.planning.planner import Planner

_POLL_SECONDS = 0.05


class WarmUp(Listener):
    """One solver's preparations. What they report is kept for the job that waits for them."""

    def __init__(self, method: str, shape: Shape) -> None:
        super().__init__()
        self._method, self._shape = method, shape
        self._starting = Lock()
        self._last: Thread | None = None
        self._reports = SimpleQueue[Callable[[Listener], None]]()
        atexit.register(self.stop)

    def start(self, planner: "Planner | None", beside_vision: bool) -> None:
        # Numba and vision both import these, which can fail if two threads do so at once.
        import_module("scipy.linalg" if beside_vision else "numpy")
        with self._starting:
            self._last = Thread(target=self._prepare, args=(self._last, planner), daemon=True)
            self._last.start()

    def wait(self, listener: Listener) -> None:
        """Until all that was started is done."""
        while (last := self._last) and last.is_alive():
            listener.cancel.check()
            self._relay(listener)
            last.join(_POLL_SECONDS)
        self._relay(listener)

    def stop(self) -> None:
        """A thread that is killed at exit could leave half a file, or crash in compiled code."""
        self.cancel.cancel()
        if self._last:
            self._last.join()
        self.cancel = CancelToken()

    def progress(self, task: str, done: int, total: int) -> None:
        self._reports.put(lambda listener: listener.progress(task, done, total))

    def notice(self, text: str) -> None:
        self._reports.put(lambda listener: listener.notice(text))

    def _relay(self, listener: Listener) -> None:
        with suppress(Empty):
            while True:
                self._reports.get_nowait()(listener)

    def _prepare(self, earlier: Thread | None, planner: "Planner | None") -> None:
        if earlier:
            earlier.join()
        try:
            self.cancel.check()
            load_solver(self._method, self._shape).prepare(planner.graph if planner else None, self)
        except (Exception, Cancelled) as error:
            # The solve meets the same fault again, and reports it.
            LOG.debug("warm-up of the %s solver ended: %r", self._method, error)


WARM_UPS = {
    (method, shape): WarmUp(method, shape) for method in SOLVERS for shape in SOLVERS[method]
}
