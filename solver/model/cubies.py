"""A cube as its cubies: which piece is in each slot, and its orientation."""

from collections.abc import Sequence
from random import Random

from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import THREE, Shape
from cuberig.solver.model.pieces import ORBITS_OF, Cubie, Orbit, parity


def facelets_of(*cubies: Sequence[Cubie], shape: Shape = THREE) -> str:
    """Given the corners and, for a 3x3, the edges."""
    letters = list(Cube.solved(shape).facelets)
    for orbit, in_slots in zip(ORBITS_OF[shape], cubies, strict=True):
        for slot, cubie in zip(orbit.slots, in_slots, strict=True):
            for sticker, letter in zip(slot, orbit.letters(cubie), strict=True):
                letters[sticker] = letter
    return "".join(letters)


def random_cube(random: Random, shape: Shape = THREE) -> Cube:
    """A uniformly random legal state."""
    corners, *others = (_random_cubies(orbit, random) for orbit in ORBITS_OF[shape])
    for edges in others:
        if parity(corners) != parity(edges):
            edges[:2] = edges[1], edges[0]
    return Cube(Cube.relettered(facelets_of(corners, *others, shape=shape)).facelets)


def _random_cubies(orbit: Orbit, random: Random) -> list[Cubie]:
    *free, last = random.sample(range(len(orbit.names)), len(orbit.names))
    cubies = [Cubie(piece, random.randrange(orbit.sides)) for piece in free]
    return [*cubies, Cubie(last, -orbit.total_orientation(cubies) % orbit.sides)]


def sticker_homes(cube: Cube) -> list[int]:
    """A legal cube as a permutation: the home of the sticker at each position."""
    homes = list(range(cube.shape.count))
    for orbit in ORBITS_OF[cube.shape]:
        for slot, cubie in zip(orbit.slots, orbit.read(cube.facelets), strict=True):
            assert cubie is not None
            for side, sticker in enumerate(slot):
                homes[sticker] = orbit.slots[cubie.piece][side - cubie.orientation]
    return homes


def relative_to(goal: Cube, cube: Cube) -> Cube:
    """The cube whose solutions are exactly the sequences that take `cube` to `goal`."""
    wanted_on = dict(zip(sticker_homes(goal), Cube.solved(cube.shape).facelets, strict=True))
    return Cube("".join(wanted_on[home] for home in sticker_homes(cube)), cube.scheme)
