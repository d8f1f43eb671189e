"""Do the stack puzzle on a rig: scan each cube, solve, then turn each to its pose."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from cuberig.common.errors import RigError, ScanError
from cuberig.pipeline.bench import Bench, Chore, Prompt, RealBench, real_bench
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.run_request import is_in_rig
from cuberig.pipeline.session import Session, connect, stoppable
from cuberig.pipeline.stack.bench import StackBench
from cuberig.pipeline.stack.job import StackRequest, StackResult, StackRun, puzzle_of
from cuberig.pipeline.stack.scan import settled
from cuberig.pipeline.stack.tower import Tower
from cuberig.robot.controllers.ports import is_simulated
from cuberig.robot.motion import Action
from cuberig.robot.planning import reorient
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.colours import RGB
from cuberig.solver.model.moves import Move
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.placement import turned
from cuberig.solver.stack.puzzle import FACE_ORDER, Faces, Puzzle, Sides, Stack
from cuberig.solver.stack.solve import some_stacks
from cuberig.vision.stack.colours import StackColourModel
from cuberig.vision.stack.face import read_stack_face
from cuberig.vision.stack.scanner import USUAL_CUBES, StackScanner

MOST_ATTEMPTS = 3
# With more faces of one cube unread, the fault lies in the camera and not in one picture.
_MOST_UNREAD = 2


def run_stack(request: StackRequest, listener: JobListener, bench: Bench | None) -> StackResult:
    """The result has no `run` if the puzzle has no solution.

    Raises `HaltedError`, with an account of how far it got, if it is stopped or cut short.
    """
    rig, port, camera = bench.rig if bench else request.rig, request.port, request.camera
    assert rig is not None
    planner = Planner(rig)
    reorient.require_rotation(planner)
    if bench:
        return _run_on(bench, planner, request, listener)
    if camera is not None and not is_simulated(camera) and is_in_rig(camera, rig, port):
        with real_bench(rig, port, [camera], listener) as real:
            return _run_on(real, planner, request, listener)
    puzzle = puzzle_of(request, listener)
    request = replace(request, puzzle=puzzle, cubes=len(puzzle.cubes))
    bench = RealBench(rig, port)
    if is_simulated(port):
        bench = StackBench(rig, port, puzzle, has_camera=is_simulated(camera or ""))
    return _run_on(bench, planner, request, listener)


def _run_on(
    bench: Bench, planner: Planner, request: StackRequest, listener: JobListener
) -> StackResult:
    """With a camera it reads the cubes. Without, they must be loaded as they were entered."""

    def stacks_of(puzzle: Puzzle) -> list[Stack]:
        return some_stacks(puzzle, request.method, Deadline(request.time_ms, listener))

    # Before the port is opened, so that nothing moves for a job that cannot be done.
    with stoppable(Phase.PLANNING):
        listener.entered(Phase.PLANNING)
        if bench.cameras:
            scanner = StackScanner(request.cubes or USUAL_CUBES)
            reorient.plan_looks(planner, planner.loaded)
        elif not (stacks := stacks_of(puzzle := puzzle_of(request, listener))):
            return StackResult(puzzle)
    with connect(planner, bench, listener) as session:
        run = _Run(session)
        if bench.cameras:
            puzzle = run.scan(scanner)
            session.enter(Phase.PLANNING)
            if not (stacks := stacks_of(puzzle)):
                listener.notice("A cube that slips in the rig is misread: check the table above.")
                return StackResult(puzzle)
        ways = reorient.ways_from(planner, planner.loaded)
        tower = Tower(puzzle, stacks, ways, any_way_round=bool(bench.cameras))
        while tower.waiting:
            run.add_to(tower)
    checked_by = bench.witness or ("camera" if bench.cameras else None)
    done = StackRun(tuple(run.moves), round(run.seconds, 3), not bench.refutes_stack(), checked_by)
    return StackResult(puzzle, True, tower.stacks[:1], run=done)


class _Run:
    def __init__(self, session: Session) -> None:
        self.seconds = 0.0
        self.moves: list[Move] = []
        self._session = session
        self._planner = session.planner
        self._listener = session.listener
        self._has_camera = bool(session.bench.cameras)
        self._model: StackColourModel | None = None

    def scan(self, scanner: StackScanner) -> Puzzle:
        for number in range(scanner.cubes):
            self._load(
                f"Put cube {number + 1} of {scanner.cubes} in the rig, any way round.", number
            )
            samples = self._look_round(Phase.SCANNING)
            self._unload("Take the cube out, and keep it apart from those still to be scanned.")
            if samples.count(None) > _MOST_UNREAD:
                cause = f"The camera missed {samples.count(None)} faces of cube {number + 1}."
                hint = "Check the light, and that a whole face is centred against another colour."
                raise RigError("rig-scan-failed", cause, hint=hint)
            for face, sample in enumerate(samples, 6 * number):
                if sample:
                    scanner.add(sample, face)
        puzzle = settled(scanner, self._listener)
        self._model = scanner.reading.model
        return puzzle

    def add_to(self, tower: Tower) -> None:
        number, lying, sides = (
            self._pose_by_sight(tower) if self._has_camera else self._pose_next(tower)
        )
        self._listener.posed(
            tower.puzzle, number, turned(lying, self._session.rig_state.orientation)
        )
        where = "on the stack" if tower.placed else "down to begin the stack"
        tower.place(number, sides)
        self._unload(f"Take the cube out without turning it, and set it {where}.", Chore.STACK)

    def _pose_next(self, tower: Tower) -> tuple[int, Faces, Sides]:
        number = tower.waiting[0]
        lying = tower.puzzle.cubes[number]
        # The colours may repeat, so three are named.
        request = (
            f"Put {tower.puzzle.name_of(number)} in the rig as you entered it: its top "
            f"({lying[4]}) on top, its front ({lying[0]}) facing {self._planner.rig.front}, and "
            f"its right ({lying[3]}) on the right."
        )
        self._load(request, number)
        return number, lying, self._turn(tower, number, lying)

    def _pose_by_sight(self, tower: Tower) -> tuple[int, Faces, Sides]:
        self._load("Put in any cube that is not on the stack yet, any way round.", None)
        for attempt in range(1, MOST_ATTEMPTS + 1):
            cause = "The cube in the rig does not look like any that was scanned"
            if found := tower.recognise([self._name(s) for s in self._look_round(Phase.CHECKING)]):
                number, lying = found
                if number in tower.placed:
                    self._listener.notice("This cube has had its turn. It goes back to its pose.")
                sides = self._turn(tower, number, lying)
                face = reorient.face_in_view(self._planner, self._session.rig_state)
                if self._name(self._sample()) == lying[FACE_ORDER.index(face)]:
                    return number, lying, sides
                cause = "The camera did not see the cube arrive in its pose"
            if attempt < MOST_ATTEMPTS:
                self._listener.notice(f"{cause}. Looking again.")
        self._unload("Take the cube out.")
        cause = f"{cause}. {len(tower.placed)} of {len(tower.puzzle.cubes)} cubes are stacked."
        hint = "Check for a slipping cube or a change in the light, and scan again."
        raise RigError("rig-scan-failed", cause, hint=hint)

    def _turn(self, tower: Tower, number: int, lying: Faces) -> Sides:
        ways = reorient.ways_from(self._planner, self._session.rig_state, looking=self._has_camera)
        options = reorient.ways_to_show(lying, ways)
        sides = tower.cheapest(number, options)
        self._session.enter(Phase.TURNING)
        self._perform(options[sides].actions, "Turning")
        self.moves += [move for action in options[sides].actions for move in action.moves]
        return sides

    def _look_round(self, phase: Phase) -> list[RGB | None]:
        """The six faces, in the order that they are typed in. None for one that is not found."""
        looks = reorient.plan_looks(self._planner, self._session.rig_state)
        self._session.enter(phase, sum(len(look.actions) for look in looks))
        samples = {}
        for done, look in enumerate(looks, 1):
            self._perform(look.actions)
            samples[look.face] = self._sample()
            self._listener.progress(phase.title(), done, len(looks))
        return [samples[face] for face in FACE_ORDER]

    def _sample(self) -> RGB | None:
        """The face in view. A picture that leaves doubt is taken again."""
        sample = None
        for _ in range(MOST_ATTEMPTS):
            with suppress(ScanError):
                sample = read_stack_face(self._session.capture()[0]).sample
            if sample and (self._model is None or self._name(sample)):
                break
        return sample

    def _name(self, sample: RGB | None) -> str | None:
        return self._model.name(sample) if sample and self._model else None

    def _load(self, text: str, number: int | None) -> None:
        self._session.load(Prompt(Chore.LOAD, text, cube_number=number))

    def _unload(self, text: str, chore: Chore = Chore.OTHER) -> None:
        if not self._planner.rig.may_end(self._session.rig_state.pose):
            ways = reorient.ways_from(self._planner, self._session.rig_state).values()
            self._perform(min(ways, key=lambda way: way.seconds).actions)
        self._session.unload(Prompt(chore, text))

    def _perform(self, actions: Sequence[Action], task: str = "") -> None:
        if actions:
            self.seconds += self._session.perform(actions, task)
