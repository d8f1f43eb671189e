"""The user's cube: where it is, how that is known, and the solution that is being followed."""

from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Annotated, Literal

from pydantic import Field

from cuberig.common.errors import InputError
from cuberig.pipeline.record import RunRecord, StoredRun, stored_runs
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import SHAPES, Shape
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.state import read_goal, read_state, scrambled
from cuberig.web.calls import Json, RefusalError, Reporter, call, long_call, outdated
from cuberig.web.cubes import Size, cube_json
from cuberig.web.workspace.part import LegalCube, Part, Value
from cuberig.web.workspace.solution import Solution, solution_of

Method = Literal["fast", "layered"]
Goal = Annotated[str, Field(max_length=2000)]
SOLVED = "solved"


class Source(StrEnum):
    SCREEN = "screen"
    SCAN = "scan"
    TYPED = "typed"
    RIG = "rig"


class Whereabouts(Value):
    """A cube that `is_lost` was being turned by a rig when it was last known to be `cube`.

    `resumes` is the unfinished run that it has been picked up from.
    """

    cube: LegalCube = Cube()
    source: Source = Source.SCREEN
    is_lost: bool = False
    resumes: str | None = None


class CubeValue(Value):
    """The simulator turns a cube of its own, which is dropped when the user's is changed.

    `unturned` is the cube before it was turned on the screen, until the user says which of the two
    is in their hand. `heeded` has the unfinished runs that need not be asked about, and `answers`
    the colours that the user has given to find the cube of the run `asked_about`.
    """

    own: Whereabouts = Whereabouts()
    simulated: Whereabouts | None = None
    unturned: LegalCube | None = None
    solution: Solution | None = None
    method: Method = "fast"
    goal: Goal = SOLVED
    heeded: tuple[str, ...] = ()
    asked_about: str = ""
    answers: tuple[str, ...] = ()

    @property
    def is_in_doubt(self) -> bool:
        held = map(self.own.cube.held, ORIENTATIONS)
        return self.unturned is not None and self.unturned not in held


def mark_of(run: StoredRun) -> str:
    """It changes if the run is resumed and stops again."""
    return f"{run.id} {run.saved.timestamp()}"


def was_simulated(run: StoredRun) -> bool:
    return run.id.startswith("sim")


def goal_of(text: str) -> Cube | None:
    """None for the solved cube."""
    goal = read_goal(text)
    return None if goal.is_solved else goal


