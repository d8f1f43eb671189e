"""A run and a calibration, as pages follow them."""

from pathlib import Path

from cuberig.pipeline.calibrate import Calibration, Guide
from cuberig.pipeline.listener import Phase
from cuberig.pipeline.run import RunRequest, run
from cuberig.robot.motion import Action, Joint
from cuberig.robot.planning.planner import MotionPlan
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves, format_moves
from cuberig.solver.model.orientation import UPRIGHT, face_turns
from cuberig.web.calls import Json
from cuberig.web.cubes import colours_json
from cuberig.web.jobs import RigJob, Seen

# With no page to press Stop on for this long, the run pauses.
UNWATCHED_SECONDS = 3.0
# In the other phases a motion may follow a question, and must come while the hands are there.
_PAUSABLE = (Phase.SCANNING, Phase.TURNING, Phase.CHECKING)
# A page that is further behind than this skips ahead.
_MOST_ANIMATED = 6


def plan_json(plan: MotionPlan) -> Json:
    return {
        "turns": len(plan.moves),
        "moves": format_moves(plan.moves),
        "actions": [action.name for action in plan.actions],
        "seconds": plan.seconds,
    }


class RigRun(RigJob):
    kind = "run"

    def __init__(self, rig_name: str, request: RunRequest) -> None:
        super().__init__(rig_name, request.port)
        self._request = request
        self._phase = Phase.PLANNING
        self._pausing = self._at_rest = False
        self._plan = request.plan
        self._done = 0
        self._cube = request.cube
        self._lying = UPRIGHT
        self._made: list[tuple[Cube | None, Action]] = []

    def work(self) -> str:
        return run(self._request, self).verdict()

    def pause(self, wanted: bool) -> None:
        self._pausing, self._notice = wanted, ""

    def should_pause(self) -> bool:
        if self._phase not in _PAUSABLE:
            return False
        if self.unwatched_seconds > UNWATCHED_SECONDS and not self._pausing:
            self.pause(True)
            self.notice("The rig paused because no page was watching it.")
        return self._pausing

    def paused(self, at_rest: bool) -> None:
        self._at_rest = at_rest

    def entered(self, phase: Phase) -> None:
        super().entered(phase)
        self._phase = phase
        # What was said of planning and loading is over.
        if phase is Phase.LOADING:
            self.notice("")

    def progress(self, task: str, done: int, total: int) -> None:
        if self._phase is Phase.PLANNING:
            self.cancel.check()
            self._activity = f"{task} ({done / total:.0%})"

    def planned(self, cube: Cube, plan: MotionPlan) -> None:
        with self._changed:
            self._cube, self._plan, self._done = cube, plan, 0

    def acknowledged(self, action: Action, turns: Moves, cube: Cube | None) -> None:
        with self._changed:
            self._made.append((self._as_it_lies(), action))
            # Homing and parking come with no cube, and leave it as it is.
            self._cube = cube or self._cube
            self._lying = face_turns(action.moves, self._lying)[1]
            if self._phase is Phase.TURNING:
                self._done += 1

    def report(self, seen: Seen) -> Json:
        with self._changed:
            report = dict(super().report(seen))
            if self._pausing and self._phase in _PAUSABLE and not self.cancel.is_cancelled:
                report["activity"] = "Paused" if self._at_rest else "Pausing"
            return report | {
                "pausing": self._pausing,
                "plan": plan_json(self._plan) if self._plan else None,
                "done": self._done,
                "stickers": _stickers(self._as_it_lies()),
                "acknowledged": len(self._made),
                "motions": [
                    {"before": _stickers(before), "moves": list(map(str, action.moves))}
                    for before, action in self._made[seen.actions :][-_MOST_ANIMATED:]
                ],
            }

    def _as_it_lies(self) -> Cube | None:
        return self._cube.held(self._lying) if self._cube else None


def _stickers(cube: Cube | None) -> list[Json | None]:
    return colours_json(cube.colours if cube else [None] * 54)


_JOGS_US = (-100, -20, -5, 5, 20, 100)


class RigCalibration(RigJob, Guide):
    kind = "calibration"

    def __init__(self, rig_name: str, port: str, save_as: Path | None) -> None:
        super().__init__(rig_name, port)
        self._calibration = Calibration(rig_name, save_as)

    def work(self) -> str:
        self._calibration.run(self.port, self)
        return f"Every motor is calibrated, and saved in {self._calibration.path}."

    def began(self, joint: Joint) -> None:
        joints = [each.name for each in self._calibration.rig.joints]
        self._activity = f"Motor {joints.index(joint.name) + 1} of {len(joints)}: {joint.name}"

    def watch(self) -> None:
        self.ask("Watch this motor: it is about to turn.", {"Turn it": None})

    def turned_as_asked(self, question: str) -> bool | None:
        return self.ask(question, {"Yes": True, "No": False, "Show me again": None})

    def jog(self, aim: str, pulse_us: int) -> int | None:
        jogs = {f"{jog:+}": pulse_us + jog for jog in _JOGS_US}
        return self.ask(
            f"Jog it to {aim}\nThe pulse is now {pulse_us} µs.", {**jogs, "Keep it": None}
        )

    def report(self, seen: Seen) -> Json:
        calibration = self._calibration
        return {
            **super().report(seen),
            "saved": calibration.saved[:],
            "file": str(calibration.path),
        }
