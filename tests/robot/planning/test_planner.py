import re
from functools import cache
from itertools import takewhile

import pytest
from hypothesis import given

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.errors import ReplayError
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text, shipped_rigs
from cuberig.robot.motion import Stepper
from cuberig.robot.planning import planner as planner_module
from cuberig.robot.planning.planner import Edge, Planner, dijkstra
from cuberig.robot.planning.scan import plan_scan
from cuberig.robot.planning.views import clear_views
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import format_moves, invert, simplify
from cuberig.solver.parsing.notation import parse_moves
from tests.support import edited_rig, refused, rigs_where, turns


@cache
def planner_for(name):
    return Planner(load_rig(name))


def planned(planner, moves):
    return planner.plan(Cube(), parse_moves(moves))


def names(plan):
    return [action.name for action in plan.actions]


@pytest.mark.parametrize("name", shipped_rigs())
def test_an_empty_plan_is_valid(name):
    plan = planned(planner_for(name), "")
    assert (plan.actions, plan.seconds) == ((), 0)


def test_a_flip_rig_plan_by_hand():
    plan = planned(planner_for("cubotino"), "D F'")
    assert names(plan) == ["turn +1", "flip", "turn -1"]
    assert plan.seconds == pytest.approx((0.3 + 0.8 + 0.2) + 0.6 + (0.6 + 0.8 + 0.2))


@given(turns)
def test_flip_rig_plans_agree_with_the_referee(referee, moves):
    cube = Cube().apply(invert(moves))
    plan = planner_for("cubotino").plan(cube, tuple(moves))
    state, seconds = referee.run_flip_rig(cube.facelets, names(plan))
    assert referee.is_solved(state)
    assert plan.seconds == pytest.approx(seconds)


def least_seconds(planner, moves):
    """By Dijkstra's algorithm, on the rig's state and the turns that remain."""

    def onward(node):
        state, remaining = node
        axial = [*takewhile(lambda move: move.face.axis == remaining[0].face.axis, remaining)]
        for edge in planner.edges(state):
            if {move.layer for move in edge.turns} <= {move.layer for move in axial}:
                yield edge, (edge.to, simplify(invert(edge.turns) + remaining))

    found = dijkstra((planner.loaded, moves), onward)
    return next(r.seconds for (s, left), r in found if not left and planner.rig.may_end(s.pose))


@pytest.mark.parametrize("name", ["cubotino-top", "two-gripper", "four-gripper-pca9685", "qbot"])
@pytest.mark.parametrize("moves", ["R L2 U", "F2 B2 D' U", "U R U R2 B'"])
def test_no_plan_is_quicker(name, moves):
    planner = planner_for(name)
    least = least_seconds(planner, parse_moves(moves))
    assert planned(planner, moves).seconds == pytest.approx(least, abs=0.01)


def test_plans_beat_cubotinos_own_for_the_same_moves(shared):
    rows = (shared / "data/cubes/rig-baselines.tsv").read_text().splitlines()[1:21]
    for _, moves, seconds, *_ in (row.split("\t") for row in rows):
        assert planned(planner_for("cubotino"), moves).seconds <= float(seconds)


def test_opposite_faces_turn_together():
    assert names(planned(planner_for("six-stepper"), "L R' U F2 B")) == ["R' L", "U", "F2 B"]
    apart = edited_rig("six-stepper", ("together = true", "together = false"))
    assert len(planned(Planner(apart), "L R'").actions) == 2


def test_a_shared_direction_pin_is_respected():
    planner = Planner(edited_rig("six-stepper", ("dir_pin = 28", "dir_pin = 48")))
    counts = [len(planned(planner, moves).actions) for moves in ("R L", "R L'", "R2 L'")]
    assert counts == [1, 2, 1]


def test_a_wrong_plan_is_withheld(monkeypatch):
    monkeypatch.setattr(planner_module, "simplify", lambda moves: tuple(moves)[1:])
    with pytest.raises(ReplayError):
        planned(Planner(load_rig("six-stepper")), "R")


