"""The stack puzzle on a rig, followed in the terminal."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from random import Random, randrange

from cuberig.cli.commands.run import is_in_rig
from cuberig.cli.stack_answer import Question, answer, stack_fields
from cuberig.cli.stack_scan import as_typed, fail_scan, settle, show_scanned
from cuberig.cli.terminal.drawing import draw_stack
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.output import ExitStatus, Output
from cuberig.common.errors import AmbiguityError, ScanError
from cuberig.pipeline.stack.bench import Rehearsal
from cuberig.pipeline.stack.run import StackJob, StackResult, StackWatcher, run_stack_job
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.controllers.ports import SIMULATED, is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.reorient import require_rotation
from cuberig.solver.model.moves import format_moves
from cuberig.solver.stack.puzzle import Faces, Puzzle
from cuberig.solver.stack.samples import planted_puzzle
from cuberig.vision.sources.video import VideoSource
from cuberig.vision.stack.scanner import USUAL_CUBES, StackScanner


class _StackTerminal(Terminal, StackWatcher):
    scanner: StackScanner | None = None

    def settle(self, scanner: StackScanner) -> None:
        self.scanner = scanner
        settle(self._output, scanner)

    def scanned(self, puzzle: Puzzle) -> None:
        show_scanned(self._output, puzzle)

    def posed(self, puzzle: Puzzle, number: int, faces: Faces) -> None:
        name = puzzle.name_of(number).capitalize()
        self._output.tell(f"{name} is in its pose: {faces[0]} in front, {faces[3]} on the right.")


def stack_on_rig(
    output: Output,
    rig_name: str,
    port: str,
    camera: str | None,
    cubes: int | None,
    given_puzzle: Callable[[], Puzzle | None],
    question: Question,
) -> None:
    """`given_puzzle` is asked for the cubes, unless a real camera in the rig is to read them."""
    rig = load_rig(rig_name)
    require_rotation(Planner(rig))
    job = StackJob(rig, port, method=question.method, time_ms=question.time_ms)
    with ExitStack() as stack:
        if camera is not None and not is_simulated(camera) and is_in_rig(camera, rig, port):
            webcam = stack.enter_context(VideoSource(camera))
            job = replace(job, camera=webcam.capture, cubes=cubes or USUAL_CUBES)
        elif not (puzzle := given_puzzle()):
            return
        elif camera is not None and is_simulated(camera):
            job = _rehearsed(job, puzzle, randrange(2**32))
        else:
            job = replace(job, puzzle=puzzle)
        _run(output, job, question)


def demo_stack(output: Output, rig: Rig, seed: int) -> None:
    require_rotation(Planner(rig))
    output.say(f"Four random cubes (seed {seed}) go through a simulated {rig.name} rig.", "")
    job = _rehearsed(StackJob(rig, SIMULATED), planted_puzzle(USUAL_CUBES, Random(seed)), seed)
    _run(output, job, Question(), seed)


def _rehearsed(job: StackJob, puzzle: Puzzle, seed: int) -> StackJob:
    """The job in which only the simulated camera gets to see the puzzle."""
    rehearsal = Rehearsal(job.rig, puzzle, seed)
    return replace(job, camera=rehearsal.capture, cubes=len(puzzle.cubes), rehearsal=rehearsal)


def _run(output: Output, job: StackJob, question: Question, seed: int | None = None) -> None:
    with _StackTerminal(output) as terminal:
        try:
            result = run_stack_job(job, terminal)
        except (ScanError, AmbiguityError) as error:
            if terminal.scanner is None:
                raise
            fail_scan(output, terminal.scanner, error)
            return
    if result.stack is None:
        answer(output, result.puzzle, question)
        if job.camera:
            output.say("A cube that slipped in the rig is misread: compare yours with the table.")
        return
    output.record(
        solvable=True,
        **stack_fields(result.puzzle, [result.stack]),
        solved=result.solved,
        checked_by=result.checked_by,
        moves=format_moves(result.moves),
        seconds=result.seconds,
        **({} if seed is None else {"scanned": as_typed(result.puzzle.cubes), "seed": seed}),
    )
    output.say("", draw_stack(result.puzzle, result.stack), "")
    _show_outcome(output, result)


def _show_outcome(output: Output, result: StackResult) -> None:
    clock = " of simulated time" if result.checked_by == "simulator" else ""
    output.say(f"The rig turned the cubes for {result.seconds:.1f} s{clock}.")
    if not result.solved:
        output.status = ExitStatus.RIG_FAULT
        output.tell("The simulator's stack is wrong. Check the rig's file.", style="red")
    elif result.checked_by == "simulator":
        output.say(
            "Every side shows every colour, as checked by the simulator.", style="bold green"
        )
    else:
        seen = "The camera checked each pose" if result.checked_by else "No camera looked"
        output.say(f"{seen}. To check the stack: cuberig stack --check PHOTO")
