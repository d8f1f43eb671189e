"""Load frames from image files, folders and arrays."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile

from cuberig.common.errors import ScanError
from cuberig.vision.frame import Frame, resized

# Twice the largest phone camera's. Formats other than JPEG also have Pillow's limit, 178 million.
MAX_PIXELS = 400_000_000
_DECODE_SIZE = 640
SUFFIXES = frozenset({".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
# Debug images start with this, so that they are never taken for photos.
DEBUG_PREFIX = "cuberig-debug-"
_FORMATS = ("PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
# Unreadable, but listed so that the user is told to convert them, not that the folder is empty.
_HEIF_SUFFIXES = frozenset({".heic", ".heif"})


def image_paths(sources: Iterable[Path]) -> list[Path]:
    """The files as given, with each folder replaced by its images in natural order."""
    paths: list[Path] = []
    for source in sources:
        if not source.exists():
            raise ScanError("unreadable-file", f"{source} does not exist.", hint="Check the path.")
        paths += _pictures_in(source) if source.is_dir() else [source]
    return paths


def _pictures_in(folder: Path) -> list[Path]:
    try:
        shown = [path for path in folder.iterdir() if not path.name.startswith((".", DEBUG_PREFIX))]
        files = [path for path in shown if path.is_file()]
    except OSError as error:
        raise ScanError("unreadable-file", f"Cannot list {folder}: {error.strerror}.") from error
    for suffixes in (SUFFIXES, _HEIF_SUFFIXES):
        if found := [path for path in files if path.suffix.lower() in suffixes]:
            return sorted(found, key=_natural_order)
    hint = "Put the photos in it, or name a file."
    raise ScanError("no-pictures", f"{folder} holds no pictures.", hint=hint)


def _natural_order(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold())


def load_image(path: Path) -> tuple[Frame, float]:
    """The frame, upright as its EXIF data says, and the scale from its pixels to the file's."""
    try:
        with path.open("rb") as file:
            return read_image(file, str(path))
    except OSError as error:
        cause = f"Cannot open {path}: {error.strerror}."
        raise ScanError("unreadable-file", cause, hint="Check the path.") from error


def read_image(file: BinaryIO, name: str) -> tuple[Frame, float]:
    """As `load_image`, from an open file. A large JPEG is decoded at reduced size, for speed."""
    try:
        # Pillow warns of large images and odd metadata; the size has a limit of its own here.
        with warnings.catch_warnings(action="ignore"), _open_image(file) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            longest = max(image.size)
            image.draft("RGB", (_DECODE_SIZE, _DECODE_SIZE))
            ImageOps.exif_transpose(image, in_place=True)
            rgb = image if image.mode == "RGB" else image.convert("RGB")
            return np.asarray(rgb), longest / max(image.size)
    except Image.DecompressionBombError as error:
        cause = f"{name} has too many pixels to read."
        raise ScanError("picture-too-large", cause, hint="Use a smaller copy.") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = f"{name} is damaged or is not a picture."
        raise ScanError("unreadable-file", cause, hint="Save it again as JPEG or PNG.") from error


def _open_image(file: BinaryIO) -> Image.Image:
    try:
        return JpegImageFile(file)
    except SyntaxError:
        file.seek(0)
        return Image.open(file, formats=_FORMATS)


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
    """An OpenCV BGR or grey frame as RGB, downscaled if it is larger than detection needs."""
    frame = np.asarray(raw, np.uint8)
    if max(frame.shape) > 2 * _DECODE_SIZE:
        frame = resized(frame, 3 * _DECODE_SIZE // 2)
    conversion = cv2.COLOR_BGR2RGB if frame.ndim == 3 else cv2.COLOR_GRAY2RGB
    return np.asarray(cv2.cvtColor(frame, conversion), np.uint8)
