import pytest

from tests.support import face_pictures, save_pictures, seeded_cube
from tests.vision.filming import save_video

CUBE = seeded_cube(1)


@pytest.fixture
def video(tmp_path):
    return save_video(CUBE, tmp_path / "turning.avi")


def test_a_folder_may_hold_just_a_video(cuberig, video):
    assert cuberig("scan", video.parent, "--json").json["facelets"] == CUBE.facelets


@pytest.mark.parametrize("share", [0.0001, 0.3])
def test_a_truncated_video_fails_a_scan_only_if_it_was_needed(cuberig, video, share):
    data = video.read_bytes()
    video.write_bytes(data[: int(share * len(data))])
    alone = cuberig("scan", video, "--json")
    assert (alone.status, alone.json["error"]["code"]) == (2, "unreadable-file")
    assert "is truncated" in alone.json["error"]["message"]
    ran = cuberig("scan", save_pictures(face_pictures(CUBE.colours), video.parent), video, "--json")
    assert (ran.json["facelets"], "is truncated" in ran.err) == (CUBE.facelets, True)


def test_a_folders_video_is_not_watched_if_its_photos_are_enough(cuberig, video):
    other = seeded_cube(2)
    ran = cuberig("scan", save_pictures(face_pictures(other.colours), video.parent), "--json")
    assert (ran.json["facelets"], video.name in ran.err) == (other.facelets, True)


def test_detect_names_the_video_that_it_leaves_out(cuberig, video):
    ran = cuberig("detect", save_pictures(face_pictures(CUBE.colours)[:1], video.parent), "--json")
    assert (ran.status, len(ran.lines), video.name in ran.err) == (0, 1, True)
