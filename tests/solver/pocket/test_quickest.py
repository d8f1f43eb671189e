from functools import cache
from random import Random

import pytest

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.progress import Listener
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.robot.planning.planner import Edge, Planner, RigState, dijkstra
from cuberig.solver.model.geometry import FACES, TWO
from cuberig.solver.model.moves import permute, turn
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.pocket import solver
from cuberig.solver.pocket.distances import shortest_solution
from cuberig.solver.problem import Problem, RigGraph, Transition
from tests.support import edited_rig, plan_for, refused, scrambled, seeded_cube


@cache
def planner_for(name):
    sized = () if name == "cubotino-pocket" else [("mechanism =", "size = 2\nmechanism =")]
    return Planner(edited_rig(name, *sized))


def least_seconds(planner, cube, start):
    """From one end only, on the stickers themselves."""

    def onward(node):
        stickers, pose = node
        for action in planner.actions(pose):
            yield Edge(action, (), None), (permute(stickers, action.moves), action.pose)

    first = permute(cube.facelets, start.orientation.rotations), start.pose
    for (stickers, pose), route in dijkstra(first, onward):
        if planner.rig.may_end(pose) and all(
            len({*stickers[n : n + 4]}) == 1 for n in range(0, 24, 4)
        ):
            return route.seconds
    return None


@pytest.mark.parametrize(
    ("name", "turns"),
    [("cubotino-pocket", 3), ("popsicle", 3), ("two-gripper", 2), ("qbot", 2), ("rcr3d", 1)],
)
@pytest.mark.parametrize("seed", range(4))
def test_no_plan_is_quicker(name, turns, seed):
    planner, random = planner_for(name), Random(seed)
    moves = [
        turn(FACES[n % 3 + 3 * random.randrange(2)], random.randint(1, 3)) for n in range(turns)
    ]
    cube, start = scrambled("").corners.apply(moves), planner.loaded
    for _ in range(seed):
        start = RigState(random.choice(ORIENTATIONS), random.choice(planner.edges(start)).to.pose)
    plan = plan_for(cube, planner, start=start)
    assert plan.seconds == pytest.approx(least_seconds(planner, cube, start))
    assert planner.rig.may_end(plan.end.pose)


def test_a_plan_beats_the_fewest_turns_and_the_referee_agrees_that_it_solves(referee):
    planner, saved = planner_for("cubotino-pocket"), []
    for cube in (seeded_cube(seed, TWO) for seed in range(8)):
        plan = plan_for(cube, planner)
        state, _ = referee.run_flip_rig(cube.facelets, [action.name for action in plan.actions])
        assert referee.is_solved(state)
        saved.append(planner.plan(cube, shortest_solution(cube)).seconds - plan.seconds)
    assert min(saved) > -1e-9
    assert max(saved) > 1


def test_a_limit_on_turns_that_the_quickest_plan_breaks_gets_the_shortest():
    planner = planner_for("cubotino-pocket")
    cubes = (seeded_cube(seed, TWO) for seed in range(50))
    cube = next(c for c in cubes if len(plan_for(c, planner).moves) > len(shortest_solution(c)))
    limit = len(shortest_solution(cube))
    assert len(plan_for(cube, planner, SolverOptions(max_moves=limit)).moves) == limit


def test_a_rig_that_cannot_solve_the_cube_says_so():
    half_turns = RigGraph(tuple(Transition(0, 0, (turn(face, 2),), 1) for face in FACES))
    with refused("cannot-plan"):
        solver.solve(Problem(scrambled("R").corners, rig=half_turns), Listener())


def test_planning_hears_a_stop():
    request = SolveRequest(seeded_cube(1, TWO), planner=planner_for("cubotino-pocket"))
    with pytest.raises(Cancelled):
        solve(request, Listener(CancelToken(lambda: True)))
