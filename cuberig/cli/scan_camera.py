"""A live scan, followed in a window if there can be one, and always in the terminal."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from cuberig.cli.preview import PATIENCE_SECONDS, open_window
from cuberig.cli.scan_view import draw_faces
from cuberig.cli.terminal.output import Output
from cuberig.pipeline.scan import DebugFolder, scan_live
from cuberig.vision.frame import Frame
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.video import VideoSource
from cuberig.vision.track.tracker import TrackResult

if TYPE_CHECKING:
    from cuberig.cli.terminal.windows import ScanWindow


def scan_with_camera(
    output: Output,
    scanner: Scanner,
    camera: str,
    wants_window: bool,
    timeout: float | None,
    debug: DebugFolder | None,
) -> None:
    def make_window() -> "ScanWindow":
        from cuberig.cli.terminal.windows import ScanWindow

        return ScanWindow(scanner)

    with VideoSource(camera) as webcam, ExitStack() as stack:
        frames = webcam.frames()
        window = open_window(output, make_window) if wants_window else None
        if window:
            stack.callback(window.close)
        said: set[str] = set()

        def preview(frame: Frame, tracked: TrackResult) -> bool:
            if (advice := scanner.advice(tracked)) not in said:
                said.add(advice)
                if tracked.captured and not scanner.cube:
                    output.note("", draw_faces(scanner.status), "")
                output.note(advice)
            return window is None or window.show(frame, tracked)

        if timeout is None and window is None:
            timeout = PATIENCE_SECONDS
        scan_live(scanner, frames, preview, timeout, debug)
