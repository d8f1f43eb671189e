"""Draw cubes in the terminal. Each sticker is lettered, so colour is never the only clue."""

from collections.abc import Collection, Mapping, Sequence
from math import isqrt

from rich.cells import cell_len
from rich.text import Text

from cuberig.common.words import counted
from cuberig.solver.model.colours import RGB, Colour
from cuberig.solver.model.geometry import shape_of
from cuberig.solver.model.moves import Moves, format_moves
from cuberig.solver.stack.puzzle import FACE_WORDS, Puzzle, Stack, paints


def hex_of(rgb: RGB) -> str:
    return "#{:02x}{:02x}{:02x}".format(*rgb)


def ink_on(rgb: RGB) -> str:
    """Black or white, whichever can be read on this colour."""
    red, green, blue = rgb
    return "#000000" if 3 * red + 6 * green + blue > 1000 else "#ffffff"


def style_of(rgb: RGB) -> str:
    return f"{ink_on(rgb)} on {hex_of(rgb)}"


def solution_lines(moves: Moves) -> str:
    turns = counted(len(moves), "turn")
    return f"{turns}: {format_moves(moves)}" if moves else "No turns are needed."


def draw_net(colours: Sequence[Colour], marked: Collection[int] = ()) -> Text:
    """The unfolded cube: U on top, L F R B across, D below. Marked stickers get brackets."""
    return _draw(shape_of(colours).net, shape_of(colours).size, colours, marked)


def draw_face(colours: Sequence[Colour], marked: Collection[int] = ()) -> Text:
    size = isqrt(len(colours))
    return _draw({divmod(cell, size): cell for cell in range(size**2)}, size, colours, marked)


def _draw(
    cells: Mapping[tuple[int, int], int],
    size: int,
    colours: Sequence[Colour],
    marked: Collection[int],
) -> Text:
    rows = [Text() for _ in range(max(cells)[0] + 1)]
    for (row, column), sticker in cells.items():
        rows[row].pad_right(2 + 3 * column + column // size - len(rows[row]))
        letter, style = colours[sticker].letter, style_of(colours[sticker].rgb)
        if sticker in marked:
            rows[row].append(f"[{letter}]", f"bold {style}")
        else:
            rows[row].append(f" {letter} ", style)
    return Text("\n").join(rows)


# The sides in the order that they come when you walk round the stack.
_ROUND = (0, 3, 1, 2)
_WIDEST = 20


def draw_stack(puzzle: Puzzle, stack: Stack) -> Text:
    rows = [(puzzle.name_of(n), [sides[at] for at in _ROUND]) for n, sides in enumerate(stack)]
    return draw_table([FACE_WORDS[at] for at in _ROUND], rows, puzzle.colours)


def draw_cubes(puzzle: Puzzle, numbers: Sequence[int] = ()) -> Text:
    """All six faces of these cubes as they were entered; by default, of every cube."""
    rows = [(puzzle.name_of(n), puzzle.cubes[n]) for n in numbers or range(len(puzzle.cubes))]
    return draw_table(FACE_WORDS, rows, puzzle.colours)


def draw_table(
    headings: Sequence[str], rows: Sequence[tuple[str, Sequence[str]]], colours: Sequence[str]
) -> Text:
    paint = paints(colours)
    width = 2 + min(_WIDEST, max(map(cell_len, (*headings, *colours))))
    margin = 2 + min(_WIDEST, max(cell_len(name) for name, _ in rows))

    def line(name: str, cells: Sequence[Text]) -> Text:
        return Text(" ").join([_cell(f"  {name}", margin), *cells])

    def face(colour: str) -> Text:
        return _cell(f" {colour}", width, style_of(paint[colour]))

    top = line("", [_cell(f" {heading}", width) for heading in headings])
    return Text("\n").join([top, *(line(name, [*map(face, faces)]) for name, faces in rows)])


def _cell(words: str, width: int, style: str = "") -> Text:
    text = Text("".join(letter if letter.isprintable() else "?" for letter in words), style)
    text.truncate(width, overflow="crop", pad=True)
    return text
