"""A scan's files: read photos, videos, readings and saved scans, and write its results."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from cuberig.common.errors import InputError, ScanError
from cuberig.common.files import is_there, read_text, write_atomically
from cuberig.common.progress import Listener
from cuberig.common.words import listed
from cuberig.pipeline.scan import ScanRequest
from cuberig.solver.model.face_order import parse_face_order
from cuberig.solver.model.geometry import TWO, Face
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.draw.overlays import sample_sheet, with_blobs, with_grids
from cuberig.vision.frame import Frame
from cuberig.vision.scanner import MAX_OBSERVATIONS, Scanner
from cuberig.vision.sources.images import DEBUG_PREFIX, VIDEO_SUFFIXES, load_image, source_paths
from cuberig.vision.sources.scan_file import dump_scan, is_saved_scan, load_scan
from cuberig.vision.sources.sensor_file import (
    observations_from_data,
    observations_from_table,
    python_literal,
)
from cuberig.vision.sources.video_file import video_frames
from cuberig.vision.track.tracker import TrackResult


class DebugFolder:
    """Writes annotated pictures."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = 0

    def picture(self, name: str, picture: Frame, faces: Sequence[FaceDetection]) -> None:
        self._count += 1
        plain = re.sub(r"\W+", "-", name)[:60]
        drawn = with_grids(picture, faces) if faces else with_blobs(picture)
        self._write(f"{self._count:02}-{plain}", drawn)

    def frame(self, frame: Frame, tracked: TrackResult) -> None:
        if tracked.captured:
            self.picture(tracked.captured[0].name, frame, tracked.faces)

    def summary(self, scanner: Scanner) -> None:
        observations = [obs.mirrored() if scanner.mirrored else obs for obs in scanner.observations]
        self._write("colours", sample_sheet(scanner.status, observations))

    def _write(self, name: str, picture: Frame) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture).save(self._folder / f"{DEBUG_PREFIX}{name}.png")
        except OSError as error:
            cause = f"Cannot write in {self._folder}: {error.strerror}."
            raise InputError("unwritable-file", cause, hint="Choose another folder.") from error


MOST_TEXT_BYTES = 1_000_000
_TEXT_SUFFIXES = frozenset({".csv", ".dat", ".json", ".log", ".tsv", ".txt"})
# What people add to JSON: a chat's code fence, comments and last commas. Strings are left alone.
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\\n])*+"?)|```\w*|//.*|,(?=\s*+[\]}])')


def scan_files(request: ScanRequest, listener: Listener, debug: DebugFolder | None) -> Scanner:
    """All must show one cube, except that later pictures may replace a saved scan's faces."""
    order = None if request.order is None else parse_face_order(request.order)
    paths = list(dict.fromkeys(source_paths(request.sources, listener.notice)))
    texts = [path for path in paths if path.suffix.lower() in _TEXT_SUFFIXES]
    videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    photos: dict[str, Path | Frame] = {str(p): p for p in paths if p not in (*texts, *videos)}
    photos.update(request.pictures)
    if len(texts) > 1:
        cause = f"{listed(texts)} cannot be used together."
        raise InputError("usage", cause, hint="Give one saved scan or set of readings.")
    scanner = Scanner()
    if texts:
        scanner = scan_from_text(read_text(texts[0], MOST_TEXT_BYTES), str(texts[0]), order)
    source_of = {obs.name: str(texts[0]) for obs in scanner.observations if not scanner.is_restored}
    scanner.order = order or scanner.order
    scanner.mirrored = scanner.mirrored if request.mirrored is None else request.mirrored
    if photos:
        before = scanner.observations
        _add_photos(scanner, photos, listener, debug)
        source_of |= {obs.name: "the photos" for obs in scanner.observations if obs not in before}
        _require_one_cube(scanner, source_of, "the photos")
    strays: list[ScanError] = []
    for path in videos:
        if photos and path not in request.sources and scanner.status.needs_no_more_pictures:
            listener.notice(f"Left out, since the photos are enough: {path}.")
            continue
        names = {obs.name for obs in scanner.observations}
        try:
            _add_video(scanner, path, listener, debug)
        except ScanError as error:
            if error.code == "mixed-sizes":
                raise
            strays.append(error)
        source_of |= {obs.name: str(path) for obs in scanner.observations if obs.name not in names}
        _require_one_cube(scanner, source_of, str(path))
    _report_strays(scanner, strays, listener)
    return scanner


