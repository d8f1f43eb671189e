import os
import shutil
import subprocess
import sys
from itertools import repeat

import cv2
import numpy as np
import pytest

from cuberig.pipeline.warmup import WARM_UPS
from cuberig.solver.model.colours import RED
from cuberig.solver.model.geometry import TWO
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.scan_file import dump_scan
from tests.support import ROOT, face_pictures, save_pictures, seeded_cube
from tests.vision.filming import filmed, lingering, streaming

CUBE = seeded_cube(21)


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)


def test_a_video_file(cuberig, tmp_path):
    path = tmp_path / "würfel.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 15, (480, 360))
    for frame in filmed(CUBE):
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    assert cuberig("scan", path, "--json").json["facelets"] == CUBE.facelets


def test_a_file_that_is_not_a_video(cuberig, tmp_path):
    (tmp_path / "a.mp4").write_text("not a video")
    ran = cuberig("scan", tmp_path / "a.mp4", "--json")
    assert (ran.status, ran.json["error"]["code"]) == (2, "unreadable-file")


@pytest.mark.slow
def test_a_stream_is_scanned_with_no_key_and_no_display(cuberig):
    with streaming(lingering(filmed(CUBE))) as url:
        ran = cuberig("scan", "--camera", f"{url}/video", "--json")
    assert (ran.status, ran.json["facelets"]) == (0, CUBE.facelets)
    assert "without a preview" in ran.err
    assert "5 of the 6 faces have been seen" in ran.err


@pytest.mark.slow
def test_only_the_solver_for_the_size_seen_is_loaded_meanwhile(cuberig, monkeypatch):
    started = []
    for key, warm_up in WARM_UPS.items():
        monkeypatch.setattr(warm_up, "start", lambda *_, key=key: started.append(key))
    with streaming(lingering(filmed(seeded_cube(21, TWO)))) as url:
        ran = cuberig("scan", "--camera", url, "--solve", "--json")
    assert (ran.status, set(started)) == (0, {("fast", TWO)})


@pytest.mark.slow
def test_a_camera_lost_mid_scan_loses_no_face(cuberig, state_folder):
    frames, kept = filmed(CUBE), state_folder / "unfinished-scan.json"
    with streaming(lingering(frames[:45])) as url:
        ran = cuberig("scan", "--camera", url, "--no-window", "--json")
    assert (ran.status, ran.json["error"]["code"]) == (4, "camera-lost")
    assert str(kept) in ran.json["error"]["message"]
    with streaming(lingering(frames[45:])) as url:
        ran = cuberig("scan", kept, "--camera", url, "--no-window", "--json")
    assert ran.json["facelets"] == CUBE.facelets


def test_a_camera_that_shows_no_cube_is_given_up(cuberig):
    with streaming(repeat(np.zeros((120, 160, 3), np.uint8))) as url:
        ran = cuberig("scan", "--camera", url, "--timeout", 0.3, "--json")
    assert (ran.status, ran.json["error"]["code"]) == (2, "scan-timeout")
    assert "The picture is black" in ran.json["error"]["message"]


@pytest.fixture
def display():
    pytest.importorskip("tkinter", reason="this Python has no Tk")
    if not shutil.which("Xvfb"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


WINDOW_PROGRAM = """
from cuberig.cli.terminal.windows import ScanWindow
from tests.cli.test_scan_live import CUBE, drive_the_window
# The first sticker of a 3x3's front face, and the third of a 2x2's top.
drive_the_window(ScanWindow, CUBE, 18, x=95, y=95)
drive_the_window(ScanWindow, CUBE.corners, 2, x=100, y=70)
"""


def drive_the_window(window_class, cube, sticker, **place):
    scanner = Scanner()
    window = window_class(scanner)
    for frame in filmed(cube, rolls=""):
        assert window.show(frame, scanner.update(frame))
    assert "1 of the 6 faces" in window._advice["text"]
    assert scanner.status.net[sticker] not in (None, RED)
    window._net.event_generate("<Button-1>", **place)
    window._menu.invoke("red")
    assert scanner.status.net[sticker] == RED
    window._root.tk.call(window._root.protocol("WM_DELETE_WINDOW"))
    assert not window.show(frame, scanner.update(frame))
    window.close()


@pytest.mark.slow
def test_the_window_shows_the_scan_and_takes_a_correction(display):
    # In a process of its own, since Xlib ends a process whose display goes away.
    program = [sys.executable, "-c", WINDOW_PROGRAM]
    subprocess.run(
        program, cwd=ROOT, env=os.environ | {"DISPLAY": display}, check=True, timeout=120
    )


def test_a_camera_that_will_not_open_leaves_an_unfinished_scan_alone(cuberig, state_folder):
    state_folder.mkdir()
    kept = state_folder / "unfinished-scan.json"
    kept.write_text(before := dump_scan(Scanner()))
    photos = save_pictures(face_pictures(CUBE.colours)[:2], state_folder / "photos")
    assert cuberig("scan", photos, "--camera", "nonsense").status == 4
    assert kept.read_text() == before
