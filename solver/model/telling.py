"""Find out which of several cubes a person holds, by asking about one sticker at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import CENTRES, TWO, Face
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.model.pieces import stickers_of
from cuberig.solver.model.wording import HELD_CORNER, grip

_ROWS = {2: ("top", "bottom"), 3: ("top", "middle", "bottom")}
_COLUMNS = {2: ("left", "right"), 3: ("left", "middle", "right")}
_SIDES = {Face.U: "on top", Face.F: "facing you"}


class TellingSticker(NamedTuple):
    """A sticker of a cube that is held by the `known` stickers: centres, or a 2x2's corner.

    `answers` has each colour that it may be, with the candidates that are then left.
    """

    known: Mapping[int, Colour]
    hold: str
    sticker: int
    answers: Mapping[Colour, Sequence[Cube]]

    @property
    def question(self) -> str:
        shape = next(iter(self.answers.values()))[0].shape
        row, column = divmod(self.sticker % shape.cells, shape.size)
        cell = f"{_ROWS[shape.size][row]} {_COLUMNS[shape.size][column]}"
        face, cell = shape.stickers[self.sticker].face, cell.replace("middle middle", "centre")
        where = "the face that looks at you" if face == Face.F else f"the {face.word} face"
        return f"What colour is the {cell} sticker of {where}?"


def telling_sticker(candidates: Sequence[Cube]) -> TellingSticker | None:
    """The one whose colour leaves the fewest, or None if no sticker tells them apart."""
    first = candidates[0]
    ways = [[cube.held(way).colours for way in ORIENTATIONS] for cube in candidates]
    options = []
    for known, hold, stickers in (_by_centres if first.shape.centres else _by_corners)(first):
        fitting = (
            (way for way in each if all(way[n] == colour for n, colour in known.items()))
            for each in ways
        )
        held = [way for each in fitting for way in islice(each, 1)]
        for sticker in stickers if len(held) == len(candidates) else ():
            answers: dict[Colour, list[Cube]] = {}
            for cube, colours in zip(candidates, held, strict=True):
                answers.setdefault(colours[sticker], []).append(cube)
            if len(answers) > 1:
                options.append(TellingSticker(known, hold, sticker, answers))
    return min(options, key=lambda asked: max(map(len, asked.answers.values())), default=None)


# The stickers to hold a cube by, that in words, and the stickers that may then be asked about.
# Those are on the front face or are centres, so that nobody has to work out which way is up.
_Hold = tuple[dict[int, Colour], str, Sequence[int]]


def _by_centres(cube: Cube) -> Iterator[_Hold]:
    for face in (Face.F, Face.R, Face.L, Face.B, Face.U, Face.D):
        top = cube.colour_of(Face.F if face in (Face.U, Face.D) else Face.U)
        for centres, stickers in (
            ({Face.U: top, Face.F: cube.colour_of(face)}, [*Face.F.stickers, *CENTRES]),
            # Two centres that meet on one candidate may be opposite on another.
            ({Face.U: cube.colour_of(face)}, [CENTRES[3]]),
        ):
            parts = (f"the {colour.name} centre {_SIDES[side]}" for side, colour in centres.items())
            known = {CENTRES[side.number]: colour for side, colour in centres.items()}
            yield known, f"Hold the cube with {' and '.join(parts)}.", stickers


def _by_corners(cube: Cube) -> Iterator[_Hold]:
    for held in map(cube.held, ORIENTATIONS):
        known = {n: held.colours[n] for n in stickers_of(HELD_CORNER, TWO)}
        yield known, f"Hold the cube with {grip(held)}.", TWO.on(Face.F)
