"""Errors are data, which each front end words for itself."""

import ast
import inspect
import re
from string import Formatter

import pytest

import cuberig as package
from cuberig.api import KEYWORDS
from cuberig.cli.hints import FLAGS
from cuberig.common.errors import InputError, Remedy
from cuberig.web.hints import BUTTONS
from tests.released.interface import describe_options
from tests.support import ROOT, face_pictures, save_pictures, seeded_cube, source_files

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def test_the_users_text_is_never_a_template():
    error = InputError("any", "No {path}.", hint="Try {order}.")
    error.add_hints(Remedy.CONTINUE_SCAN.given(path="{order}"), None)
    assert error.worded({Remedy.CONTINUE_SCAN: "<{path}>"}) == "No {path}. Try {order}. <{order}>"
    assert (error.cause, str(error)) == ("No {path}.", error.worded({}))


def test_only_the_command_line_speaks_of_flags():
    # flashing.py gives flags to other programs.
    for path in source_files():
        if ROOT / "cuberig/cli" not in path.parents and path.name != "flashing.py":
            texts = (
                n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.Constant)
            )
            assert not [text.value for text in texts if FLAG.search(str(text.value))], path


@pytest.mark.parametrize("wording", [FLAGS, KEYWORDS, BUTTONS], ids=["cli", "api", "page"])
def test_a_wording_asks_for_no_value_that_its_remedy_lacks(wording):
    def fields(text):
        return {field for _, field, *_ in Formatter().parse(text) if field}

    assert all(fields(text) <= fields(remedy.value) for remedy, text in wording.items())


def test_every_flag_keyword_and_button_that_a_hint_names_exists():
    flags = set(FLAG.findall(" ".join(FLAGS.values())))
    assert flags <= set(FLAG.findall(str(describe_options())))

    functions = (package.Cube, package.scan, package.run)
    offered = {name for function in functions for name in inspect.signature(function).parameters}
    keywords = set(re.findall(r"`([a-z]+)(?:=[^`]*)?`", " ".join(KEYWORDS.values())))
    assert keywords <= offered

    page = (ROOT / "cuberig/web/page/index.html").read_text()
    buttons = set(re.findall(r'"([^"]+)"', " ".join(BUTTONS.values())))
    assert all(f">{button}<" in page for button in buttons)
    assert min(map(len, (flags, keywords, buttons))) > 3


def test_a_full_stop_in_a_files_name_does_not_cut_a_message(cuberig, tmp_path):
    pictures = face_pictures(seeded_cube(1).colours)
    folder = save_pictures([*pictures, pictures[0] * 0 + 90], tmp_path / "Dec. 25")
    ran = cuberig("scan", folder)
    assert (ran.status, f"{folder / '7.jpg'}." in ran.out) == (0, True)
