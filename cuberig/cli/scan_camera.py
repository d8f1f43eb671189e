"""A live scan, followed in a window if there can be one, and always in the terminal."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from cuberig.cli.preview import PATIENCE_SECONDS, open_window
from cuberig.cli.scan_view import draw_faces
from cuberig.cli.terminal.output import Output
from cuberig.pipeline.scan import DebugFolder, scan_live
from cuberig.vision.frame import Picture
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.video import Webcam
from cuberig.vision.track.tracker import Glimpse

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

    with Webcam(camera) as webcam, ExitStack() as stack:
        frames = webcam.frames()
        window = open_window(output, make_window) if wants_window else None
        if window:
            stack.callback(window.close)
        said: set[str] = set()

        def preview(frame: Picture, glimpse: Glimpse) -> bool:
            if (advice := scanner.advice(glimpse)) not in said:
                said.add(advice)
                if glimpse.captured and not scanner.cube:
                    output.note("", draw_faces(scanner.findings), "")
                output.note(advice)
            return window is None or window.show(frame, glimpse)

        if timeout is None and window is None:
            timeout = PATIENCE_SECONDS
        scan_live(scanner, frames, preview, timeout, debug)
