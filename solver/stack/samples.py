"""Random puzzles."""

from collections.abc import Sequence
from random import Random

from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.stack.placement import turned
from cuberig.solver.stack.puzzle import Puzzle

_NAMES = ("red", "green", "blue", "white", "yellow", "purple")


def planted_puzzle(size: int, random: Random) -> Puzzle:
    """A puzzle with a planted solution: the cubes of a right stack, rotated at random."""
    colours = _colours(size)
    sides = [random.sample(colours, size) for _ in range(4)]
    hidden = [random.choices(colours, k=size) for _ in range(2)]
    cubes = zip(*sides, *hidden, strict=True)
    return Puzzle(tuple(turned(cube, random.choice(ORIENTATIONS)) for cube in cubes))


def balanced_puzzle(size: int, random: Random) -> Puzzle:
    """Six faces of each colour, dealt at random. A large one seldom has a solution."""
    faces = random.sample([*_colours(size)] * 6, 6 * size)
    return Puzzle(tuple(tuple(faces[n : n + 6]) for n in range(0, len(faces), 6)))


def _colours(size: int) -> Sequence[str]:
    return _NAMES[:size] if size <= len(_NAMES) else [str(n) for n in range(1, size + 1)]
