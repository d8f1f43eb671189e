"""A live scan, of either puzzle: feed a camera's frames to a scanner until it has enough."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import ScanError
from cuberig.pipeline.listener import JobListener
from cuberig.vision.frame import Frame
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.video import open_camera
from cuberig.vision.stack.scanner import StackScanner

# With no window to close, a script must not wait for ever.
UNATTENDED_TIMEOUT_SECONDS = 60


def watch(
    scanner: Scanner | StackScanner,
    camera: str,
    listener: JobListener,
    timeout: float | None = None,
    on_frame: Callable[[Frame, Any], None] | None = None,
    on_face: Callable[[Any], None] | None = None,
) -> None:
    """It gives up when no new face has come for `timeout` seconds, or never if that is 0.

    Whatever ends it, the scanner keeps what it has.
    """
    with (
        open_camera(camera, listener.cancel) as video,
        closing(listener.preview(scanner)) as preview,
    ):
        if timeout is None and not preview.is_attended:
            timeout = UNATTENDED_TIMEOUT_SECONDS
        most_faces, last_news = 0, time.monotonic()
        try:
            for frame in video.frames():
                tracked: Any = scanner.update(frame)
                if on_frame:
                    on_frame(frame, tracked)
                preview.show(frame, tracked)
                listener.cancel.check()
                if scanner.is_finished:
                    return
                if scanner.face_count > most_faces:
                    most_faces, last_news = scanner.face_count, time.monotonic()
                    if on_face:
                        on_face(scanner)
                if timeout and time.monotonic() - last_news > timeout:
                    marked = scanner.status.marked if isinstance(scanner, Scanner) else ()
                    cause = f"No new face came for {timeout:g} s."
                    raise ScanError("scan-timeout", cause, marked, hint=scanner.advice(tracked))
        except INTERRUPTIONS:
            raise ScanError("scan-stopped", "The scan was stopped.") from None
