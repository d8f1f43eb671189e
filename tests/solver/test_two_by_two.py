"""The 2x2 as a size of the one model: its moves, faults, typed forms, goals and lesson."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.costs.axial import TURNS
from cuberig.solver.layered.lesson import teach
from cuberig.solver.model.colours import JAPANESE_SCHEME, WESTERN_SCHEME, mirror_image
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, TWO, Face
from cuberig.solver.model.moves import format_moves, permute
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.model.pieces import stickers_of
from cuberig.solver.model.telling import telling_sticker
from cuberig.solver.model.validation import find_faults, validate
from cuberig.solver.model.wording import grip
from cuberig.solver.parsing.state import read_goal, read_state, scrambled
from cuberig.solver.parsing.state_file import split_states
from tests.support import letters, refused, seeded_cube

SOLVED, CUBE = Cube.solved(TWO), seeded_cube(1, TWO).held(ORIENTATIONS[7])
turns = st.lists(st.sampled_from(TURNS), max_size=12)


@given(turns)
def test_turns_agree_with_the_referee_and_with_a_3x3s_corners(referee, moves):
    cube = SOLVED.apply(moves)
    assert letters(cube) == referee.apply(letters(SOLVED), format_moves(moves))
    assert cube == Cube().apply(moves).corners
    assert cube.is_solved == referee.is_solved(letters(cube))


@pytest.mark.parametrize("scheme", [WESTERN_SCHEME, JAPANESE_SCHEME, mirror_image(WESTERN_SCHEME)])
def test_the_colours_of_the_faces_are_found_from_the_pieces(scheme):
    for seed, hold in enumerate(ORIENTATIONS):
        cube = Cube(seeded_cube(seed, TWO).facelets, scheme).held(hold)
        assert validate(cube.colours) == cube


@pytest.mark.parametrize("sticker", range(24))
def test_a_misread_sticker_is_named(sticker):
    colours = list(CUBE.colours)
    colours[sticker] = Random(sticker).choice([c for c in CUBE.scheme if c != colours[sticker]])
    with refused("illegal-cube", f"sticker {sticker} ") as caught:
        validate(colours)
    assert sticker in caught.value.stickers


@pytest.mark.parametrize("slot", ["URF", "DBL"])
@pytest.mark.parametrize(
    ("order", "codes"),
    [((1, 2, 0), ["twisted-corner"]), ((1, 0, 2), ["impossible-piece", "missing-piece"])],
)
def test_a_corner_at_fault(slot, order, codes):
    colours, stickers = list(CUBE.colours), stickers_of(slot, TWO)
    for sticker, side in zip(stickers, order, strict=True):
        colours[sticker] = CUBE.colours[stickers[side]]
    faults = list(find_faults(colours))
    assert [fault.code for fault in faults] == codes
    assert faults[0].stickers in ((), stickers)


def test_too_few_colours_are_only_counted():
    with refused("illegal-cube", "24 of white"):
        read_state("W" * 24)


def net_of(cube):
    rows = [""] * 6
    for (row, column), sticker in TWO.net.items():
        rows[row] = rows[row].ljust(2 * column) + cube.colours[sticker].letter
    return "\n".join(rows)


def in_groups(size, between):
    return lambda cube: between.join(letters(cube)[n : n + size] for n in range(0, 24, size))


FORMS = {
    "letters": letters,
    "faces": in_groups(4, " "),
    "a face a line": in_groups(4, "\r\n"),
    "a row a line": in_groups(2, "\n"),
    "a letter a line": in_groups(1, "\n"),
    "two lines": in_groups(12, "\n"),
    "names": lambda cube: ", ".join(colour.name for colour in cube.colours),
    "labels": lambda cube: "\n".join(
        f"{face.word}: {letters(cube)[4 * face.number :][:4]}" for face in reversed(FACES)
    ),
    "net": net_of,
}


# Four have as many stickers as a 4x4, and nine as four 3x3s.
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("count", [1, 2, 4, 9])
def test_a_file_of_cubes_in_each_typed_form(form, count):
    cubes = [seeded_cube(seed, TWO) for seed in range(count)]
    entries = split_states("\n\n".join(map(FORMS[form], cubes)))
    assert [read_state(entry.text) for entry in entries] == cubes


def test_a_file_may_mix_sizes_and_a_typo_spoils_only_its_own_line():
    lines = [
        letters(CUBE),
        letters(seeded_cube(1)),
        letters(CUBE),
        letters(CUBE)[1:],
        letters(CUBE),
    ]
    assert [entry.text for entry in split_states("\n".join(lines))] == lines
    with refused("sticker-count", "23 stickers, not 24"):
        read_state(lines[3])


def test_other_words_orders_and_piece_lists():
    french = dict(zip("WRGYOB", ["blanc", "rouge", "vert", "jaune", "orange", "bleu"], strict=True))
    assert read_state(" ".join(map(french.get, letters(CUBE)))).facelets == CUBE.facelets
    typed = "".join(letters(CUBE)[n] for face in "ULFRBD" for n in TWO.on(Face(face)))
    assert read_state(typed, "ULFRBD") == CUBE
    assert read_state("UFR URB UBL ULF DRF DFL DLB DBR").facelets == SOLVED.facelets
    for facelets in (seeded_cube(seed, TWO).facelets for seed in range(200)):
        assert (
            read_state(" ".join(facelets[n : n + 2] for n in range(0, 24, 2))).facelets == facelets
        )


def test_24_moves_are_no_cube_and_a_2x2_has_no_middle_layer():
    with refused("sticker-count"):
        read_state("R U' F D' L B " * 4)
    for move in ("M", "Rw"):
        with refused("bad-moves", move):
            scrambled(f"R {move}", SOLVED)


@pytest.mark.parametrize("method", ["fast", "layered"])
@pytest.mark.parametrize("goal", ["R U2 D", "cube-in-cube", letters(seeded_cube(5, TWO))])
def test_a_goal_is_reached_in_its_own_colours(method, goal):
    aim = read_goal(goal)
    moves = solve(SolveRequest(CUBE, SolverOptions(method, goal=aim))).moves
    assert letters(aim.corners) in {letters(CUBE.apply(moves).held(way)) for way in ORIENTATIONS}


@pytest.mark.parametrize("name", ["cube-in-a-cube-in-a-cub", "checkerboard pattern please"])
def test_a_long_misspelt_pattern_is_not_taken_for_a_2x2(name):
    with refused("unknown-goal", "Did you mean"):
        read_goal(name)


@pytest.mark.parametrize("between", ["", " ", ","])
@pytest.mark.parametrize(
    ("stickers", "code", "words"),
    [
        ("FLRFRDBFBDULBUDRLDLRFUBB", "illegal-cube", "sticker 22"),
        ("FLRFRDBFBDULBUDRLDLRFUU", "sticker-count", "23 stickers, not 24"),
        ("OGBWOBGYWGWYRBBORWYR", "sticker-count", "20 stickers, not 24"),
    ],
)
def test_a_mistyped_2x2_is_not_taken_for_moves_or_a_pattern(stickers, between, code, words):
    for read in (read_state, read_goal):
        with refused(code, words):
            read(between.join(stickers))


def test_a_2x2_is_no_goal_for_a_3x3():
    with refused("wrong-size"):
        solve(SolveRequest(seeded_cube(1), SolverOptions("layered", goal=CUBE)))


@pytest.mark.parametrize("seed", range(12))
def test_a_person_who_follows_the_lesson_solves_the_cube(seed):
    cube = seeded_cube(seed, TWO).held(ORIENTATIONS[seed])
    first = cube.scheme[seed % 6]
    lesson = solve(SolveRequest(cube, SolverOptions(first_colour=first.name))).layered
    assert cube.colour_of(lesson.first_face) == first
    names = []
    for stage, steps in teach(lesson):
        for step in steps:
            [cube] = [way for way in map(cube.held, ORIENTATIONS) if grip(way) in step.hold]
            cube = Cube.from_colours(permute(cube.colours, [move for move, _ in step.moves]))
        assert any({cube.colours[n] for n in TWO.on(face)} == {first} for face in FACES)
        names.append(stage.name)
    assert names == ["top corners", "place bottom corners", "orient bottom corners"]
    assert cube.is_solved


def test_questions_tell_cubes_apart_by_a_corner():
    candidates = [CUBE.apply(moves) for moves in ((), TURNS[:1], TURNS[4:5], TURNS[6:7])]
    for truth in candidates:
        left = candidates
        while telling := telling_sticker(left):
            [held] = [way for way in map(truth.held, ORIENTATIONS) if grip(way) in telling.hold]
            left = telling.answers[held.colours[telling.sticker]]
        assert left == [truth]
