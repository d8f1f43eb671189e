"""`cuberig scramble`."""

from random import Random, SystemRandom
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.commands.plan import plan_fields, show_actions
from cuberig.cli.commands.run import show_outcome
from cuberig.cli.terminal.drawing import draw_net, grip, solution_lines
from cuberig.cli.terminal.output import Output, reporting
from cuberig.common.errors import InputError
from cuberig.pipeline.solve import SolveRequest, SolverOptions, resolve_method, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.moves import format_moves

if TYPE_CHECKING:
    from cuberig.pipeline.listener import JobListener
    from cuberig.robot.planning.planner import Planner


def scramble(
    count: Annotated[int, Option(metavar="N", min=1, help="How many scrambles to give.")] = 1,
    seed: Annotated[
        int | None, Option(metavar="N", help="Give the same states as before with this number.")
    ] = None,
    rig_name: options.OptionalRigName = None,
    port: options.OptionalPort = None,
    method: options.Method = None,
    time_ms: options.TimeMs = None,
    max_moves: options.MaxMoves = None,
    threads: options.Threads = None,
    yes: Annotated[
        bool, Option("--yes", help="A solved cube is in the rig, the right way round: do not ask.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Take a solved cube to a random state, each as likely as the next.

    With --rig, show that rig's actions; with --port too, make them.

    Example: cuberig scramble --rig cubotino --port sim://
    """
    from cuberig.cli.terminal.listener import Terminal
    from cuberig.robot.config.rig_file import load_rig
    from cuberig.robot.planning.planner import Planner

    with reporting(as_json) as output, Terminal(output, yes) as terminal:
        if port is not None and (rig_name is None or count > 1):
            raise InputError("usage", "--port scrambles one cube: give --rig, and no --count.")
        planner = None if rig_name is None else Planner(load_rig(rig_name))
        method = resolve_method(SolverOptions(method), terminal)
        random = SystemRandom() if seed is None else Random(seed)
        for _ in range(count):
            goal = random_cube(random)
            solving = SolverOptions(method, None, time_ms, max_moves, threads, goal)
            if planner is None:
                fields = _by_hand(output, solving, terminal)
            elif port is None:
                fields = _planned(output, solving, terminal, planner)
            else:
                fields = _on_rig(output, solving, terminal, planner, port)
            output.record(**fields | {"facelets": goal.facelets})
            output.say("", draw_net(goal.colours), "", goal.facelets, "")


def _by_hand(output: Output, solving: SolverOptions, listener: "JobListener") -> dict[str, object]:
    solution = solve(SolveRequest(Cube(), solving), listener).complete()
    output.say(f"Hold a solved cube with {grip(Cube())}.")
    output.say(solution_lines(solution.moves), style="bold")
    return {"moves": format_moves(solution.moves)}


def _planned(
    output: Output, solving: SolverOptions, listener: "JobListener", planner: "Planner"
) -> dict[str, object]:
    from cuberig.pipeline.solve import plan_solution

    plan = plan_solution(Cube(), planner, solving, listener=listener)
    output.say(solution_lines(plan.moves))
    show_actions(output, plan)
    return {**plan_fields(Cube(), plan), "seconds": round(plan.seconds, 3)}


def _on_rig(
    output: Output, solving: SolverOptions, listener: "JobListener", planner: "Planner", port: str
) -> dict[str, object]:
    from cuberig.pipeline.record import record_path
    from cuberig.pipeline.run import Job, run_job
    from cuberig.robot.controllers.ports import is_simulated

    record = record_path(planner.rig.name, is_simulated(port))
    output.tell("The cube must be solved to begin with.")
    result = run_job(Job(planner.rig, port, Cube(), options=solving, record=record), listener)
    show_outcome(output, result)
    return {
        **plan_fields(Cube(), *result.plans),
        "seconds": result.seconds,
        "reached": result.solved,
        "checked_by": result.checked_by,
    }
