"""How a front end follows a job, and answers its questions."""

from enum import StrEnum
from typing import TYPE_CHECKING

from cuberig.robot.controllers.base import Control
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves

if TYPE_CHECKING:
    from cuberig.robot.mechanisms.base import Action
    from cuberig.robot.planning.planner import MotionPlan


class Phase(StrEnum):
    PLANNING = "planning"
    CONNECTING = "connecting"
    HOMING = "homing"
    LOADING = "loading"
    SCANNING = "scanning"
    TURNING = "turning"
    CHECKING = "checking"
    PARKING = "parking"


class JobListener(Control):
    """Subclass this and override what you need, including `should_pause` and `should_stop`."""

    def entered(self, phase: Phase) -> None:
        """The job has gone on to this phase."""

    def progress(self, task: str, done: int, total: int) -> None:
        """`done` of the task's `total` steps are finished."""

    def traffic(self, direction: str, line: str) -> None:
        """A line was sent to the board (">") or came from it ("<")."""

    def planned(self, cube: Cube, plan: "MotionPlan") -> None:
        """This plan is about to be carried out."""

    def acknowledged(self, action: "Action", turns: Moves, cube: Cube | None) -> None:
        """The board has finished an action, which made these `turns` of the cube's own faces.

        `cube` is the state after it, named as it was loaded, or None until it has been scanned.
        """

    def notice(self, text: str) -> None:
        """Something happened that the user should know of."""

    def confirm(self, request: str, needs_hands: bool) -> bool:
        """Ask the user to do something at a real rig, and say whether they have.

        With `needs_hands` harm is done unless they really are there, so never assume it.
        """
        return False
