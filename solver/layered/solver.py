"""Beam search over the first face, the order of the pieces, and the sequence for each case."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from cuberig.common.errors import ReplayError
from cuberig.common.progress import Listener
from cuberig.solver.layered.cases import (
    HOME,
    SPAN,
    Option,
    Positions,
    case_of,
    derive_cases,
    options,
    positions_of,
)
from cuberig.solver.layered.stages import STAGES, STAGES_OF, StageSpec
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.moves import Moves, join, permute, simplify
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation, face_turns
from cuberig.solver.model.pieces import stickers_of
from cuberig.solver.model.validation import validate
from cuberig.solver.model.wording import HELD_CORNER
from cuberig.solver.problem import Answer, Problem, RigGraph

# The partial solutions kept at each level of progress.
BEAM_WIDTH = 32
_PER_STAGE = 4


class PartialSolution(NamedTuple):
    """The choices so far, for the cube held as `start`, which has the first face on top."""

    start: Orientation
    turns: Moves
    choices: tuple[tuple[StageSpec, Option, Positions], ...]


def beam_search(cube: Cube, first_faces: Iterable[Face]) -> PartialSolution:
    stages = STAGES_OF[cube.shape]
    levels: list[dict[Positions, PartialSolution]] = [
        {} for _ in range(_PER_STAGE * len(stages) + 1)
    ]
    for face in first_faces:
        # With no centres, any of the face's four corners can be the first.
        starts = (start for start in ORIENTATIONS if _first_face(cube, start) == face)
        for start in islice(starts, 1 if cube.shape.centres else None):
            positions = positions_of(cube.held(start))
            levels[_progress(stages, positions)].setdefault(
                positions, PartialSolution(start, (), ())
            )

    for level in range(len(levels) - 1):
        stage = stages[level // _PER_STAGE]
        beam = nsmallest(BEAM_WIDTH, levels[level].items(), key=lambda item: len(item[1].turns))
        for before, partial in beam:
            for option in options(stage, before):
                positions, turns = before, partial.turns
                for macro in option.macros:
                    positions, turns = positions.translate(macro.table), join(turns, macro.turns)
                bucket = levels[_progress(stages, positions, level // _PER_STAGE)]
                if positions not in bucket or len(turns) < len(bucket[positions].turns):
                    choices = (*partial.choices, (stage, option, before))
                    bucket[positions] = PartialSolution(partial.start, turns, choices)
    [finished] = levels[-1].values()
    return finished


def _first_face(cube: Cube, start: Orientation) -> Face:
    """The face whose colour goes on top, if the cube is held so."""
    if cube.shape.centres:
        return start.up
    top = stickers_of(HELD_CORNER, cube.shape)[0]
    return Face(permute(cube.facelets, start.rotations)[top])


def _progress(stages: Sequence[StageSpec], positions: Positions, stages_done: int = 0) -> int:
    """The level: four for each finished stage, and one for each piece restored in the next."""
    for number in range(stages_done, len(stages)):
        stage = stages[number]
        case, home = case_of(stage, positions), HOME[SPAN[stage]]
        if case != home:
            restored = sum(map(int.__eq__, case, home)) if stage.working_slot else 0
            return _PER_STAGE * number + restored
    return _PER_STAGE * len(stages)


_PUSH_OUT = "The piece is stuck in the wrong slot, or the wrong way round. Push it out first."


@dataclass(frozen=True)
class Step:
    """One sequence, with `setup` and `sequence` as seen in the orientation `hold`.

    `pieces` are the ones it works on, each named by the faces of its home slot.
    """

    pieces: tuple[str, ...]
    purpose: str
    hold: Orientation
    setup: Moves
    sequence: Moves

    @property
    def turns(self) -> Moves:
        """The same moves as turns of the cube's own faces."""
        return face_turns(self.setup + self.sequence, self.hold)[0]


@dataclass(frozen=True)
class StageSolution:
    """The steps of one stage. A stage that was already finished has none."""

    name: str
    aim: str
    steps: tuple[Step, ...]

    @property
    def moves(self) -> Moves:
        return simplify(move for step in self.steps for move in step.turns)


@dataclass(frozen=True)
class LayeredSolution:
    cube: Cube
    first_face: Face
    stages: tuple[StageSolution, ...]

    @property
    def moves(self) -> Moves:
        """Face turns for the cube as it was given, cancelled across the stages."""
        return simplify(move for stage in self.stages for move in stage.moves)


def prepare(rig: RigGraph | None, listener: Listener) -> None:
    for stage in STAGES:
        derive_cases(stage)


def solve(problem: Problem, listener: Listener) -> Answer:
    solution = solve_layered(problem.cube, problem.first_face)
    return Answer(solution.moves, solution)


def solve_layered(cube: Cube, first_face: Face | None = None) -> LayeredSolution:
    """Solve from `first_face`, or from whichever face gives the fewest turns."""
    validate(cube.colours)
    partial = beam_search(cube, [first_face] if first_face else FACES)
    steps: dict[StageSpec, list[Step]] = {stage: [] for stage in STAGES_OF[cube.shape]}
    for stage, option, positions in partial.choices:
        steps[stage] += _steps(stage, option, positions, partial.start)
    stages = tuple(
        StageSolution(stage.name, stage.aim, tuple(each)) for stage, each in steps.items()
    )
    solution = LayeredSolution(cube, _first_face(cube, partial.start), stages)
    if not cube.apply(solution.moves).is_solved:
        raise ReplayError("solution", cube.facelets)
    return solution


def _steps(
    stage: StageSpec, option: Option, positions: Positions, start: Orientation
) -> Iterator[Step]:
    """The option's macros, renamed from the search's faces to the cube's own."""
    for number, macro in enumerate(option.macros, 1):
        before, positions = positions, positions.translate(macro.table)
        purpose = macro.purpose
        if option.piece is None:
            was, now = case_of(stage, before), case_of(stage, positions)
            pieces = [name for name, a, b in zip(stage.pieces, was, now, strict=True) if a != b]
        else:
            pieces = [stage.pieces[option.piece]]
            purpose = purpose if number == len(option.macros) else _PUSH_OUT
        yield Step(
            tuple("".join(start.face_at(Face(side)) for side in piece) for piece in pieces),
            purpose,
            Orientation(*map(start.face_at, macro.hold)),
            macro.setup,
            macro.sequence,
        )
