"""The kinds of piece, and the slots that each size of cube has for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product, starmap
from typing import NamedTuple

from cuberig.solver.model.geometry import THREE, TWO, Face, Shape, Sticker, combine


class Cubie(NamedTuple):
    """A piece, numbered by its home slot, and its orientation (twist or flip)."""

    piece: int
    orientation: int


@dataclass(frozen=True)
class Orbit:
    """The corners or the edges. A corner is named clockwise from its U or D face."""

    word: str
    names: tuple[str, ...]
    shape: Shape = THREE

    @property
    def sides(self) -> int:
        return len(self.names[0])

    @cached_property
    def slots(self) -> tuple[tuple[int, ...], ...]:
        """The stickers of each slot, in the order of its name."""
        return tuple(stickers_of(name, self.shape) for name in self.names)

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


def stickers_of(name: str, shape: Shape = THREE) -> tuple[int, ...]:
    """The stickers of the slot between the named faces: "UF" gives U's, then F's."""
    faces = [Face(letter) for letter in name]
    piece = combine(*((1, face.normal) for face in faces))
    return tuple(shape.number[Sticker(piece, face)] for face in faces)


CORNERS = Orbit("corner", ("URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DBL", "DRB"))
EDGES = Orbit("edge", ("UR", "UF", "UL", "UB", "DR", "DF", "DL", "DB", "FR", "FL", "BL", "BR"))
ORBITS = (CORNERS, EDGES)
ORBITS_OF = {THREE: ORBITS, TWO: (replace(CORNERS, shape=TWO),)}


def parity(cubies: Sequence[Cubie]) -> int:
    """The parity of the permutation: 1 if it is odd."""
    return sum(a.piece > b.piece for a, b in combinations(cubies, 2)) % 2
