"""Scan the stack puzzle's cubes from photos, or as someone shows them to a camera."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cuberig.common.cancel import INTERRUPTIONS, Cancelled
from cuberig.common.errors import ScanError
from cuberig.common.words import listed
from cuberig.pipeline.listener import JobListener
from cuberig.solver.model.colours import RGB
from cuberig.solver.stack.puzzle import FACE_WORDS
from cuberig.vision.frame import Frame
from cuberig.vision.sources.images import load_picture, picture_paths
from cuberig.vision.stack.face import read_close_up, read_stack_face
from cuberig.vision.stack.scanner import StackScanner
from cuberig.vision.stack.tracker import StackTrackResult

# Shown each frame; returns False when the user gives up.
Preview = Callable[[Frame, StackTrackResult], bool]


def scan_photos(sources: Sequence[Path], cubes: int | None, listener: JobListener) -> StackScanner:
    """Six photos of each cube. One that cannot be read gets a notice, and its face stays wanted."""
    paths = picture_paths(sources)
    if len(paths) % 6 or len(paths) != 6 * (cubes or len(paths) // 6):
        needed = f"{6 * cubes} photos" if cubes else "six photos of each cube"
        hint = " To check a finished row, use --check." if len(paths) == 1 else ""
        raise ScanError(
            "picture-count",
            f"A scan takes {needed}, but the photos number {len(paths)}. Take the "
            f"{listed(FACE_WORDS)} of each cube, in that order.{hint}",
        )
    scanner = StackScanner(len(paths) // 6)
    for face, path in enumerate(paths):
        try:
            scanner.add(_sample_in(path), face)
        except ScanError as error:
            listener.notice(error.message)
        listener.progress("Reading photos", face + 1, len(paths))
    return scanner


def _sample_in(path: Path) -> RGB:
    picture = load_picture(path)[0]
    try:
        return read_stack_face(picture, str(path)).sample
    except ScanError:
        if sample := read_close_up(picture):
            return sample
        raise


def scan_frames(
    scanner: StackScanner,
    frames: Iterable[Frame],
    preview: Preview | None = None,
    patience_seconds: float | None = None,
) -> None:
    """Watch until every face is in. Whatever stops it sooner, the scanner keeps what it has."""
    last_news = time.monotonic()
    try:
        for frame in frames:
            tracked = scanner.update(frame)
            if preview and not preview(frame, tracked):
                raise Cancelled
            if scanner.wanted is None:
                return
            if tracked.captured:
                last_news = time.monotonic()
            if patience_seconds and time.monotonic() - last_news > patience_seconds:
                cause = f"No new face came for {patience_seconds:g} s. {scanner.advice(tracked)}"
                raise ScanError("scan-timeout", cause)
    except INTERRUPTIONS:
        raise ScanError("scan-stopped", "The scan was stopped.") from None
