import numpy as np
import pytest
from PIL import Image

from cuberig.vision.sources import images
from cuberig.vision.sources.images import image_paths, load_image
from tests.vision.errors import raises


def test_exif_rotation_and_a_foreign_name(tmp_path):
    image = Image.new("RGB", (40, 20), "blue")
    image.paste("red", (0, 0, 20, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    image.save(tmp_path / "würfel 魔方.jpg", exif=exif)
    picture, _ = load_image(tmp_path / "würfel 魔方.jpg")
    assert picture.shape == (40, 20, 3)
    assert (np.argmax(picture[5, 10]), np.argmax(picture[35, 10])) == (0, 2)


@pytest.mark.parametrize("mode", ["RGBA", "P", "L"])
def test_other_modes_become_rgb(tmp_path, mode):
    Image.new(mode, (4, 3)).save(tmp_path / "a.png")
    assert load_image(tmp_path / "a.png")[0].shape == (3, 4, 3)


def test_a_folder_gives_its_pictures_in_natural_order(tmp_path):
    for name in ("10.JPG", "2.png", "._2.png", "Thumbs.db", "notes.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in image_paths([tmp_path])] == ["2.png", "10.JPG"]


def test_missing_things_are_named(tmp_path):
    with raises("no-pictures", quoting=str(tmp_path)):
        image_paths([tmp_path])
    with raises("unreadable-file", quoting="gone"):
        image_paths([tmp_path / "gone"])


@pytest.mark.parametrize("kept", [0, 10, 400])
def test_a_damaged_file_is_refused(tmp_path, kept):
    path = tmp_path / "a.png"
    Image.effect_noise((64, 64), 50).save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with raises("unreadable-file", quoting="a.png"):
        load_image(path)


def test_a_huge_picture_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 99)
    Image.new("RGB", (10, 10)).save(tmp_path / "a.png")
    with raises("picture-too-large"):
        load_image(tmp_path / "a.png")
