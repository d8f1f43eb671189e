import pytest

from cuberig.solver.layered.solver import solve_layered
from cuberig.solver.model.cube import Cube
from cuberig.web.cubes import model_json
from cuberig.web.routes.cube import lesson_playback
from tests.support import seeded_cube


@pytest.mark.parametrize("seed", range(8))
def test_a_lesson_solves_the_cube_and_marks_the_pieces_that_it_names(seed):
    cube, moves = seeded_cube(seed), model_json()["moves"]
    playback = lesson_playback(solve_layered(cube))
    assert len(playback["lesson"]["chapters"]) == 7
    colours = cube.colours
    for frame in playback["frames"]:
        pieces = playback["lesson"]["steps"][frame["step"]]["pieces"]
        named = [name for piece in pieces for name in piece.split()[1].split("-")]
        assert named
        assert sorted(named) == sorted(colours[n].name for n in frame["marked"])
        colours = [colours[source] for source in moves[frame["move"]]["sources"]]
    assert Cube.from_colours(colours).is_solved


def test_moves_given_as_stickers_get_the_name_of_the_right_button(site):
    error = site.call("cube/read", stickers=model_json()["solved"], text="R U R' U'").error
    assert "Make these moves" in error["message"]
