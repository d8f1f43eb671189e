"""What a release offered to programs is still there. It may be added to."""

import ast
import json
import shutil

import pytest

from tests.released import interface
from tests.support import source_files

PINNED = json.loads(interface.PINNED.read_text())

# Codes that need a camera, a board or a rare input. Other tests bring most of them about.
RARER_CODES = {
    "AmbiguityError": "ambiguous-scan",
    "CameraError": "camera-lost camera-silent",
    "CuberigError": "memory-limit no-numba stopped tables-not-kept time-limit too-many-stacks",
    "InputError": """bad-facelets bad-record bad-table broken-installation cannot-plan stale-plan
        unclear-net unwritable-file would-overwrite""",
    "RigError": """board-refused camera-blocked halted many-boards no-board no-toolchain
        protocol-version rig-scan-failed stale-plan stopped tool-failed""",
    "ScanError": """bad-picture black-picture colours-unclear not-3x3 picture-too-large
        scan-stopped scan-timeout several-faces wrong-view""",
}


@pytest.mark.parametrize("name", PINNED["names"])
def test_a_public_name_keeps_its_arguments_and_members(name):
    assert name in interface.cuberig.__all__
    now = set(interface.describe_name(name))
    assert set(PINNED["names"][name]) <= now
    assert not [line for line in now - set(PINNED["names"][name]) if is_required_here(line, name)]


def is_required_here(line, name):
    """A new argument of an old call must have a default."""
    old_calls = {old.partition("(")[0] for old in PINNED["names"][name] if "(" in old}
    return line.endswith("required") and line.partition("(")[0] in old_calls


@pytest.mark.parametrize("command", PINNED["options"])
def test_a_command_keeps_its_options(command):
    now, pinned = set(interface.describe_options()[command]), set(PINNED["options"][command])
    # An option that was required may become optional.
    assert pinned <= now | {f"{line}, required" for line in now}
    assert not [line for line in now - pinned if line.endswith("required")]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    interface.lay_out(folder := tmp_path_factory.mktemp("inputs"))
    return folder


@pytest.mark.slow
@pytest.mark.usefixtures("tables")
@pytest.mark.parametrize("line", PINNED["answers"])
def test_a_command_line_keeps_its_status_code_and_fields(line, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "inputs"))
    monkeypatch.setattr("cuberig.vision.sources.video.working_cameras", dict)
    answers = interface.describe_command_line(line)
    for now, pinned in zip(answers, PINNED["answers"][line], strict=True):
        assert now["status"] == pinned["status"]
        for fields, pinned_fields in zip(now["lines"], pinned["lines"], strict=True):
            assert set(pinned_fields) <= set(fields)
            assert (".error.message: str" in fields) == (".error.message: str" in pinned_fields)


def test_the_rarer_codes_keep_their_class_and_so_their_exit_status():
    nodes = [node for path in source_files() for node in ast.walk(ast.parse(path.read_bytes()))]
    bases = {n.name: ast.unparse(n.bases[0]) for n in nodes if getattr(n, "bases", None)}
    raised = set()
    for node in nodes:
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            kind = ast.unparse(node.func)
            raised.add((kind if kind in RARER_CODES else bases.get(kind), node.args[0].value))
    assert {(k, code) for k, codes in RARER_CODES.items() for code in codes.split()} <= raised
    assert {"doubtful-colours", "interrupted", "replay-failed"} <= {code for _, code in raised}
