"""Put a layered solution into words that a person can follow with the cube in hand."""

from collections.abc import Iterator
from typing import NamedTuple

from cuberig.solver.layered.solver import LayeredSolution, StageSolution, Step
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import THREE, Face, Shape, Sticker
from cuberig.solver.model.moves import Move, permutation
from cuberig.solver.model.pieces import ORBITS_OF
from cuberig.solver.model.wording import grip, move_in_words, place_in_words


class Instruction(NamedTuple):
    """One step in words. The cube is held as `before`, and ends as `after`.

    Its pieces are then at the `marked` stickers. `pieces` has their journeys in the paper's
    coordinates, and `journeys` in plain words. `turns_over` is from the step before.
    """

    pieces: tuple[str, ...]
    journeys: tuple[str, ...]
    before: Cube
    turns_over: bool
    purpose: str
    moves: tuple[tuple[Move, str], ...]
    after: Cube
    marked: tuple[int, ...]

    @property
    def hold(self) -> str:
        over = "Turn the cube over. " if self.turns_over else ""
        return f"{over}Hold {grip(self.before)}."


def teach(solution: LayeredSolution) -> Iterator[tuple[StageSolution, list[Instruction]]]:
    cube, top = solution.cube, Face.U
    solved = cube.apply(solution.moves)
    for stage in solution.stages:
        instructions = []
        for step in stage.steps:
            instructions.append(_instruction(cube, step, solved, step.hold.up == top.opposite))
            cube, top = cube.apply(step.turns), step.hold.up
        yield stage, instructions


def coordinates_key(size: int) -> str:
    return (
        "A sticker is (x, y, z, axis): x runs back to front, y left to right and z bottom to top, "
        f"each from 1 to {size}, and the sticker faces along the axis. {(size,) * 3} is the upper "
        "front right corner as you hold the cube."
    )


def paper_coordinates(sticker: int, shape: Shape = THREE) -> str:
    piece, face = shape.stickers[sticker]
    right, up, front = (1 + (offset + 1) * (shape.size - 1) // 2 for offset in piece)
    return f"({front}, {right}, {up}, {'zyx'[face.axis]})"


def _instruction(cube: Cube, step: Step, solved: Cube, turns_over: bool) -> Instruction:
    held, shape = cube.held(step.hold), cube.shape
    moves = step.setup + step.sequence
    table = permutation(moves, shape)
    pieces, journeys, marked = [], [], []
    for piece in step.pieces:
        colours = [solved.colour_of(Face(letter)) for letter in piece]
        orbit, slot = next(
            (orbit, slot)
            for orbit in ORBITS_OF[shape]
            for slot in orbit.slots
            if {held.colours[n] for n in slot} == set(colours)
        )
        lead = next(n for n in slot if held.colours[n] == colours[0])
        names = [colour.name for colour in colours]
        pieces.append(
            f"The {'-'.join(names)} {orbit.word}: its {names[0]} sticker goes from "
            f"{paper_coordinates(lead, shape)} to {paper_coordinates(table[lead], shape)}."
        )
        journey = _journey(shape.stickers[lead], shape.stickers[table[lead]])
        journeys.append(f"The {'-'.join(names)} {orbit.word} {journey}.")
        marked += [table[n] for n in slot]
    words = [f"{move_in_words(move)}, to line things up" for move in step.setup]
    words += map(move_in_words, step.sequence)
    return Instruction(
        tuple(pieces),
        tuple(journeys),
        held,
        turns_over,
        step.purpose,
        tuple(zip(moves, words, strict=True)),
        held.apply(moves),
        tuple(marked),
    )


def _journey(start: Sticker, end: Sticker) -> str:
    before, after = place_in_words(start), place_in_words(end)
    if before != after:
        return f"goes from the {before} to the {after}"
    return f"{'stays' if start == end else 'turns where it is,'} at the {before}"
