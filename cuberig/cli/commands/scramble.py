"""`cuberig scramble`."""

from dataclasses import replace
from random import Random, SystemRandom
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.commands.run import show_outcome
from cuberig.cli.commands.solve import plan_fields, show_plan
from cuberig.cli.inputs import chosen_shape
from cuberig.cli.terminal.drawing import draw_net, solution_lines
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.errors import InputError
from cuberig.pipeline.solve import SolveRequest, SolverOptions, resolve_method, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.moves import format_moves
from cuberig.solver.model.wording import grip

if TYPE_CHECKING:
    from cuberig.robot.mechanisms.base import Rig


@command()
def scramble(
    terminal: Terminal,
    searching: options.Searching,
    count: Annotated[int, Option(metavar="N", min=1, help="How many scrambles to give.")] = 1,
    seed: Annotated[
        int | None, Option(metavar="N", help="Give the same states as before with this number.")
    ] = None,
    size: options.Size = None,
    rig_name: options.OptionalRigName = None,
    port: options.OptionalPort = None,
    yes: Annotated[
        bool, Option("--yes", help="A solved cube is in the rig, the right way round: do not ask.")
    ] = False,
) -> None:
    """Take a solved cube to a random state, each as likely as the next.

    With --rig, show that rig's actions; with --port too, make them.

    Example: cuberig scramble --rig cubotino --port sim://
    """
    from cuberig.robot.config.rig_file import load_rig
    from cuberig.robot.planning.planner import Planner

    if port is not None and (rig_name is None or count > 1):
        raise InputError("usage", "--port scrambles one cube.", hint="Give --rig, and no --count.")
    planner, terminal.yes = None if rig_name is None else Planner(load_rig(rig_name)), yes
    if port is None:
        terminal.note_unused({"--yes": yes or None}, "--port")
    chosen = searching.options(terminal)
    solved = Cube.solved(chosen_shape(size, planner.rig if planner else None))
    chosen = replace(chosen, method=resolve_method(chosen, terminal, solved.shape))
    random = SystemRandom() if seed is None else Random(seed)
    for _ in range(count):
        goal = random_cube(random, solved.shape)
        request = SolveRequest(solved, replace(chosen, goal=goal), planner)
        if planner and port is not None:
            fields = _on_rig(terminal, request.options, planner.rig, port)
        elif planner:
            fields = show_plan(terminal, solve(request, terminal).complete())
        else:
            moves = solve(request, terminal).complete().moves
            terminal.say(f"Hold a solved cube with {grip(solved)}.")
            terminal.say(solution_lines(moves), style="bold")
            fields = {"moves": format_moves(moves)}
        terminal.record(**fields | {"facelets": goal.facelets})
        terminal.say("", draw_net(goal.colours), "", goal.facelets, "")


def _on_rig(terminal: Terminal, chosen: SolverOptions, rig: "Rig", port: str) -> dict[str, object]:
    from cuberig.pipeline.run import run
    from cuberig.pipeline.run_request import RunRequest

    terminal.tell("The cube must be solved to begin with.")
    result = run(RunRequest(rig, port, Cube.solved(rig.shape), options=chosen), terminal)
    show_outcome(terminal, result)
    return {
        **plan_fields(result.cube, *result.plans),
        "seconds": result.seconds,
        "reached": result.solved,
        "checked_by": result.checked_by,
        "timed": result.is_timed,
    }
