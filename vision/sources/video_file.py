"""Frames from a video file."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import BinaryIO

import cv2

from cuberig.common.errors import ScanError
from cuberig.common.words import counted
from cuberig.vision.frame import Frame
from cuberig.vision.sources.images import MAX_PIXELS, downscaled, from_capture, unreadable

# More frames a second than this show nothing new.
_ENOUGH_RATE = 15
_MOST_BOXES = 100_000


def has_ffmpeg() -> bool:
    """OpenCV's wheels for Windows on ARM, and some for Intel Macs, are built without it."""
    return cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG)


def video_frames(path: Path) -> Iterator[tuple[Frame, float]]:
    """Each frame worth reading, and the share of the video that is then done.

    A truncated video gives what frames it has before its error.
    """
    try:
        with path.open("rb") as file:
            count = yield from _decode(path, file)
            truncated = file.seekable() and _is_truncated(file)
    except OSError as error:
        raise unreadable(path, error) from error
    if truncated:
        extent = f"it ends after {counted(count, 'frame')}" if count else "none of it can be read"
        hint = "Copy it again from the camera or phone, or record it again."
        raise ScanError("unreadable-file", f"{path} is truncated: {extent}.", hint=hint)
    if count:
        return
    if has_ffmpeg():
        cause = f"{path} is damaged or is not a video."
        raise ScanError("unreadable-file", cause, hint="Save it again as MP4 (H.264).")
    cause = f"{path} cannot be read by this build of OpenCV, which has no FFmpeg."
    raise ScanError("unreadable-file", cause, hint="Give photos, or save it as Motion JPEG in AVI.")


def _decode(path: Path, file: BinaryIO) -> Generator[tuple[Frame, float], None, int]:
    """Returns the number of frames."""
    capture = cv2.VideoCapture(_name(path, file), cv2.CAP_FFMPEG if has_ffmpeg() else cv2.CAP_ANY)
    try:
        pixels = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if pixels > MAX_PIXELS:
            cause = f"{path} has too many pixels."
            raise ScanError("picture-too-large", cause, hint="Use a smaller copy.")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate, total = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        stride = round(rate / _ENOUGH_RATE) if _ENOUGH_RATE < rate <= 240 else 1
        count = 0
        while capture.grab():
            count += 1
            if count % stride == 1 % stride and (frame := capture.retrieve()[1]) is not None:
                yield downscaled(from_capture(frame)), count / max(total, count)
        return count
    finally:
        capture.release()


def _name(path: Path, file: BinaryIO) -> str:
    """OpenCV takes only names that are UTF-8, and crashes on any other."""
    # Absolute, so that FFmpeg cannot take the start of the name for a protocol.
    name = str(path.resolve())
    if os.fsencode(name) == name.encode(errors="replace"):
        return name
    if os.name == "posix":
        return f"/dev/fd/{file.fileno()}"
    raise ScanError("unreadable-file", f"The name of {path} is not Unicode.", hint="Rename it.")


def _is_truncated(file: BinaryIO) -> bool:
    """Whether the container declares more than the file holds.

    The number of frames is no guide: it is often an estimate, or counts some that were trimmed.
    """
    size = file.seek(0, os.SEEK_END)

    def read(at: int, length: int) -> bytes:
        file.seek(at)
        return file.read(length)

    head = read(0, 256)
    # AVI. Here and in Matroska, a length of all ones means that the writer could not know it.
    if head.startswith(b"RIFF"):
        return size < int.from_bytes(head[4:8], "little") < 0xFFFFFFFF
    # Matroska and WebM: the Segment's length, whose leading zeros give its width.
    if head.startswith(b"\x1a\x45\xdf\xa3") and (rest := head.partition(b"\x18\x53\x80\x67")[2]):
        width = 9 - rest[0].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(rest[:width]) & unknown
        return length != unknown and len(head) - len(rest) + width + length > size
    if head[4:8] not in (b"ftyp", b"mdat", b"moov", b"wide"):
        return False
    # MP4 and QuickTime: a row of boxes. The index, `moov`, is usually written last.
    at, indexed = 0, False
    for _ in range(_MOST_BOXES):
        box = read(at, 16)
        length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
        indexed |= box[4:8] == b"moov"
        if length < 8 or at + length > size:
            # Phones append data of their own, which is not in boxes.
            return not indexed or (length >= 8 and box[4:8] in (b"mdat", b"moof", b"moov"))
        at += length
    return False
