from itertools import repeat

import numpy as np
import pytest

from cuberig.common.errors import CameraError
from cuberig.vision.sources.video import VideoSource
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
    monkeypatch.setattr("cuberig.vision.sources.video.from_capture", np.asarray)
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


def test_a_word_is_not_a_camera():
    with raises("camera-unavailable", CameraError, quoting="front"):
        VideoSource("front")


@pytest.mark.parametrize(
    ("opens", "code"), [(False, "camera-unavailable"), (True, "camera-silent")]
)
def test_a_camera_that_is_absent_or_gives_nothing(monkeypatch, opens, code):
    class Capture:
        def __init__(self, _):
            self.isOpened = lambda: opens
            self.read = lambda: (False, None)
            self.release = lambda: None

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    with raises(code, CameraError), VideoSource("0") as camera:
        camera.capture()
