"""Do the stack puzzle on a rig: scan each cube, solve, then turn each to its pose."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cuberig.common.errors import InputError, RigError, ScanError
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.session import Session, connect, stoppable
from cuberig.pipeline.stack.bench import Rehearsal
from cuberig.pipeline.stack.tower import Tower
from cuberig.robot.controllers.ports import is_simulated
from cuberig.robot.mechanisms.base import Action, Rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.reorient import (
    face_in_view,
    plan_looks,
    require_rotation,
    ways_from,
    ways_to_show,
)
from cuberig.solver.model.colours import RGB
from cuberig.solver.model.moves import Move, Moves
from cuberig.solver.stack.deadline import Deadline
from cuberig.solver.stack.placement import turned
from cuberig.solver.stack.puzzle import FACE_ORDER, Faces, Puzzle, Sides, Stack
from cuberig.solver.stack.solve import StackMethod, some_stacks
from cuberig.vision.frame import Frame
from cuberig.vision.stack.colours import StackPalette
from cuberig.vision.stack.face import read_stack_face
from cuberig.vision.stack.scanner import USUAL_CUBES, StackScanner

MOST_ATTEMPTS = 3
# With more faces of one cube unread, the fault lies in the camera and not in one picture.
_MOST_UNREAD = 2


class StackWatcher(JobListener):
    def settle(self, scanner: StackScanner) -> None:
        """Ask the user about the faces that are unread or doubtful, and `fix` them."""

    def scanned(self, puzzle: Puzzle) -> None:
        """These are the cubes, as they were loaded."""

    def posed(self, puzzle: Puzzle, number: int, faces: Faces) -> None:
        """This cube, counted from 0, now sits in the rig as it must in the stack."""


@dataclass(frozen=True)
class StackJob:
    """Give a `puzzle`, whose cubes must be loaded as entered, or a `camera` and how many `cubes`.

    A simulated port needs a `rehearsal` for a camera to look at.
    """

    rig: Rig
    port: str
    puzzle: Puzzle | None = None
    camera: Callable[[], Frame] | None = None
    cubes: int = USUAL_CUBES
    rehearsal: Rehearsal | None = None
    method: StackMethod = StackMethod.GRAPH
    time_ms: int | None = None


@dataclass(frozen=True)
class StackResult:
    """`stack` is None if the puzzle has no solution. `moves` are the rotations into the poses.

    `seconds` is the time that the rig moved for. `checked_by` says who vouches for `solved`; where
    it is None, that means only that the board finished every action.
    """

    puzzle: Puzzle
    stack: Stack | None = None
    moves: Moves = ()
    seconds: float = 0
    solved: bool = False
    checked_by: str | None = None


def run_stack_job(job: StackJob, listener: StackWatcher) -> StackResult:
    """Raises `HaltedError`, with an account of how far it got, if it is stopped or cut short."""
    planner, rehearsal = Planner(job.rig), job.rehearsal
    if is_simulated(job.port) and job.puzzle and not rehearsal:
        rehearsal = Rehearsal(job.rig, job.puzzle)
    if bool(job.puzzle) == bool(job.camera) or is_simulated(job.port) != bool(rehearsal):
        raise InputError("usage", "A rig needs either the cubes, or its own camera to read them.")

    def stacks_of(puzzle: Puzzle) -> list[Stack]:
        clock = Deadline(job.time_ms, listener)
        return some_stacks(puzzle, job.method, clock)

    # Before the port is opened, so that nothing moves for a job that cannot be done.
    with stoppable(Phase.PLANNING):
        listener.entered(Phase.PLANNING)
        require_rotation(planner)
        if job.puzzle:
            puzzle, stacks = job.puzzle, stacks_of(job.puzzle)
            if not stacks:
                return StackResult(puzzle)
        else:
            scanner = StackScanner(job.cubes)
            plan_looks(planner, planner.loaded)
    mechanism = rehearsal.mechanism if rehearsal else None
    with connect(planner, job.port, mechanism, listener, loading=None) as session:
        run = _Run(session, listener, job.camera, rehearsal)
        if not job.puzzle:
            puzzle = run.scan(scanner)
            session.enter(Phase.PLANNING)
            if not (stacks := stacks_of(puzzle)):
                return StackResult(puzzle, seconds=round(run.seconds, 3))
        ways = ways_from(planner, planner.loaded)
        tower = Tower(puzzle, stacks, ways, any_way_round=not job.puzzle)
        while tower.waiting:
            run.add_to(tower)
    checked_by = "simulator" if rehearsal else "camera" if job.camera else None
    solved = rehearsal is None or rehearsal.is_solved
    seconds = round(run.seconds, 3)
    return StackResult(puzzle, tower.stacks[0], tuple(run.moves), seconds, solved, checked_by)


class _Run:
    def __init__(
        self,
        session: Session,
        listener: StackWatcher,
        camera: Callable[[], Frame] | None,
        rehearsal: Rehearsal | None,
    ) -> None:
        self.seconds = 0.0
        self.moves: list[Move] = []
        self._session = session
        self._planner = session.planner
        self._listener = listener
        self._camera = camera
        self._rehearsal = rehearsal
        self._palette: StackPalette | None = None

    def scan(self, scanner: StackScanner) -> Puzzle:
        for number in range(scanner.cubes):
            self._load(
                f"Put cube {number + 1} of {scanner.cubes} in the rig, any way round.", number
            )
            samples = self._look_round(Phase.SCANNING)
            self._unload("Take the cube out, and keep it apart from those still to be scanned.")
            if samples.count(None) > _MOST_UNREAD:
                raise RigError(
                    "rig-scan-failed",
                    f"The camera found no plain face in {samples.count(None)} of its six looks at "
                    f"cube {number + 1}. Check the light, and that one whole face is in the middle "
                    "of its picture, against a background of another colour.",
                )
            for face, sample in enumerate(samples, 6 * number):
                if sample:
                    scanner.add(sample, face)
        self._listener.settle(scanner)
        puzzle, self._palette = scanner.puzzle(), scanner.reading.palette
        self._listener.scanned(puzzle)
        return puzzle

    def add_to(self, tower: Tower) -> None:
        number, lying, sides = (
            self._pose_by_sight(tower) if self._camera else self._pose_next(tower)
        )
        self._listener.posed(
            tower.puzzle, number, turned(lying, self._session.rig_state.orientation)
        )
        where = "on the stack" if tower.placed else "down to begin the stack"
        tower.place(number, sides)
        self._unload(f"Take the cube out without turning it, and set it {where}.")
        if self._rehearsal:
            self._rehearsal.stack_up()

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
            trouble = "The cube in the rig does not look like any that was scanned"
            if found := tower.recognise([self._name(s) for s in self._look_round(Phase.CHECKING)]):
                number, lying = found
                if number in tower.placed:
                    self._listener.notice("This cube has had its turn. It goes back to its pose.")
                sides = self._turn(tower, number, lying)
                face = face_in_view(self._planner, self._session.rig_state)
                if self._name(self._sample()) == lying[FACE_ORDER.index(face)]:
                    return number, lying, sides
                trouble = "The camera did not see the cube arrive in its pose"
            if attempt < MOST_ATTEMPTS:
                self._listener.notice(f"{trouble}. Looking again.")
        self._unload("Take the cube out.")
        raise RigError(
            "rig-scan-failed",
            f"{trouble}. {len(tower.placed)} of {len(tower.puzzle.cubes)} cubes are stacked. Check "
            "for a slipping cube or a change in the light, and scan again.",
        )

    def _turn(self, tower: Tower, number: int, lying: Faces) -> Sides:
        ways = ways_from(self._planner, self._session.rig_state, looking=bool(self._camera))
        options = ways_to_show(lying, ways)
        sides = tower.cheapest(number, options)
        self._session.enter(Phase.TURNING)
        self._perform(options[sides].actions, "Turning")
        self.moves += [move for action in options[sides].actions for move in action.moves]
        return sides

    def _look_round(self, phase: Phase) -> list[RGB | None]:
        """The six faces, in the order that they are typed in. None for one that is not found."""
        looks = plan_looks(self._planner, self._session.rig_state)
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
                sample = read_stack_face(self._camera()).sample if self._camera else None
            if sample and (self._palette is None or self._name(sample)):
                break
        return sample

    def _name(self, sample: RGB | None) -> str | None:
        return self._palette.name(sample) if sample and self._palette else None

    def _load(self, request: str, number: int | None) -> None:
        cube = self._rehearsal.pick_up(number, bool(self._camera)) if self._rehearsal else None
        self._session.load(request, cube)

    def _unload(self, request: str) -> None:
        rig = self._planner.rig
        if not rig.may_end(self._session.rig_state.pose):
            ways = ways_from(self._planner, self._session.rig_state).values()
            self._perform(min(ways, key=lambda way: way.seconds).actions)
        if not rig.gripping():
            self._session.unload()
            self._tell_the_user(request)
            return
        # Said beforehand too, because the cube is in the hand as soon as the grippers let go.
        self._tell_the_user(f"Next: {request}")
        self._session.unload(f"{request} Keep clear of the grippers.")

    def _tell_the_user(self, request: str) -> None:
        if not self._rehearsal:
            self._listener.notice(request)

    def _perform(self, actions: Sequence[Action], task: str = "") -> None:
        if actions:
            self.seconds += self._session.perform(actions, task)
