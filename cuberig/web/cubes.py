"""Cubes and pictures as the page draws them, and the tables that say how stickers move."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Annotated

from PIL import Image
from pydantic import Field

from cuberig.solver.model.colours import PALETTE, Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, SHAPES, Shape, dot
from cuberig.solver.model.goals import goal_for
from cuberig.solver.model.moves import LAYERS, Move, has_move, permute
from cuberig.solver.model.telling import telling_sticker
from cuberig.solver.model.wording import grip_by_centres, move_in_words
from cuberig.solver.parsing.state import PATTERNS, read_goal
from cuberig.solver.stack.puzzle import FACE_ORDER
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.sources.images import VIDEO_SUFFIXES
from cuberig.web.calls import Json

_PICTURE_PIXELS = 800

Size = Annotated[int, Field(ge=min(SHAPES), le=max(SHAPES))]


def colours_json(colours: Iterable[Colour | None]) -> list[Json | None]:
    return [colour._asdict() if colour else None for colour in colours]


def cube_json(cube: Cube, is_known: bool = True) -> list[Json | None]:
    """One that is not known still has a size."""
    return colours_json(colour if is_known else None for colour in cube.colours)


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
    if not left:
        return {"asked": len(answers), "cube": None}
    if not (telling := telling_sticker(left)):
        hold = f"With {grip_by_centres(left[0])}, it should look like this."
        return {"asked": len(answers), "cube": cube_json(left[0]), "hold": hold}
    return {
        "asked": len(answers),
        "hold": telling.hold,
        "question": telling.question,
        "sticker": telling.sticker,
        "known": colours_json(map(telling.known.get, range(left[0].shape.count))),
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
    return {
        "palette": colours_json(PALETTE),
        "patterns": list(PATTERNS),
        "faces": {face: face.word for face in FACES},
        "video_suffixes": sorted(VIDEO_SUFFIXES),
        "stack_faces": FACE_ORDER,
        "shapes": {size: _shape_json(shape) for size, shape in SHAPES.items()},
    }


def _shape_json(shape: Shape) -> Json:
    """`pieces` are places, in lengths of a piece from the middle of the cube."""
    pieces = list(dict.fromkeys(sticker.piece for sticker in shape.stickers))
    offsets = sorted({x for x, _, _ in pieces})
    cells = {number: cell for cell, number in shape.net.items()}
    labelled = shape.centres or [shape.on(face)[0] for face in FACES]
    moves = [Move(layer, quarters) for layer in LAYERS for quarters in (1, 2, 3)]
    solved = Cube.solved(shape)
    return {
        "size": shape.size,
        "name": shape.name,
        "has_centres": bool(shape.centres),
        # A pattern of edges or centres does not show on a cube that has none.
        "blank_patterns": [
            name
            for name in PATTERNS
            if PATTERNS[name] and goal_for(solved, read_goal(name)).is_solved
        ],
        "pieces": [[offsets.index(n) - (shape.size - 1) / 2 for n in piece] for piece in pieces],
        "stickers": [
            {
                "piece": pieces.index(piece),
                "face": face,
                "cell": cells[n],
                "labelled": n in labelled,
            }
            for n, (piece, face) in enumerate(shape.stickers)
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
                "sources": permute(range(shape.count), [move]),
                "inverse": str(move.inverse),
                "words": move_in_words(move) if move.layer in FACES else None,
            }
            for move in moves
            if has_move(shape, move)
        },
    }
