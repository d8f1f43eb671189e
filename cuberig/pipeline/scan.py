"""The scan job: from photos, videos, saved files or a camera to a cube."""

import json
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from cuberig.common.cancel import INTERRUPTIONS, Cancelled
from cuberig.common.errors import CameraError, InputError, ScanError
from cuberig.common.files import decode, read_text, state_folder, write_atomically
from cuberig.common.words import listed
from cuberig.pipeline.listener import JobListener
from cuberig.solver.model.geometry import Face
from cuberig.vision.detect.detector import FaceDetection, find_faces
from cuberig.vision.draw.overlays import samples_and_verdicts, with_blobs, with_grids
from cuberig.vision.frame import Frame
from cuberig.vision.observation import FaceObservation, observations_of
from cuberig.vision.scanner import MOST_VIEWS, Scanner
from cuberig.vision.sources.images import DEBUG_PREFIX, load_picture, picture_paths
from cuberig.vision.sources.scan_file import dump_scan, is_saved_scan, load_scan
from cuberig.vision.sources.sensor_file import views_from_json, views_from_table
from cuberig.vision.sources.video import VIDEO_SUFFIXES, video_frames
from cuberig.vision.track.tracker import TrackResult


class DebugFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = 0

    def picture(self, name: str, picture: Frame, faces: Sequence[FaceDetection]) -> None:
        self._count += 1
        plain = re.sub(r"\W+", "-", name)[:60]
        drawn = with_grids(picture, faces) if faces else with_blobs(picture)
        self._write(f"{self._count:02}-{plain}", drawn)

    def summary(self, scanner: Scanner) -> None:
        views = [view.mirrored() if scanner.mirrored else view for view in scanner.views]
        self._write("colours", samples_and_verdicts(scanner.status, views))

    def _write(self, name: str, picture: Frame) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture).save(self._folder / f"{DEBUG_PREFIX}{name}.png")
        except OSError as error:
            message = f"Cannot write in {self._folder}: {error.strerror}. Choose another folder."
            raise InputError("unwritable-file", message) from error


MOST_TEXT_BYTES = 1_000_000
_TEXT_SUFFIXES = frozenset({".csv", ".json", ".tsv", ".txt"})
# What people add to JSON: a chat's code fence, comments and last commas. Strings are left alone.
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\\n])*+"?)|```\w*|//.*|,(?=\s*+[\]}])')


def scan_files(
    sources: Sequence[Path],
    order: Sequence[Face] | None = None,
    mirrored: bool | None = None,
    listener: JobListener | None = None,
    debug: DebugFolder | None = None,
    pictures: Mapping[str, Frame] | None = None,
) -> Scanner:
    """A saved scan or readings come first, and faces in photos or a video may replace theirs.

    `pictures` are further photos, already in memory, by name.
    """
    listener = listener or JobListener()
    paths = list(dict.fromkeys(picture_paths(sources)))
    texts = [path for path in paths if path.suffix.lower() in _TEXT_SUFFIXES]
    videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    photos: dict[str, Path | Frame] = {str(p): p for p in paths if p not in (*texts, *videos)}
    photos.update(pictures or {})
    if len(texts) > 1:
        message = (
            f"{listed(texts)} cannot be used together. Give one saved scan or set of readings."
        )
        raise InputError("usage", message)
    scanner = Scanner()
    if texts:
        scanner = scan_from_text(read_text(texts[0], MOST_TEXT_BYTES), str(texts[0]), order)
    scanner.order = order or scanner.order
    scanner.mirrored = scanner.mirrored if mirrored is None else mirrored
    if photos:
        _add_photos(scanner, photos, listener, debug)
    for path in videos:
        _add_video(scanner, path, listener, debug)
    return scanner


def scan_from_text(text: str, source: str, order: Sequence[Face] | None = None) -> Scanner:
    """From the text of a saved scan or of sensor readings."""
    try:
        data = json.loads(_NOT_JSON.sub(r"\1", text))
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("{") or source.lower().endswith(".json"):
            message = f"{source} is not valid JSON ({error}). Mend it, or save it again."
            raise ScanError("bad-readings", message) from error
        views = views_from_table(text, source)
    else:
        if is_saved_scan(data):
            return load_scan(data, source)
        views = views_from_json(data, source)
    # A sensor that reads the faces in a stated order has no mirror in it.
    scanner = Scanner(order, mirrored=False if order else None)
    scanner.add(views)
    return scanner


