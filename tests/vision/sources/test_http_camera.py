"""Every request here goes to the test's own server on loopback."""

import threading
import time
from base64 import b64encode
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import chain, count, cycle, repeat

import pytest
from PIL import Image

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.errors import CameraError
from cuberig.vision.sources.video import VideoSource
from tests.vision.errors import raises

JPEG = {"Content-Type": "image/jpeg"}


def jpeg(width, **options):
    file = BytesIO()
    Image.new("RGB", (width, 16), "blue").save(file, "JPEG", **options)
    return file.getvalue()


@pytest.fixture
def serve():
    """Gives a server's host and port. `answer(request)` is a status, headers and body pieces."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, pieces = self.server.answer(self)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            with suppress(OSError):
                self.end_headers()
                for piece in pieces:
                    self.wfile.write(piece)
                    time.sleep(0.002)

        def log_message(self, *_):
            pass

    def start(answer):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        stack.callback(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize("path", ["/shot.jpg", "/capture?size=vga"])
def test_a_still_is_polled_and_taken_after_the_call(serve, either_build, path):
    def answer(_):
        # Each picture is as wide as the number of requests so far. Some fail.
        asked.append(len(asked) + 1)
        return (500, {}, []) if asked[-1] % 7 == 0 else (200, JPEG, [jpeg(asked[-1])])

    asked = []
    with VideoSource(serve(answer) + path) as camera:
        for _ in range(3):
            before = len(asked)
            picture = camera.capture()
            assert (picture.shape[1] > before, picture[0, 0].argmax()) == (True, 2)


def test_a_password_is_sent_and_never_repeated(serve, either_build):
    def answer(request):
        if request.headers["Authorization"] == f"Basic {b64encode(b'me:top@secret').decode()}":
            return 200, JPEG, [jpeg(16)]
        return 401, {"WWW-Authenticate": 'Basic realm="camera"'}, []

    host = serve(answer)
    with VideoSource(f"http://me:top%40secret@{host}/shot.jpg") as camera:
        assert camera.capture().shape == (16, 16, 3)
    for wrong in (f"me:secret@{host}/a", f"{host}/a?pwd=secret", f"{host}/a b?pwd=secret"):
        with raises("camera-unavailable", CameraError, quoting=host) as caught:
            VideoSource(f"http://{wrong}")
        assert "secret" not in caught.value.message


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("http_camera.MOST_BYTES", 5000, "over 5,000 bytes"), ("video._TIMEOUT_SECONDS", 1, "1 s")],
)
def test_an_endless_picture_is_given_up(serve, without_ffmpeg, monkeypatch, limit, value, reason):
    monkeypatch.setattr(f"cuberig.vision.sources.{limit}", value)
    host = serve(lambda _: (200, JPEG, repeat(bytes(100), 30_000)))
    with raises("camera-unavailable", CameraError, quoting=reason):
        VideoSource(f"{host}/shot.jpg")


def test_a_redirection_cannot_lead_to_a_file(serve, either_build, tmp_path):
    (tmp_path / "private.jpg").write_bytes(jpeg(16))
    host = serve(lambda _: (302, {"Location": (tmp_path / "private.jpg").as_uri()}, []))
    with raises("camera-unavailable", CameraError):
        VideoSource(f"{host}/shot.jpg")


def test_a_stream_is_read_past_thumbnails_and_damaged_frames(serve, either_build):
    def pieces():
        photo = jpeg(32, comment=jpeg(8))
        for _, body in zip(range(2000), cycle([photo, photo, b"\xff\xd8\xff\xd9", photo])):
            part = b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + body + b"\r\n"
            yield from (part[:700], part[700:])

    def answer(_):
        next(connections)
        return 200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"}, pieces()

    connections = count()
    with VideoSource(f"{serve(answer)}/video") as camera:
        assert [camera.capture().shape for _ in range(3)] == [(16, 32, 3)] * 3
    # Phone apps serve one viewer at a time.
    assert next(connections) == 1


def test_other_streams_are_said_to_need_ffmpeg(without_ffmpeg):
    with raises("camera-unavailable", CameraError, quoting="no FFmpeg"):
        VideoSource("rtsp://127.0.0.1:1/live")


def test_a_still_camera_may_fail_its_first_request(serve):
    statuses = chain([500], repeat(200))
    host = serve(lambda _: (next(statuses), JPEG, [jpeg(32)]))
    with VideoSource(f"http://{host}/capture") as camera:
        assert camera.capture().shape == (16, 32, 3)


def test_a_stop_is_heard_while_a_picture_is_awaited(serve, without_ffmpeg):
    host, stop = serve(lambda _: (200, JPEG, [jpeg(32)])), CancelToken()
    with VideoSource(f"http://{host}/capture", stop) as camera:
        stop.cancel()
        with pytest.raises(Cancelled):
            camera.capture()
