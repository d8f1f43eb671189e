"""The stack puzzle's cubes and answers, in the terminal."""

from collections.abc import Sequence

from rich.text import Text

from cuberig.cli.terminal.drawing import draw_cubes, draw_stack, draw_table
from cuberig.cli.terminal.output import ExitStatus, Output
from cuberig.common.words import counted, listed
from cuberig.pipeline.stack.job import StackRequest, StackResult, StackRun
from cuberig.solver.model.moves import format_moves
from cuberig.solver.stack.placement import placements
from cuberig.solver.stack.puzzle import FACE_WORDS, Puzzle, Stack, colour_counts
from cuberig.solver.stack.solve import hand_turns

UNKNOWN = "unknown"


def as_typed(cubes: Sequence[Sequence[str]]) -> str:
    return " ".join(",".join(cube) for cube in cubes)


def draw_colours(cubes: Sequence[Sequence[str]]) -> Text:
    rows = [(f"cube {number}", cube) for number, cube in enumerate(cubes, 1)]
    names = dict.fromkeys(name for cube in cubes for name in cube if name != UNKNOWN)
    return draw_table(FACE_WORDS, rows, [*names, UNKNOWN])


def show_scanned(output: Output, puzzle: Puzzle) -> None:
    output.say("The camera read:", "", draw_colours(puzzle.cubes), "")
    output.say(Text(f"To use them again: cuberig stack {as_typed(puzzle.cubes)}"), "")


def report_stack(output: Output, request: StackRequest, found: StackResult, **more: object) -> None:
    """If a limit stopped the search, what was known by then is still given."""
    placed = [placements(found.puzzle, stack) for stack in found.stacks]
    fields: dict[str, object] = {
        "solvable": found.solvable,
        "stacks": [[cube.faces for cube in stack] for stack in placed],
        "turns": [cube.turns for cube in placed[0]] if placed else [],
        "cubes": found.puzzle.cubes,
    }
    if found.counts:
        fields.update(count=found.counts.stacks, count_up_to_symmetry=found.counts.up_to_symmetry)
    if found.obstacle:
        fields.update(obstacle=[number + 1 for number in found.obstacle])
    if not found.solvable:
        output.status = ExitStatus.NO_SOLUTION
    if found.run:
        fields.update(vars(found.run), moves=format_moves(found.run.moves), **more)
        output.say("", draw_stack(found.puzzle, found.stacks[0]), "")
        _show_outcome(output, found.run)
    elif not output.as_json:
        _show(output, request, found)
    if found.error:
        output.explain(fields)
        raise found.error
    output.record(**fields)


def _show(output: Output, request: StackRequest, found: StackResult) -> None:
    puzzle = found.puzzle
    if found.solvable is None:
        output.say("It is not known whether this puzzle has a solution.")
    elif not found.solvable:
        _show_unsolvable(output, request, found)
    elif request.list_all or not found.counts:
        for number, stack in enumerate(found.stacks, 1):
            if len(found.stacks) > 1:
                output.say(f"Stack {number}", style="bold underline")
            _show_stack(output, puzzle, stack)
    if found.solvable and found.counts:
        total, classes = found.counts
        output.say(f"{counted(total, 'stack')}, or {classes} up to symmetry.", style="bold")


def _show_unsolvable(output: Output, request: StackRequest, found: StackResult) -> None:
    puzzle, obstacle = found.puzzle, found.obstacle
    output.say("This puzzle has no solution.", style="bold")
    if rare := [colour for colour, count in colour_counts(puzzle.cubes).items() if count < 4]:
        output.say(f"Each colour must show four times, and there is too little of {listed(rare)}.")
    if obstacle:
        output.say(
            f"These {len(obstacle)} cubes repeat a colour on some side however they are stacked. "
            "Without any one of them, the others here can be stacked.",
            "",
            draw_cubes(puzzle, obstacle),
        )
    elif not request.obstacle:
        output.say("To look for the cubes that are to blame, add --obstacle.")


def _show_stack(output: Output, puzzle: Puzzle, stack: Stack) -> None:
    output.say(draw_stack(puzzle, stack), "")
    if not (turns := hand_turns(puzzle, stack)):
        output.say("Stack the cubes just as they are.", "")
        return
    output.say(f"Hold each cube as you entered it. It takes {counted(turns, 'turn')} in all:")
    for number, placement in enumerate(placements(puzzle, stack)):
        words = "; then ".join(placement.turns) or "leave it as it is"
        output.say(f"  {puzzle.name_of(number)}: {words}.")
    output.say()


def _show_outcome(output: Output, result: StackRun) -> None:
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