def save_scan(scanner: Scanner, path: Path) -> None:
    require_replaceable(path)
    write_atomically(path, dump_scan(scanner))


def require_replaceable(path: Path) -> None:
    """Only an earlier saved scan is ever written over."""
    if path.suffix.lower() != ".json":
        raise InputError("usage", f"A scan is saved as JSON: end {path} with .json.")
    with suppress(OSError, ValueError, RecursionError):
        if not path.exists() or is_saved_scan(json.loads(decode(path.read_bytes(), str(path)))):
            return
    raise InputError("file-exists", f"{path} exists and is not a saved scan. Choose another name.")


def _add_photos(
    scanner: Scanner,
    photos: Mapping[str, Path | Frame],
    listener: JobListener,
    debug: DebugFolder | None,
) -> None:
    if len(photos) > MOST_VIEWS:
        message = f"A scan takes at most {MOST_VIEWS} pictures, not {len(photos)}. Give fewer."
        raise ScanError("picture-count", message)
    views: list[FaceObservation] = []
    strays: list[ScanError] = []
    for done, (name, photo) in enumerate(photos.items(), 1):
        try:
            views += _views_in(
                load_picture(photo)[0] if isinstance(photo, Path) else photo, name, debug
            )
        except ScanError as error:
            strays.append(error)
        listener.progress("Reading photos", done, len(photos))
    scanner.add(views)
    for stray in strays:
        # With faces still missing, this picture is the likely cause.
        if scanner.status.code == "missing-faces":
            scanner.set_error(stray)
            return
        listener.notice(f"Left out: {stray.message.partition('. ')[0]}.")


def _views_in(picture: Frame, name: str, debug: DebugFolder | None) -> list[FaceObservation]:
    faces = []
    try:
        faces = find_faces(picture, name)
    finally:
        if debug:
            debug.picture(Path(name).stem, picture, faces)
    return observations_of(faces, name)


def _add_video(
    scanner: Scanner, path: Path, listener: JobListener, debug: DebugFolder | None
) -> None:
    for frame, share in video_frames(path):
        tracked = scanner.update(frame)
        listener.progress("Watching the video", int(99 * share), 100)
        if debug and tracked.captured:
            debug.picture(tracked.captured[0].name, frame, tracked.faces)
        if tracked.captured and scanner.cube:
            break
    listener.progress("Watching the video", 100, 100)


# Shown each frame; returns False when the user gives up.
Preview = Callable[[Frame, TrackResult], bool]


def scan_live(
    scanner: Scanner,
    frames: Iterable[Frame],
    preview: Preview | None = None,
    patience_seconds: float | None = None,
    debug: DebugFolder | None = None,
) -> None:
    """Watch until the scanner has a cube, or a question that more pictures cannot answer.

    It gives up when no new face has come for `patience_seconds`. Whatever stops it, the faces seen
    so far are saved, and the error says where.
    """
    before, most_faces, last_news = scanner.views, 0, time.monotonic()
    try:
        for frame in frames:
            tracked = scanner.update(frame)
            if debug and tracked.captured:
                debug.picture(tracked.captured[0].name, frame, tracked.faces)
            if preview and not preview(frame, tracked):
                raise Cancelled
            findings = scanner.status
            if scanner.views != before and findings.needs_no_more_pictures:
                return
            if len(findings.faces) > most_faces:
                most_faces, last_news = len(findings.faces), time.monotonic()
            if patience_seconds and time.monotonic() - last_news > patience_seconds:
                cause = f"No new face came for {patience_seconds:g} s. {scanner.advice(tracked)}"
                raise ScanError("scan-timeout", cause + kept_note(scanner), findings.marked)
    except INTERRUPTIONS:
        raise ScanError("scan-stopped", f"The scan was stopped.{kept_note(scanner)}") from None
    except CameraError as error:
        raise CameraError(error.code, error.message + kept_note(scanner)) from error


def kept_note(scanner: Scanner) -> str:
    """Save an unfinished scan, and give the sentence that says how to go on with it."""
    path = state_folder() / "unfinished-scan.json"
    if scanner.views:
        with suppress(InputError):
            save_scan(scanner, path)
            return f' What was seen is saved: to go on with it, give "{path}" as a source.'
    return ""
