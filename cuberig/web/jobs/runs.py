"""The jobs that turn cubes: a run, and the stack puzzle."""

from abc import abstractmethod

from cuberig.common.errors import InputError, Remedy, RigError
from cuberig.pipeline.listener import Phase
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.stack.job import StackRequest, stack
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action
from cuberig.robot.planning.planner import MotionPlan
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves, format_moves
from cuberig.solver.model.orientation import UPRIGHT, face_turns
from cuberig.solver.stack.puzzle import Faces, Puzzle
from cuberig.web.calls import Json
from cuberig.web.cubes import cube_json
from cuberig.web.jobs.job import RigJob
from cuberig.web.workspace.cube import CubePart
from cuberig.web.workspace.stack import StackPart

# With no page to press Stop on for this long, the rig pauses.
UNWATCHED_SECONDS = 3.0
# In the other phases a motion may follow a question, and must come while the hands are there.
_MOVING = (Phase.SCANNING, Phase.TURNING, Phase.CHECKING)
# A page that is further behind than this skips ahead.
_MOST_ANIMATED = 6


def plan_json(plan: MotionPlan) -> Json:
    return {
        "turns": len(plan.moves),
        "moves": format_moves(plan.moves),
        "actions": [action.name for action in plan.actions],
        "seconds": plan.seconds,
    }


class MovingJob(RigJob):
    """One that makes many motions on one answer, and so can be paused."""

    def __init__(self, rig_name: str, port: str) -> None:
        super().__init__(rig_name, port)
        self.phase = Phase.PLANNING
        self._pausing = self._at_rest = False

    def pause(self, wanted: bool) -> None:
        self._pausing, self._notice = wanted, ""

    def should_pause(self) -> bool:
        if self.phase not in _MOVING:
            return False
        if self.unwatched_seconds > UNWATCHED_SECONDS and not self._pausing:
            self.pause(True)
            self.notice("The rig paused because no page was watching it.")
        return self._pausing

    def paused(self, at_rest: bool) -> None:
        self._at_rest = at_rest

    def entered(self, phase: Phase) -> None:
        super().entered(phase)
        self.phase = phase

    def progress(self, task: str, done: int, total: int) -> None:
        if self.phase is Phase.PLANNING:
            self.cancel.check()
            self.activity = f"{task} ({done / total:.0%})" if total else task

    def report(self) -> Json:
        report = {**super().report(), "pausing": self._pausing}
        if self._pausing and self.phase in _MOVING and not self.cancel.is_cancelled:
            report["activity"] = "Paused" if self._at_rest else "Pausing"
        return report


class CubeJob(MovingJob):
    """One that turns the user's cube, which is stored as lost before the first layer moves."""

    # Whether the simulator's cube is a copy of the user's.
    copies_cube = False

    def __init__(self, rig_name: str, rig: Rig, port: str, cube: CubePart) -> None:
        super().__init__(rig_name, port)
        self.rig, self.cube_part = rig, cube
        self._will_lose = self.copies_cube or not self.simulates
        cube.is_in_rig = not self.simulates

    @abstractmethod
    def turn(self) -> str:
        """Do the job and, if it is then known, say where the cube is."""

    def work(self) -> str:
        try:
            return self.turn()
        finally:
            self.cube_part.is_in_rig = False

    def entered(self, phase: Phase) -> None:
        super().entered(phase)
        if phase in _MOVING and self._will_lose:
            self._will_lose = False
            self.cube_part.rig_moved(self.simulates, self.rig.shape, None)


class RigRun(CubeJob):
    kind = "run"
    copies_cube = True

    def __init__(self, rig_name: str, request: RunRequest, title: str, cube: CubePart) -> None:
        super().__init__(rig_name, request.rig, request.port, cube)
        self.title = title
        self._request = request
        self._plan = request.plan
        self._done = 0
        self._cube = request.cube
        self._lying = UPRIGHT
        self._motions: list[Json] = []

    def turn(self) -> str:
        try:
            result = run(self._request, self)
        except RigError:
            if self.phase is Phase.PARKING and not self.simulates:
                self.cube_part.rig_moved(False, self.rig.shape, self._as_it_lies())
            raise
        # The simulator may know that the cube is not as planned, where no camera has seen it.
        if result.solved or result.rescanned:
            self.cube_part.rig_moved(self.simulates, self.rig.shape, self._as_it_lies())
        return result.verdict()

    def entered(self, phase: Phase) -> None:
        super().entered(phase)
        # What was said of planning and connecting is over.
        if phase is Phase.LOADING:
            self._notice = ""

    def located(self, cube: Cube) -> None:
        self._cube = cube

    def planned(self, cube: Cube, plan: MotionPlan) -> None:
        self.log.add(f"# {cube.facelets}: {format_moves(plan.moves)}")
        with self._changed:
            self._cube, self._plan, self._done = cube, plan, 0

    def acknowledged(self, action: Action, turns: Moves, cube: Cube | None) -> None:
        with self._changed:
            before, moves = self._stickers(), list(map(str, action.moves))
            self._motions.append({"number": len(self._motions), "before": before, "moves": moves})
            # Homing and parking come with no cube, and leave it as it is.
            self._cube = cube or self._cube
            self._lying = face_turns(action.moves, self._lying)[1]
            if self.phase is Phase.TURNING:
                self._done += 1

    def report(self) -> Json:
        with self._changed:
            return {
                **super().report(),
                "plan": self._plan and plan_json(self._plan),
                "done": self._done,
                "stickers": self._stickers(),
                "motions": self._motions[-_MOST_ANIMATED:],
            }

    def _stickers(self) -> list[Json | None]:
        cube = self._as_it_lies()
        return cube_json(cube or Cube.solved(self.rig.shape), cube is not None)

    def _as_it_lies(self) -> Cube | None:
        return self._cube and self._cube.held(self._lying)


class StackRun(MovingJob):
    kind, title = "stack", "Building the stack"

    def __init__(self, rig_name: str, request: StackRequest, part: StackPart) -> None:
        super().__init__(rig_name, request.port)
        self._request = request
        self._part = part

    def work(self) -> str:
        found = stack(self._request, self)
        if found.error:
            raise found.error
        self._part.show(found)
        if not found.run:
            cause = "These cubes cannot be stacked."
            raise InputError("no-solution", cause, hint="Check their colours in Stack.")
        if not found.run.solved:
            raise RigError("not-solved", "The stack is not right.", hint=Remedy.CALIBRATE)
        if self.simulates:
            return "The stack is built, as checked by the simulator."
        # The last cube may still be in the rig, and the notice says where it goes.
        checker = "The camera" if found.run.checked_by else "No camera"
        return f"Each cube was given its turns. {checker} checked them. {self._notice}"

    def posed(self, puzzle: Puzzle, number: int, faces: Faces) -> None:
        name = puzzle.name_of(number).capitalize()
        self.notice(f"{name} is in its pose: {faces[0]} in front, {faces[3]} on the right.")
