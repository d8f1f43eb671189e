"""One connection to a rig, and what is known of the cube in it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import CameraError, HaltedError, InputError, RigError
from cuberig.common.words import listed
from cuberig.pipeline.connection import open_driver
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import FORMAT, RunRecord
from cuberig.robot.controllers.firmware.driver import Driver
from cuberig.robot.mechanisms.base import Action
from cuberig.robot.planning.planner import MotionPlan, Planner, edge_of
from cuberig.robot.sim.mechanism import SimMechanism
from cuberig.solver.model.cube import Cube

_BEFORE_TURNING = (Phase.CONNECTING, Phase.HOMING, Phase.LOADING)
_LETTING_GO = "Hold the cube: the grippers will let go."


class _MishapSeenError(Exception):
    """Carries the range of actions that a simulated mishap may have come from."""


class Session:
    """`cube` is the state that the cube should be in, named as it was loaded; None if unknown.

    While it is known, `record` is kept up to date before each action is sent. `mechanism` is the
    simulator's mechanism, or None on a real port.
    """

    def __init__(
        self,
        planner: Planner,
        driver: Driver,
        mechanism: SimMechanism | None,
        listener: JobListener,
    ) -> None:
        self.planner = planner
        self.mechanism = mechanism
        self.listener = listener
        self.rig_state = planner.loaded
        self.cube: Cube | None = None
        self.record: Path | None = None
        self.goal: Cube | None = None
        self.is_loaded = False
        self._driver = driver
        self.enter(Phase.CONNECTING)

    def enter(self, phase: Phase, actions: int = 0) -> None:
        """A stop's account counts from here. Give the `actions` if they come in several batches."""
        self._phase, self._finished, self._foreseen = phase, 0, actions
        self.listener.entered(phase)

    def home(self) -> None:
        self.enter(Phase.HOMING)
        self._perform_if_any(self.planner.rig.homing())

    def load(self, request: str, simulated: Cube | None = None, needs_hands: bool = True) -> None:
        """Have a cube put in the empty rig. The simulator takes the `simulated` one, if given."""
        gripping = self.planner.rig.gripping()
        if self.rig_state.pose != self.planner.rig.home:
            self.home()
        self.enter(Phase.LOADING)
        self.rig_state, self.cube = self.planner.loaded, None
        if not self.mechanism:
            require(self.listener, request, needs_hands or bool(gripping))
        elif simulated:
            self.mechanism.cube = simulated
        self.is_loaded = True
        self._perform_if_any(gripping)

    def unload(self, request: str = "") -> None:
        """Let the cube be taken out, then make any `request`. Grippers wait for a hand."""
        self.enter(Phase.PARKING)
        if self.mechanism:
            self.mechanism.in_hand = True
        elif self.planner.rig.gripping() and not self.listener.confirm(_LETTING_GO, True):
            if request:
                raise InputError("not-confirmed", "Not confirmed, so the grippers keep holding.")
            return
        self.is_loaded = False
        self._perform_if_any(self.planner.rig.parking(self.rig_state.pose))
        if request and not self.mechanism:
            require(self.listener, request, needs_hands=True)

    def carry_out(self, plan: MotionPlan, task: str = "") -> float:
        if plan.start != self.rig_state:
            raise RigError("stale-plan", "The rig has moved since this plan was made. Plan again.")
        return self.perform(plan.actions, task)

    def perform(self, actions: Sequence[Action], task: str = "") -> float:
        """Returns the seconds that it took, by the board's clock."""
        if self._phase in _BEFORE_TURNING:
            self.enter(Phase.TURNING)
        return self._perform(actions, task)

    def _perform(self, actions: Sequence[Action], task: str = "") -> float:
        rig_state, states, turns = self.rig_state, [self.cube] if self.cube else [], []
        for action in actions:
            _, made, rig_state = edge_of(action, rig_state)
            turns.append(made)
            if states:
                states.append(states[-1].apply(made) if made else states[-1])
        self._foreseen = max(self._foreseen, self._finished + len(actions))
        acknowledged = 0

        def note(done: int, started: int) -> None:
            nonlocal acknowledged
            self._save(states[done : started + 1], actions[done:started])
            while (n := acknowledged) < done:
                acknowledged += 1
                self._finished += 1
                self.listener.acknowledged(actions[n], turns[n], states[n + 1] if states else None)

        def on_progress(done: int, started: int) -> None:
            if self.mechanism and self.mechanism.fault:
                raise _MishapSeenError(acknowledged, started)
            note(done, started)
            if task:
                self.listener.progress(task, done, len(actions))

        try:
            try:
                seconds = self._driver.perform(actions, on_progress)
            except _MishapSeenError as seen:
                message = f"The simulator reports a {self.mechanism and self.mechanism.fault}."
                raise HaltedError(RigError("mishap", message), *seen.args) from seen
        except HaltedError as halt:
            note(halt.done, halt.started)
            raise self.halted(halt.code, halt.message, actions[halt.done : halt.started]) from halt
        self.rig_state, self.cube = rig_state, states[-1] if states else None
        return seconds

    def halted(self, code: str, cause: str, in_doubt: Sequence[Action] = ()) -> HaltedError:
        """The error that ends the job here, with an account of how far this phase got."""
        done = self._finished
        account = f"The rig was {self._phase}"
        if self._foreseen:
            doubtful = [f"{n} ({action.name})" for n, action in enumerate(in_doubt, done + 1)]
            account += f": {done} of {self._foreseen} actions were finished"
            account += f"; in doubt: {listed(doubtful)}" if doubtful else ", and none is in doubt"
        return HaltedError(
            RigError(code, f"{cause} {account}. {self._advice()}"), done, done + len(in_doubt)
        )

    def set_state(self, cube: Cube) -> None:
        self.cube = cube
        self._save([cube], [])

    def clear_state(self) -> None:
        """There is nothing to resume: the job is done, or the cube is not as it was thought."""
        self.cube = None
        if self.record:
            with suppress(OSError):
                self.record.unlink()

    def _save(self, states: Sequence[Cube], in_doubt: Sequence[Action]) -> None:
        if not self.record or not states:
            return
        record = RunRecord(
            format=FORMAT,
            rig=self.planner.rig.name,
            scheme=list(states[0].scheme),
            candidates=list(dict.fromkeys(state.facelets for state in states)),
            in_doubt=[action.name for action in in_doubt],
            goal=self.goal.facelets if self.goal else None,
        )
        try:
            record.save(self.record)
        except InputError as error:
            # A full disk need not stop the run, but an outdated record would be a lie.
            with suppress(OSError):
                self.record.unlink()
            self.record = None
            self.listener.notice(f"{error.message} This run goes on, but cannot be resumed.")

    def _perform_if_any(self, action: Action | None) -> None:
        self._perform([action] if action and action.segments else [])

    def _advice(self) -> str:
        if self._phase in _BEFORE_TURNING:
            return "No layer was turned. Start again."
        if self._phase is Phase.PARKING:
            return "The turning was over. Take the cube out by hand."
        by_hand = "Square up the cube."
        if self.planner.rig.rotates_cube:
            by_hand = "Take the cube out and square it up: it has to be loaded again."
        if self.record and self.cube:
            resume = "`cuberig run --resume` with the same --rig and --port"
            return f"{by_hand} Then use {resume}, or scan it afresh."
        return f"{by_hand} Then scan it afresh."


