"""`cuberig demo`."""

from random import Random, randrange
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.commands.run import show_outcome
from cuberig.cli.inputs import chosen_shape
from cuberig.cli.terminal.drawing import draw_net
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.stacks import as_typed, report_stack
from cuberig.common.errors import InputError
from cuberig.pipeline.solve import SolverOptions
from cuberig.pipeline.stack.job import StackRequest, stack
from cuberig.solver.model.moves import format_moves
from cuberig.solver.stack.placement import planted_puzzle

if TYPE_CHECKING:
    from cuberig.robot.mechanisms.base import Rig

_RIG, _RIG_FOR_A_2X2 = "cubotino", "cubotino-pocket"


@command()
def demo(
    terminal: Terminal,
    rig_name: options.RigName = _RIG,
    size: options.Size = None,
    seed: Annotated[int | None, Option(metavar="N", help="Repeat an earlier demo.")] = None,
    method: options.Method = None,
    puzzle: Annotated[
        Literal["rubik", "stack"], Option(help="Rubik's cube, or Instant Insanity.")
    ] = "rubik",
) -> None:
    """Scan, solve, turn and check a random cube on a simulated rig.

    With --size 2, cubotino-pocket takes the place of cubotino.

    Example: cuberig demo --rig six-stepper --seed 7
    """
    from cuberig.robot.config.rig_file import load_rig

    rig = load_rig(_RIG_FOR_A_2X2 if (rig_name, size) == (_RIG, 2) else rig_name)
    seed = randrange(1_000_000) if seed is None else seed
    chosen_shape(size, rig)
    if puzzle == "rubik":
        _demo_cube(terminal, rig, seed, SolverOptions(method))
    elif method:
        raise InputError("usage", "--method is for Rubik's cube.", hint="Leave it out.")
    else:
        _demo_stack(terminal, rig, seed)


def _demo_cube(terminal: Terminal, rig: "Rig", seed: int, solving: SolverOptions) -> None:
    from cuberig.pipeline.run import run
    from cuberig.pipeline.run_request import RunRequest
    from cuberig.pipeline.simulation import SimBench

    bench = SimBench(rig, cameras=int(rig.has_camera), seed=seed)
    terminal.say(f"A random cube (seed {seed}) goes into a simulated {rig.name} rig.", "")
    request = RunRequest(rig, bench.port, cameras=(bench.port,), options=solving, dry_run=True)
    result = run(request, terminal, bench)
    terminal.record(
        solved=result.solved,
        scanned=result.cube.facelets,
        moves=format_moves(move for plan in result.plans for move in plan.moves),
        seconds=result.seconds,
        seed=seed,
    )
    if result.rescanned:
        terminal.say("Afterwards the camera sees:", "", draw_net(result.rescanned.colours), "")
    show_outcome(terminal, result)


def _demo_stack(terminal: Terminal, rig: "Rig", seed: int) -> None:
    from cuberig.pipeline.stack.bench import StackBench
    from cuberig.robot.controllers.ports import SIMULATED

    bench = StackBench(rig, SIMULATED, planted_puzzle(4, Random(seed)), has_camera=True, seed=seed)
    terminal.say(f"Four random cubes (seed {seed}) go through a simulated {rig.name} rig.", "")
    result = stack(request := StackRequest(cubes=4), terminal, bench)
    report_stack(terminal, request, result, scanned=as_typed(result.puzzle.cubes), seed=seed)
