"""Limits, goals and scrambles on the command line."""

import signal
from collections import Counter
from itertools import count
from random import Random

import pytest

from cuberig.common.cancel import CancelToken
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.pieces import ORBITS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.state import PATTERNS
from tests.support import letters, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("tables")

CUBE, GOAL = seeded_cube(5), seeded_cube(6)
COMMANDS = [["solve"], ["plan", "--rig", "six-stepper"]]


def after(cube, answer):
    return cube.apply(parse_moves(answer["moves"]))


def test_fast_is_the_default(cuberig):
    answer = cuberig("solve", CUBE.facelets, "--max-moves", 20, "--threads", 2, "--json").json
    assert (answer["method"], after(CUBE, answer).is_solved) == ("fast", True)
    assert len(answer["moves"].split()) <= 20


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missed_limit_is_said_beside_the_best_found(cuberig, command):
    arguments = (*command, CUBE.facelets, "--max-moves", 12, "--time-ms", 10)
    ran = cuberig(*arguments, "--json")
    assert (ran.status, ran.json["error"]["code"]) == (1, "limit-not-met")
    assert after(CUBE, ran.json).is_solved
    ran = cuberig(*arguments)
    assert (ran.status, "turns: " in ran.out, "limit of 12" in ran.err) == (1, True, True)


def test_a_limit_below_the_shortest_is_answered_without_waiting(cuberig):
    ran = cuberig("solve", "--scramble", "R U F", "--max-moves", 2, "--json")
    assert (ran.status, ran.json["moves"]) == (1, "F' U' R'")


@pytest.mark.parametrize("command", COMMANDS)
def test_ctrl_c_gives_the_best_so_far(cuberig, monkeypatch, command):
    polls = count()

    def signalling(_token):
        # By then the first solution is long found, even on a busy machine.
        if next(polls) == 5:
            signal.raise_signal(signal.SIGTERM)
        check(_token)

    check = CancelToken.check
    monkeypatch.setattr(CancelToken, "check", signalling)
    ran = cuberig(*command, CUBE.facelets, "--time-ms", 3_600_000, "--json")
    best, ending = ran.lines
    assert (ran.status, ending["error"]["code"]) == (130, "interrupted")
    assert after(CUBE, best).is_solved


@pytest.mark.parametrize(
    "arguments",
    [
        ["--time-ms", -1],
        ["--time-ms", 10**20],
        ["--max-moves", 10**20],
        ["--threads", 0],
        ["--method", "fast", "--first", "white"],
        ["--explain", "--goal", "superflip"],
    ],
)
def test_unusable_options_are_refused(cuberig, arguments):
    ran = cuberig("solve", CUBE.facelets, *arguments, "--json")
    assert (ran.status, ran.json["error"]["code"]) == (2, "usage")


@pytest.mark.parametrize("command", [*COMMANDS, ["solve", "--method", "layered"]])
def test_any_state_can_be_the_goal(cuberig, command):
    answer = cuberig(*command, CUBE.facelets, "--goal", letters(GOAL), "--json").json
    assert after(CUBE, answer) == GOAL


def test_a_goal_nearby_gets_the_shortest_way(cuberig):
    near = CUBE.apply(parse_moves("R U2 F'")).facelets
    assert cuberig("solve", CUBE.facelets, "--goal", near, "--json").json["moves"] == "R U2 F'"
    assert cuberig("solve", near, "--goal", near, "--json").json["moves"] == ""


@pytest.mark.parametrize("name", PATTERNS)
def test_named_patterns(cuberig, name):
    typed = name.replace("-", " ").title()
    answer = cuberig("solve", CUBE.facelets, "--goal", typed, "--json").json
    assert after(CUBE, answer) == scrambled(PATTERNS[name])


@pytest.mark.parametrize(
    ("name", "unmoved"),
    [("checkerboard", "X.X.X.X.X"), ("superflip", "X.X.X.X.X"), ("six-spots", "....X....")],
)
def test_patterns_look_like_their_names(name, unmoved):
    pairs = zip(scrambled(PATTERNS[name]).facelets, Cube().facelets, strict=True)
    assert "".join("X" if now == before else "." for now, before in pairs) == unmoved * 6


def test_a_bad_goal_is_explained(cuberig):
    assert "checkerboard" in cuberig("solve", CUBE.facelets, "--goal", "chekerboard").err
    ran = cuberig("solve", CUBE.facelets, "--goal", "U" + GOAL.facelets)
    assert (ran.status, ran.err.startswith("The goal cannot be used.")) == (2, True)


def test_scrambles_reach_the_states_they_show(cuberig):
    answers = cuberig("scramble", "--count", 3, "--json").lines
    assert len({answer["facelets"] for answer in answers}) == 3
    assert all(after(Cube(), answer).facelets == answer["facelets"] for answer in answers)


def test_a_seed_repeats_a_scramble(cuberig):
    states = [cuberig("scramble", "--seed", seed, "--json").json["facelets"] for seed in (1, 1, 2)]
    assert states[0] == states[1] != states[2]


def test_every_piece_is_as_likely_in_every_slot_and_every_way_round():
    random, samples = Random(0), 2400
    states = [random_cube(random).facelets for _ in range(samples)]
    for kind in ORBITS:
        for slot in zip(*map(kind.read, states), strict=True):
            counts, expected = Counter(slot).values(), samples / 24
            # With 23 degrees of freedom, chance gives over 60 once in 25,000 times.
            assert len(counts) == 24
            assert sum((count - expected) ** 2 / expected for count in counts) < 60


@pytest.mark.parametrize("rig", ["cubotino", "five-stepper"])
def test_a_rig_scrambles_a_cube(cuberig, first_answer, rig):
    command = ("scramble", "--seed", 5, "--rig", rig, "--json")
    planned, made = cuberig(*command).json, cuberig(*command, "--port", "sim://").json
    assert after(Cube(), planned) == after(Cube(), made) == CUBE
    assert (made["reached"], made["actions"]) == (True, planned["actions"])


def test_a_port_needs_a_rig(cuberig):
    assert cuberig("scramble", "--port", "sim://", "--json").json["error"]["code"] == "usage"
