"""The scan job: from photos, videos, saved files or a camera to one cube."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cuberig.common.errors import CuberigError, InputError, Remedy
from cuberig.common.files import state_path
from cuberig.common.log import LOG
from cuberig.common.words import listed
from cuberig.pipeline.listener import JobListener, chosen
from cuberig.pipeline.solve import SolverOptions, warm_up
from cuberig.solver.model.colours import PALETTE, Colour
from cuberig.solver.model.legend import colour_among

# The modules that need OpenCV are imported by `scan`, since a run may only hold a request.
if TYPE_CHECKING:
    from cuberig.vision.estimate.result import ScanResult
    from cuberig.vision.frame import Frame
    from cuberig.vision.scanner import Scanner

_FIX = re.compile(r"([1-6]):([1-3]),([1-3])=(.+)")
# A face, a row and a column, each from 0.
_Place = tuple[int, int, int]


@dataclass(frozen=True)
class ScanRequest:
    """`pictures` are photos in memory, by name. A `camera` is watched after the rest are read.

    `fixes` are corrections such as "3:1,2=red", and `pick` numbers a candidate from 1. The scan is
    kept in `save` however it ends, and annotated pictures go in the folder `debug`. One that is
    `for_rig` is refused while it holds only if the pictures are not mirrored.
    """

    sources: Sequence[Path] = ()
    pictures: Mapping[str, "Frame"] = field(default_factory=dict)
    camera: str | None = None
    order: str | None = None
    mirrored: bool | None = None
    fixes: Sequence[str] = ()
    pick: int | None = None
    timeout: float | None = None
    save: Path | None = None
    debug: Path | None = None
    for_rig: bool = False


def scan(request: ScanRequest, listener: JobListener, to_solve: bool = False) -> "ScanResult":
    """A result with one candidate. Raises `ScanError`, or `AmbiguousScanError` with them all.

    If it is `to_solve`, the solver loads while a camera is watched, once the size has been seen.
    """
    from cuberig.pipeline.live import watch
    from cuberig.pipeline.scan_files import DebugFolder, require_replaceable, save_scan, scan_files

    scanner = None
    try:
        if not (request.sources or request.pictures) and request.camera is None:
            raise InputError("usage", "Nothing to scan.", hint=Remedy.GIVE_SOURCE)
        fixes = dict(map(_read_fix, request.fixes))
        if request.save:
            require_replaceable(request.save)
        debug = DebugFolder(request.debug) if request.debug else None
        scanner = scan_files(request, listener, debug)
        with ExitStack() as afterwards:
            if debug:
                afterwards.callback(debug.summary, scanner)
            if request.save:
                afterwards.callback(save_scan, scanner, request.save, listener)
            if request.camera is not None:
                on_frame = debug.frame if debug else None
                on_face = _warm_up if to_solve else None
                watch(scanner, request.camera, listener, request.timeout, on_frame, on_face)
            _apply_fixes(scanner, fixes)
            return _settled(scanner, request, listener)
    except CuberigError as error:
        # A live scan cannot be repeated, so what it saw is kept.
        was_live = request.camera is not None and error.code != "camera-unavailable"
        if scanner and scanner.observations and was_live:
            with suppress(InputError):
                save_scan(scanner, path := state_path("unfinished", "scan", ".json"))
                error.add_hints(Remedy.CONTINUE_SCAN.given(path=path))
        listener.scan_failed(error, scanner)
        raise


def _warm_up(scanner: "Scanner") -> None:
    warm_up(SolverOptions(), shape=scanner.shape)


def _settled(scanner: "Scanner", request: ScanRequest, listener: JobListener) -> "ScanResult":
    """Put any question that is left to the user."""
    from cuberig.vision.estimate.result import AmbiguousScanError, MaybeMirroredError

    LOG.debug(
        "scan of %s: %s", [obs.name for obs in scanner.observations], scanner.status.code or "ok"
    )
    if replaced := scanner.status.contradicted:
        listener.notice(f"Left out, since a later picture shows otherwise: {listed(replaced)}.")
    # One who picks a net has compared it with the cube, and a single cube is given with a warning.
    is_in_doubt = scanner.result().if_mirrored if scanner.status.scan else ()
    is_open = request.for_rig if scanner.cube else not request.pick
    must_ask = (scanner.status.code == "mirrored" and not scanner.cube) or (is_in_doubt and is_open)
    if must_ask and (mirrored := listener.ask_if_mirrored()) is not None:
        scanner.mirrored = mirrored
    found = scanner.result()
    if (cube := chosen(found.candidates, request.pick, listener)) is None:
        raise AmbiguousScanError(found)
    scanner.choose_candidate(cube)
    if (found := scanner.result()).if_mirrored and request.for_rig:
        raise MaybeMirroredError(found)
    return found


def _read_fix(text: str) -> tuple[_Place, Colour]:
    if not (match := _FIX.fullmatch("".join(text.split()))):
        hint = "Write face:row,column=colour, as in 3:1,2=red."
        raise InputError("usage", f"{text!r} is not a correction.", hint=hint)
    face, row, column = (int(number) - 1 for number in match.groups()[:3])
    return (face, row, column), colour_among(match[4], PALETTE)


def _apply_fixes(scanner: "Scanner", fixes: Mapping[_Place, Colour]) -> None:
    from cuberig.vision.estimate.result import Origin

    size = scanner.shape.size
    if any(max(row, column) >= size for _, row, column in fixes):
        cause = f"A face of a {scanner.shape.name} has only {size} rows and {size} columns."
        raise InputError("usage", cause, hint="Count them from 1, as in 3:1,2=red.")
    scanner.override_colour(
        {Origin(face, size * row + column): c for (face, row, column), c in fixes.items()}
    )
