"""What the Robot view asks for. A run is planned and shown first, and then started by its id."""

import secrets
from typing import NamedTuple

from starlette.routing import BaseRoute

from cuberig.common.errors import InputError
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.record import run_to_resume
from cuberig.pipeline.run import RunRequest, planned
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.controllers.ports import SIMULATED, is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.solver.model.validation import validate
from cuberig.web.calls import Arguments, Json, RefusalError, long_call, quick_call
from cuberig.web.choices import RigChoices, checked_camera
from cuberig.web.cubes import Stickers, colours_json
from cuberig.web.jobs import JobRunner, Seen
from cuberig.web.rig_jobs import RigCalibration, RigRun, plan_json


class Setup(Arguments):
    rig: str
    port: str


class ToPlan(Setup):
    """With no `stickers` the rig scans the cube. `cameras` is None if they are not to be used."""

    stickers: Stickers | None
    cameras: list[str] | None = None
    method: str | None = None
    resume: bool = False


class ToCalibrate(Setup):
    save_as: str | None = None


class ToStart(Arguments):
    offer: str


class ToPause(Arguments):
    job: str
    paused: bool


class ToAnswer(Arguments):
    question: str
    choice: str


class ToWatch(Arguments):
    """What the page has had already of the job with this id."""

    job: str | None = None
    logged: int = 0
    acknowledged: int = 0


class _PendingPlan(NamedTuple):
    id: str
    rig_name: str
    request: RunRequest


class RobotCalls:
    """Only the latest plan can be started, and only once."""

    def __init__(self, runner: JobRunner, choices: RigChoices) -> None:
        self._runner = runner
        self._choices = choices
        self._offer: _PendingPlan | None = None

    def routes(self) -> list[BaseRoute]:
        return [
            quick_call("robot/choices", Arguments, lambda _: self._choices.json()),
            quick_call("robot/unfinished", Setup, self._unfinished),
            long_call("robot/plan", ToPlan, self._plan),
            quick_call("robot/start", ToStart, self._start),
            quick_call("robot/calibrate", ToCalibrate, self._calibrate),
            quick_call("robot/pause", ToPause, self._pause),
            quick_call("robot/answer", ToAnswer, self._answer),
            quick_call("robot/stop", Arguments, self._stop),
            quick_call("robot/watch", ToWatch, self._watch, wait_seconds=0.08),
        ]

    def _rig(self, setup: Setup) -> Rig:
        self._choices.require_offered(setup.rig, setup.port)
        return load_rig(setup.rig)

    def _unfinished(self, setup: Setup) -> Json | None:
        try:
            record = run_to_resume(self._rig(setup), setup.port).record
        except InputError as error:
            if error.code == "nothing-to-resume":
                return None
            raise
        candidates = [colours_json(cube.colours) for cube in record.cubes]
        return {"candidates": candidates, "in_doubt": record.in_doubt}

    def _plan(self, given: ToPlan, listener: JobListener) -> Json:
        self._runner.require_free()
        request = RunRequest(
            self._rig(given),
            given.port,
            cube=validate(given.stickers) if given.stickers else None,
            resume=given.resume,
            cameras=_cameras(given),
            options=SolverOptions(given.method),
        )
        request = planned(request, listener)
        listener.cancel.check()
        offer = self._offer = _PendingPlan(secrets.token_hex(8), given.rig, request)
        return {"id": offer.id, "plan": plan_json(request.plan) if request.plan else None}

    def _start(self, given: ToStart) -> None:
        def accept_offer() -> RigRun:
            offer = self._offer
            if (
                not offer
                or offer.id != given.offer
                or load_rig(offer.rig_name) != offer.request.rig
            ):
                cause = "This plan is out of date, so nothing moved."
                raise RefusalError(409, "stale-plan", cause, "Plan again.")
            self._offer = None
            return RigRun(offer.rig_name, offer.request)

        self._runner.start(accept_offer)

    def _calibrate(self, given: ToCalibrate) -> None:
        self._choices.require_offered(given.rig, given.port)
        path = None if given.save_as is None else self._choices.new_file(given.save_as)
        self._runner.start(lambda: RigCalibration(given.rig, given.port, path))

    def _pause(self, given: ToPause) -> None:
        job = self._runner.job
        if isinstance(job, RigRun) and job.id == given.job:
            job.pause(given.paused)

    def _answer(self, given: ToAnswer) -> None:
        if self._runner.job:
            self._runner.job.answer(given.question, given.choice)

    def _stop(self, _: Arguments) -> None:
        # Withdrawn first, in case this stop has overtaken the start that it was meant for.
        self._offer = None
        self._runner.stop()

    def _watch(self, given: ToWatch) -> Json | None:
        if not (job := self._runner.job):
            return None
        return job.report(Seen(given.logged, given.acknowledged) if job.id == given.job else Seen())


def _cameras(given: ToPlan) -> tuple[str, ...]:
    if given.cameras is None:
        return ()
    if is_simulated(given.port):
        return (SIMULATED,)
    if not given.cameras:
        raise InputError("usage", "Give the number or the address of the rig's camera.")
    return tuple(map(checked_camera, given.cameras))
