"""The cubie model: which corner or edge is in each slot, and its orientation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product, starmap
from random import Random
from typing import NamedTuple

from cuberig.solver.model.cube import SOLVED_FACELETS, Cube
from cuberig.solver.model.geometry import STICKER_NUMBER, Face, Sticker, combine


class Cubie(NamedTuple):
    """A piece, numbered by its home slot, and its orientation (twist or flip)."""

    piece: int
    orientation: int


@dataclass(frozen=True)
class Orbit:
    """The corners or the edges. A corner is named clockwise from its U or D face."""

    word: str
    names: tuple[str, ...]

    @property
    def sides(self) -> int:
        return len(self.names[0])

    @cached_property
    def slots(self) -> tuple[tuple[int, ...], ...]:
        """The stickers of each slot, in the order of its name."""
        return tuple(stickers_of(name) for name in self.names)

    def letters(self, cubie: Cubie) -> str:
        """The facelets of a slot that holds this cubie."""
        name = self.names[cubie.piece]
        return name[-cubie.orientation :] + name[: -cubie.orientation]

    @cached_property
    def by_letters(self) -> dict[str, Cubie]:
        cubies = starmap(Cubie, product(range(len(self.names)), range(self.sides)))
        return {self.letters(cubie): cubie for cubie in cubies}

    def read(self, facelets: str) -> list[Cubie | None]:
        """The cubie in each slot, or None where the stickers make no real piece."""
        return [self.by_letters.get("".join([facelets[n] for n in slot])) for slot in self.slots]

    def total_orientation(self, cubies: Sequence[Cubie]) -> int:
        """The sum of the orientations. Turns preserve it, so it is 0 on a legal cube."""
        return sum(orientation for _, orientation in cubies) % self.sides


def stickers_of(name: str) -> tuple[int, ...]:
    """The stickers of the slot between the named faces: "UF" gives U's, then F's."""
    faces = [Face(letter) for letter in name]
    piece = combine(*((1, face.normal) for face in faces))
    return tuple(STICKER_NUMBER[Sticker(piece, face)] for face in faces)


CORNERS = Orbit("corner", ("URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DBL", "DRB"))
EDGES = Orbit("edge", ("UR", "UF", "UL", "UB", "DR", "DF", "DL", "DB", "FR", "FL", "BL", "BR"))
ORBITS = (CORNERS, EDGES)


def parity(cubies: Sequence[Cubie]) -> int:
    """The parity of the permutation: 1 if it is odd."""
    return sum(a.piece > b.piece for a, b in combinations(cubies, 2)) % 2


def facelets_of(corners: Sequence[Cubie], edges: Sequence[Cubie]) -> str:
    letters = list(SOLVED_FACELETS)
    for orbit, cubies in zip(ORBITS, (corners, edges), strict=True):
        for slot, cubie in zip(orbit.slots, cubies, strict=True):
            for sticker, letter in zip(slot, orbit.letters(cubie), strict=True):
                letters[sticker] = letter
    return "".join(letters)


def random_cube(random: Random) -> Cube:
    """A uniformly random legal state."""
    corners, edges = (_random_cubies(orbit, random) for orbit in ORBITS)
    if parity(corners) != parity(edges):
        edges[:2] = edges[1], edges[0]
    return Cube(facelets_of(corners, edges))


def _random_cubies(orbit: Orbit, random: Random) -> list[Cubie]:
    *free, last = random.sample(range(len(orbit.names)), len(orbit.names))
    cubies = [Cubie(piece, random.randrange(orbit.sides)) for piece in free]
    return [*cubies, Cubie(last, -orbit.total_orientation(cubies) % orbit.sides)]


def sticker_homes(cube: Cube) -> list[int]:
    """A legal cube as a permutation: the home of the sticker at each of the 54 positions."""
    homes = list(range(len(SOLVED_FACELETS)))
    for orbit in ORBITS:
        for slot, cubie in zip(orbit.slots, orbit.read(cube.facelets), strict=True):
            assert cubie is not None
            for side, sticker in enumerate(slot):
                homes[sticker] = orbit.slots[cubie.piece][side - cubie.orientation]
    return homes


def relative_to(goal: Cube, cube: Cube) -> Cube:
    """The cube whose solutions are exactly the sequences that take `cube` to `goal`."""
    wanted_on = dict(zip(sticker_homes(goal), SOLVED_FACELETS, strict=True))
    return Cube("".join(wanted_on[home] for home in sticker_homes(cube)), cube.scheme)
