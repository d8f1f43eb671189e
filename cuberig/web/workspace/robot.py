"""The rig: what is chosen for it, its plan, and the run that it left unfinished.

A plan is shown first and then started by its id. It lapses when anything that it rests on changes.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from cuberig.common.errors import InputError, Remedy
from cuberig.pipeline.cameras.sources import own_cameras
from cuberig.pipeline.record import StoredRun, stored_runs
from cuberig.pipeline.run import planned
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.solve import SolverOptions, warm_up
from cuberig.pipeline.stack.job import StackRequest
from cuberig.robot.config.rig_file import load_rig, rig_summary, shipped_rigs
from cuberig.robot.controllers.ports import SIMULATED, is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.reorient import require_rotation
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import THREE
from cuberig.solver.model.goals import goal_for
from cuberig.solver.parsing.state import PATTERNS, read_goal
from cuberig.web.calls import Json, RefusalError, Reporter, call, long_call, outdated
from cuberig.web.choices import SIMULATORS, RigChoices, checked_camera, whole_name
from cuberig.web.cubes import cube_json, narrowed, which_json
from cuberig.web.jobs.job import RigJob
from cuberig.web.jobs.runner import JobRunner
from cuberig.web.jobs.runs import MovingJob, RigRun, StackRun, plan_json
from cuberig.web.workspace.cube import (
    SOLVED,
    CubePart,
    Goal,
    Method,
    Source,
    Whereabouts,
    goal_of,
    mark_of,
    was_simulated,
)
from cuberig.web.workspace.part import Part, Value
from cuberig.web.workspace.stack import StackPart

# How often the folder and the USB ports are looked at again.
_LISTING_SECONDS = 2.0


class RobotValue(Value):
    """`cameras` are typed, and take the place of the devices in the rig's file."""

    rig: str = "cubotino"
    port: str = next(iter(SIMULATORS))
    task: Literal["solve", "scramble", "stack"] = "solve"
    goal: Goal = SOLVED
    method: Method = "fast"
    camera: Literal["none", "check", "scan"] = "none"
    cameras: Annotated[str, Field(max_length=2000)] = ""

    @property
    def simulates(self) -> bool:
        return is_simulated(self.port)


class _Offer(NamedTuple):
    id: str
    grounds: object
    rig: Rig
    plan: Json | None
    make_job: Callable[[], RigJob]


