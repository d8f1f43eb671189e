"""Follow a job in the terminal, and answer its questions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuberig.cli.terminal import stacks
from cuberig.cli.terminal.drawing import draw_net, grip, solution_lines
from cuberig.cli.terminal.keyboard import discard_typed_ahead, is_interactive
from cuberig.cli.terminal.output import Output
from cuberig.common.cancel import CancelToken
from cuberig.common.errors import CuberigError
from cuberig.pipeline.listener import JobListener, Preview
from cuberig.solver.model.colours import WESTERN_SCHEME, is_arranged_as
from cuberig.solver.model.cube import Cube
from cuberig.solver.stack.puzzle import Faces, Puzzle

# `scanning` is imported where it is needed, since it loads OpenCV.
if TYPE_CHECKING:
    from cuberig.robot.planning.planner import MotionPlan
    from cuberig.vision.scanner import Scanner
    from cuberig.vision.stack.scanner import StackScanner

# With more candidates than this, those with unusual colour schemes are shown only on request.
_FEW = 6


class Terminal(Output, JobListener):
    """`yes` answers the requests that need no hands. `lines` is the serial traffic so far."""

    def __init__(self, as_json: bool, cancel: CancelToken | None = None) -> None:
        super().__init__(as_json, cancel)
        self.yes = False
        self.wants_window = True
        self.lines: list[str] = []

    def preview(self, scanner: "Scanner | StackScanner") -> Preview:
        from cuberig.cli.terminal.scanning import TerminalPreview

        return TerminalPreview(self, scanner, self.wants_window)

    def scan_failed(self, error: CuberigError, scanner: "Scanner | StackScanner | None") -> None:
        from cuberig.cli.terminal.scanning import explain_failure

        explain_failure(self, error, scanner)

    def correct(self, scanner: "StackScanner") -> None:
        from cuberig.cli.terminal.scanning import ask_for_colours

        ask_for_colours(self, scanner)

    def ask_if_mirrored(self) -> bool | None:
        if self.as_json or not is_interactive():
            return None
        self.tell("These pictures could be the mirror image of a cube.")
        return yes_or_no(
            self.ask("Does writing look backwards in this camera's pictures? (y or n)")
        )

    def choose(self, candidates: Sequence[Cube]) -> Cube | None:
        """Show the nets and, at a terminal, ask for the number of one."""
        if self.as_json:
            self.explain({"candidates": [cube.facelets for cube in candidates]})
            return None
        numbered = {str(number): cube for number, cube in enumerate(candidates, 1)}
        usual = [n for n, cube in numbered.items() if is_arranged_as(cube.scheme, WESTERN_SCHEME)]
        rest = [n for n in numbered if n not in usual] if usual and len(numbered) > _FEW else []

        def show(numbers: Sequence[str]) -> None:
            for number in numbers:
                cube = numbered[number]
                self.say(f"Candidate {number}, with {grip(cube)}:", "", draw_net(cube.colours), "")

        show([number for number in numbered if number not in rest])
        if rest:
            self.say(
                f"The other {len(rest)} do not have the usual arrangement of colours. To see them, "
                'answer "all" at a terminal, or use --json.'
            )
        question = "Which is your cube? (its number, or Enter for none)"
        while is_interactive() and (answer := self.ask(question)):
            if answer in numbered:
                return numbered[answer]
            if answer.lower() == "all":
                show(rest)
        return None

    def scanned(self, puzzle: Puzzle) -> None:
        stacks.show_scanned(self, puzzle)

    def planned(self, cube: Cube, plan: "MotionPlan") -> None:
        self.say(draw_net(cube.colours), "", solution_lines(plan.moves), "")

    def posed(self, puzzle: Puzzle, number: int, faces: Faces) -> None:
        name = puzzle.name_of(number).capitalize()
        self.tell(f"{name} is in its pose: {faces[0]} in front, {faces[3]} on the right.")

    def traffic(self, direction: str, line: str) -> None:
        self.lines.append(f"{direction} {line}")

    def confirm(self, request: str, needs_hands: bool) -> bool:
        if self.yes and not needs_hands:
            self.notice(request)
            return True
        # An Enter pressed earlier must not open the grippers, or start a rig with a hand in it.
        discard_typed_ahead()
        return self.ask(f"{request} Then press Enter.") in ("", "y", "yes")

    def simulated(self, request: str) -> None:
        self.notice(f"{request} (The simulator does this.)")


def yes_or_no(answer: str | None) -> bool | None:
    return {"y": True, "yes": True, "n": False, "no": False}.get((answer or "").lower())
