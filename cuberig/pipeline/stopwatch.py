"""Where a run's time goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from cuberig.pipeline.listener import Phase

# Gripping a cube and letting it go are like homing: motions that every run makes.
_PARTS = {
    Phase.CONNECTING: "connect",
    Phase.HOMING: "home",
    Phase.LOADING: "home",
    Phase.SCANNING: "scan",
    Phase.PLANNING: "think",
    Phase.TURNING: "turn",
    Phase.CHECKING: "check",
    Phase.PARKING: "home",
}


class Stopwatch:
    """Wall time, except that motions count by the controller's clock, which may be simulated."""

    def __init__(self) -> None:
        self._seconds = dict.fromkeys(_PARTS.values(), 0.0)
        self._phase, self._since = Phase.PLANNING, perf_counter()

    def enter(self, phase: Phase) -> None:
        now = perf_counter()
        self.add(now - self._since)
        self._phase, self._since = phase, now

    def add(self, seconds: float) -> None:
        self._seconds[_PARTS[self._phase]] += seconds

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """For a wait for the user, or a motion whose time is added afterwards."""
        self.enter(self._phase)
        try:
            yield
        finally:
            self._since = perf_counter()

    def read(self) -> dict[str, float]:
        self.enter(self._phase)
        return {part: round(seconds, 3) for part, seconds in self._seconds.items()}
