"""The layered solver's turns and time, beside magiccube's beginner's method.

python -m benchmarks.layered [--count N] [--file STATES]
"""

import time
from collections.abc import Callable
from statistics import mean

import magiccube
from magiccube.solver.basic.basic_solver import BasicSolver

from benchmarks.support.inputs import cube_parser, cubes_for
from cuberig.solver.layered.solver import solve_layered
from cuberig.solver.model.colours import letters_of
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves, simplify
from cuberig.solver.model.orientation import face_turns
from cuberig.solver.parsing.notation import parse_moves


def ours(cube: Cube) -> Moves:
    return solve_layered(cube).moves


def peer(cube: Cube) -> Moves:
    letters = letters_of(cube.colours)
    state = "".join(letters[9 * "URFDLB".index(face) :][:9] for face in "ULFRBD")
    return parse_moves(" ".join(map(str, BasicSolver(magiccube.Cube(3, state)).solve())))


def measure(name: str, solve: Callable[[Cube], Moves], cubes: list[Cube]) -> tuple[float, float]:
    start = time.process_time()
    solutions = [solve(cube) for cube in cubes]
    milliseconds = 1000 * (time.process_time() - start) / len(cubes)
    if not all(cube.apply(moves).is_solved for cube, moves in zip(cubes, solutions, strict=True)):
        raise SystemExit(f"{name} gave a wrong solution")
    turns = [len(simplify(face_turns(moves)[0])) for moves in solutions]
    print(
        f"{name:<10} mean {mean(turns):.1f} turns, most {max(turns)}, {milliseconds:.1f} ms a cube"
    )
    return mean(turns), milliseconds


def main() -> None:
    cubes = cubes_for(cube_parser(__doc__, 1000).parse_args())
    turns, milliseconds = measure("cuberig", ours, cubes)
    peer_turns, peer_milliseconds = measure("magiccube", peer, cubes)
    ratios = f"{turns / peer_turns:.2f} in turns, {milliseconds / peer_milliseconds:.2f} in time"
    print(f"ratio      {ratios}")


if __name__ == "__main__":
    main()
