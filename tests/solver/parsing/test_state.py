import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.common.errors import InputError, Remedy
from cuberig.solver.model.colours import BLUE, YELLOW
from cuberig.solver.model.geometry import Face
from cuberig.solver.parsing.state import read_goal, read_state
from cuberig.solver.parsing.state_file import split_states
from tests.support import cubes, letters, scrambled, seeded_cube

CUBE = seeded_cube(5)
GERMAN = ["weiß", "rot", "grün", "gelb", "orange", "blau"]
HINDI = ["सफ़ेद", "लाल", "हरा", "पीला", "नारंगी", "नीला"]
SQUARES = "\u2b1c\U0001f7e5\U0001f7e9\U0001f7e8\U0001f7e7\U0001f7e6"


def written(cube, symbols):
    return [symbols["URFDLB".index(letter)] for letter in cube.facelets]


def faces(cube):
    return {face: letters(cube)[9 * n : 9 * n + 9] for n, face in enumerate("URFDLB")}


def net(cube, gap="", sides="LFRB", indent=None):
    def row(face, number):
        return gap.join(faces(cube)[face][3 * number : 3 * number + 3])

    width = len(row("U", 0)) + 1
    margin = " " * (width * sides.index("F") if indent is None else indent)
    return "\n".join(
        [margin + row("U", n) for n in range(3)]
        + [" ".join(row(face, n) for face in sides) for n in range(3)]
        + [margin + row("D", n) for n in range(3)]
    )


WAYS_TO_TYPE = {
    "face letters": lambda cube: cube.facelets,
    "lower case": lambda cube: cube.facelets.lower(),
    "colour letters": letters,
    "mixed case": lambda cube: letters(cube)[:20].lower() + letters(cube)[20:],
    "digits": lambda cube: "".join(written(cube, "012345")),
    "other letters": lambda cube: "".join(written(cube, "KPGYOB")),
    "spaced": lambda cube: " ".join(letters(cube)),
    "a face a line": lambda cube: "\ufeff" + "\r\n".join(faces(cube).values()) + "\r\n",
    "names": lambda cube: ", ".join(colour.name.title() for colour in cube.colours),
    "names run together": lambda cube: "".join(colour.name for colour in cube.colours),
    "names and letters": lambda cube: " ".join(written(cube, ["white", *"RGYOB"])).replace(
        "R", "red", 3
    ),
    "another language": lambda cube: " ".join(written(cube, GERMAN)),
    "case tells colours apart": lambda cube: "".join(written(cube, "Brvjob")),
    "names of two words": lambda cube: ", ".join(
        written(cube, ["white", "red", "light blue", "yellow", "bleu foncé", "dark-green"])
    ),
    "vowel signs": lambda cube: " ".join(written(cube, HINDI)),
    "emoji": lambda cube: "".join(written(cube, SQUARES)),
    "full width": lambda cube: "".join(chr(ord(letter) + 0xFEE0) for letter in cube.facelets),
    "a JSON list": lambda cube: json.dumps(list(letters(cube))),
    "a JSON object": lambda cube: json.dumps(faces(cube), sort_keys=True),
    "labels": lambda cube: "\n".join(f"{Face(f).word}: {faces(cube)[f]}" for f in "FBUDLR"),
    "a comment": lambda cube: f"# from the red box\n{letters(cube)}",
    "net": net,
    "spaced net": lambda cube: net(cube, " "),
    "net, first line stripped": lambda cube: net(cube, " ").strip(),
    "net, all lines stripped": lambda cube: net(cube, indent=0),
    "T-shaped net": lambda cube: net(cube, sides="FRBL"),
    "net from the back": lambda cube: net(cube, sides="BLFR"),
}


@pytest.mark.parametrize("way", WAYS_TO_TYPE)
@pytest.mark.parametrize("seed", range(3))
def test_ways_to_type_a_cube(way, seed):
    cube = seeded_cube(seed)
    text = WAYS_TO_TYPE[way](cube)
    assert read_state(text).facelets == cube.facelets
    [entry] = split_states(text)
    assert read_state(entry.text).facelets == cube.facelets


def test_the_scheme_comes_from_the_centres():
    cube = read_state("".join(written(CUBE, "WRGBOY")))
    assert cube.facelets == CUBE.facelets
    assert (cube.colour_of(Face.D), cube.colour_of(Face.B)) == (BLUE, YELLOW)


def test_face_letters_are_only_colours():
    assert read_state("".join(written(CUBE, "ULBDRF"))).facelets == CUBE.facelets


@given(cubes, st.permutations("URFDLB"))
def test_any_face_order(cube, order):
    text = "".join(faces(cube)[face] for face in order)
    assert read_state(text, "".join(order).lower()) == cube


def test_rows_of_a_net_run_together():
    assert read_state("".join(net(CUBE).split()), "net") == CUBE