class RobotPart(Part[RobotValue]):
    def __init__(
        self, folder: Path, choices: RigChoices, runner: JobRunner, cube: CubePart, stack: StackPart
    ) -> None:
        self._choices, self._runner, self._cube, self._stack = choices, runner, cube, stack
        self._offer: _Offer | None = None
        self._listing: tuple[float, RobotValue, Json] | None = None
        super().__init__(folder / "robot.json", RobotValue())
        given = {"rig": choices.rig and whole_name(choices.rig), "port": choices.port}
        self.edit("Choose", self.value.but(**{key: given[key] for key in given if given[key]}))

    def describe(self, value: RobotValue) -> Json:
        return {**value.model_dump(), "simulates": value.simulates}

    def view(self) -> Json:
        simulates, offer = self.value.simulates, self._valid_offer()
        where, run = self._cube.whereabouts(simulates), self._left_unfinished()
        return {
            **super().view(),
            "stickers": cube_json(where.cube, not (where.is_lost or run)),
            "is_copy": simulates and self._cube.value.simulated is not None,
            "offer": offer and {"id": offer.id, "plan": offer.plan},
            "unfinished": run and self._unfinished_json(run),
            "real_unfinished": bool(run and not was_simulated(run)),
        }

    def listing(self) -> Json:
        value, kept = self.value, self._listing
        is_due = not self._runner.job and kept and time.monotonic() - kept[0] > _LISTING_SECONDS
        if not kept or is_due or kept[1] != value:
            shipped = shipped_rigs()
            rigs = [
                {"value": rig, "label": label, "robot": rig in shipped and rig_summary(rig)}
                for rig, label in self._choices.rigs(value.rig).items()
            ]
            ports = [{"value": v, "label": n} for v, n in self._choices.ports(value.port).items()]
            listing = {"rigs": rigs, "ports": ports, "size": _size_of(value.rig)}
            kept = self._listing = time.monotonic(), value, listing
        return kept[2]

    @call
    def choose(self, **changes: Any) -> None:
        self._runner.require_free()
        now = self.value
        value = RobotValue.model_validate(now.model_dump() | changes)
        for kind, name, offered in (
            ("rig", value.rig, self._choices.rigs(now.rig)),
            ("port", value.port, self._choices.ports(now.port)),
        ):
            if name not in offered:
                hint = "Choose another from the list."
                raise InputError(f"unknown-{kind}", f"The {kind} {name} is not there.", hint=hint)
        read_goal(value.goal)
        self.edit("Choose", value)
        if (value.rig, value.method) != (now.rig, now.method):
            self.warm_up()

    def warm_up(self) -> None:
        """A rig file that cannot be read is reported when a plan is asked for."""
        with suppress(InputError):
            warm_up(SolverOptions(self.value.method), Planner(load_rig(self.value.rig)))

    def before_step(self) -> None:
        self._runner.require_free()

    @long_call
    def plan(self, reporter: Reporter, /) -> None:
        self._runner.require_free()
        # Or another tab's choice could be among the grounds, and not in the plan.
        with self.lock:
            value, simulated = self.value, self._cube.value.simulated
            is_spent = simulated and (simulated.is_lost or simulated.cube.is_solved)
            if value.simulates and is_spent and not self._cube.unfinished(True):
                # There is nothing to go on with, so the simulator takes the user's cube again.
                self.reload_simulator()
            rig, grounds = load_rig(value.rig), self._grounds()
        if value.task == "stack":
            plan, make_job = None, self._plan_stack(value, rig)
        else:
            request = planned(self._run_request(value, rig), reporter)
            plan, title = plan_json(request.plan) if request.plan else None, _title(value)

            def make_job() -> RigJob:
                return RigRun(value.rig, request, title, self._cube)

        reporter.cancel.check()
        self._offer = _Offer(secrets.token_hex(8), grounds, rig, plan, make_job)
        self._runner.dismiss()

    @call
    def start(self, offer: str) -> None:
        def accept() -> RigJob:
            with self._cube.lock:
                valid, self._offer = self._valid_offer(), None
                if not valid or valid.id != offer or load_rig(self.value.rig) != valid.rig:
                    cause = "This plan is out of date, so nothing moved."
                    raise RefusalError(409, "stale-plan", cause, "Plan again.")
                return valid.make_job()

        self._runner.start(accept)

    @call
    def pause(self, job: str, paused: bool) -> None:
        if isinstance(now := self._runner.job, MovingJob) and now.id == job:
            now.pause(paused)

    @call
    def reload_simulator(self) -> None:
        self._runner.require_free()
        self._cube.edit("Give the simulator your cube", self._cube.placed(True, None))

    @call
    def answer(self, run: str, asked: int, colour: Annotated[str, Field(max_length=100)]) -> None:
        """The colour of a sticker that tells which of its states a run has left the cube in."""
        if asked != len(answers := self._answers(self._unfinished(run))):
            raise outdated("The question")
        self._cube.edit("Answer", self._cube.value.but(asked_about=run, answers=(*answers, colour)))

    @call
    def ask_again(self) -> None:
        self._cube.edit("Ask again", self._cube.value.but(answers=()))

    @call
    def pick_up(self, run: str, asked: int) -> None:
        """Take the cube that the answers leave, and the rig and goal that the run had."""
        stored, value = self._unfinished(run), self.value
        record, answers = stored.record, self._answers(stored)
        if asked != len(answers) or len(left := narrowed(record.cubes, answers)) != 1:
            raise outdated("The question")
        where = Whereabouts(cube=left[0], source=Source.RIG, resumes=stored.id)
        self._cube.heed("Pick up the run", stored, where)
        self._runner.dismiss()
        rig = record.rig_file if record.rig_file in self._choices.rigs() else value.rig
        camera = "check" if value.camera == "scan" else value.camera
        self.edit(
            "Pick up the run", _aiming_at(record.goal_cube, value).but(rig=rig, camera=camera)
        )

    @call
    def discard(self, run: str) -> None:
        """Its record stays until the rig's next run, so this too can be undone."""
        self._cube.heed("Discard the run", self._unfinished(run), None)
        self._runner.dismiss()

    def _cameras(self, rig: Rig) -> tuple[str, ...]:
        value = self.value
        typed = tuple(map(checked_camera, value.cameras.replace(",", " ").split()))
        if value.simulates:
            return (SIMULATED,) * max(len(rig.devices), 1)
        if not (cameras := typed or own_cameras(rig, value.port)):
            cause = "The rig's file names no camera."
            raise InputError("no-camera", cause, hint=Remedy.NAME_CAMERA)
        return cameras

    def _left_unfinished(self) -> StoredRun | None:
        """The record of a run that is under way is not that of one left unfinished."""
        return None if self._runner.job else self._cube.unfinished(self.value.simulates)

    def _unfinished(self, mark: str) -> StoredRun:
        self._runner.require_free()
        run = self._cube.unfinished(self.value.simulates)
        if not run or mark_of(run) != mark:
            raise outdated("The unfinished run")
        return run

    def _answers(self, run: StoredRun) -> tuple[str, ...]:
        value = self._cube.value
        return value.answers if value.asked_about == mark_of(run) else ()

    def _unfinished_json(self, run: StoredRun) -> Json:
        record = run.record
        return {
            "run": mark_of(run),
            "simulated": was_simulated(run),
            "rig": Path(record.rig_file or record.rig).name,
            "stopped": f"{run.saved:%Y-%m-%d %H:%M}",
            "which": which_json(record.cubes, self._answers(run)),
        }

    def _grounds(self) -> object:
        """A stop is among them, in case it has overtaken the start that it was meant for."""
        value, cube = self.value, self._cube
        state = cube.whereabouts(value.simulates), cube.value.is_in_doubt
        puzzle = self._stack.value.but(answer=None) if value.task == "stack" else None
        return value, state, self._left_unfinished(), puzzle, self._runner.stops

    def _valid_offer(self) -> _Offer | None:
        offer = self._offer
        return offer if offer and offer.grounds == self._grounds() else None

    def _run_request(self, value: RobotValue, rig: Rig) -> RunRequest:
        where, cube, run_id = self._cube.whereabouts(value.simulates), None, None
        if value.camera != "scan":
            cube = self._cube.for_rig(value.simulates)
            own = [run.id for run in stored_runs() if run.place[0] == rig.file]
            is_kind = (where.resumes or "").startswith("sim" if value.simulates else "run")
            run_id = where.resumes if is_kind and where.resumes in own else None
        self._require_size(rig, cube)
        goal = random_cube(Random(), rig.shape) if value.task == "scramble" else goal_of(value.goal)
        if run_id and cube:
            # Or the run's own goal would come back.
            goal = goal or Cube(scheme=cube.scheme)
        return RunRequest(
            rig,
            value.port,
            cube,
            resume=bool(run_id),
            run_id=run_id,
            cameras=() if value.camera == "none" else self._cameras(rig),
            options=SolverOptions(value.method, goal=goal),
        )

    def _require_size(self, rig: Rig, cube: Cube | None) -> None:
        """With no `cube` the rig will scan one: the user's, if they have given a real one."""
        own, name = self._cube.value.own, rig.shape.name
        if not cube and (own.source == Source.SCREEN or self._cube.is_lost):
            return
        given = cube or own.cube
        try:
            rig.require_size(given)
        except InputError as error:
            step = f"scan a {name}, or choose that size in Cube"
            if own.cube.shape is rig.shape:
                step = 'press "Give the simulator your cube again"'
            rigs = self._choices.rigs()
            fit = next(rigs[each] for each in rigs if _size_of(each) == given.shape.size)
            hint = f"Choose a rig for it, such as {fit}, or {step}."
            raise InputError(error.code, error.cause, hint=hint) from None

    def _plan_stack(self, value: RobotValue, rig: Rig) -> Callable[[], RigJob]:
        require_rotation(Planner(rig))
        stack, camera = self._stack.value, None if value.camera == "none" else self._cameras(rig)[0]
        puzzle = None if camera and not value.simulates else stack.puzzle()
        request = StackRequest(
            puzzle, camera=camera, cubes=len(stack.cubes), rig=rig, port=value.port, obstacle=None
        )
        return lambda: StackRun(value.rig, request, self._stack)


def _size_of(rig: str) -> int:
    """A rig file that cannot be read is reported when a plan is asked for."""
    with suppress(InputError):
        return load_rig(rig).shape.size
    return THREE.size


def _aiming_at(aim: Cube | None, value: RobotValue) -> RobotValue:
    """With a run's goal, by its name if it has one. One scramble will do as well as another."""
    solved = Cube.solved(aim.shape if aim else THREE)
    wanted, goals = (
        goal_for(solved, aim),
        {name: read_goal(name) for name in (*PATTERNS, value.goal)},
    )
    named = (
        name
        for name, goal in goals.items()
        if goal.shape.size >= solved.shape.size and goal_for(solved, goal) == wanted
    )
    if (goal := next(named, None)) is None and value.task == "scramble":
        return value
    return value.but(task="solve", goal=goal or wanted.facelets)


def _title(value: RobotValue) -> str:
    if value.task == "scramble":
        return "Scrambling"
    return "Solving" if value.goal == SOLVED else "Making the pattern"
