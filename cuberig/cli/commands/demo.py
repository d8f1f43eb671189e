"""`cuberig demo`."""

from dataclasses import replace
from enum import StrEnum
from random import randrange
from typing import Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.commands.run import show_outcome
from cuberig.cli.solving import solving_of
from cuberig.cli.terminal.drawing import draw_net
from cuberig.cli.terminal.output import reporting
from cuberig.common.errors import InputError
from cuberig.solver.model.moves import format_moves


class DemoPuzzle(StrEnum):
    RUBIK = "rubik"
    STACK = "stack"


def demo(
    rig_name: options.RigName = "cubotino",
    seed: Annotated[int | None, Option(metavar="N", help="Repeat an earlier demo.")] = None,
    method: options.Method = None,
    puzzle: Annotated[
        DemoPuzzle, Option(help="Rubik's cube, or the stack puzzle (Instant Insanity).")
    ] = DemoPuzzle.RUBIK,
    as_json: options.Json = False,
) -> None:
    """Scan, solve, turn and check a random cube on a simulated rig.

    Example: cuberig demo --rig six-stepper --seed 7
    """
    from cuberig.cli.terminal.listener import Terminal
    from cuberig.pipeline.rehearsal import rehearsal
    from cuberig.pipeline.run import run_job
    from cuberig.robot.config.rig_file import load_rig

    with reporting(as_json) as output:
        rig = load_rig(rig_name)
        seed = randrange(1_000_000) if seed is None else seed
        if puzzle is DemoPuzzle.STACK:
            from cuberig.cli.stack_rig import demo_stack

            if method:
                raise InputError("usage", "--method is for Rubik's cube. Leave it out.")
            demo_stack(output, rig, seed)
            return
        job = replace(rehearsal(rig, seed), options=solving_of(method))
        output.say(f"A random cube (seed {seed}) is in a simulated {rig.name} rig.")
        output.say("The camera sees:", "")
        with Terminal(output) as terminal:
            result = run_job(job, terminal)
        output.record(
            solved=result.solved,
            scanned=result.cube.facelets,
            moves=format_moves(move for plan in result.plans for move in plan.moves),
            seconds=result.seconds,
            seed=seed,
        )
        if result.rescanned:
            output.say("Afterwards the camera sees:", "", draw_net(result.rescanned.colours), "")
        show_outcome(output, result)
