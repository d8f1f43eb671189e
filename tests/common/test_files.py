import os

import pytest

from cuberig.common.errors import InputError
from cuberig.common.files import decode, write_atomically
from cuberig.robot.config.rig_file import rig_text

TEXTS = [
    "RBGYBY",
    "grünes",
    "weiß, grün\r\n" * 27,
    "255,128,0\r\n" * 54,
    "# 5 µs\n" + rig_text("cubotino"),
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
def test_text_comes_back_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding), "a file") == text


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("这是我的机器人", "gbk"),
        ("ロボットです", "shift_jis"),
        ("мой робот", "cp1251"),
        ("Größe", "cp850"),
    ],
)
@pytest.mark.parametrize("padding", ["", " "])
def test_a_comment_in_another_code_page_spoils_only_itself(comment, encoding, padding):
    text = decode(f"# {comment}{padding}\nRBGYBY RGGYBB\n".encode(encoding), "a file")
    assert text.splitlines()[1:] == ["RBGYBY RGGYBB"]


@pytest.mark.parametrize("text", ["", "RBGYBY\r\n\x1a", "\x1b[31mRBGYBY\x1b[0m"])
def test_an_end_of_file_mark_or_a_colour_code_does_not_make_a_file_binary(text):
    assert decode(text.encode(), "a file") == text


def test_a_binary_file_is_refused():
    with pytest.raises(InputError) as caught:
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a file")
    assert caught.value.code == "not-text"


def test_a_file_that_a_virus_scanner_holds_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError()]

    def busy_at_first(draft, target):
        if refusals:
            raise refusals.pop()
        replace(draft, target)

    monkeypatch.setattr(os, "replace", busy_at_first)
    write_atomically(tmp_path / "run.json", "new")
    assert not refusals
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


def test_a_write_that_fails_part_way_leaves_the_old_file(tmp_path):
    def fill_the_disk(file):
        file.write(b"ne")
        raise OSError(28, "No space left on device")

    (tmp_path / "rig.toml").write_text("old")
    with pytest.raises(InputError) as caught:
        write_atomically(tmp_path / "rig.toml", fill_the_disk)
    assert caught.value.code == "unwritable-file"
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and POSIX modes")
def test_a_link_stays_a_link_and_the_file_keeps_its_mode(tmp_path):
    file, link = tmp_path / "rig.toml", tmp_path / "link.toml"
    file.touch(0o640)
    link.symlink_to(file)
    write_atomically(link, "new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )
