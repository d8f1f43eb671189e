"""One connection to a rig, and what is known of the cube in it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import CameraError, HaltedError, InputError, Remedy, RigError
from cuberig.common.log import LOG
from cuberig.common.words import listed
from cuberig.pipeline.bench import Bench, Chore, Prompt
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import RunJournal
from cuberig.pipeline.stopwatch import Stopwatch
from cuberig.robot.controllers.driver import PULSE_LIMIT, Driver, OnProgress
from cuberig.robot.mechanisms.flip import FlipRig
from cuberig.robot.motion import Action
from cuberig.robot.planning.planner import Edge, MotionPlan, Planner
from cuberig.solver.model.cube import Cube

if TYPE_CHECKING:
    from cuberig.vision.frame import Frame

_MOST_NAMED = 8
_BEFORE_TURNING = (Phase.CONNECTING, Phase.HOMING, Phase.LOADING)
_OPENING = Prompt(Chore.HOLD, "The grippers are about to open. Take out any cube that they hold.")
_LETTING_GO = Prompt(Chore.HOLD, "Hold the cube: the grippers will let go.")
_UNCALIBRATED = Prompt(
    Chore.OTHER,
    "This rig file's lid positions are not those of your robot, and may strain its servo. Import "
    "your own settings, or calibrate it. To go on with them anyway, be ready to cut the power.",
    needs_hands=False,
)


class _FaultSeenError(Exception):
    """Carries the range of actions that a fault which the bench saw may have come from."""


class Session:
    """`cube` is the state that the cube should be in, named as it was loaded; None if unknown.

    While it is known, the `journal` is kept up to date before each action is sent.
    """

    def __init__(
        self,
        planner: Planner,
        bench: Bench,
        driver: Driver,
        listener: JobListener,
        stopwatch: Stopwatch,
    ) -> None:
        self.planner = planner
        self.bench = bench
        self.listener = listener
        self.rig_state = planner.loaded
        self.cube: Cube | None = None
        self.journal: RunJournal | None = None
        self.is_loaded = False
        self._driver, self._stopwatch = driver, stopwatch
        self.enter(Phase.CONNECTING)

    def enter(self, phase: Phase, actions: int = 0) -> None:
        """A stop's account counts from here. Give the `actions` if they come in several batches."""
        self._phase, self._finished, self._expected = phase, 0, actions
        LOG.debug("%s", phase)
        self._stopwatch.enter(phase)
        self.listener.entered(phase)

    def home(self) -> None:
        self.enter(Phase.HOMING)
        self._perform_if_any(self.planner.rig.homing())

    def load(self, prompt: Prompt) -> None:
        """Have a cube put in the empty rig."""
        gripping = self.planner.rig.gripping()
        if self.rig_state.pose != self.planner.rig.home:
            self.home()
        self.enter(Phase.LOADING)
        self.rig_state, self.cube = self.planner.loaded, None
        prompt = prompt._replace(needs_hands=True) if gripping else prompt
        with self._stopwatch.stopped():
            self.bench.require(prompt, self.listener)
        self.is_loaded = True
        self._perform_if_any(gripping)

    def unload(self, then: Prompt | None = None) -> None:
        """Let the cube be taken out, and `then` say where it goes. Grippers wait for a hand."""
        grips = self.planner.rig.gripping()
        self.enter(Phase.PARKING)
        if grips and then:
            # Said beforehand too, because the cube is in the hand as soon as the grippers let go.
            self.listener.notice(f"Next: {then.text}")
        with self._stopwatch.stopped():
            may_let_go = not grips or self.bench.ask(_LETTING_GO, self.listener)
        if not may_let_go:
            if then:
                cause = "Not confirmed, so the grippers keep holding."
                raise InputError("not-confirmed", cause, hint=Remedy.CONFIRM)
            return
        self.is_loaded = False
        self._perform_if_any(self.planner.rig.parking(self.rig_state.pose))
        if grips and then:
            then = then._replace(text=f"{then.text} Keep clear of the grippers.")
            self.bench.require(then, self.listener)
        elif then:
            self.bench.tell(then, self.listener)

    def capture(self) -> list["Frame"]:
        """A frame from each camera, by the rig's lamp if it has one."""
        self._light(True)
        try:
            return [capture() for capture in self.bench.cameras]
        finally:
            self._light(False)

    def _light(self, lit: bool) -> None:
        if action := self.planner.rig.lighting(lit):
            try:
                self._drive([action], lambda *_: None)
            except HaltedError as halt:
                raise self.halted(halt) from halt

    @property
    def is_timed(self) -> bool:
        return self._driver.is_timed

    def carry_out(self, plan: MotionPlan, task: str = "") -> float:
        if plan.start != self.rig_state:
            raise RigError(
                "stale-plan", "The rig has moved since this plan was made.", hint="Plan again."
            )
        return self.perform(plan.actions, task)

    def perform(self, actions: Sequence[Action], task: str = "") -> float:
        """Returns the seconds that it took, by the controller's clock."""
        if self._phase in _BEFORE_TURNING:
            self.enter(Phase.TURNING)
        return self._perform(actions, task)

    def _perform(self, actions: Sequence[Action], task: str = "") -> float:
        rig_state, states, turns = self.rig_state, [self.cube] if self.cube else [], []
        for action in actions:
            _, made, rig_state = Edge.of(action, rig_state)
            turns.append(made)
            if states:
                states.append(states[-1].apply(made) if made else states[-1])
        self._expected = max(self._expected, self._finished + len(actions))
        acknowledged = 0

        def note(done: int, started: int) -> None:
            nonlocal acknowledged
            if self.journal and states:
                names = [action.name for action in actions[done:started]]
                self.journal.save(states[done : started + 1], turns[done:started], names)
            while (n := acknowledged) < done:
                acknowledged += 1
                self._finished += 1
                self.listener.acknowledged(actions[n], turns[n], states[n + 1] if states else None)

        def on_progress(done: int, started: int) -> None:
            if self.bench.fault:
                raise _FaultSeenError(acknowledged, started)
            note(done, started)
            if task:
                self.listener.progress(task, done, len(actions))

        try:
            try:
                seconds = self._drive(actions, on_progress)
            except _FaultSeenError as seen:
                cause = f"The {self.bench.witness} reports a {self.bench.fault}."
                raise HaltedError(RigError("mishap", cause), *seen.args) from seen
        except HaltedError as halt:
            note(halt.done, halt.started)
            in_doubt = actions[halt.done : halt.started]
            # A wrist that is held back while its partner rotates the cube leaves a layer turned.
            if halt.code == PULSE_LIMIT and any(
                len(move.depths) > 1 for action in in_doubt for move in action.moves
            ):
                self.clear_state()
            raise self.halted(halt, in_doubt) from halt
        self.rig_state, self.cube = rig_state, states[-1] if states else None
        return seconds

    def _drive(self, actions: Sequence[Action], on_progress: OnProgress) -> float:
        with self._stopwatch.stopped():
            seconds = self._driver.perform(actions, on_progress)
        self._stopwatch.add(seconds)
        return seconds

    def halted(self, error: RigError | CameraError, in_doubt: Sequence[Action] = ()) -> HaltedError:
        """The error that ends the job here, with an account of how far this phase got."""
        done = self._finished
        account = f"The rig was {self._phase}"
        if self._expected:
            doubtful = [f"{n} ({action.name})" for n, action in enumerate(in_doubt, done + 1)]
            if len(doubtful) > _MOST_NAMED:
                doubtful = [f"{done + 1} to {done + len(doubtful)}"]
            account += f": {done} of {self._expected} actions were finished"
            account += f"; in doubt: {listed(doubtful)}" if doubtful else ", and none is in doubt"
        halted = HaltedError(error, done, done + len(in_doubt), f"{account}.")
        return halted.add_hints(*self._next_steps())

    def set_state(self, cube: Cube) -> None:
        self.cube = cube
        self.listener.located(cube)
        if self.journal:
            self.journal.save([cube], [], [])

    def clear_state(self) -> None:
        """The cube is not as it was thought."""
        self.cube = None
        if self.journal:
            self.journal.outdate()

    def finish(self) -> None:
        """The job is done, so there is nothing to resume."""
        self.cube = None
        if self.journal:
            self.journal.finish()

    def _perform_if_any(self, action: Action | None) -> None:
        self._perform([action] if action and action.segments else [])

    def _next_steps(self) -> list[str | Remedy]:
        if self._phase in _BEFORE_TURNING or (self._phase is Phase.PLANNING and not self.is_loaded):
            return ["No layer was turned. Start again."]
        if self._phase is Phase.PARKING:
            return ["The turning was over. Take the cube out by hand."]
        by_hand = "Square up the cube."
        if self.planner.rig.rotates_cube:
            by_hand = "Take the cube out and square it up: it has to be loaded again."
        can_resume = self.journal and self.journal.is_kept and self.cube
        return [by_hand, Remedy.RESUME_RUN if can_resume else "Then scan it afresh."]


@contextmanager
def connect(
    planner: Planner, bench: Bench, listener: JobListener, stopwatch: Stopwatch | None = None
) -> Iterator[Session]:
    """A rig that is homed and empty. A cube that is still in it at the end is unloaded."""
    grips, stopwatch = planner.rig.gripping() is not None, stopwatch or Stopwatch()
    for warning in planner.rig.warnings:
        listener.notice(warning)
    with ExitStack() as stack:
        with stoppable(Phase.CONNECTING):
            stopwatch.enter(Phase.CONNECTING)
            with stopwatch.stopped():
                if isinstance(planner.rig, FlipRig) and not planner.rig.lid.calibrated:
                    bench.require(_UNCALIBRATED, listener)
                if grips:
                    bench.require(_OPENING, listener)
            driver = stack.enter_context(bench.open(listener))
        session = Session(planner, bench, driver, listener, stopwatch)
        try:
            driver.start(planner.rig.outputs)
            session.home()
            yield session
            if session.is_loaded:
                session.unload()
        except INTERRUPTIONS as interruption:
            raise session.halted(RigError("stopped", "Stopped.")) from interruption
        except CameraError as error:
            raise session.halted(error) from error
        finally:
            # A gripper that is switched off drops the cube.
            if not (grips and session.is_loaded):
                driver.release()


@contextmanager
def stoppable(phase: Phase) -> Iterator[None]:
    """Give an account of a stop that comes before the rig has been reached."""
    try:
        yield
    except INTERRUPTIONS as interrupt:
        raise HaltedError(
            RigError("stopped", f"Stopped while {phase}. Nothing moved."), 0, 0
        ) from interrupt
