import pytest

from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Move
from cuberig.solver.model.wording import move_in_words
from cuberig.web.cubes import cube_json
from cuberig.web.workspace.solution import solution_of
from tests.support import scrambled, seeded_cube
from tests.web.boards import held_as_told
from tests.web.runs import set_cube

BY_WORDS = {
    move_in_words(Move(layer, n)): Move(layer, n) for layer in "URFDLBME" for n in (1, 2, 3)
}


def lesson(cube):
    return solution_of(solve(SolveRequest(cube, SolverOptions("layered"))))


@pytest.mark.parametrize("chapters", [7, 3])
@pytest.mark.parametrize("seed", range(8))
def test_someone_who_obeys_every_word_of_a_lesson_solves_the_cube(seed, chapters):
    cube = seeded_cube(seed) if chapters == 7 else seeded_cube(seed).corners
    solution = lesson(cube)
    assert len(solution.chapters) == chapters
    for frame, drawn in zip(solution.frames, solution.cubes, strict=False):
        journeys = solution.steps[frame.step].journeys
        named = [name for journey in journeys for name in journey.split()[1].split("-")]
        assert sorted(named) == sorted(drawn.colours[n].name for n in frame.marked) != []
        for words in (frame.hold, frame.words):
            if "centre" in words or "corner" in words:
                cube = held_as_told(cube, words)
        if not frame.is_regrip:
            cube = cube.apply([BY_WORDS[frame.words.removeprefix("turn the ").partition(",")[0]]])
    assert cube.is_solved


def test_the_cube_is_turned_over_when_the_fourth_stage_has_nothing_to_do():
    solution = lesson(scrambled("F2 D M D2 M' D F2 R' D R D F D' F'"))
    over = [frame for frame in solution.frames if "turn the cube over" in frame.words]
    first = next(frame for frame in solution.frames if solution.steps[frame.step].chapter >= 3)
    assert first in over


def test_each_turn_of_a_2x2_names_the_corner_that_is_then_in_hand():
    solution = solution_of(solve(SolveRequest(cube := seeded_cube(1).corners)))
    for frame in solution.frames:
        move = BY_WORDS[frame.words.removeprefix("turn the ")]
        cube = held_as_told(cube, frame.hold).apply([move])
    assert cube.is_solved


def test_the_size_is_chosen_or_typed_and_lasts_until_it_is_undone(site):
    set_cube(site, scrambled("R"))
    site.do("cube/resize", size=3)
    site.do("cube/resize", size=2)
    for edit in ("cube/scramble", "cube/reset"):
        site.do(edit)
        assert len(site.view("cube")["stickers"]) == 24
    assert site.call("cube/turn", moves="M").error["code"] == "bad-moves"
    assert site.call("cube/make-moves", text="R Uw").error["code"] == "bad-moves"
    assert site.call("cube/resize", size=4).error["code"] == "bad-request"
    for _ in range(3):
        site.do("cube/undo")
    assert site.view("cube")["stickers"] == json_of(scrambled("R"))
    set_cube(site, seeded_cube(1).corners)
    assert site.view("cube")["stickers"] == json_of(seeded_cube(1).corners)


def test_moves_given_as_stickers_get_the_name_of_the_right_button(site):
    assert "Make these moves" in site.call("cube/use-stickers", text="R U R' U'").error["message"]


def test_a_turn_by_hand_follows_the_solution_or_strays_from_it_and_back(site):
    set_cube(site, scrambled("R U"))
    site.do("cube/choose", method="layered", goal="R")
    site.do("cube/solve")
    first = site.view("cube")["solution"]["frames"][0]["moves"]
    for moves, position, strayed in ((first, 1, False), ("M", 1, True), ("M'", 1, False)):
        site.do("cube/turn", moves=moves)
        view = site.view("cube")
        assert (view["solution"]["position"], view["strayed"]) == (position, strayed)
    site.do("cube/seek", solution=view["solution"]["id"], position=10**6)
    assert site.view("cube")["stickers"] == json_of(scrambled("R"))


def test_a_place_in_a_solution_that_has_been_replaced_is_refused(site):
    site.do("cube/choose", method="layered")
    site.do("cube/solve")
    old = site.view("cube")["solution"]["id"]
    set_cube(site, Cube().apply([Move("R", 1)]))
    assert site.call("cube/seek", solution=old, position=0).error["code"] == "outdated"


def json_of(cube):
    return [colour | {"rgb": list(colour["rgb"])} for colour in cube_json(cube)]
