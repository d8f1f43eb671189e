"""`cuberig solve` and `cuberig plan`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.inputs import CubeInput
from cuberig.cli.terminal.drawing import draw_net, solution_lines
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.output import Output
from cuberig.common.errors import InputError
from cuberig.common.words import counted
from cuberig.pipeline import solve as job
from cuberig.pipeline.solve import SolveRequest, SolveResult, SolverOptions
from cuberig.solver.layered.lesson import Instruction, coordinates_key, teach
from cuberig.solver.layered.solver import LayeredSolution
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Shape
from cuberig.solver.model.goals import goal_for
from cuberig.solver.model.moves import format_moves
from cuberig.solver.model.wording import grip
from cuberig.solver.registry import LAYERED

if TYPE_CHECKING:
    from cuberig.robot.planning.planner import MotionPlan, Planner


@command()
def solve(
    terminal: Terminal,
    given: CubeInput,
    solving: options.Solving,
    explain: Annotated[
        bool, Option("--explain", help="Teach the layered solution step by step.")
    ] = False,
) -> None:
    """Find the moves that solve a cube.

    List the stickers in the order of these numbers: the faces up, right, front, down, left and
    back, each row by row as it lies on the unfolded cube. A 2x2 has four to a face.

    \b
                   0  1  2
                   3  U  5
                   6  7  8
        36 37 38  18 19 20   9 10 11  45 46 47
        39  L 41  21  F 23  12  R 14  48  B 50
        42 43 44  24 25 26  15 16 17  51 52 53
                  27 28 29
                  30  D 32
                  33 34 35

    Example: cuberig solve --scramble "R U F2 D' L"
    """
    if explain and (solving.method not in (None, LAYERED) or solving.goal is not None):
        cause = "--explain teaches the layered method's way to a solved cube."
        raise InputError("usage", cause, hint="Leave out --method and --goal.")
    chosen = replace(solving, method=LAYERED if explain else solving.method).options(terminal)

    def show(solution: SolveResult) -> dict[str, object]:
        if not terminal.as_json:
            _show(terminal, solution, chosen.goal, explain)
        return {
            "facelets": solution.cube.facelets,
            "moves": format_moves(solution.moves),
            "method": solution.method,
            **(_stage_fields(solution.layered, explain) if solution.layered else {}),
        }

    _solve_each(terminal, given, chosen, None, show)


@command()
def plan(
    terminal: Terminal, rig_name: options.RigName, given: CubeInput, solving: options.Solving
) -> None:
    """Show a rig's actions for a cube, and their time.

    Example: cuberig plan --rig cubotino --scramble "R U F2 D' L"
    """
    from cuberig.robot.config.rig_file import load_rig
    from cuberig.robot.planning.planner import Planner

    def show(solution: SolveResult) -> dict[str, object]:
        terminal.say(draw_net(solution.cube.colours), "")
        return show_plan(terminal, solution)

    planner = Planner(load_rig(rig_name))
    for warning in planner.rig.warnings:
        terminal.notice(warning)
    _solve_each(terminal, given, solving.options(terminal), planner, show)


def _solve_each(
    terminal: Terminal,
    given: CubeInput,
    chosen: SolverOptions,
    planner: "Planner | None",
    show: Callable[[SolveResult], Mapping[str, object]],
) -> None:
    """Report each best solution, even after a missed limit or Ctrl-C. `show` returns its fields."""

    # Once for each size, so that a fallback is not announced for every cube.
    @cache
    def options_for(shape: Shape) -> SolverOptions:
        return replace(chosen, method=job.resolve_method(chosen, terminal, shape))

    def answer(cube: Cube) -> None:
        solution = job.solve(SolveRequest(cube, options_for(cube.shape), planner), terminal)
        if solution.was_cancelled:
            terminal.note("Stopped. This is the best found so far.")
        fields = show(solution)
        if solution.limit_error:
            terminal.explain(fields)
            terminal.fail(solution.limit_error)
        else:
            terminal.record(**fields)
        terminal.cancel.check()

    given.for_each_cube(terminal, answer, planner.rig if planner else None)


def show_plan(output: Output, solution: SolveResult) -> dict[str, object]:
    """For a solution that was found for a rig. Returns its fields."""
    assert solution.plan is not None
    output.say(solution_lines(solution.moves))
    show_actions(output, solution.plan)
    return {**plan_fields(solution.cube, solution.plan), "seconds": round(solution.plan.seconds, 3)}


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


def _stage_fields(solution: LayeredSolution, explain: bool) -> dict[str, object]:
    stages: list[dict[str, object]] = [
        {"name": stage.name, "moves": format_moves(stage.moves)} for stage in solution.stages
    ]
    if explain:
        for stage, (_, instructions) in zip(stages, teach(solution), strict=True):
            stage["steps"] = [_step_fields(instruction) for instruction in instructions]
    return {"first_face": solution.first_face, "stages": stages}


def _step_fields(step: Instruction) -> dict[str, object]:
    return {
        "pieces": step.pieces,
        "hold": step.hold,
        "purpose": step.purpose,
        "moves": format_moves(move for move, _ in step.moves),
        "words": [words for _, words in step.moves],
    }


def _show(output: Output, solution: SolveResult, goal: Cube | None, explain: bool) -> None:
    cube, layered = solution.cube, solution.layered
    output.say(draw_net(cube.colours), "")
    if solution.moves:
        if goal:
            output.say("The goal:", "", draw_net(goal_for(cube, goal).colours), "")
        if layered:
            output.say(f"The first layer is {cube.colour_of(layered.first_face)}.")
            if explain:
                _teach(output, layered)
        # A 2x2's corner moves with the first turn, and no centre stays.
        until = " throughout" if cube.shape.centres else ", and then turn only layers"
        output.say(f"Hold {grip(cube)}{until}.", "")
        if layered:
            for number, stage in enumerate(layered.stages, 1):
                output.say(
                    f"  {number} {stage.name:<22} {format_moves(stage.moves) or '(done already)'}"
                )
            output.say()
    output.say(solution_lines(solution.moves), style="bold")


def _teach(output: Output, solution: LayeredSolution) -> None:
    output.say(coordinates_key(solution.cube.shape.size), "")
    for number, (stage, steps) in enumerate(teach(solution), 1):
        output.say(f"Stage {number}: {stage.name}", style="bold underline")
        output.say(f"{stage.aim} {counted(len(steps), 'step') if steps else 'Done already'}.", "")
        for count, step in enumerate(steps, 1):
            output.say(f"Step {number}.{count}. {step.hold}", style="bold")
            output.say(*(f"  {line}" for line in (*step.pieces, step.purpose)))
            output.say(*(f"    {move!s:<3} {words}" for move, words in step.moves))
            output.say("", draw_net(step.after.colours, step.marked), "")
    output.say("The same solution, without regripping", style="bold underline")
