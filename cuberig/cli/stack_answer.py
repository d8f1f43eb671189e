"""Solve a stack puzzle and give the answer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.live import Live
from rich.text import Text

from cuberig.cli.terminal.drawing import draw_cubes, draw_stack
from cuberig.cli.terminal.output import ExitStatus, Output
from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import CuberigError
from cuberig.common.progress import Listener
from cuberig.common.words import counted, listed
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.placement import placements
from cuberig.solver.stack.puzzle import Puzzle, Stack, colour_counts
from cuberig.solver.stack.solve import (
    SMALL,
    Counts,
    StackMethod,
    all_stacks,
    count_stacks,
    find_stack,
    hand_turns,
    minimal_unsolvable_subset,
)

# Where progress goes to a log, it comes this seldom.
_LOG_SECONDS = 10


class Question(NamedTuple):
    method: StackMethod = StackMethod.GRAPH
    list_all: bool = False
    counting: bool = False
    up_to_symmetry: bool = False
    obstacle: bool = False
    time_ms: int | None = None


@dataclass
class _Findings:
    """What is known so far. `solvable` is None until the search can tell."""

    solvable: bool | None = None
    stacks: list[Stack] = field(default_factory=list)
    counts: Counts | None = None
    obstacle: tuple[int, ...] = ()


def answer(output: Output, puzzle: Puzzle, question: Question) -> None:
    """If a limit stops the search, what was known by then is still given."""
    found, stopped = _Findings(), None
    try:
        with _searching(output, question.time_ms) as clock:
            _search(puzzle, question, clock, found)
    except CuberigError as error:
        stopped = error
    if not output.as_json:
        _show(output, puzzle, question, found)
    fields = {"solvable": found.solvable, **stack_fields(puzzle, found.stacks)}
    if found.counts:
        fields.update(count=found.counts.stacks, count_up_to_symmetry=found.counts.up_to_symmetry)
    if found.obstacle:
        fields.update(obstacle=[number + 1 for number in found.obstacle])
    if not found.solvable:
        output.status = ExitStatus.NO_SOLUTION
    if stopped:
        output.fail(stopped, fields=fields)
    else:
        output.record(**fields)


def stack_fields(puzzle: Puzzle, stacks: list[Stack]) -> dict[str, object]:
    """`turns` belongs to the first stack."""
    placed = [placements(puzzle, stack) for stack in stacks]
    return {
        "stacks": [[cube.faces for cube in stack] for stack in placed],
        "turns": [cube.turns for cube in placed[0]] if placed else [],
        "cubes": puzzle.cubes,
    }


def _search(puzzle: Puzzle, question: Question, clock: Deadline, found: _Findings) -> None:
    stack = find_stack(puzzle, question.method, clock)
    found.solvable, found.stacks = bool(stack), [stack] if stack else []
    if question.counting or question.list_all:
        found.counts = count_stacks(puzzle, question.method, clock) if stack else Counts(0, 0)
    if stack and question.list_all:
        found.stacks = all_stacks(puzzle, question.method, clock, question.up_to_symmetry)
    if not stack and (question.obstacle or len(puzzle.cubes) <= SMALL):
        found.obstacle = minimal_unsolvable_subset(puzzle, clock)


def _show(output: Output, puzzle: Puzzle, question: Question, found: _Findings) -> None:
    if found.solvable is None:
        output.say("It is not known whether this puzzle has a solution.")
    elif not found.solvable:
        _show_unsolvable(output, puzzle, question, found.obstacle)
    elif question.list_all or not found.counts:
        for number, stack in enumerate(found.stacks, 1):
            if len(found.stacks) > 1:
                output.say(f"Stack {number}", style="bold underline")
            _show_stack(output, puzzle, stack)
    if found.solvable and found.counts:
        total, classes = found.counts
        output.say(f"{counted(total, 'stack')}, or {classes} up to symmetry.", style="bold")


def _show_unsolvable(
    output: Output, puzzle: Puzzle, question: Question, obstacle: tuple[int, ...]
) -> None:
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
    elif not question.obstacle:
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


@contextmanager
def _searching(output: Output, time_ms: int | None) -> Iterator[Deadline]:
    """A clock that shows the search's progress, and makes Ctrl-C a plain stop."""
    line = Live(console=output.aside, transient=True, auto_refresh=False, redirect_stdout=False)
    next_report = 0.0

    class Progress(Listener):
        def progress(self, task: str, done: int, total: int) -> None:
            nonlocal next_report
            words = task + (f", about {done}% done" if total else "")
            if output.aside.is_terminal:
                line.start()
                line.update(Text(f"{words}. Ctrl-C stops."), refresh=True)
            elif time.monotonic() >= next_report:
                output.note(f"{words}.")
                next_report = time.monotonic() + _LOG_SECONDS

    try:
        yield Deadline(time_ms, Progress(output.cancel))
    except INTERRUPTIONS:
        raise CuberigError("stopped", "Stopped before the search had finished.") from None
    finally:
        line.stop()
