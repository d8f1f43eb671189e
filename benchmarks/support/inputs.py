"""The cubes that a benchmark runs on."""

import argparse
from pathlib import Path
from random import Random

from cuberig.robot.mechanisms.base import Rig
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.stack.puzzle import Puzzle


def cube_parser(description: str | None, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--file", type=Path, help="one state on each line, instead of seeded ones")
    return parser


def cubes_for(arguments: argparse.Namespace) -> list[Cube]:
    if arguments.file:
        return [Cube(state) for state in arguments.file.read_text().split()[: arguments.count]]
    return [random_cube(Random(seed)) for seed in range(arguments.count)]


def sized_for(rig: Rig, cubes: list[Cube]) -> list[Cube]:
    """A rig for the 2x2 gets their corners."""
    return cubes if rig.shape.centres else [cube.corners for cube in cubes]


def balanced_puzzle(size: int, random: Random) -> Puzzle:
    """Six faces of each colour, dealt at random. A large one seldom has a solution."""
    faces = random.sample([str(n) for n in range(1, size + 1)] * 6, 6 * size)
    return Puzzle(tuple(tuple(faces[n : n + 6]) for n in range(0, len(faces), 6)))
