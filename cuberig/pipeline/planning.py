"""From a cube to the actions that solve it."""

from typing import TYPE_CHECKING

from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.solve import SolveResult, SolverOptions, find_solution
from cuberig.robot.planning.planner import MotionPlan, Planner, RigState
from cuberig.solver.model.cube import Cube

if TYPE_CHECKING:
    from cuberig.solver.twophase.move_costs import RigGraph


def plan_solution(
    cube: Cube,
    planner: Planner,
    options: SolverOptions | None = None,
    start: RigState | None = None,
    listener: JobListener | None = None,
) -> MotionPlan:
    """The quickest plan found. One that misses a limit is refused, so that no rig makes it."""
    solution = find_solution_for(planner, cube, options, start, listener)
    if solution.limit_error:
        raise solution.limit_error
    return planner.plan(cube, solution.moves, start)


def find_solution_for(
    planner: Planner,
    cube: Cube,
    options: SolverOptions | None = None,
    start: RigState | None = None,
    listener: JobListener | None = None,
) -> SolveResult:
    return find_solution(cube, options, listener, mechanics_of(planner, start or planner.loaded))


def mechanics_of(planner: Planner, start: RigState) -> "RigGraph":
    """The rig's state machine, in the solver's terms."""
    from cuberig.solver.twophase.move_costs import RigGraph, Transition

    poses, steps = [start.pose], []
    numbers = {start.pose: 0}
    for pose in poses:
        for action in planner.actions(pose):
            if action.pose not in numbers:
                numbers[action.pose] = len(poses)
                poses.append(action.pose)
            steps.append(
                Transition(numbers[pose], numbers[action.pose], action.moves, action.seconds)
            )
    ends = tuple(numbers[pose] for pose in poses if planner.rig.may_end(pose))
    mechanics = RigGraph(tuple(steps), ends, start.orientation)
    if planner.rig.undriven_face:
        # The tables count on six faces, so they guide a search on five poorly once it strays to
        # long solutions. Keeping it to short ones finds them as quick, and with fewer turns.
        return mechanics._replace(penalty_seconds=min(step.seconds for step in steps))
    return mechanics