@contextmanager
def connect(
    planner: Planner,
    url: str,
    mechanism: SimMechanism | None,
    listener: JobListener,
    loading: str | None = "",
    reload: bool = False,
) -> Iterator[Session]:
    """A rig with a cube in it, or an empty one if there is no `loading` request.

    With no `mechanism` it is real, and the user has to load it. `reload` insists on that, for a
    cube that is in the rig already but may lie any way round.
    """
    grips = planner.rig.gripping() is not None
    with ExitStack() as stack:
        with stoppable(Phase.CONNECTING):
            if grips and not mechanism:
                request = "The grippers are about to open. Take out any cube that they hold."
                require(listener, request, needs_hands=True)
            driver = stack.enter_context(open_driver(planner.rig, url, mechanism, listener))
        session = Session(planner, driver, mechanism, listener)
        try:
            driver.start(planner.rig.joints)
            session.home()
            if loading is not None:
                session.load(loading, needs_hands=reload)
            yield session
            if session.is_loaded:
                session.unload()
        except INTERRUPTIONS as interrupt:
            raise session.halted("stopped", "Stopped.") from interrupt
        except CameraError as error:
            raise session.halted(error.code, error.message) from error
        finally:
            # A gripper that is switched off drops the cube.
            if not (grips and session.is_loaded):
                driver.release()


def require(listener: JobListener, request: str, needs_hands: bool) -> None:
    if not listener.confirm(request, needs_hands):
        listener.cancel.check()
        advice = "Run again and press Enter when asked" + ("" if needs_hands else ", or add --yes")
        raise InputError("not-confirmed", f"Not confirmed, so the rig went no further. {advice}.")


@contextmanager
def stoppable(phase: Phase) -> Iterator[None]:
    """Give an account of a stop that comes before the rig has been reached."""
    try:
        yield
    except INTERRUPTIONS as interrupt:
        raise HaltedError(
            RigError("stopped", f"Stopped while {phase}. Nothing moved."), 0, 0
        ) from interrupt
