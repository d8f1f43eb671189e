"""The fast solver's turns and CPU time on one thread, beside PyPI's kociemba.

python -m benchmarks.fast [--count N] [--file STATES] [--time-ms N ...]
"""

from collections.abc import Callable
from functools import partial

from benchmarks.support.inputs import cube_parser, cubes_for
from benchmarks.support.searching import budget_cpu_time, by_kociemba, solve_all, summary
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves


def ours(options: SolverOptions, cube: Cube) -> Moves:
    return solve(SolveRequest(cube, options)).moves


def measure(name: str, solve: Callable[[Cube], Moves], cubes: list[Cube]) -> float:
    solutions, milliseconds = solve_all(solve, cubes)
    turns = summary(map(len, solutions))
    print(f"{name:<16} turns: {turns}; {milliseconds:.2f} ms a cube", flush=True)
    return milliseconds


def main() -> None:
    parser = cube_parser(__doc__, 1000)
    parser.add_argument("--time-ms", type=int, nargs="*", default=[100])
    arguments = parser.parse_args()
    cubes = cubes_for(arguments)
    budget_cpu_time()
    peer = measure("kociemba", by_kociemba, cubes)
    own = measure("--max-moves 20", partial(ours, SolverOptions(max_moves=20, threads=1)), cubes)
    print(f"{'ratio':<16} {own / peer:.3f} in time")
    for limit in arguments.time_ms:
        measure(f"--time-ms {limit}", partial(ours, SolverOptions(time_ms=limit, threads=1)), cubes)


if __name__ == "__main__":
    main()
