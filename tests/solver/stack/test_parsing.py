import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.common.errors import InputError
from cuberig.solver.stack.parsing import classic_puzzle, read_arguments, read_puzzle
from cuberig.solver.stack.puzzle import paints

CLASSIC = ("RBGYBY", "RGGYBB", "YBRGYR", "YGBRRR")
LETTERS = {letter: letter for letter in "RGBY"}
NAMES = {"R": "red", "G": "sea green", "B": "Blue", "Y": "yellow"}
NUMBERS = {"R": "1", "G": "2", "B": "3", "Y": "4"}
CODES = {"R": "#ff0000", "G": "#00FF00", "B": "#0000ff", "Y": "#ffff00"}


def lines(pattern, joint="", spelling=LETTERS, order=range(6)):
    cubes = (joint.join(spelling[cube[n]] for n in order) for cube in CLASSIC)
    return "".join(pattern.format(cube, n=n) + "\n" for n, cube in enumerate(cubes, 1))


def written(spelling):
    return tuple(tuple(spelling[letter] for letter in cube) for cube in CLASSIC)


TURNED = (4, 5, 0, 3, 1, 2)
HEADER = "top,bottom,front,right,back,left"


@pytest.mark.parametrize(
    "text",
    [
        lines("{}"),
        lines("  {}  # a note, with; marks\n"),
        lines("{}", " "),
        lines("{}", ", "),
        lines("{},,", ","),
        lines(",{}", ","),
        lines('"{}"', '";"'),
        lines("['{}'],", "', '"),
        lines("{}", "\t").replace("\n", "\r\n"),
        lines("{}", ",").replace("\n", "\r"),
        lines("{}", "/"),
        lines("{n},{}", ","),
        lines("{n} {}", " "),
        lines("{n}. {}"),
        lines("{n};{}"),
        lines("Cube {n}: {}", ", "),
        lines("Cube {n}: {}", " "),
        lines("#{n},{}", ","),
        lines("- {}"),
        lines("{}").replace("\n", " "),
        "```csv\n" + lines("{}", ",") + "```",
        lines("\x1b[32m{}\x1b[0m"),
        "sep=;\n" + lines("{}", ";"),
        "\ufeff" + lines("\u200b{}", "\u00a0"),
        f"{HEADER}\n" + lines("{}", ",", order=TURNED),
        f"{HEADER}\n" + lines("{n},{}", ",", order=TURNED),
        f"{HEADER}\n" + lines("{}", order=TURNED),
        f"# {HEADER}\n" + lines("{}", order=TURNED),
        f"# The faces are: {HEADER}.\n" + lines("{}", " ", order=TURNED),
        f"#,{HEADER}\n" + lines("{n},{}", ",", order=TURNED),
        f",{HEADER}\n" + lines("{n},{}", ",", order=TURNED),
        f"Cube #,{HEADER}\n" + lines("{n},{}", ",", order=TURNED),
        f"My cubes,,\n,,\nCube,{HEADER},Notes\n" + lines('{n},{},"a, b"', ",", order=TURNED),
        f"{HEADER},cube\n" + lines("{},{n}", ",", order=TURNED),
        "Up face;Down face;Front face;Right face;Rear face;Left face\n"
        + lines("{}", ";", order=TURNED),
        "U D F R B L\n" + lines("{}", " ", order=TURNED),
        f"|{HEADER.replace(',', '|')}|\n|-|-|-|-|-|-|\n" + lines("| {} |", " | ", order=TURNED),
        "# The top and bottom hide, but the front, back, left and right show.\n" + lines("{}"),
        f"{HEADER}\n" + lines("{}\n" + HEADER, ",", order=TURNED),
    ],
)
def test_every_way_of_writing_the_classic_reads_the_same(text):
    assert read_puzzle(text).cubes == written(LETTERS) == classic_puzzle().cubes


