import io
import json
import re
import shlex

import pytest

from cuberig.solver.model.geometry import NET
from cuberig.solver.parsing.notation import parse_moves
from tests.support import letters, scrambled, seeded_cube

CUBE = seeded_cube(8)
MISREAD = CUBE.facelets[0] + ("U" if CUBE.facelets[1] != "U" else "R") + CUBE.facelets[2:]


def test_json_fields(cuberig):
    ran = cuberig("solve", letters(CUBE), "--method", "layered", "--json")
    assert (ran.status, ran.json["facelets"]) == (0, CUBE.facelets)
    assert CUBE.apply(parse_moves(ran.json["moves"])).is_solved
    assert ran.json["first_face"] in list("URFDLB")
    assert [stage["name"] for stage in ran.json["stages"]] == [
        "top corners",
        "top edges",
        "middle edges",
        "place bottom corners",
        "orient bottom corners",
        "place bottom edges",
        "orient bottom edges",
    ]


def test_unquoted_faces_and_standard_input(cuberig, monkeypatch):
    faces = [letters(CUBE)[n : n + 9] for n in range(0, 54, 9)]
    assert cuberig("solve", *faces, "--json").json["facelets"] == CUBE.facelets
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(faces).encode("utf-16")))
    )
    assert cuberig("solve", "-", "--json").json["facelets"] == CUBE.facelets


def test_a_scramble_with_curly_primes(cuberig):
    assert cuberig("solve", "--scramble", "R\u2019 U", "--json").json["moves"] == "U' R"


@pytest.mark.parametrize(("colour", "face"), [("Yellow", "D"), ("o", "L"), ("F", "F")])
def test_first_colour(cuberig, colour, face):
    assert cuberig("solve", letters(CUBE), "--first", colour, "--json").json["first_face"] == face


def test_explain_teaches_each_step(cuberig):
    out = cuberig("solve", "--scramble", "R", "--first", "white", "--explain").out
    assert "Step 1.1. Hold white on top and" in out
    assert "corner: its white sticker goes from (" in out
    assert "[W]" in out
    assert "Stage 7: orient bottom edges" in out


def test_the_printed_net_can_be_typed_back(cuberig):
    net = cuberig("solve", CUBE.facelets).out.split("\n\n")[0]
    assert cuberig("solve", net, "--json").json["facelets"] == CUBE.facelets


def test_a_refusal_marks_the_net(cuberig):
    ran = cuberig("solve", MISREAD)
    assert (ran.status, ran.out, ran.err.count("[")) == (2, "", 1)
    assert "sticker 1 (U face, row 1, column 2)" in ran.err
    assert cuberig("solve", MISREAD, "--json").json["error"]["stickers"] == [1]


def test_a_batch_goes_on_after_a_bad_line(cuberig, tmp_path):
    (tmp_path / "cubes.txt").write_text(f"{CUBE.facelets}\n{MISREAD}\n{scrambled('R').facelets}\n")
    ran = cuberig("solve", "--file", tmp_path / "cubes.txt", "--json")
    assert (ran.status, ["error" in line for line in ran.lines]) == (2, [False, True, False])
    assert ran.lines[1]["error"]["message"].startswith("Line 2:")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], "usage"),
        (["--no-such-option"], "usage"),
        ([CUBE.facelets, "--scramble", "R"], "usage"),
        (["--file", "no-such-file.txt"], "unreadable-file"),
        (["--scramble", "R", "--first", "mauve"], "unknown-colour"),
    ],
)
def test_bad_input_is_an_error_line(cuberig, arguments, code):
    ran = cuberig("solve", *arguments, "--json")
    assert (ran.status, ran.json["error"]["code"]) == (2, code)


def test_a_users_text_stays_text(cuberig):
    err = cuberig("solve", "--file", "[bold]a[/]\x1b[2J:smile:").err
    assert "[bold]a[/]\\x1b[2J:smile:" in err


REFUSALS = {
    "other-face-order-unstated": "--order ULFRBD",
    "twisted-corner": "One corner is twisted. Which one cannot be known",
    "flipped-edge": "One edge is flipped",
    "swapped-pair": "Two pieces are swapped",
    "one-misread": "sticker 1 (U face, row 1, column 2) is U",
    "short": "53 stickers, not 54",
    "eight-impossible-pieces": "[",
    "net-rows-run-together": "legal when read across the net",
}


def test_the_reference_inputs(cuberig, shared):
    for line in (shared / "data/cubes/typed-inputs.jsonl").read_text().splitlines():
        case = json.loads(line)
        if "refuse" in case:
            ran = cuberig("solve", case["text"], *case["args"])
            assert (ran.status, REFUSALS[case["name"]] in ran.err) == (2, True), case["name"]
        else:
            answer = cuberig("solve", case["text"], *case["args"], "--json").json
            assert answer["facelets"] == case["facelets"], case["name"]
            assert case.get("moves") in (None, len(answer["moves"].split())), case["name"]


def test_moves_need_no_quotes(cuberig):
    answer = cuberig("solve", "--scramble", "F", "D2", "Li", "--json", "--goal", "F", "D2").json
    assert (answer["facelets"], answer["moves"]) == (scrambled("F D2 L'").facelets, "L")
    assert (
        cuberig("solve", "--goal", "R", CUBE.facelets, "--json").json["facelets"] == CUBE.facelets
    )


@pytest.mark.parametrize(
    "words", ["--scramble=R U R3 U3", "--scramble [R, U]", "--scramble R U Ri Ui (4f)"]
)
def test_any_moves_may_be_unquoted(cuberig, words):
    ran = cuberig("solve", *words.split(), "--json")
    assert ran.json["facelets"] == scrambled("R U R' U'").facelets


@pytest.mark.parametrize("words", [["--scramble", "R", "Q"], ["--scramble", "R", "--goal", "R Q"]])
def test_a_slip_among_moves_is_named(cuberig, words):
    assert "move 2, 'Q'" in cuberig("solve", *words).err


def test_a_state_after_a_scramble_is_not_more_moves(cuberig):
    for state in ([CUBE.facelets], CUBE.facelets):
        assert "cannot be used together" in cuberig("solve", "--scramble", "R", *state).err


def test_primes_that_the_shell_took_for_quotes_are_noticed(cuberig):
    ran = cuberig("solve", *shlex.split("--scramble F R' U' D"))
    assert (ran.status, "double quotes" in ran.err) == (2, True)


def test_the_help_shows_the_order_of_the_stickers(cuberig):
    drawn = re.search(r"\n +0  1  2\n.*33 34 35", cuberig("solve", "--help").out, re.DOTALL)[0]
    assert drawn.split() == [str(n) if n % 9 != 4 else "URFDLB"[n // 9] for n in NET.values()]
