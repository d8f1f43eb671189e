from hypothesis import given

from cuberig.solver.layered.lesson import paper_coordinates, teach
from cuberig.solver.layered.solver import solve_layered
from cuberig.solver.model.geometry import STICKERS
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.model.pieces import stickers_of
from cuberig.solver.model.wording import place_in_words
from tests.support import cubes, scrambled


def test_the_papers_coordinates():
    top, right, front = stickers_of("URF")
    assert [paper_coordinates(n) for n in (top, right, front)] == [
        "(3, 3, 3, z)",
        "(3, 3, 3, y)",
        "(3, 3, 3, x)",
    ]
    assert paper_coordinates(stickers_of("FLU")[0]) == "(3, 1, 3, x)"


@given(cubes)
def test_following_the_lesson_by_its_words_solves_the_cube(cube):
    solution, in_hand = solve_layered(cube), cube
    for step in (step for _, steps in teach(solution) for step in steps):
        [in_hand] = [
            held
            for held in map(in_hand.held, ORIENTATIONS)
            if step.hold.endswith(f"Hold {held.scheme[0]} on top and {held.scheme[2]} in front.")
        ]
        before, in_hand = in_hand, in_hand.apply(move for move, _ in step.moves)
        assert in_hand == step.after
        assert step.pieces
        for sentence in step.pieces:
            colour, places = sentence.split("its ")[1].split(" sticker goes from ")
            for state, place in zip((before, in_hand), places[:-1].split(" to "), strict=True):
                [sticker] = [n for n in range(54) if paper_coordinates(n) == place]
                assert state.colours[sticker].name == colour
    assert in_hand.is_solved


def test_the_cube_is_turned_over_even_if_the_fourth_stage_has_nothing_to_do():
    lesson = list(teach(solve_layered(scrambled("F2 D M D2 M' D F2"))))
    first_of = {n: steps[0] for n, (_, steps) in enumerate(lesson, 1) if steps}
    over = [step for _, steps in lesson for step in steps if "Turn the cube over" in step.hold]
    assert 4 not in first_of
    assert over == [first_of[min(n for n in first_of if n > 3)]]


def test_a_place_in_words():
    places = [place_in_words(STICKERS[stickers_of(piece)[0]]) for piece in ("URF", "BL", "DB")]
    assert places == ["top front right", "back left", "bottom back"]
