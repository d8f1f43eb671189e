"""Follow a job in the terminal."""

from typing import TYPE_CHECKING, Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn

from cuberig.cli.terminal.drawing import draw_net, solution_lines
from cuberig.cli.terminal.keyboard import discard_typed_ahead
from cuberig.cli.terminal.output import Output
from cuberig.pipeline.listener import JobListener
from cuberig.solver.model.cube import Cube

if TYPE_CHECKING:
    from cuberig.robot.planning.planner import MotionPlan


class Terminal(JobListener):
    """Use it in a `with` block. `yes` answers the questions that need no hands."""

    def __init__(self, output: Output, yes: bool = False) -> None:
        super().__init__(output.cancel)
        self.lines: list[str] = []
        self._output = output
        self._yes = yes
        self._task: TaskID | None = None
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            console=output.aside,
            transient=True,
            redirect_stdout=False,
            disable=not output.aside.is_terminal,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hide_bar()

    def progress(self, task: str, done: int, total: int) -> None:
        if self._task is None:
            self._task = self._bar.add_task(task)
            self._bar.start()
        self._bar.update(self._task, description=task, completed=done, total=total)
        if done == total:
            self._hide_bar()

    def traffic(self, direction: str, line: str) -> None:
        self.lines.append(f"{direction} {line}")

    def planned(self, cube: Cube, plan: "MotionPlan") -> None:
        self._output.say(draw_net(cube.colours), "", solution_lines(plan.moves), "")

    def notice(self, text: str) -> None:
        self._output.tell(text, style="bold")

    def confirm(self, request: str, needs_hands: bool) -> bool:
        if self._yes and not needs_hands:
            self.notice(request)
            return True
        # An Enter pressed earlier must not open the grippers, or start a rig with a hand in it.
        discard_typed_ahead()
        return self._output.ask(f"{request} Then press Enter.") in ("", "y", "yes")

    def _hide_bar(self) -> None:
        if self._task is not None:
            self._bar.stop()
            self._bar.remove_task(self._task)
            self._task = None
