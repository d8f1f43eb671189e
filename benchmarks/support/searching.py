"""What the benchmarks of the fast solver share."""

import time
from collections.abc import Callable, Iterable
from statistics import mean, stdev

import kociemba

from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.twophase import search


def budget_cpu_time() -> None:
    """Make a search's time limit count CPU time, so that a busy machine gives the same figures."""
    search.clock = time.process_time


def by_kociemba(cube: Cube) -> Moves:
    return parse_moves(kociemba.solve(cube.facelets))


def solve_all(solve: Callable[[Cube], Moves], cubes: list[Cube]) -> tuple[list[Moves], float]:
    """The solutions, each replayed, and the CPU milliseconds that a cube took once warmed up."""
    solve(cubes[0])
    start = time.process_time()
    solutions = [solve(cube) for cube in cubes]
    milliseconds = 1000 * (time.process_time() - start) / len(cubes)
    for cube, moves in zip(cubes, solutions, strict=True):
        if not cube.apply(moves).is_solved:
            raise SystemExit(f"Wrong solution for {cube.facelets}")
    return solutions, milliseconds


def summary(figures: Iterable[float]) -> str:
    """The mean, its standard error, and the largest."""
    values = list(figures)
    error = stdev(values) / len(values) ** 0.5
    return f"mean {mean(values):.4g} ± {error:.2g}, most {max(values):.4g}"
