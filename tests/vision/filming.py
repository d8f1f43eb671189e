"""A cube turned by hand in front of a camera, and a phone that streams it."""

import threading
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cuberig.vision.draw.render import Body, SceneRenderer

# About the camera's axes: each is a quarter roll, and together they show all six faces.
EVERY_FACE = "yxyxy"


@cache
def filmed(cube, rolls=EVERY_FACE, body=Body.BLACK, held=6, rolling=7):
    """Frames of a trembling hand that holds each face and rolls to the next."""
    random = np.random.default_rng(3)
    renderer, colours = SceneRenderer(random, body), [colour.rgb for colour in cube.colours]
    poses = [Rotation.from_euler("z", 8, degrees=True)] * held
    for axis in rolls:
        shares = [*np.linspace(0, 1, rolling + 2)[1:-1], *[1] * held]
        poses += [Rotation.from_euler(axis, 90 * s, degrees=True) * poses[-1] for s in shares]
    return [
        renderer.render(colours, Rotation.from_rotvec(random.normal(0, 0.01, 3)) * p) for p in poses
    ]


def save_video(cube, path):
    frames = filmed(cube)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 15, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame[..., ::-1].copy())
    writer.release()
    return path


class _Stream(BaseHTTPRequestHandler):
    """Motion JPEG at /video, as phone camera apps serve it."""

    def do_GET(self):
        if self.path != "/video":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        deadline = time.monotonic() + 60
        for frame in self.server.frames:
            jpeg = cv2.imencode(".jpg", frame[..., ::-1])[1]
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            try:
                self.wfile.write(head.encode() + jpeg.tobytes() + b"\r\n")
            except OSError:
                return
            if time.monotonic() > deadline:
                return
            time.sleep(0.02)

    def log_message(self, *_):
        pass


@contextmanager
def streaming(frames):
    """The address of a server on loopback that sends these frames and then hangs up."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Stream) as server:
        server.frames = frames
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def lingering(frames, times=3):
    """Each frame several times, so that a busy machine that skips some still sees every face."""
    return [frame for frame in frames for _ in range(times)]
