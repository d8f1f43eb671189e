"""Load frames from image files, folders and arrays."""

import re
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, features
from PIL.JpegImagePlugin import JpegImageFile

from cuberig.common.errors import ScanError
from cuberig.common.words import listed
from cuberig.vision.frame import Frame, resized

# Twice the largest phone camera's. All but JPEG and HEIC also have Pillow's limit, 178 million.
MAX_PIXELS = 400_000_000
_DECODE_SIZE = 640
_FORMATS = ("PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_HEIF_SUFFIXES = frozenset({".avif", ".heic", ".heif", ".hif"})
SUFFIXES = _HEIF_SUFFIXES.union(
    {".bmp", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".h264", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4"}
    | {".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"}
)
# Debug images start with this, so that they are never taken for photos.
DEBUG_PREFIX = "cuberig-debug-"
# What file managers and photo apps leave beside pictures.
_SIDECARS = ("thumbs.db", "desktop.ini", ".aae", ".xmp")
_MOST_NAMES, _LONGEST_PATH_SHOWN = 6, 200

Notice = Callable[[str], object]


def image_paths(sources: Sequence[Path], notice: Notice = lambda _: None) -> list[Path]:
    """The files as given, with each folder replaced by its pictures in natural order.

    `notice` is told what else a folder holds.
    """
    return [path for source in sources for path in _expand(source, sources, SUFFIXES, notice)]


def source_paths(sources: Sequence[Path], notice: Notice) -> list[Path]:
    """As `image_paths`, with a folder's videos too."""
    suffixes = SUFFIXES | VIDEO_SUFFIXES
    return [path for source in sources for path in _expand(source, sources, suffixes, notice)]


def _expand(
    source: Path, named: Sequence[Path], suffixes: frozenset[str], notice: Notice
) -> list[Path]:
    try:
        if not stat.S_ISDIR(source.stat().st_mode):
            return [source]
        entries = sorted(filter(_may_be_a_source, source.iterdir()), key=_natural_order)
        found = [path for path in entries if path.suffix.lower() in suffixes and path.is_file()]
    except (OSError, ValueError) as error:
        raise unreadable(source, error) from error
    others = sorted(set(entries).difference(found, named), key=_natural_order)
    if not found:
        rest = f", only {_names(others)}" if others else ""
        hint = "Put the photos in it, or name a file."
        raise ScanError("no-pictures", f"{source} holds no pictures{rest}.", hint=hint)
    if others:
        notice(f"Left out of {source}: {_names(others)}. To use one, name it.")
    # A HEIC beside its conversion, or a Live Photo's film beside its still, is one photo.
    best = {path.stem.casefold(): _rank(path) for path in sorted(found, key=_rank, reverse=True)}
    if twins := [path for path in found if _rank(path) > best[path.stem.casefold()]]:
        notice(f"Left out of {source}, since a photo has the same name: {_names(twins)}.")
    return [path for path in found if path not in twins]


def _may_be_a_source(path: Path) -> bool:
    return not (path.name.startswith((".", DEBUG_PREFIX)) or path.name.lower().endswith(_SIDECARS))


def _rank(path: Path) -> int:
    suffix = path.suffix.lower()
    return 2 if suffix in VIDEO_SUFFIXES else 1 if suffix in _HEIF_SUFFIXES else 0


def _names(paths: Sequence[Path]) -> str:
    more = [f"{len(paths) - _MOST_NAMES} more"] if len(paths) > _MOST_NAMES else []
    return listed([path.name for path in paths[:_MOST_NAMES]] + more)


def _natural_order(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold())


def unreadable(path: Path, error: OSError | ValueError) -> ScanError:
    """The error for a path that the system refused."""
    name, hint = str(path), "Check the path."
    if len(name) > _LONGEST_PATH_SHOWN:
        name = f"{name[:_LONGEST_PATH_SHOWN]}..."
        hint = "Check the path. Readings go in a file, whose name is the source."
    if isinstance(error, FileNotFoundError):
        return ScanError("unreadable-file", f"{name} does not exist.", hint=hint)
    if isinstance(error, PermissionError):
        hint = "Check its permissions, and those of the folders above it."
    reason = getattr(error, "strerror", None) or error
    return ScanError("unreadable-file", f"Cannot open {name}: {reason}.", hint=hint)


def load_image(path: Path) -> tuple[Frame, float]:
    """The frame, upright as its metadata says, and the scale from its pixels to the file's."""
    try:
        with path.open("rb") as file:
            return read_image(file, str(path))
    except OSError as error:
        raise unreadable(path, error) from error


def read_image(file: BinaryIO, name: str) -> tuple[Frame, float]:
    """As `load_image`, from an open file. A large JPEG is decoded at reduced size, for speed.

    Pillow's warnings are left to the program, since filtering them would affect every thread.
    """
    try:
        with _open_image(file, name) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            longest = max(image.size)
            image.draft("RGB", (_DECODE_SIZE, _DECODE_SIZE))
            ImageOps.exif_transpose(image, in_place=True)
            # It is of no use here, and Pillow warns when it has to drop a palette's.
            image.info.pop("transparency", None)
            rgb = image if image.mode == "RGB" else image.convert("RGB")
            return np.asarray(rgb), longest / max(image.size)
    except ScanError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        cause = f"{name} has too many pixels to read."
        raise ScanError("picture-too-large", cause, hint="Use a smaller copy.") from error
    except (EOFError, OSError, RuntimeError, SyntaxError, UserWarning, ValueError) as error:
        cause = f"{name} is damaged or is not a picture."
        raise ScanError("unreadable-file", cause, hint="Save it again as JPEG or PNG.") from error


def _open_image(file: BinaryIO, name: str) -> Image.Image:
    """By its content, since apps convert a photo and keep its name."""
    head = file.read(64)
    file.seek(0)
    if head.startswith(b"\xff\xd8"):
        return JpegImageFile(file)
    # The first box of an ISO media file lists the brands that it conforms to.
    brands = head[8 : int.from_bytes(head[:4])] if head[4:8] == b"ftyp" else b""
    if re.search(rb"avi[fs]", brands):
        if not features.check_module("avif"):
            raise _no_decoder(name, "AVIF", "this build of Pillow cannot read it")
        return Image.open(file, formats=["AVIF"])
    if re.search(rb"he[iv][cmsx]|mif1", brands):
        try:
            from pillow_heif import HeifImageFile
        except ImportError as error:
            missing = _no_decoder(name, "HEIC", "pillow-heif is not installed")
            raise missing.add_hints("Or, on a 64-bit system: pip install pillow-heif") from error
        return HeifImageFile(file)  # type: ignore[no-untyped-call]
    return Image.open(file, formats=_FORMATS)


def _no_decoder(name: str, kind: str, lack: str) -> ScanError:
    return ScanError("unreadable-file", f"{name} is {kind}, and {lack}.", hint="Save it as JPEG.")


def from_array(array: object, name: str, channels: str | None) -> Frame:
    frame = np.asarray(() if isinstance(array, list | tuple) else array)
    if frame.dtype != np.uint8 or frame.shape[2:] != (3,) or not frame.size:
        raise ScanError(
            "bad-picture",
            f"{name} is neither a path nor a picture.",
            hint="Give each source as an argument of its own, "
            "and a picture as a uint8 array of rows by columns by three channels.",
        )
    # There is no default: swapped channels still give a legal cube, but in the wrong colours.
    if channels not in ("RGB", "BGR"):
        hint = 'Add channels="BGR" if it is from OpenCV, or else "RGB".'
        raise ScanError("bad-picture", f"{name} is an array.", hint=hint)
    return np.ascontiguousarray(frame if channels == "RGB" else frame[..., ::-1])


def from_capture(raw: cv2.typing.MatLike) -> Frame:
    """An OpenCV BGR or grey frame as RGB."""
    conversion = cv2.COLOR_BGR2RGB if raw.ndim == 3 else cv2.COLOR_GRAY2RGB
    return np.asarray(cv2.cvtColor(np.asarray(raw, np.uint8), conversion), np.uint8)


def downscaled(frame: Frame) -> Frame:
    """A video's frame, made smaller if it is larger than detection needs."""
    return resized(frame, 3 * _DECODE_SIZE // 2) if max(frame.shape) > 2 * _DECODE_SIZE else frame
