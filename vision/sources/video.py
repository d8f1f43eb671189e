"""Frames from a webcam, a stream or a video file."""

import re
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Self

import cv2

from cuberig.common.errors import CameraError, ScanError
from cuberig.vision.frame import Frame
from cuberig.vision.sources.images import MAX_PIXELS, from_capture

_TIMEOUT_SECONDS = 8
# The next frame may have been exposed before it was asked for, so the one after is used.
_FRAMES_TO_PASS = 2
# Exposure and white balance take a moment to settle.
_WARM_UP_FRAMES = 10
# Wi-Fi delivers frames in bursts. They are kept, unless they have waited this long.
_BACKLOG, _STALE_SECONDS = 256, 2
_HOST_AND_PORT = re.compile(r"[\w.-]+:[0-9]+(/.*)?")


class VideoSource:
    """`source` is a camera's number, its device or a stream's URL. Use it in a `with` block.

    A thread keeps reading, because drivers queue frames and would otherwise hand over stale ones.
    """

    def __init__(self, source: str) -> None:
        self._name = _without_password(source)
        self._capture = _open(source)
        self._changed = threading.Condition()
        self._backlog: deque[tuple[float, Frame]] = deque(maxlen=1)
        self._count = 0
        self._running = True
        self._reader = threading.Thread(target=self._read, daemon=True)

    def __enter__(self) -> Self:
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._running = False
        self._reader.join(_TIMEOUT_SECONDS)

    def capture(self) -> Frame:
        """A picture that was taken after this call."""
        with self._changed:
            wanted = max(self._count, _WARM_UP_FRAMES) + _FRAMES_TO_PASS
            while self._count < wanted:
                self._await_frame()
            return self._backlog[-1][1]

    def frames(self) -> Iterator[Frame]:
        """Every frame from now on, or as many as the caller keeps up with."""
        with self._changed:
            self._backlog = deque(self._backlog, _BACKLOG)
        while True:
            with self._changed:
                while not self._backlog:
                    self._await_frame()
                for _ in range(min(len(self._backlog) // 4, 2)):
                    self._backlog.popleft()
                arrived, frame = self._backlog.popleft()
                stale = (
                    self._running and self._backlog and time.monotonic() - arrived > _STALE_SECONDS
                )
            if not stale:
                yield frame

    def _await_frame(self) -> None:
        if self._running and self._changed.wait(_TIMEOUT_SECONDS):
            return
        if self._count:
            cause = f"Camera {self._name} has stopped giving pictures."
            raise CameraError("camera-lost", cause, hint="Check its cable or network.")
        raise CameraError(
            "camera-silent",
            f"Camera {self._name} opens but gives no pictures.",
            hint="Close any other program that uses it, or try another number from `cuberig "
            "doctor`. For a Raspberry Pi camera, start cuberig through `libcamerify`.",
        )

    def _read(self) -> None:
        try:
            while self._running:
                arrived, frame = self._capture.read()
                if not arrived:
                    break
                picture = from_capture(frame)
                with self._changed:
                    self._backlog.append((time.monotonic(), picture))
                    self._count += 1
                    self._changed.notify_all()
        finally:
            with self._changed:
                self._running = False
                self._changed.notify_all()
            self._capture.release()


def parse_camera(source: str) -> int | PurePosixPath | str | None:
    """A camera's number, its Linux device or a stream's URL. None if it is none of those."""
    source = source.strip()
    if re.fullmatch(r"[0-9]{1,3}", source):
        return int(source)
    if source.startswith("/dev/"):
        return PurePosixPath(source)
    if _HOST_AND_PORT.fullmatch(source):
        return f"http://{source}"
    return source if "://" in source else None


def _open(source: str) -> cv2.VideoCapture:
    match parse_camera(source):
        case int() as number:
            capture, hint = cv2.VideoCapture(number), _device_hint()
        case PurePosixPath() as device:
            capture, hint = cv2.VideoCapture(str(device), cv2.CAP_V4L2), _device_hint()
        case str() as url:
            capture = _open_stream(url)
            hint = (
                "Check that the phone's app is running and that nothing else is watching it. "
                "Give the stream's address, not its web page's: it often ends in /video."
            )
        case None:
            cause = f"{source!r} is not a camera's number or a URL."
            raise CameraError("camera-unavailable", cause, hint="`cuberig doctor` lists cameras.")
    if not capture.isOpened():
        cause = f"Cannot open camera {_without_password(source)}."
        raise CameraError("camera-unavailable", cause, hint=hint)
    return capture


def _open_stream(url: str) -> cv2.VideoCapture:
    limits = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, cv2.CAP_PROP_READ_TIMEOUT_MSEC)
    settings = [number for limit in limits for number in (limit, 1000 * _TIMEOUT_SECONDS)]
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, settings)
    # DroidCam and IP Webcam show the address of a page, and serve their stream at /video.
    if not capture.isOpened() and re.fullmatch(r"https?://[^/?#]+/?", url):
        return cv2.VideoCapture(f"{url.rstrip('/')}/video", cv2.CAP_FFMPEG, settings)
    return capture


def _device_hint() -> str:
    permission = {
        # There the first open asks for permission, and fails without waiting for the answer.
        "darwin": "allow the terminal under Privacy & Security, Camera, then run again",
        "win32": "allow desktop apps under Privacy, Camera",
    }.get(sys.platform, "check that you are in the `video` group")
    return (
        "`cuberig doctor` lists the cameras that work. If yours is not there, close any other "
        f"program that uses it, and {permission}."
    )


def _without_password(source: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", source)


def working_cameras(most: int = 4) -> dict[int, tuple[int, int]]:
    """The width and height of each camera that gives a picture, by its number."""
    sizes = {}
    for number in range(most):
        capture = cv2.VideoCapture(number)
        arrived, frame = capture.read()
        capture.release()
        if arrived:
            sizes[number] = (frame.shape[1], frame.shape[0])
    return sizes


_FORMATS = ("3gp", "avi", "m4v", "mjpeg", "mjpg", "mkv", "mov", "mp4", "mpeg", "mpg", "webm", "wmv")
VIDEO_SUFFIXES = frozenset(f".{name}" for name in _FORMATS)
# More frames a second than this show nothing new.
_ENOUGH_RATE = 15


def video_frames(path: Path) -> Iterator[tuple[Frame, float]]:
    """Each frame worth reading, and the share of the video that is then done."""
    # Absolute, so that FFmpeg cannot take the start of the name for a protocol.
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        if (
            capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            > MAX_PIXELS
        ):
            raise ScanError(
                "picture-too-large", f"{path} has too many pixels.", hint="Use a smaller copy."
            )
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate, total = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        stride = round(rate / _ENOUGH_RATE) if _ENOUGH_RATE < rate <= 240 else 1
        count = 0
        while capture.grab():
            count += 1
            if count % stride == 1 % stride and (frame := capture.retrieve()[1]) is not None:
                yield from_capture(frame), count / max(total, count)
    finally:
        capture.release()
    if not count:
        cause = f"{path} is damaged or is not a video."
        raise ScanError("unreadable-file", cause, hint="Save it again as MP4 (H.264).")
