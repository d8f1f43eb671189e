"""Cubes as the page holds them: 54 colours, and tables that say where each is and how it moves."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from cuberig.solver.model.colours import PALETTE, Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, NET, STICKERS, dot
from cuberig.solver.model.moves import LAYERS, Move, permute
from cuberig.solver.model.validation import validate
from cuberig.web.calls import Arguments, Json

Stickers = Annotated[list[Colour], Field(min_length=54, max_length=54)]


class WithCube(Arguments):
    stickers: Stickers

    @property
    def cube(self) -> Cube:
        return validate(self.stickers)


def colours_json(colours: Iterable[Colour | None]) -> list[Json | None]:
    return [colour._asdict() if colour else None for colour in colours]


def model_json() -> Json:
    """All that the page knows about cubes."""
    pieces = list(dict.fromkeys(sticker.piece for sticker in STICKERS))
    cells = {number: cell for cell, number in NET.items()}
    moves = [Move(layer, quarters) for layer in LAYERS for quarters in (1, 2, 3)]
    return {
        "solved": colours_json(Cube().colours),
        "palette": colours_json(PALETTE),
        "faces": {face: face.word for face in FACES},
        "pieces": pieces,
        "stickers": [
            {"piece": pieces.index(piece), "face": face, "cell": cells[number]}
            for number, (piece, face) in enumerate(STICKERS)
        ],
        "moves": {
            str(move): {
                "axis": move.face.normal,
                "degrees": (90, 180, -90)[move.quarters - 1],
                "pieces": [
                    number
                    for number, piece in enumerate(pieces)
                    if 1 - dot(piece, move.face.normal) in move.depths
                ],
                "sources": permute(range(54), [move]),
                "inverse": str(move.inverse),
            }
            for move in moves
        },
    }