@pytest.mark.parametrize("spelling", [NAMES, NUMBERS, CODES])
@pytest.mark.parametrize("pattern", ["{}", "{n},{}"])
def test_colours_stay_the_users_own_strings(spelling, pattern):
    assert read_puzzle(lines(pattern, ",", spelling)).cubes == written(spelling)


def test_digits_need_no_separator():
    assert read_puzzle(lines("{}", "", NUMBERS)).cubes == written(NUMBERS)


def test_a_number_is_one_colour_however_a_spreadsheet_writes_it():
    assert read_puzzle("1,1.0,01,1E+00,1,1").cubes == (("1",) * 6,)


def test_capitals_matter_only_where_the_count_of_colours_says_so():
    assert read_puzzle("RBGYBY\nrggybb\nYBRGYR\nYGBRRR").cubes == written(LETTERS)
    assert read_puzzle("BBBbbb\nbBbBbB").colours == ("B", "b")


def test_cubes_keep_the_users_numbers():
    assert read_puzzle(lines("1{n},{}", ",")).name_of(1) == "cube 12"
    assert read_puzzle(f"{HEADER},Name\n" + lines("{},x{n}", ",")).name_of(1) == "cube x2"


@pytest.mark.parametrize(
    "words",
    [CLASSIC, [" ".join(CLASSIC)], list("".join(CLASSIC)), [",".join(cube) for cube in CLASSIC]],
)
def test_arguments(words):
    assert read_arguments(words).cubes == written(LETTERS)


def test_six_cubes_alike_are_not_six_colours():
    assert len(read_arguments(["RGBYWO"] * 6).cubes) == 6


@pytest.mark.parametrize(
    ("text", "code", "quoted"),
    [
        ("", "no-cubes", ""),
        (HEADER, "no-cubes", ""),
        ("RBGYBY\n\nRGGYB\nYBRGYR", "face-count", "Line 3 has 5 faces"),
        (lines("{}", ",") + "R,G,B,Y,R,G,B", "face-count", "Line 5 has 7 faces"),
        (lines("{},R", ","), "face-count", "Line 1 has 7 faces"),
        (f"cube,{HEADER}\n1,R,R,,R,R,R\n2,G,G,G,G,G,G", "face-count", "Line 2 has 5 faces"),
        (f"cube,{HEADER}\n1,R,R,R,R,R,R,R\n2,G,G,G,G,G,G", "face-count", "Line 2 has 7 faces"),
        ("My cubes\n" + lines("{}"), "face-count", "#"),
        (lines("{}").replace("RRR", "RRT"), "colour-count", "'T'"),
        (lines("{}") + CLASSIC[0], "colour-count", "number 5"),
        ("top,botom,front,right,back,left\n" + lines("{}", ","), "bad-header", "Line 1"),
        (f"R,G,B,Y,R,G\n{HEADER}\n" + lines("{}", ","), "bad-header", "Line 1"),
        (f"{HEADER}\nRRRRRR\nfront,back,left,right,top,bottom", "bad-header", "Lines 1 and 3"),
        ("RGBYRG\n" * 201, "too-many-cubes", "200"),
        ("R" * 300_000, "file-too-large", "200,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_explained(text, code, quoted):
    with pytest.raises(InputError) as caught:
        read_puzzle(text)
    assert caught.value.code == code
    assert caught.value.hints
    assert quoted in caught.value.message


PIECES = [*"RG12,;\t\n\r \"#/:|'", "RGRGRG", "cube", "R,G,R,G,R,G", HEADER, *HEADER.split(",")]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text())
def test_any_text_is_a_puzzle_or_an_explained_fault(text):
    try:
        puzzle = read_puzzle(text)
    except InputError as error:
        assert error.hints  # noqa: PT017
    else:
        assert len(puzzle.colours) == len(puzzle.cubes)


def test_paints_follow_the_names():
    found = paints(["R", "Red", "rouge", "7", "8"])
    assert found["R"] == found["Red"] == (200, 25, 40)
    assert found["rouge"] == found["Red"]
    assert found["7"] != found["8"]
