"""The search by rig cost."""

import re
from functools import cache, reduce
from threading import current_thread

import pytest

from tests.support import plan_for

pytest.importorskip("numba")

from cuberig.common.errors import CuberigError
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text
from cuberig.robot.planning.planner import Edge, Planner, RigState
from cuberig.solver.costs.axial import IN_RIG_FRAME, N_ROT, TURNS, axial_indices, reoriented
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import format_moves, invert
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.twophase import search
from cuberig.solver.twophase.cost_model import CostModel
from cuberig.solver.twophase.symmetry import VARIANTS
from tests.support import edited_rig, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")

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


def model_for(planner, start=None):
    return CostModel(planner.graph, planner.start_in_graph(start))


def seconds_charged(planner, moves, start=None):
    [cost] = model_for(planner, start).costs_of([moves])
    return cost / 1000 - planner.graph.penalty_seconds * len(moves)


def starts_of(planner):
    """As the cube is loaded, and where the rig is left part of the way through a plan."""
    actions = plan_for(CUBES[3], planner).actions[:9]
    later = reduce(lambda state, action: Edge.of(action, state).to, actions, planner.loaded)
    return planner.loaded, Edge.of(planner.rig.camera_pose(later.pose), later).to


@pytest.mark.parametrize("name", RIGS)
def test_the_search_charges_what_the_planner_finds(name):
    planner = planner_for(name)
    for cube, start in zip(CUBES, starts_of(planner), strict=False):
        plan = plan_for(cube, planner, start=start)
        assert is_solved_by(plan, cube)
        assert seconds_charged(planner, plan.moves, start) == pytest.approx(plan.seconds, rel=0.02)


def estimated(table, variant, moves):
    renamed = [TURNS[variant.turns.index(turn)] for turn in moves]
    state, cost = table["start"], 0
    for axial in axial_indices(invert(renamed) if variant.inverse else renamed):
        row, held = divmod(state, N_ROT)
        transition = table["transitions"][row, IN_RIG_FRAME[held, axial]]
        state, cost = reoriented(held, transition["after"]), cost + transition["cost"]
    return cost + table["finish"][state]


def test_every_view_knows_which_face_is_nearest_at_the_start():
    planner = planner_for("cubotino")
    for held in ORIENTATIONS:
        model = model_for(planner, planner.loaded._replace(orientation=held))
        costs = [
            [estimated(table, variant, (turn,)) for turn in TURNS[::3]]
            for variant, table in zip(VARIANTS, model.cost_tables, strict=True)
        ]
        assert costs == 3 * costs[:2]
        assert costs[0].index(min(costs[0])) == held.face_at(Face.D).number


@pytest.mark.parametrize("name", RIGS)
def test_every_view_estimates_what_the_rig_will_take(name):
    planner = planner_for(name)
    errors = []
    for cube, start in zip(CUBES, 2 * starts_of(planner), strict=True):
        model, moves = model_for(planner, start), plan_for(cube, planner, start=start).moves
        for variant, table in zip(VARIANTS, model.cost_tables, strict=True):
            errors.append(abs(estimated(table, variant, moves) / model.costs_of([moves])[0] - 1))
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
        allowed.append(allowance(search._model.costs_of([search.best])[0]))

    monkeypatch.setattr(search, "SEARCH_TIME_RATIO", 10)
    monkeypatch.setattr(search.Search, "run", run)
    plan = plan_for(CUBES[0], planner_for("cubotino"))
    assert allowed[-1] == pytest.approx(10 * plan.seconds, rel=0.2)


@pytest.mark.parametrize("seconds", ["0", "10"])
def test_extreme_waits_still_give_a_plan(seconds):
    text = re.sub(r"= 0\.\d+", f"= {seconds}", rig_text("cubotino"))
    plan = plan_for(CUBES[0], Planner(parse_rig(text, "edited.toml")), SolverOptions(time_ms=20))
    assert is_solved_by(plan, CUBES[0])


def test_a_rigs_search_can_always_be_stopped(monkeypatch):
    """With costs as uneven as these, the very first task takes minutes."""
    iterate, threads = search.ida_iteration, set()

    def noting(tables, costs, work, shared):
        if costs["h1"][-1] > 60_000:
            threads.add(current_thread())
            shared["stopped"] = True
        iterate(tables, costs, work, shared)

    monkeypatch.setattr(search, "ida_iteration", noting)
    solve(SolveRequest(CUBES[0], SolverOptions(time_ms=60_000), planner_for("qbot")))
    assert threads
    assert current_thread() not in threads
