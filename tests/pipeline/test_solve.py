"""The search by rig cost."""

import re
from functools import cache
from itertools import groupby

import pytest

from tests.support import plan_for

pytest.importorskip("numba")

from cuberig.common.errors import CuberigError
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text
from cuberig.robot.planning import planner as planner_module
from cuberig.robot.planning.planner import Planner, RigState
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import format_moves, invert
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.twophase import search
from cuberig.solver.twophase.cost_model import build_cost_model
from cuberig.solver.twophase.moves import TURNS, axial_index
from cuberig.solver.twophase.symmetry import VARIANTS
from tests.support import edited_rig, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")

BEAM_BUDGET = planner_module._BEAM_BUDGET
RIGS = [
    *("cubotino", "popsicle", "six-stepper", "five-stepper", "two-gripper"),
    pytest.param("four-gripper", marks=pytest.mark.slow),
]
CUBES = [seeded_cube(seed) for seed in range(4)]


@cache
def planner_for(name):
    return Planner(load_rig(name))


def is_solved_by(plan, cube):
    held = cube.held(plan.start.orientation)
    return held.apply(move for action in plan.actions for move in action.moves).is_solved


def seconds_charged(planner, moves, start=None):
    graph = planner.rig_graph(start)
    return build_cost_model(graph).cost_of(moves) / 1000 - graph.penalty_seconds * len(moves)


@pytest.mark.parametrize("name", RIGS)
def test_the_search_charges_what_the_planner_finds(name, monkeypatch):
    monkeypatch.setattr(planner_module, "_BEAM_BUDGET", BEAM_BUDGET)
    planner = planner_for(name)
    for cube in CUBES[:2]:
        plan = plan_for(cube, planner)
        assert seconds_charged(planner, plan.moves) == pytest.approx(plan.seconds, rel=0.02)


@pytest.mark.parametrize("name", RIGS)
def test_every_view_estimates_what_the_rig_will_take(name):
    planner = planner_for(name)
    model = build_cost_model(planner.rig_graph())
    errors = []
    for cube in CUBES:
        moves = plan_for(cube, planner).moves
        for variant, table in zip(VARIANTS, model.cost_tables, strict=True):
            state, cost = 0, 0
            for _, run in groupby(
                invert(moves) if variant.inverse else moves, lambda m: m.face.axis
            ):
                number = axial_index(tuple(TURNS[variant.turns.index(turn)] for turn in run))
                state, cost = table.after[state, number], cost + table.cost[state, number]
            errors.append(abs((cost + table.finish[state]) / model.cost_of(moves) - 1))
    # Rounding breaks ties differently from one processor to the next, so single cases vary.
    assert sum(errors) / len(errors) < 0.12, errors
    assert max(errors) < 0.35


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGS)
def test_searching_by_rig_cost_beats_counting_turns(name, cpu_clock):
    planner, options = planner_for(name), SolverOptions(time_ms=200)
    plans = [plan_for(cube, planner, options) for cube in CUBES]
    assert all(map(is_solved_by, plans, CUBES))
    short = [
        planner.plan(c, solve(SolveRequest(c, SolverOptions(max_moves=20))).moves) for c in CUBES
    ]
    assert sum(plan.seconds for plan in plans) < 0.97 * sum(plan.seconds for plan in short)


@pytest.mark.parametrize("name", RIGS)
def test_easy_cubes_get_easy_plans(name):
    planner, options = planner_for(name), SolverOptions(time_ms=3_600_000)
    assert plan_for(Cube(), planner, options).actions == ()
    assert format_moves(plan_for(scrambled("R F2"), planner, options).moves) == "F2 R'"


@pytest.mark.parametrize("missing", "UDRB")
def test_five_motors_never_turn_the_sixth_face(missing):
    swap = [] if missing == "U" else [(f"\n{missing} = {{", "\nU = {")]
    planner = Planner(edited_rig("five-stepper", *swap))
    for cube in (CUBES[0], scrambled(missing)):
        plan = plan_for(cube, planner, SolverOptions(time_ms=20))
        assert is_solved_by(plan, cube)
        assert missing not in format_moves(plan.moves)
        assert len(plan.moves) < 30


def test_the_costs_come_from_the_rigs_own_file():
    def seconds(rig, moves):
        return seconds_charged(Planner(rig), parse_moves(moves))

    apart = edited_rig("six-stepper", ("together = true", "together = false"))
    assert seconds(apart, "R L'") == pytest.approx(
        2 * seconds(load_rig("six-stepper"), "R L'"), rel=0.05
    )
    slow = edited_rig("cubotino", ("closed_flip = 0.6", "closed_flip = 0.7"))
    assert seconds(slow, "D F'") == pytest.approx((0.3 + 1.0) + 0.7 + (0.7 + 1.0), abs=0.01)


def test_a_search_can_start_from_where_a_scan_left_the_cube():
    planner = planner_for("cubotino")
    start = RigState(ORIENTATIONS[13], planner.loaded.pose._replace(holder=1))
    plan = plan_for(CUBES[0], planner, SolverOptions(time_ms=20), start)
    assert (plan.start, is_solved_by(plan, CUBES[0])) == (start, True)
    assert seconds_charged(planner, plan.moves, start) == pytest.approx(plan.seconds, abs=0.05)


def test_a_rig_keeps_within_a_limit_on_moves(cpu_clock):
    planner = planner_for("six-stepper")
    for options in (SolverOptions(max_moves=20), SolverOptions(time_ms=100, max_moves=21)):
        assert len(plan_for(CUBES[1], planner, options).moves) <= options.max_moves
    with pytest.raises(CuberigError) as refusal:
        plan_for(CUBES[1], planner, SolverOptions(time_ms=10, max_moves=12))
    assert refusal.value.code == "limit-not-met"


def test_a_slower_rig_is_given_more_thought(monkeypatch):
    allowed = []

    def run(search, allowance, check_in, run=search.Search.run):
        run(search, lambda _: 0, check_in)
        allowed.append(allowance(search._model.cost_of(search.best)))

    monkeypatch.setattr(search, "SEARCH_TIME_RATIO", 10)
    monkeypatch.setattr(search.Search, "run", run)
    plan = plan_for(CUBES[0], planner_for("cubotino"))
    assert allowed[-1] == pytest.approx(10 * plan.seconds, rel=0.2)


@pytest.mark.parametrize("seconds", ["0", "10"])
def test_extreme_waits_still_give_a_plan(seconds):
    text = re.sub(r"= 0\.\d+", f"= {seconds}", rig_text("cubotino"))
    plan = plan_for(CUBES[0], Planner(parse_rig(text, "edited.toml")), SolverOptions(time_ms=20))
    assert is_solved_by(plan, CUBES[0])