def refusal(text, order=None):
    with pytest.raises(InputError) as caught:
        read_state(text, order)
    return caught.value


def test_a_net_that_reads_two_ways_is_refused():
    assert refusal(net(scrambled("U M2"), indent=0)).code == "unclear-net"


@pytest.mark.parametrize(
    ("text", "order", "code", "quoted"),
    [
        (letters(CUBE)[:-1], None, "sticker-count", "53"),
        (letters(CUBE) + "W", None, "sticker-count", "10 of white"),
        ("", None, "sticker-count", " 0 "),
        (letters(CUBE), "URFDL", "bad-order", "'URFDL'"),
        (WAYS_TO_TYPE["labels"](CUBE).replace("left", "right"), None, "face-labels", "R and R"),
        (WAYS_TO_TYPE["names"](CUBE).replace("Yellow", "Yelow", 1), None, "illegal-cube", "yelow"),
    ],
)
def test_a_refusal_has_a_code_and_a_hint_and_quotes_what_is_wrong(text, order, code, quoted):
    error = refusal(text, order)
    assert (error.code, bool(error.hints)) == (code, True)
    assert quoted in error.message


def test_moves_in_place_of_a_state_are_recognised():
    error = refusal("R U R' U2")
    assert (error.code, error.hints) == ("sticker-count", (Remedy.GIVE_AS_MOVES,))


def test_a_short_labelled_face_is_marked():
    error = refusal(WAYS_TO_TYPE["labels"](CUBE)[:-1])
    assert (error.code, error.stickers) == ("sticker-count", tuple(Face.R.stickers))


@given(st.text(max_size=70) | st.text("WRGYOB \n?:u", min_size=50, max_size=90))
def test_other_text_is_refused_cleanly(text):
    for attempt in (text, *(entry.text for entry in split_states(text))):
        with pytest.raises(InputError):
            read_state(attempt)


def test_a_file_keeps_each_bad_line_to_itself():
    text = f"# cubes\n{CUBE.facelets}\n\nhello\nworld\n{CUBE.facelets[1:]}\n{CUBE.facelets}\n"
    assert [entry.line for entry in split_states(text)] == [2, 4, 5, 6, 7]


def test_a_file_of_nets():
    other = seeded_cube(6)
    entries = split_states(f"{net(CUBE)}\n\n{net(other)}\n{CUBE.facelets}")
    assert [read_state(entry.text).facelets for entry in entries] == [
        cube.facelets for cube in (CUBE, other, CUBE)
    ]


def test_a_short_net_does_not_swallow_the_next():
    first, second = split_states(f"{net(CUBE)[:-1]}\n\n{net(CUBE)}")
    assert (first.line, second.line, read_state(second.text)) == (1, 11, CUBE)


def rows_of(symbols, width, gap):
    return "\n".join(gap.join(symbols[n : n + width]) for n in range(0, 54, width))


OVER_SEVERAL_LINES = {
    "a face a line": lambda cube: rows_of(letters(cube), 9, ""),
    "a face a paragraph": lambda cube: rows_of(letters(cube), 9, "").replace("\n", "\n\n"),
    "a row a line": lambda cube: rows_of(letters(cube), 3, ""),
    "names": lambda cube: rows_of([colour.name for colour in cube.colours], 9, " "),
    "another language": lambda cube: rows_of(written(cube, GERMAN), 9, " "),
    "labels above": lambda cube: "\n".join(f"{f}:\n{row}" for f, row in faces(cube).items()),
    "net": net,
}


def read_all(text):
    for entry in split_states(text):
        try:
            yield read_state(entry.text).facelets
        except InputError:
            yield None


@pytest.mark.parametrize("way", OVER_SEVERAL_LINES)
@pytest.mark.parametrize("between", ["\n", "\n\n", "\n\n# next\n\n"])
@pytest.mark.parametrize("typo", ["none", "short", "long"])
def test_a_typo_in_a_long_file_spoils_only_its_own_cube(way, between, typo):
    many = [seeded_cube(seed % 4) for seed in range(12)]
    texts = [OVER_SEVERAL_LINES[way](cube) for cube in many]
    expected = [cube.facelets for cube in many]
    if typo != "none":
        short = (
            texts[2].rpartition(" ")[0] if way in ("names", "another language") else texts[2][:-1]
        )
        texts[2], expected[2] = short if typo == "short" else texts[2] + " W", None
    assert list(read_all(between.join(texts))) == expected


def test_a_missing_face_spoils_only_its_own_cube():
    text = rows_of(letters(CUBE), 9, "")
    assert list(read_all(f"{text[10:]}\n\n{text}\n\n{text}")) == [None, *[CUBE.facelets] * 2]


