"""`cuberig plan`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from cuberig.cli import options
from cuberig.cli.inputs import for_each_cube
from cuberig.cli.solving import report_best, solving_of
from cuberig.cli.terminal.drawing import draw_net, solution_lines
from cuberig.cli.terminal.output import Output, reporting
from cuberig.common.words import counted
from cuberig.pipeline.solve import SolveResult, resolve_method
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import format_moves

if TYPE_CHECKING:
    from cuberig.robot.planning.planner import MotionPlan


def plan(
    rig_name: options.RigName,
    state: options.State = None,
    scramble: options.Scramble = None,
    file: options.File = None,
    order: options.Order = None,
    method: options.Method = None,
    time_ms: options.TimeMs = None,
    max_moves: options.MaxMoves = None,
    threads: options.Threads = None,
    goal: options.Goal = None,
    first: options.First = None,
    as_json: options.Json = False,
) -> None:
    """Show a rig's actions for a cube, and their time.

    Example: cuberig plan --rig cubotino --scramble "R U F2 D' L"
    """
    from cuberig.cli.terminal.listener import Terminal
    from cuberig.pipeline.solve import SolveRequest, solve
    from cuberig.robot.config.rig_file import load_rig
    from cuberig.robot.planning.planner import Planner

    with reporting(as_json) as output, Terminal(output) as terminal:
        planner = Planner(load_rig(rig_name))
        solving = solving_of(method, first, time_ms, max_moves, threads, goal)
        solving = replace(solving, method=resolve_method(solving, terminal))

        def show(solution: SolveResult) -> dict[str, object]:
            planned = planner.plan(solution.cube, solution.moves)
            output.say(draw_net(solution.cube.colours), "", solution_lines(planned.moves))
            show_actions(output, planned)
            return {**plan_fields(solution.cube, planned), "seconds": round(planned.seconds, 3)}

        def answer(cube: Cube) -> None:
            find = partial(solve, SolveRequest(cube, solving, planner), terminal)
            report_best(output, find, show)

        for_each_cube(output, state, scramble, file, order, answer)


def plan_fields(cube: Cube, *plans: "MotionPlan") -> dict[str, object]:
    return {
        "facelets": cube.facelets,
        "moves": format_moves(move for planned in plans for move in planned.moves),
        "actions": [action.name for planned in plans for action in planned.actions],
    }


def show_actions(output: Output, planned: "MotionPlan") -> None:
    if planned.actions:
        output.say("", ", ".join(action.name for action in planned.actions), "")
    output.say(f"{counted(len(planned.actions), 'action')}, {planned.seconds:.1f} s.", style="bold")
