"""The 24 orientations of the whole cube, and moves rewritten as turns of its own faces."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from cuberig.solver.model.geometry import CENTRES, FACES, STICKERS, Face
from cuberig.solver.model.moves import Move, Moves, permute, rotation, turn


class Orientation(NamedTuple):
    """Which of the cube's own faces is on top, and which is in front."""

    up: Face
    front: Face

    @property
    def rotations(self) -> Moves:
        """The fewest whole-cube rotations that lead here from `UPRIGHT`."""
        return _ROUTES[self]

    def face_at(self, side: Face) -> Face:
        """The cube's own face that is now on that side."""
        return _faces_after(self.rotations)[side.number]

    def rotated(self, move: Move) -> "Orientation":
        return _reached_by((*self.rotations, move))


@cache
def _faces_after(rotations: Moves) -> tuple[Face, ...]:
    stickers = permute(STICKERS, rotations)
    return tuple(stickers[centre].face for centre in CENTRES)


def _reached_by(rotations: Moves) -> Orientation:
    faces = _faces_after(rotations)
    return Orientation(faces[Face.U.number], faces[Face.F.number])


def _shortest_routes() -> dict[Orientation, Moves]:
    singles = [rotation(face, quarters) for face in FACES[:3] for quarters in (1, 3, 2)]
    routes: dict[Orientation, Moves] = {}
    for route in [(), *((a,) for a in singles), *((a, b) for a in singles for b in singles)]:
        routes.setdefault(_reached_by(route), route)
    return routes


_ROUTES = _shortest_routes()
ORIENTATIONS = tuple(_ROUTES)
UPRIGHT = Orientation(Face.U, Face.F)


def face_turns(moves: Iterable[Move], held: Orientation = UPRIGHT) -> tuple[Moves, Orientation]:
    """Rewrite any moves, made while the cube is `held`, as turns of the cube's own faces.

    Also returns how the cube is held afterwards, since moving a middle layer moves the centres.
    """
    turns: list[Move] = []
    for move in moves:
        near, middle, far = (move.quarters * (depth in move.depths) for depth in range(3))
        if near != middle:
            turns.append(turn(held.face_at(move.face), near - middle))
        if far != middle:
            turns.append(turn(held.face_at(move.face.opposite), middle - far))
        if middle:
            held = held.rotated(rotation(move.face, middle))
    return tuple(turns), held