def test_a_file_of_solved_cubes_is_not_taken_for_six_names():
    solved = scrambled("")
    assert list(read_all(f"{rows_of(letters(solved), 9, '')}\n" * 20)) == [solved.facelets] * 20


def test_a_bad_state_is_blamed_on_the_goal_in_every_wording():
    with pytest.raises(InputError) as caught:
        read_goal("U" * 55)
    error = caught.value
    assert error.code == "sticker-count"
    assert all("goal" in text for text in (error.cause, str(error), error.worded({})))


REID = "UF UR UB UL DF DR DB DL FR FL BR BL UFR URB UBL ULF DRF DFL DLB DBR"


def test_a_piece_list():
    for form in (REID, repr(REID.split()), f"Edges: {REID[:36]}\nCorners: {REID[36:]}"):
        assert read_state(form).is_solved
    after_f = "LF UR UB UL RF DR DB DL FU FD BR BL LFU URB UBL LDF RUF RFD DLB DBR"
    assert read_state(after_f.lower().replace(" ", ", ")).facelets == scrambled("F").facelets


def test_a_piece_list_with_a_slip_is_not_taken_for_moves():
    error = refusal(REID.removeprefix("UF "))
    assert Remedy.GIVE_AS_MOVES not in error.hints
    assert "list of pieces" in error.cause


def test_a_piece_list_in_kociembas_order_is_not_read_as_another_cube():
    pieces = "UR UF UL UB DR DF DL DB FR FL BL BR URF UFL ULB UBR DFR DLF DBL DRB"
    assert refusal(pieces).code == "illegal-cube"


@pytest.mark.parametrize("size", [4, 5])
def test_another_size_of_cube_is_named(size):
    sides = {face: face * size**2 for face in "URFDLB"}
    for text in ("".join(sides.values()), json.dumps(sides)):
        assert f"{size}x{size}" in refusal(text).message
    [entry] = split_states("\n".join(sides.values()))
    assert f"{size}x{size}" in refusal(entry.text).message


def test_a_huge_line_is_refused_by_its_length():
    with pytest.raises(InputError, match="Line 2 has over 20,000"):
        split_states("\n" + "WR" * 500_000)
    assert "20,000 characters" in refusal("WR" * 500_000).cause


@pytest.mark.parametrize(
    ("goal", "moves"),
    [
        ("L U'", "L U'"),
        ("R", "R"),
        ("[R, U]", "R U R' U'"),
        ("M2 E2 S2", "U2 D2 R2 L2 F2 B2"),
        ("M", "R L'"),
        ("R U2 F' " * 12, "R U2 F' " * 12),
        (" ".join(scrambled("R").facelets), "R"),
        (f"[{' '.join(scrambled('R').facelets)}]", "R"),
    ],
)
def test_a_goal_as_moves(goal, moves):
    assert read_goal(goal).facelets == scrambled(moves).facelets


@pytest.mark.parametrize("goal", ["red", "Blue", "URFDLB", " ".join(CUBE.facelets[1:]), "x" * 54])
def test_a_word_or_a_mistyped_state_is_no_goal(goal):
    with pytest.raises(InputError):
        read_goal(goal)


def test_a_goal_in_another_order_is_not_sent_to_the_cubes_option():
    with pytest.raises(InputError) as caught:
        read_goal("".join(faces(CUBE)[face] for face in "ULFRBD"))
    assert all(isinstance(hint, str) for hint in caught.value.hints)
    assert "ULFRBD" in caught.value.message


@pytest.mark.parametrize(
    "form",
    [
        "name,state\nfirst,{a}\nUFO 2,{b}",
        'My cubes;;\n\nNo;Cube state;Solution\n1;"{spaced}";R U\n2;{b};F2\n;;\n',
        "Facelets\tgoal\n{a}\t{b}\n{b}\t{a}",
        "state\n{commas}\n{b}",
        "first,{a}\nsecond,{b},17 moves",
        "name,state\n#1,{a}\n# left out\n#2,{b}",
        "| Name | Zustand |\n|---|---|\n| eins | {a} |\n| zwei | {b} |",
        '[\n"{a}",\n"{b}"\n]',
        "```csv\nname,state\nx,{a}\ny,{b}\n```",
        "1. {a}\n2. {b}",
        '{{"facelets": "{a}", "moves": "R U"}}\n{{"facelets": "{b}"}}',
    ],
)
def test_a_table_of_states(form):
    a, b = CUBE.facelets, seeded_cube(6).facelets
    text = form.format(a=a, b=b, spaced=" ".join(a), commas=",".join(a))
    assert list(read_all(text)) == [a, b]


def test_two_states_on_a_line_are_not_chosen_between():
    both = f"{CUBE.facelets},{scrambled('R').facelets}"
    assert list(read_all(both)) == [None]
    with pytest.raises(InputError, match="state and colours"):
        split_states(f"state,colours\n{both}")
