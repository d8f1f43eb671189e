"""A solution as a person follows it: one frame for each thing to do with the cube in hand."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from secrets import token_hex

from pydantic import Field

from cuberig.pipeline.solve import SolveResult
from cuberig.solver.layered.lesson import Instruction, teach
from cuberig.solver.layered.solver import LayeredSolution
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Move, format_moves, invert, permutation
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.model.wording import grip_by_centres, move_in_words
from cuberig.solver.parsing.notation import parse_moves
from cuberig.web.workspace.part import LegalCube, Value


class Frame(Value):
    """One turn, or one new grip. In a lesson, `marked` is where the step's pieces are before it."""

    moves: str
    words: str
    is_regrip: bool = False
    hold: str = ""
    step: int | None = None
    marked: tuple[int, ...] = ()


class Step(Value):
    chapter: int
    purpose: str
    journeys: tuple[str, ...]


class Chapter(Value):
    name: str
    aim: str


class Solution(Value):
    """`position` is the number of `frames` that have been made, from the cube `start`."""

    id: str = Field(default_factory=lambda: token_hex(8))
    start: LegalCube
    moves: str
    frames: tuple[Frame, ...]
    chapters: tuple[Chapter, ...] = ()
    steps: tuple[Step, ...] = ()
    position: int = Field(default=0, ge=0)

    @property
    def cubes(self) -> tuple[Cube, ...]:
        """At each position."""
        return _cubes(self.start, tuple(frame.moves for frame in self.frames))

    def following(self, cube: Cube) -> "Solution":
        """At the nearest position that has this cube, or where it was if none has."""
        places = [n for n, each in enumerate(self.cubes) if each == cube]
        nearest = min(places, key=lambda n: abs(n - self.position), default=self.position)
        return self.but(position=nearest)


@lru_cache(maxsize=4)
def _cubes(start: Cube, frames: tuple[str, ...]) -> tuple[Cube, ...]:
    return tuple(accumulate(map(parse_moves, frames), Cube.apply, initial=start))


def solution_of(found: SolveResult) -> Solution:
    """A lesson speaks of solving, so one for any other goal is given only as turns."""
    if found.layered and found.layered.cube == found.cube:
        return _lesson(found.layered)
    # A 2x2 is held by a corner, which a turn may take away.
    cubes = _cubes(found.cube, tuple(map(str, found.moves)))
    frames = (
        Frame(
            moves=str(move),
            words=f"turn the {move_in_words(move)}",
            hold=f"Hold {grip_by_centres(cube)}.",
        )
        for move, cube in zip(found.moves, cubes, strict=False)
    )
    return Solution(start=found.cube, moves=format_moves(found.moves), frames=tuple(frames))


def _lesson(solution: LayeredSolution) -> Solution:
    cube = solution.cube
    chapters: list[Chapter] = []
    steps: list[Step] = []
    frames: list[Frame] = []
    for stage, instructions in teach(solution):
        for step in instructions:
            frames += (frame.but(step=len(steps)) for frame in _frames(cube, step))
            steps.append(Step(chapter=len(chapters), purpose=step.purpose, journeys=step.journeys))
            cube = step.after
        chapters.append(Chapter(name=stage.name, aim=stage.aim))
    return Solution(
        start=solution.cube,
        moves=format_moves(solution.moves),
        frames=tuple(frames),
        chapters=tuple(chapters),
        steps=tuple(steps),
    )


def _frames(cube: Cube, step: Instruction) -> Iterator[Frame]:
    """A new grip is given by where it ends, so that it does no harm to take it twice."""
    turns = [move for move, _ in step.moves]
    way = next(way for way in ORIENTATIONS if cube.held(way) == step.before)

    def marked(*still_to_make: Move) -> tuple[int, ...]:
        back = permutation(invert(still_to_make), cube.shape)
        return tuple(back[n] for n in step.marked)

    if regrip := way.rotations:
        what = "cube over" if way.up == Face.D else "whole cube"
        words = f"turn the {what}, to have {grip_by_centres(step.before)}"
        yield Frame(
            moves=format_moves(regrip), words=words, is_regrip=True, marked=marked(*regrip, *turns)
        )
    for number, (move, words) in enumerate(step.moves):
        # A middle layer takes centres with it, so they say how to hold the cube only between steps.
        hold = f"Hold {grip_by_centres(step.before)}." if number == 0 else "Keep the same grip."
        yield Frame(
            moves=str(move), words=f"turn the {words}", hold=hold, marked=marked(*turns[number:])
        )
