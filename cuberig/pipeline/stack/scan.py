"""Scan the stack puzzle's cubes from photos, or as someone shows them to a camera."""

from collections.abc import Sequence
from pathlib import Path

from cuberig.common.errors import CuberigError, Remedy, ScanError
from cuberig.common.words import listed
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.live import watch
from cuberig.pipeline.stack.job import StackRequest
from cuberig.solver.stack.puzzle import FACE_WORDS, Puzzle
from cuberig.vision.sources.images import image_paths, load_image
from cuberig.vision.stack.scanner import USUAL_CUBES, StackScanner


def scan_by_hand(request: StackRequest, listener: JobListener) -> Puzzle:
    if request.photos or request.camera is None:
        return settled(_scan_photos(request.photos, request.cubes, listener), listener)
    scanner = StackScanner(request.cubes or USUAL_CUBES)
    try:
        watch(scanner, request.camera, listener, request.timeout)
    except CuberigError as error:
        listener.scan_failed(error, scanner)
        raise
    return settled(scanner, listener)


def settled(scanner: StackScanner, listener: JobListener) -> Puzzle:
    """The cubes, once the user has been asked about any doubts."""
    listener.correct(scanner)
    try:
        puzzle = scanner.puzzle()
    except CuberigError as error:
        listener.scan_failed(error, scanner)
        raise
    listener.scanned(puzzle)
    return puzzle


def _scan_photos(sources: Sequence[Path], cubes: int | None, listener: JobListener) -> StackScanner:
    """Six photos of each cube. One that cannot be read gets a notice, and its face stays wanted."""
    paths = image_paths(sources, listener.notice)
    if len(paths) % 6 or len(paths) != 6 * (cubes or len(paths) // 6):
        needed = f"{6 * cubes} photos" if cubes else "six photos of each cube"
        raise ScanError(
            "picture-count",
            f"A scan takes {needed}, but the photos number {len(paths)}.",
            hint=f"Take the {listed(FACE_WORDS)} of each cube, in that order.",
        ).add_hints(Remedy.CHECK_ROW if len(paths) == 1 else None)
    scanner = StackScanner(len(paths) // 6)
    for face, path in enumerate(paths):
        try:
            scanner.add_photo(load_image(path)[0], str(path), face)
        except ScanError as error:
            listener.notice(error.message)
        listener.progress("Reading photos", face + 1, len(paths))
    return scanner
