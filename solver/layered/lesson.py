"""Put a layered solution into words that a person can follow with the cube in hand."""

from collections.abc import Iterator
from typing import NamedTuple

from cuberig.solver.layered.solver import LayeredSolution, StageSolution, Step
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import ORBITS
from cuberig.solver.model.geometry import STICKERS, Face
from cuberig.solver.model.moves import Move, permutation

COORDINATES_KEY = (
    "A sticker is (x, y, z, axis): x runs back to front, y left to right and z bottom to top, "
    "each from 1 to 3, and the sticker faces along the axis. (3, 3, 3) is the upper front right "
    "corner as you hold the cube."
)

# Each layer's name, and the directions of its clockwise and anticlockwise turns.
_LAYER_WORDS = {
    "U": ("top layer", "to the left", "to the right"),
    "E": ("middle layer", "to the right", "to the left"),
    "D": ("bottom layer", "to the right", "to the left"),
    "R": ("right face", "up", "down"),
    "M": ("layer between left and right", "down", "up"),
    "L": ("left face", "down", "up"),
    "F": ("front face", "clockwise", "anticlockwise"),
}


class Instruction(NamedTuple):
    """One step in words. `after` is the cube as it is then held, with its pieces `marked`."""

    pieces: tuple[str, ...]
    hold: str
    purpose: str
    moves: tuple[tuple[Move, str], ...]
    after: Cube
    marked: tuple[int, ...]


def teach(solution: LayeredSolution) -> Iterator[tuple[StageSolution, list[Instruction]]]:
    cube = solution.cube
    for stage in solution.stages:
        instructions = []
        for step in stage.steps:
            instructions.append(_instruction(cube, step))
            cube = cube.apply(step.turns)
        yield stage, instructions


def paper_coordinates(sticker: int) -> str:
    (right, up, front), face = STICKERS[sticker]
    return f"({front + 2}, {right + 2}, {up + 2}, {'zyx'[face.axis]})"


def _in_words(move: Move) -> str:
    layer, clockwise, anticlockwise = _LAYER_WORDS[move.layer]
    return f"{layer} {(clockwise, 'half a turn', anticlockwise)[move.quarters - 1]}"


def _instruction(cube: Cube, step: Step) -> Instruction:
    held = cube.held(step.hold)
    moves = step.setup + step.sequence
    table = permutation(moves)
    pieces, marked = [], []
    for piece in step.pieces:
        colours = [cube.colour_of(Face(letter)) for letter in piece]
        orbit, slot = next(
            (orbit, slot)
            for orbit in ORBITS
            for slot in orbit.slots
            if {held.colours[n] for n in slot} == set(colours)
        )
        lead = next(n for n in slot if held.colours[n] == colours[0])
        names = [colour.name for colour in colours]
        pieces.append(
            f"The {'-'.join(names)} {orbit.word}: its {names[0]} sticker goes from "
            f"{paper_coordinates(lead)} to {paper_coordinates(table[lead])}."
        )
        marked += [table[n] for n in slot]
    words = [f"{_in_words(move)}, to line things up" for move in step.setup]
    words += map(_in_words, step.sequence)
    return Instruction(
        tuple(pieces),
        f"Hold {held.colour_of(Face.U)} on top and {held.colour_of(Face.F)} in front.",
        step.purpose,
        tuple(zip(moves, words, strict=True)),
        held.apply(moves),
        tuple(marked),
    )
