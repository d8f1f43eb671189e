import time
from itertools import repeat

import numpy as np
import pytest

from cuberig.common.errors import CameraError
from cuberig.vision.sources.video import VideoSource
from tests.vision.filming import streaming


def plain(*rgb):
    return np.full((120, 160, 3), rgb, np.uint8)


def test_pictures_are_fresh_and_a_lost_camera_is_reported():
    scene = [plain(0, 0, 255)]
    frames = (scene[0] for _ in iter(lambda: bool(scene), False))
    with streaming(frames) as url, VideoSource(f"{url}/video") as camera:
        assert camera.capture()[0, 0].argmax() == 2
        time.sleep(0.3)
        scene[0] = plain(255, 0, 0)
        time.sleep(0.5)
        assert camera.capture()[0, 0].argmax() == 0
        scene.clear()
        with pytest.raises(CameraError, match="has stopped giving"):
            [camera.capture() for _ in range(100)]


@pytest.mark.parametrize("form", ["http://{}", "http://{}/", "{}"])
def test_the_address_that_a_phone_shows_leads_to_its_stream(form):
    with streaming(repeat(plain(0, 0, 255))) as url, VideoSource(form.format(url[7:])) as camera:
        assert camera.capture()[0, 0].argmax() == 2


def test_a_page_is_not_a_stream_and_a_password_is_not_repeated():
    with streaming([]) as url, pytest.raises(CameraError, match="not its web page's") as caught:
        VideoSource(f"http://me:secret@{url[7:]}/index.html")
    assert "secret" not in caught.value.message


def test_a_word_is_not_a_camera():
    with pytest.raises(CameraError, match="not a camera's number or a URL"):
        VideoSource("front")


@pytest.mark.parametrize(
    ("opens", "advice"), [(False, "`cuberig doctor` lists"), (True, "Raspberry Pi")]
)
def test_a_camera_that_is_absent_or_gives_nothing(monkeypatch, opens, advice):
    class Capture:
        def __init__(self, _):
            self.isOpened = lambda: opens
            self.read = lambda: (False, None)
            self.release = lambda: None

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    with pytest.raises(CameraError, match=advice), VideoSource("0") as camera:
        camera.capture()