@pytest.mark.parametrize(
    ("steps", "seconds"), [(0, 0), (30, 0.2), (-30, 0.2), (80, 0.4), (380, 1.4)]
)
def test_ramp_times(steps, seconds):
    assert Stepper(1, 0, 100, 300, 1000).seconds(steps) == pytest.approx(seconds)


@pytest.mark.parametrize("name", rigs_where(lambda rig: rig.camera))
def test_a_scan_shows_every_sticker_and_restores_the_cube(name):
    planner = planner_for(name)
    scan = plan_scan(planner, planner.loaded)
    cube = Cube.solved(shape := planner.rig.shape)
    shown = {n for shot in scan.shots for n in shot.stickers}
    assert shown | set(shape.centres) == set(range(shape.count))
    actions = [action for shot in scan.shots for action in shot.actions] + [*scan.restore.actions]
    after = cube.apply(move for action in actions for move in action.moves)
    assert after == cube.held(scan.restore.end.orientation)


def test_a_flip_rig_scans_without_turning_a_layer():
    planner = planner_for("cubotino")
    scan = plan_scan(planner, planner.loaded)
    assert (len(scan.shots), scan.sees_every_centre, format_moves(scan.restore.moves)) == (
        6,
        True,
        "",
    )


@pytest.mark.parametrize("name", ["cubotino", "cubotino-micro", "popsicle", "two-gripper"])
def test_no_other_order_of_six_pictures_lets_a_solve_start_sooner(name):
    planner = planner_for(name)
    rig, clear = planner.rig, clear_views(planner, planner.rig.camera.visible_places)

    def until_a_turn(start, seen):
        def onward(node):
            state, seen = node
            for edge in planner.edges(state):
                if not edge.turns or len(seen) == 6:
                    yield edge, None if edge.turns else (edge.to, seen)
            if state.pose in clear:
                aim = Edge.of(rig.camera_pose(state.pose), state)
                yield aim, (aim.to, seen | {state.orientation.face_at(rig.camera.face)})

        routes = dijkstra((start, frozenset(seen)), onward)
        return next(route.seconds for node, route in routes if node is None)

    showing = plan_scan(planner, planner.loaded).showing
    assert showing.seconds + until_a_turn(showing.end, FACES) == pytest.approx(
        until_a_turn(planner.loaded, ())
    )


def test_a_scan_is_undone_by_a_plan_that_is_made_once():
    planner = Planner(load_rig("six-stepper"))
    first, second = (plan_scan(planner, planner.loaded).restore for _ in range(2))
    assert first.moves
    assert second is first


def with_hidden(name, hidden):
    text = re.sub(r"(?m)^hidden = .*", "", rig_text(name))
    return Planner(parse_rig(text.replace("[camera]", f"[camera]\nhidden = {hidden}"), name))


@pytest.mark.parametrize(("cells", "kind"), [("2468", "edge"), ("1379", "corner")])
def test_a_camera_that_can_never_see_enough_is_refused(cells, kind):
    planner = with_hidden("cubotino", [f"U{n}" for n in cells])
    with refused("cannot-plan", f"any {kind}"):
        plan_scan(planner, planner.loaded)


def test_scan_planning_is_bounded_and_hears_a_stop(monkeypatch):
    planner, another = (with_hidden("cubotino", [f"U{n}" for n in "346789"]) for _ in range(2))
    with pytest.raises(Cancelled):
        plan_scan(planner, planner.loaded, cancel=CancelToken(lambda: True))
    with monkeypatch.context() as patch, refused("cannot-plan"):
        patch.setattr("cuberig.robot.planning.views._MOST_ARRANGEMENTS", 2)
        plan_scan(another, another.loaded)
    assert plan_scan(planner, planner.loaded).sees_every_centre