class CubePart(Part[CubeValue]):
    """Nothing may change it while it `is_in_rig`."""

    def __init__(self, folder: Path) -> None:
        self.is_in_rig = False
        super().__init__(folder / "cube.json", CubeValue())

    def describe(self, value: CubeValue) -> Json:
        own, solution = value.own, value.solution
        return {
            "stickers": cube_json(own.cube),
            "source": own.source,
            "lost": False,
            "is_solved": own.cube.is_solved,
            "unturned": cube_json(value.unturned) if value.unturned and value.is_in_doubt else None,
            "method": value.method,
            "goal": value.goal,
            "solution": solution and solution.model_dump(exclude={"start"}),
            "strayed": bool(solution and own.cube not in solution.cubes),
        }

    def view(self) -> Json:
        view = super().view()
        if not self.is_lost:
            return view
        unknown = {
            "stickers": cube_json(self.value.own.cube, False),
            "unturned": None,
            "solution": None,
        }
        return {**view, **unknown, "lost": True, "strayed": False}

    @property
    def is_lost(self) -> bool:
        """A run in a terminal leaves its record, and no mark on the value."""
        return self.value.own.is_lost or bool(self.unfinished(False))

    @call
    def turn(self, moves: str) -> None:
        """On the screen, which may or may not be what the user's hands did."""
        own = self._known()
        self._show("Turn", scrambled(moves, own.cube), own.source != Source.SCREEN)

    @call
    def seek(self, solution: str, position: Annotated[int, Field(ge=0)]) -> None:
        now = self.value.solution
        if not now or now.id != solution:
            raise outdated("The solution")
        self._known()
        position = min(position, len(now.frames))
        self._show("Follow the solution", now.cubes[position], True, now.but(position=position))

    @call
    def settle(self, turned: bool) -> None:
        """Whether the turns on the screen were made on the real cube too."""
        own, value = self._known(), self.value
        cube = own.cube if turned else value.unturned or own.cube
        self.edit("Say which cube is yours", self._with(cube, value.solution).but(unturned=None))

    @call
    def make_moves(self, text: str) -> None:
        """The cube that they make is known no better than the one that they start from."""
        own, value = self._known(), self.value
        is_made_up = own.source == Source.SCREEN and not own.cube.is_solved
        cube, source = scrambled(text, own.cube), own.source if is_made_up else Source.TYPED
        unturned = value.unturned if value.is_in_doubt else None
        self.replace("Make typed moves", cube, source, unturned)

    @call
    def use_stickers(self, text: str) -> None:
        self.replace("Type the stickers", read_state(text), Source.TYPED)

    @call
    def scramble(self) -> None:
        old = self.value.own.cube
        cube = Cube(random_cube(Random(), old.shape).facelets, old.scheme)
        self.replace("Scramble", cube, Source.SCREEN)

    @call
    def reset(self) -> None:
        self.replace("Reset", Cube.solved(self.value.own.cube.shape), Source.SCREEN)

    @call
    def resize(self, size: Size) -> None:
        if size != self.value.own.cube.shape.size:
            self.replace("Change the size", Cube.solved(SHAPES[size]), Source.SCREEN)

    @call
    def choose(self, method: Method | None = None, goal: Goal | None = None) -> None:
        value = self.value
        read_goal(goal := goal or value.goal)
        self.edit("Choose how to solve", value.but(method=method or value.method, goal=goal))

    @long_call
    def solve(self, reporter: Reporter, /) -> None:
        cube, value = self._known().cube, self.value
        options = SolverOptions(value.method, goal=goal_of(value.goal))
        solution = solution_of(solve(SolveRequest(cube, options), reporter).complete())
        with self.lock:
            if self._known().cube != cube:
                raise outdated("The cube")
            self.edit("Solve", self.value.but(solution=solution))

    def before_step(self) -> None:
        self._require_free()

    def replace(self, name: str, cube: Cube, source: Source, unturned: Cube | None = None) -> None:
        """With a cube for which no earlier run matters."""
        with self.lock:
            self._require_free()
            own = Whereabouts(cube=cube, source=source)
            heeded = tuple(map(mark_of, stored_runs()))
            fresh = CubeValue(own=own, method=self.value.method, goal=self.value.goal)
            self.edit(name, fresh.but(heeded=heeded, unturned=unturned))

    def whereabouts(self, simulated: bool) -> Whereabouts:
        return (simulated and self.value.simulated) or self.value.own

    def for_rig(self, simulated: bool) -> Cube:
        """Raises unless it is beyond doubt."""
        if self.unfinished(simulated):
            cause = "A run stopped part way, so the cube may not be as it was."
            raise InputError("cube-lost", cause, hint="Pick that run up first, or discard it.")
        if simulated and self.value.simulated:
            return self.value.simulated.cube
        if self.value.is_in_doubt:
            cause = "The cube was turned on the screen, and yours may not have been."
            raise InputError("cube-in-doubt", cause, hint="Say which of the two is yours.")
        return self._known().cube

    def unfinished(self, simulated: bool) -> StoredRun | None:
        """The latest run, here or in a terminal, that has left such a cube part way.

        The simulator's cube is a copy of the user's, so a real run comes first there too.
        """
        runs = [
            run
            for run in stored_runs("*" if simulated else "run-*")
            if isinstance(run.content, RunRecord)
            and not run.is_replaced
            and mark_of(run) not in self.value.heeded
        ]
        return max(runs, key=lambda run: (not was_simulated(run), run.saved), default=None)

    def heed(self, name: str, run: StoredRun, where: Whereabouts | None) -> None:
        """Say where a run has left its cube. Once that is known, no earlier run matters."""
        with self.lock:
            simulated = was_simulated(run)
            runs = stored_runs("sim-*" if simulated else "*") if where else [run]
            if not simulated:
                where = where or self.value.own.but(is_lost=True, resumes=None)
            marks = map(mark_of, runs)
            heeded = tuple(dict.fromkeys((*self.value.heeded, *marks)))
            self.edit(name, self.placed(simulated, where).but(heeded=heeded))

    def placed(self, simulated: bool, where: Whereabouts | None) -> CubeValue:
        """The value with one of the cubes as a rig has left it."""
        if simulated or where is None:
            return self.value.but(simulated=where)
        return self.value.but(own=where, simulated=None, unturned=None, solution=None)

    def rig_moved(self, simulated: bool, shape: Shape, cube: Cube | None) -> None:
        """A rig for this `shape` has left the cube like this or, with None, is about to turn it."""
        with self.lock:
            if (last := self.whereabouts(simulated).cube).shape is not shape:
                last = Cube.solved(shape)
            where = Whereabouts(cube=cube or last, source=Source.RIG, is_lost=cube is None)
            if simulated:
                self.edit("Run the simulator", self.placed(True, where), "simulator")
            else:
                self.establish(self.placed(False, where))

    def _show(
        self, name: str, cube: Cube, is_doubt: bool, solution: Solution | None = None
    ) -> None:
        value = self.value
        unturned = value.unturned or (value.own.cube if is_doubt else None)
        shown = self._with(cube, solution or value.solution).but(unturned=unturned)
        self.edit(name, shown, name if solution else None)

    def _with(self, cube: Cube, solution: Solution | None) -> CubeValue:
        value = self.value
        return value.but(
            own=value.own.but(cube=cube),
            simulated=value.simulated if cube == value.own.cube else None,
            solution=solution and solution.following(cube),
        )

    def _known(self) -> Whereabouts:
        self._require_free()
        if self.is_lost:
            cause = "The rig turned the cube, and where it stopped is not known."
            hint = "Pick up any unfinished run in Robot, or scan the cube again."
            raise InputError("cube-lost", cause, hint=hint)
        return self.value.own

    def _require_free(self) -> None:
        if self.is_in_rig:
            cause = "The rig has the cube."
            raise RefusalError(409, "rig-busy", cause, "Let it finish, or press Stop.")
