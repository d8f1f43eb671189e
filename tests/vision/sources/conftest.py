import cv2
import pytest


@pytest.fixture
def without_ffmpeg(monkeypatch):
    """OpenCV with only its own Motion JPEG reader, as it is built for Windows on ARM."""
    capture = cv2.VideoCapture

    def open_capture(name, backend=cv2.CAP_ANY, *_):
        return capture() if backend == cv2.CAP_FFMPEG else capture(name, cv2.CAP_OPENCV_MJPEG)

    monkeypatch.setattr("cv2.videoio_registry.hasBackend", lambda api: api != cv2.CAP_FFMPEG)
    monkeypatch.setattr("cv2.VideoCapture", open_capture)


@pytest.fixture(params=["with FFmpeg", "without"])
def either_build(request):
    if request.param == "without":
        request.getfixturevalue("without_ffmpeg")
