"""The bench seam: a rig, its cameras and the person who loads it, whether real or simulated."""

import logging
import platform
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from enum import Enum, auto
from logging.handlers import RotatingFileHandler
from threading import get_ident
from typing import TYPE_CHECKING, NamedTuple

from cuberig.common import __version__
from cuberig.common.errors import InputError, Remedy, RigError
from cuberig.common.files import state_path
from cuberig.common.log import LOG, logging_to
from cuberig.common.words import listed
from cuberig.pipeline.listener import JobListener
from cuberig.robot.controllers.driver import Driver
from cuberig.robot.controllers.ports import AUTO
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.scan import cameras_of
from cuberig.solver.model.cube import Cube

if TYPE_CHECKING:
    from cuberig.vision.frame import Frame

Capture = Callable[[], "Frame"]

# One older file of this size is kept as well.
MOST_LOG_BYTES = 1_000_000


class Chore(Enum):
    LOAD = auto()
    HOLD = auto()
    STACK = auto()
    OTHER = auto()


class Prompt(NamedTuple):
    """A request to the person at the bench. `cube_number` says which of a stack's cubes to load."""

    chore: Chore
    text: str
    needs_hands: bool = True
    cube_number: int | None = None


class Bench(ABC):
    """`cameras` are in the order of the rig's file.

    A `witness` can see the outcome for itself, and says so through `fault` and the `refutes`.
    """

    witness: str | None = None

    def __init__(self, rig: Rig, port: str, cameras: Sequence[Capture] = ()) -> None:
        self.rig = rig
        self.port = port
        self.cameras = cameras

    @abstractmethod
    def open(self, listener: JobListener) -> AbstractContextManager[Driver]: ...

    @abstractmethod
    def ask(self, prompt: Prompt, listener: JobListener) -> bool:
        """Wait for it to be done, and say whether it was."""

    @abstractmethod
    def tell(self, prompt: Prompt, listener: JobListener) -> None:
        """For what can be done in the person's own time."""

    def require(self, prompt: Prompt, listener: JobListener) -> None:
        if not self.ask(prompt, listener):
            listener.cancel.check()
            hint = Remedy.CONFIRM if prompt.needs_hands else Remedy.CONFIRM_OR_WAIVE
            raise InputError(
                "not-confirmed", "Not confirmed, so the rig went no further.", hint=hint
            )

    @property
    def fault(self) -> str | None:
        """A jam, a collision or a drop."""
        return None

    def refutes(self, goal: Cube | None) -> bool:
        """Whether the cube in the rig is known not to be in this state, or else not solved."""
        return False

    def refutes_stack(self) -> bool:
        return False


class RealBench(Bench):
    @contextmanager
    def open(self, listener: JobListener) -> Iterator[Driver]:
        controller = self.rig.controller
        with _wire_log(self.port, listener):
            LOG.debug("cuberig %s, %s", __version__, platform.platform())
            LOG.debug("rig %s", self.rig.model_dump_json(serialize_as_any=True, warnings=False))
            port = controller.find_port() if self.port == AUTO else self.port
            LOG.debug("opening %s", port)
            with controller.open(port, listener) as driver:
                yield driver

    def ask(self, prompt: Prompt, listener: JobListener) -> bool:
        return listener.confirm(prompt.text, prompt.needs_hands)

    def tell(self, prompt: Prompt, listener: JobListener) -> None:
        listener.notice(prompt.text)


@contextmanager
def real_bench(
    rig: Rig, port: str, cameras: Sequence[str], listener: JobListener
) -> Iterator[RealBench]:
    """With its cameras open, each from its number, device, URL or name."""
    if len(set(cameras)) < len(cameras):
        raise InputError("usage", "The same camera was given twice.", hint="Give each once.")
    with ExitStack() as stack:
        captures = []
        for n, mount in enumerate(cameras_of(rig, len(cameras)) if cameras else ()):
            # Imported here so that a run with no camera does not wait for OpenCV.
            from cuberig.vision.sources.camera_controls import Control
            from cuberig.vision.sources.video import open_camera

            values = {Control.EXPOSURE: mount.exposure, Control.WHITE_BALANCE: mount.white_balance}
            locks = {control: value for control, value in values.items() if value is not None}
            source = stack.enter_context(open_camera(cameras[n], listener.cancel, locks))
            if source.ignored:
                listener.notice(
                    f"Camera {n + 1} of the rig did not take the {listed(source.ignored)} in its "
                    "file. Try another value, or lock it in the camera's own settings."
                )
            captures.append(source.capture_adapted if rig.lamp else source.capture)
        yield RealBench(rig, port, captures)


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A full disk must not fill the terminal with tracebacks while a rig is moving."""


@contextmanager
def _wire_log(port: str, listener: JobListener) -> Iterator[None]:
    """Keep this thread's debug log in a file for the port, and name that in any rig error."""
    path, thread = state_path("wire", port, ".log"), get_ident()
    with ExitStack() as stack:
        try:
            with suppress(FileExistsError):
                path.parent.mkdir(parents=True)
            file = _LogFile(path, maxBytes=MOST_LOG_BYTES, backupCount=1, encoding="utf-8")
            file.addFilter(lambda record: record.thread == thread)
            stack.enter_context(logging_to(file))
            hint = f"The traffic is logged in {path}"
        except OSError as error:
            listener.notice(f"No log can be kept in {path.parent}: {error.strerror}.")
            hint = None
        try:
            yield
        except RigError as error:
            LOG.debug("%s: %s", error.code, error.cause)
            raise error.add_hints(hint)  # noqa: B904
