import os
import sys

import cv2
import numpy as np
import pytest

from cuberig.vision.sources.video_file import video_frames
from tests.vision.errors import raises

CODECS = {".avi": "MJPG", ".mkv": "MJPG", ".mov": "mp4v", ".mp4": "mp4v"}
FRAMES = 30


def film(folder, suffix):
    path = folder / f"film{suffix}"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*CODECS[suffix]), 10, (64, 48))
    for frame in np.random.default_rng(0).integers(256, size=(FRAMES, 48, 64, 3), dtype=np.uint8):
        writer.write(frame)
    writer.release()
    return path


def with_index_first(data):
    """An MP4 file as it is laid out for streaming. Its one chunk's offset moves too."""
    media, index = data.index(b"mdat") - 4, data.rindex(b"moov") - 4
    moov = bytearray(data[index:])
    at = moov.index(b"stco") + 12
    moov[at : at + 4] = (int.from_bytes(moov[at : at + 4]) + len(moov)).to_bytes(4)
    return data[:media] + moov + data[media:index]


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("trailer", [b"", b"\x7f\xff\xff\xffa phone's own data"])
def test_a_whole_video_is_read_to_its_end(tmp_path, suffix, trailer):
    path = film(tmp_path, suffix)
    path.write_bytes(path.read_bytes() + trailer)
    assert [share for _, share in video_frames(path)] == [(n + 1) / FRAMES for n in range(FRAMES)]


@pytest.mark.parametrize(
    ("suffix", "arrange", "plays"),
    [
        (".mov", bytes, False),
        (".mp4", bytes, False),
        (".mp4", with_index_first, True),
        (".avi", bytes, True),
        (".mkv", bytes, True),
    ],
)
def test_a_truncated_video_is_called_so(tmp_path, suffix, arrange, plays):
    path, frames = film(tmp_path, suffix), []
    data = arrange(path.read_bytes())
    path.write_bytes(data[: len(data) // 2])
    with raises("unreadable-file", quoting=f"{path} is truncated") as caught:
        frames.extend(video_frames(path))
    assert bool(frames) == plays
    assert (f"after {len(frames)} frames" in caught.value.cause) == plays


def test_a_video_of_undeclared_length_is_not_called_truncated(tmp_path):
    path = film(tmp_path, ".avi")
    path.write_bytes(b"RIFF\xff\xff\xff\xff" + path.read_bytes()[8:])
    assert len(list(video_frames(path))) == FRAMES


def test_another_kind_of_file_is_not_called_truncated(tmp_path):
    (tmp_path / "a.mp4").write_text("not found")
    with raises("unreadable-file", quoting="is not a video"):
        next(video_frames(tmp_path / "a.mp4"))


@pytest.mark.parametrize("name", ["würfel 魔方 %d".encode(), b"w\xfcrfel"])
def test_a_video_may_have_any_name(tmp_path, name):
    if b"\xfc" in name and sys.platform != "linux":
        pytest.skip("only Linux allows a name that is not Unicode")
    path = film(tmp_path, ".mp4").rename(tmp_path / os.fsdecode(name + b".mp4"))
    assert len(list(video_frames(path))) == FRAMES


def test_without_ffmpeg_another_back_end_is_used_or_the_lack_is_named(tmp_path, without_ffmpeg):
    assert len(list(video_frames(film(tmp_path, ".avi")))) == FRAMES
    with raises("unreadable-file", quoting="no FFmpeg"):
        next(video_frames(film(tmp_path, ".mp4")))
