import io
from random import Random

import pytest

from benchmarks.support.inputs import balanced_puzzle
from cuberig.solver.stack.placement import planted_puzzle

UNSOLVABLE = ("RRRRRR", "GBYGBY", "RGRGRG", "YBGYBG")


def words_of(puzzle):
    return [",".join(cube) for cube in puzzle.cubes]


def test_with_no_cubes_it_solves_the_classic(cuberig):
    ran = cuberig("stack", "--json")
    [stack] = ran.json["stacks"]
    assert (ran.status, ran.json["solvable"]) == (0, True)
    assert all({cube[side] for cube in stack} == set("RGBY") for side in range(4))
    assert [sorted(cube) for cube in stack] == [sorted(cube) for cube in ran.json["cubes"]]


def test_a_person_gets_the_sides_and_the_turns(cuberig):
    out = cuberig("stack").out
    assert out.split("\n")[2].split() == ["front", "right", "back", "left"]
    assert "cube 4: " in out
    assert "so that the" in out


@pytest.mark.parametrize(
    ("flag", "listed"), [("--all", 8), ("--up-to-symmetry", 1), ("--count", 1)]
)
def test_lists_and_counts(cuberig, flag, listed):
    fields = cuberig("stack", flag, "--json").json
    assert len(fields["stacks"]) == listed
    assert (fields["count"], fields["count_up_to_symmetry"]) == (8, 1)
    assert "8 stacks, or 1 up to symmetry" in cuberig("stack", flag).out


def test_a_spreadsheet_and_standard_input(cuberig, tmp_path, monkeypatch):
    table = "Cube;Top;Bottom;Front;Back;Left;Right\r\n7;é;é;é;é;é;é\r\n".encode("cp1252")
    (tmp_path / "cubes.csv").write_bytes(table)
    assert "cube 7" in cuberig("stack", "--file", tmp_path / "cubes.csv").out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table)))
    assert cuberig("stack", "--file", "-", "--json").json["stacks"] == [[["é"] * 6]]


def test_no_solution_comes_with_an_obstacle(cuberig):
    ran = cuberig("stack", *UNSOLVABLE, "--json")
    assert (ran.status, ran.json["solvable"], ran.json["stacks"]) == (1, False, [])
    assert ran.json["obstacle"] == [1, 3]
    assert "These 2 cubes" in cuberig("stack", *UNSOLVABLE).out


def test_a_large_puzzles_obstacle_is_found_on_request(cuberig):
    words = words_of(balanced_puzzle(14, Random(1)))
    assert "add --obstacle" in cuberig("stack", *words).out
    assert cuberig("stack", *words, "--obstacle", "--json").json["obstacle"]


def test_running_out_of_time_is_not_no_solution(cuberig):
    words = [*words_of(balanced_puzzle(90, Random(1))), "--time-ms", 20]
    ran = cuberig("stack", *words, "--json")
    assert (ran.status, ran.json["solvable"], ran.json["error"]["code"]) == (1, None, "time-limit")
    out = cuberig("stack", *words).out
    assert "not known" in out
    assert "no solution" not in out


def test_a_long_search_shows_progress_outside_the_json(cuberig, monkeypatch):
    monkeypatch.setattr("cuberig.solver.stack.deadline._FIRST_REPORT_SECONDS", 0)
    monkeypatch.setattr("cuberig.cli.terminal.output._PROGRESS_LINE_SECONDS", 0)
    words = words_of(planted_puzzle(40, Random(1)))
    ran = cuberig("stack", *words, "--method", "recursive", "--time-ms", 500, "--json")
    assert "Searching" in ran.err
    assert ran.json["solvable"] is None


def test_bad_input_is_explained(cuberig):
    ran = cuberig("stack", "RBGYB", "--json")
    assert (ran.status, ran.json["error"]["code"]) == (2, "face-count")
    assert cuberig("stack", "RRRRRR", "--file", "cubes.txt").status == 2


def test_a_colours_name_cannot_drive_the_terminal(cuberig):
    ran = cuberig("stack", ",".join(["a\x1b[2J[bold]b"] * 6))
    assert "\x1b" not in ran.out
    assert "[bold]" in ran.out
