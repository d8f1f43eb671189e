from itertools import chain, repeat
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from cuberig.common.errors import CameraError
from cuberig.vision.sources import video
from cuberig.vision.sources.video import VideoSource, working_cameras
from tests.vision.errors import raises
from tests.vision.filming import streaming


def plain(*rgb):
    return np.full((120, 160, 3), rgb, np.uint8)


def test_a_captured_frame_was_begun_after_the_call(monkeypatch):
    class Capture:
        """Each frame is as wide as the number of reads that have begun."""

        begun = 0

        def __init__(self, _):
            self.isOpened = lambda: True
            self.release = lambda: None

        def read(self):
            Capture.begun += 1
            return True, np.zeros((1, Capture.begun, 3), np.uint8)

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    monkeypatch.setattr("cuberig.vision.sources.video.downscaled", np.asarray)
    with VideoSource("0") as camera:
        for _ in range(3):
            begun = Capture.begun
            assert camera.capture().shape[1] > begun


def test_a_lost_camera_is_reported():
    scene = [plain(0, 0, 255)]
    frames = (frame for _ in iter(lambda: bool(scene), False) for frame in scene)
    with streaming(frames) as url, VideoSource(f"{url}/video") as camera:
        assert camera.capture()[0, 0].argmax() == 2
        scene.clear()
        with raises("camera-lost", CameraError):
            [camera.capture() for _ in range(100)]


@pytest.mark.parametrize("form", ["http://{}", "http://{}/", "{}"])
def test_the_address_that_a_phone_shows_leads_to_its_stream(form):
    with streaming(repeat(plain(0, 0, 255))) as url, VideoSource(form.format(url[7:])) as camera:
        assert camera.capture()[0, 0].argmax() == 2


def test_a_page_is_not_a_stream_and_a_password_is_not_repeated():
    with streaming([]) as url, raises("camera-unavailable", CameraError) as caught:
        VideoSource(f"http://me:secret@{url[7:]}/index.html")
    assert "secret" not in caught.value.message


@pytest.mark.parametrize("source", ["front", "/dev/front\udcff"], ids=["a word", "not UTF-8"])
def test_a_word_is_not_a_camera(source):
    with raises("camera-unavailable", CameraError, quoting="front"):
        VideoSource(source)


@pytest.fixture
def webcam(monkeypatch):
    """Plug in camera 0, given whether each read succeeds, by back end. One program may have it."""

    class Capture:
        reads, holder = None, None

        def __init__(self, number, backend=cv2.CAP_ANY):
            self.reads = Capture.reads.get(backend)
            if number == 0 and self.reads and not Capture.holder:
                Capture.holder = self

        def isOpened(self):  # noqa: N802
            return Capture.holder is self

        def read(self):
            arrived = self.isOpened() and next(self.reads)
            return arrived, np.full((720, 1440, 3), (255, 0, 0), np.uint8) if arrived else None

        def release(self):
            if self.isOpened():
                Capture.holder = None

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    return lambda reads: setattr(Capture, "reads", reads)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(video, "_PATIENCE_SECONDS", 0.1, raising=False)


@pytest.mark.parametrize(
    ("reads", "code"),
    [
        (None, "camera-unavailable"),
        (repeat(False), "camera-silent"),
        (chain([True] * 3, repeat(False)), "camera-lost"),
    ],
)
def test_a_camera_that_is_absent_or_gives_nothing(webcam, impatient, reads, code):
    webcam({cv2.CAP_ANY: reads})
    with raises(code, CameraError), VideoSource("0") as camera:
        camera.capture()
    assert working_cameras() == {}


def test_failed_reads_do_not_end_a_camera(webcam):
    webcam({cv2.CAP_ANY: chain([False] * 3, [True, False] * 3, repeat(True))})
    with VideoSource("0") as camera:
        assert camera.capture()[0, 0].tolist() == [0, 0, 255]
    webcam({cv2.CAP_ANY: chain([False] * 3, repeat(True))})
    assert working_cameras() == {0: (1440, 720)}


def test_on_windows_directshow_is_tried_next(webcam, impatient, monkeypatch):
    webcam({cv2.CAP_ANY: repeat(False), cv2.CAP_DSHOW: repeat(True)})
    monkeypatch.setattr(video, "sys", SimpleNamespace(platform="win32"))
    assert working_cameras() == {0: (1440, 720)}
    with VideoSource("0") as camera:
        assert camera.capture()[0, 0].tolist() == [0, 0, 255]
