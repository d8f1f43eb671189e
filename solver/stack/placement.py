"""The 24 orientations of a cube in a stack, the hand turns to each, and random puzzles."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from cuberig.solver.model.orientation import ORIENTATIONS, Orientation
from cuberig.solver.stack.puzzle import FACE_ORDER, Faces, Puzzle, Sides, Stack

_TURN_WORDS = {
    "x": "tip it away from you, so that the front goes to the top",
    "x'": "tip it towards you, so that the top comes to the front",
    "x2": "tip it towards you through half a turn",
    "y": "spin it to the left, so that the right side comes to the front",
    "y'": "spin it to the right, so that the left side comes to the front",
    "y2": "spin it through half a turn, so that the back comes to the front",
    "z": "roll it to the right, so that the left side goes to the top",
    "z'": "roll it to the left, so that the right side goes to the top",
    "z2": "roll it sideways through half a turn",
}
# For each orientation, which of the faces as entered is on each side.
_SOURCES = {
    held: tuple(FACE_ORDER.index(held.face_at(side)) for side in FACE_ORDER)
    for held in ORIENTATIONS
}


class Placement(NamedTuple):
    """A cube's orientation relative to how it was entered, and its six colours in it."""

    orientation: Orientation
    faces: Faces

    @property
    def turns(self) -> tuple[str, ...]:
        """The fewest hand turns that lead here, in words. A half turn is one turn."""
        return tuple(_TURN_WORDS[str(move)] for move in self.orientation.rotations)


def turned(cube: Faces, held: Orientation) -> Faces:
    return tuple(cube[source] for source in _SOURCES[held])


@lru_cache(maxsize=1024)
def poses(cube: Faces) -> dict[Sides, Placement]:
    """Each set of sides that a cube can show, and the placement with the fewest hand turns."""
    found: dict[Sides, Placement] = {}
    for held in sorted(ORIENTATIONS, key=lambda held: len(held.rotations)):
        faces = turned(cube, held)
        found.setdefault(faces[:4], Placement(held, faces))
    return found


def placements(puzzle: Puzzle, stack: Stack) -> tuple[Placement, ...]:
    return tuple(poses(cube)[sides] for cube, sides in zip(puzzle.cubes, stack, strict=True))


_NAMES = ("red", "green", "blue", "white", "yellow", "purple")


def planted_puzzle(size: int, random: Random) -> Puzzle:
    """A puzzle with a planted solution: the cubes of a right stack, rotated at random."""
    colours = _NAMES[:size] if size <= len(_NAMES) else [str(n) for n in range(1, size + 1)]
    sides = [random.sample(colours, size) for _ in range(4)]
    hidden = [random.choices(colours, k=size) for _ in range(2)]
    cubes = zip(*sides, *hidden, strict=True)
    return Puzzle(tuple(turned(cube, random.choice(ORIENTATIONS)) for cube in cubes))
