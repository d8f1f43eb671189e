"""Cubes and pictures as the page draws them, and the tables that say how stickers move."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from io import BytesIO

from PIL import Image

from cuberig.solver.model.colours import PALETTE, Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, NET, STICKERS, dot
from cuberig.solver.model.moves import LAYERS, Move, permute
from cuberig.solver.model.telling import telling_sticker
from cuberig.solver.model.wording import move_in_words
from cuberig.solver.parsing.state import PATTERNS
from cuberig.solver.stack.puzzle import FACE_ORDER
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.sources.images import VIDEO_SUFFIXES
from cuberig.web.calls import Json

_PICTURE_PIXELS = 800


def colours_json(colours: Iterable[Colour | None]) -> list[Json | None]:
    return [colour._asdict() if colour else None for colour in colours]


def cube_json(cube: Cube | None) -> list[Json | None]:
    return colours_json(cube.colours if cube else [None] * len(STICKERS))


def narrowed(candidates: Sequence[Cube], answers: Sequence[str]) -> Sequence[Cube]:
    """Those that are left once each telling sticker in turn has been said to have this colour."""
    for answer in answers:
        telling = telling_sticker(candidates) if candidates else None
        by_name = {c.name: cubes for c, cubes in telling.answers.items()} if telling else {}
        candidates = by_name.get(answer, ())
    return candidates


def which_json(candidates: Sequence[Cube], answers: Sequence[str]) -> Json:
    """The next question that tells the candidates apart, or the one cube that is left, if any."""
    left = narrowed(candidates, answers)
    if not left or not (telling := telling_sticker(left)):
        return {"asked": len(answers), "cube": cube_json(left[0]) if left else None}
    return {
        "asked": len(answers),
        "hold": telling.hold,
        "question": telling.question,
        "sticker": telling.sticker,
        "centres": colours_json(map(telling.known.get, range(left[0].shape.count))),
        "colours": colours_json(telling.answers),
    }


def jpeg_text(picture: Frame) -> str:
    file = BytesIO()
    Image.fromarray(resized(picture, _PICTURE_PIXELS)).save(file, "JPEG", quality=80)
    return b64encode(file.getvalue()).decode()


def outlines_json(picture: Frame, outlines: Iterable[Floats]) -> list[object]:
    """Corners go as shares of the width and height, so the page may draw at any size."""
    return [(corners / picture.shape[1::-1]).round(4).tolist() for corners in outlines]


def model_json() -> Json:
    """All that the page knows about cubes."""
    pieces = list(dict.fromkeys(sticker.piece for sticker in STICKERS))
    cells = {number: cell for cell, number in NET.items()}
    moves = [Move(layer, quarters) for layer in LAYERS for quarters in (1, 2, 3)]
    return {
        "palette": colours_json(PALETTE),
        "patterns": list(PATTERNS),
        "faces": {face: face.word for face in FACES},
        "video_suffixes": sorted(VIDEO_SUFFIXES),
        "stack_faces": FACE_ORDER,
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
                "words": move_in_words(move) if move.layer in FACES else None,
            }
            for move in moves
        },
    }
