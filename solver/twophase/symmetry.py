"""Cubes as permutation arrays, the 16 symmetries of the U-D axis, and the search variants.

An array holds, at each of the 54 sticker positions, the home position of the sticker there.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from cuberig.solver.costs.axial import TURNS, Array
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import sticker_homes
from cuberig.solver.model.geometry import STICKERS, THREE, Face, Vector
from cuberig.solver.model.moves import Moves, invert, permutation
from cuberig.solver.model.orientation import Orientation
from cuberig.solver.parsing.notation import parse_moves

SOLVED = np.arange(54, dtype=np.uint8)


def _permutation(moves: Moves) -> Array:
    return np.frombuffer(permutation(moves), np.uint8)[:54]


def _mirrored(vector: Vector) -> Vector:
    return (-vector[0], vector[1], vector[2])


# Phase 2 stays in the subgroup G1 = <U, D, R2, L2, F2, B2>. The last entry is for no turn.
IN_PHASE2 = np.array([turn.face.axis == 0 or turn.quarters == 2 for turn in TURNS] + [False])
PHASE2_TURNS: Array = np.flatnonzero(IN_PHASE2)

# `cubes[..., TURN_PERMS[turn]]` applies a turn, and `TURN_PERMS[turn][cubes]` a premove.
TURN_PERMS = np.array([_permutation((turn.inverse,)) for turn in TURNS])
_TURN_NUMBER = {cube.tobytes(): number for number, cube in enumerate(TURN_PERMS)}

_MIRROR = np.array([THREE.transformed(sticker, _mirrored) for sticker in STICKERS], np.uint8)

# Each symmetry as a permutation of the stickers. The first is the identity.
SYMMETRIES = np.array(
    [
        mirror[_permutation(parse_moves("y " * quarters + inversion))]
        for mirror, inversion, quarters in product((SOLVED, _MIRROR), ("", "z2"), range(4))
    ]
)
_SYMMETRY_NUMBER = {symmetry.tobytes(): number for number, symmetry in enumerate(SYMMETRIES)}


def conjugate(symmetry: Array, cubes: Array) -> Array:
    """S * cube * S^-1: the cubes rotated or mirrored, and recoloured to keep their centres."""
    conjugates: Array = symmetry[cubes[..., np.argsort(symmetry)]]
    return conjugates


def _conjugate_turns(symmetry: Array) -> list[int]:
    return [_TURN_NUMBER[cube.tobytes()] for cube in conjugate(symmetry, TURN_PERMS)]


# [symmetry, turn]: the conjugated turn.
MOVE_CONJ = np.array([_conjugate_turns(symmetry) for symmetry in SYMMETRIES], np.uint8)
# [first, second]: the product of two symmetries.
SYM_MULT = np.array(
    [[_SYMMETRY_NUMBER[second[first].tobytes()] for second in SYMMETRIES] for first in SYMMETRIES],
    np.uint8,
)


class SearchVariant(NamedTuple):
    """One of six equivalent searches: three choices of U-D axis, for the cube and its inverse.

    `turns` maps the variant's turn indices to turns of the real cube.
    """

    symmetry: Array
    inverse: bool
    turns: Moves

    @property
    def orientation(self) -> Orientation:
        """The real cube's faces that the variant calls U and F."""
        return Orientation(*(self.turns[3 * face.number].face for face in (Face.U, Face.F)))

    def solution(self, numbers: Array) -> Moves:
        moves = tuple(self.turns[number] for number in numbers)
        return invert(moves) if self.inverse else moves


def _variant(thirds: int, inverse: bool) -> SearchVariant:
    symmetry = _permutation(parse_moves("x y " * thirds))
    turns = tuple(TURNS[number] for number in np.argsort(_conjugate_turns(symmetry)))
    return SearchVariant(symmetry, inverse, turns)


VARIANTS = tuple(_variant(thirds, inverse) for thirds in range(3) for inverse in (False, True))


def variants_of(cube: Cube) -> Array:
    forwards = np.array(sticker_homes(cube))
    both = (forwards, np.argsort(forwards))
    cubes = [conjugate(variant.symmetry, both[variant.inverse]) for variant in VARIANTS]
    return np.array(cubes, np.uint8)