def _require_one_cube(scanner: Scanner, source_of: Mapping[str, str], latest: str) -> None:
    """One face that is contradicted was badly seen. A turn, or another cube, changes more."""
    if set(source_of.values()) <= {latest}:
        return
    sources = [source_of.get(name, latest) for name in scanner.status.contradicted]
    if len(others := [source for source in sources if source != latest]) > 1:
        cause = f"The cube in {latest} is not the one in {listed(dict.fromkeys(others))}."
        raise ScanError("changed-cube", cause, hint="Give only what shows the cube as it is now.")


def scan_from_text(text: str, source: str, order: Sequence[Face] | None = None) -> Scanner:
    """From the text of a saved scan or of sensor readings."""
    fault = None
    try:
        data = json.loads(_NOT_JSON.sub(r"\1", text))
    except (ValueError, RecursionError) as error:
        data, fault = python_literal(text), error
    if is_saved_scan(data):
        return load_scan(data, source)
    if data is not None or not fault:
        observations = observations_from_data(data, source)
    elif _is_meant_as_json(text, source):
        cause = f"{source} is not valid JSON ({fault})."
        raise ScanError("bad-readings", cause, hint="Mend it, or save it again.") from fault
    else:
        observations = observations_from_table(text, source)
    # A sensor that reads the faces in a stated order has no mirror in it.
    scanner = Scanner(order, mirrored=False if order else None)
    scanner.add(observations)
    return scanner


def _is_meant_as_json(text: str, source: str) -> bool:
    """One whole document, that is, and not a sensor's log with an object on each line."""
    is_log = len(re.findall(r"(?m)^{.*}$", text)) >= TWO.count
    return not is_log and (source.lower().endswith(".json") or bool(re.match(r'\s*{\s*"', text)))


def save_scan(scanner: Scanner, path: Path, listener: Listener | None = None) -> None:
    require_replaceable(path)
    write_atomically(path, dump_scan(scanner))
    if listener:
        listener.notice(f"Saved in {path}. Give it as a source to go on with it.")


def require_replaceable(path: Path) -> None:
    """Only an earlier saved scan is ever written over."""
    if path.suffix.lower() != ".json":
        raise InputError("usage", "A scan is saved as JSON.", hint=f"End {path} with .json.")
    with suppress(OSError, ValueError, RecursionError):
        if not is_there(path) or is_saved_scan(json.loads(read_text(path, MOST_TEXT_BYTES))):
            return
    raise InputError(
        "file-exists", f"{path} exists and is not a saved scan.", hint="Choose another name."
    )


def _add_photos(
    scanner: Scanner, photos: dict[str, Path | Frame], listener: Listener, debug: DebugFolder | None
) -> None:
    if len(photos) > MAX_OBSERVATIONS:
        cause = f"A scan takes at most {MAX_OBSERVATIONS} pictures, not {len(photos)}."
        raise ScanError("picture-count", cause, hint="Give fewer.")
    strays: list[ScanError] = []
    for done, (name, photo) in enumerate(photos.items(), 1):
        picture, faces = None, []
        try:
            picture = load_image(photo)[0] if isinstance(photo, Path) else photo
            faces = scanner.add_photo(picture, name, retake=True)
        except ScanError as error:
            if error.code in ("picture-count", "mixed-sizes"):
                raise
            strays.append(error)
        if debug and picture is not None:
            debug.picture(Path(name).stem, picture, faces)
        listener.cancel.check()
        listener.progress("Reading photos", done, len(photos))
    _report_strays(scanner, strays, listener)


def _report_strays(scanner: Scanner, strays: Sequence[ScanError], listener: Listener) -> None:
    for stray in strays:
        # With faces still missing, this file is the likely cause.
        if scanner.status.code == "missing-faces":
            scanner.set_error(stray)
            return
        listener.notice(f"Left out: {stray.cause}")


def _add_video(scanner: Scanner, path: Path, listener: Listener, debug: DebugFolder | None) -> None:
    """It is watched to the end, since a layer may yet be turned."""
    before, is_turned = scanner.observations, False
    scanner.start_video()
    for frame, share in video_frames(path):
        tracked = scanner.update(frame)
        is_turned |= tracked.is_turned
        if tracked.error and tracked.error.code == "mixed-sizes":
            raise tracked.error
        listener.progress("Watching the video", int(99 * share), 100)
        listener.cancel.check()
        if debug:
            debug.frame(frame, tracked)
    listener.progress("Watching the video", 100, 100)
    if is_turned and scanner.status.scan:
        listener.notice(f"A layer seems to be turned in {path}. This is the cube at its end.")
    elif before and scanner.observations == before:
        listener.notice(f"Left out: no face could be read in {path}.")
