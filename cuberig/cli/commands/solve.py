"""`cuberig solve`."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.inputs import for_each_cube
from cuberig.cli.solving import report_best, solving_of
from cuberig.cli.terminal.drawing import draw_net, grip, solution_lines
from cuberig.cli.terminal.output import Output, reporting
from cuberig.common.errors import InputError
from cuberig.common.words import counted
from cuberig.pipeline.solve import SolveRequest, SolveResult, resolve_method
from cuberig.pipeline.solve import solve as find_solution
from cuberig.solver.layered.lesson import COORDINATES_KEY, Instruction, teach
from cuberig.solver.layered.solver import LayeredSolution
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import format_moves


def solve(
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
    explain: Annotated[
        bool, Option("--explain", help="Teach the layered solution step by step.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Find the moves that solve a cube.

    Example: cuberig solve --scramble "R U F2 D' L"
    """
    from cuberig.cli.terminal.listener import Terminal

    with reporting(as_json) as output, Terminal(output) as terminal:
        if explain and (method == "fast" or goal is not None):
            raise InputError(
                "usage",
                "--explain teaches the layered method's way to a solved cube. "
                "Leave out --method fast and --goal.",
            )
        method = "layered" if explain else method
        solving = solving_of(method, first, time_ms, max_moves, threads, goal)
        solving = replace(solving, method=resolve_method(solving, terminal))

        def show(solution: SolveResult) -> dict[str, object]:
            if not as_json:
                _show(output, solution, solving.goal, explain)
            stages = _stage_fields(solution.layered, explain) if solution.layered else {}
            return {
                "facelets": solution.cube.facelets,
                "moves": format_moves(solution.moves),
                "method": solution.method,
                **stages,
            }

        def answer(cube: Cube) -> None:
            report_best(output, partial(find_solution, SolveRequest(cube, solving), terminal), show)

        for_each_cube(output, state, scramble, file, order, answer)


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
            output.say("The goal:", "", draw_net(Cube(goal.facelets, cube.scheme).colours), "")
        if layered:
            output.say(f"The first layer is {cube.colour_of(layered.first_face)}.")
            if explain:
                _teach(output, layered)
        output.say(f"Hold {grip(cube)} throughout.", "")
        if layered:
            for number, stage in enumerate(layered.stages, 1):
                output.say(
                    f"  {number} {stage.name:<22} {format_moves(stage.moves) or '(done already)'}"
                )
            output.say()
    output.say(solution_lines(solution.moves), style="bold")


def _teach(output: Output, solution: LayeredSolution) -> None:
    output.say(COORDINATES_KEY, "")
    for number, (stage, steps) in enumerate(teach(solution), 1):
        output.say(f"Stage {number}: {stage.name}", style="bold underline")
        output.say(f"{stage.aim} {counted(len(steps), 'step') if steps else 'Done already'}.", "")
        for count, step in enumerate(steps, 1):
            output.say(f"Step {number}.{count}. {step.hold}", style="bold")
            output.say(*(f"  {line}" for line in (*step.pieces, step.purpose)))
            output.say(*(f"    {move!s:<3} {words}" for move, words in step.moves))
            output.say("", draw_net(step.after.colours, step.marked), "")
    output.say("The same solution, without regripping", style="bold underline")
