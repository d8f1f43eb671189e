"""The fast solver's turns and CPU time on one thread, beside PyPI's kociemba and the first release.

python -m benchmarks.fast [--count N] [--file STATES] [--time-ms N ...]
"""

import time
from collections.abc import Callable
from functools import partial
from operator import sub

from benchmarks.support.inputs import cube_parser, cubes_for
from benchmarks.support.release import RELEASE, modules_at
from benchmarks.support.searching import budget_cpu_time, by_kociemba, solve_all, summary
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves
from cuberig.solver.parsing.notation import parse_moves

_BATCH = 100


def ours(options: SolverOptions, cube: Cube) -> Moves:
    return solve(SolveRequest(cube, options)).moves


def released() -> Callable[[int, Cube], Moves]:
    """Its search, given the milliseconds of CPU time."""
    names = ("cube", "fast.solve", "fast.tables")
    with modules_at(RELEASE, *(f"cuberig.solver.{name}" for name in names)) as modules:
        model, solving, building = modules
        tables = building.build_tables(lambda *_: None)
        solving.compile_search(tables)
    solving.searching.clock = time.process_time

    def solve(time_ms: int, cube: Cube) -> Moves:
        limits = solving.Limits(time_ms / 1000, threads=1)
        moves = solving.solve_fast(tables, model.Cube(cube.facelets), limits)
        return parse_moves(" ".join(map(str, moves)))

    return solve


def compare(solvers: dict[str, Callable[[Cube], Moves]], cubes: list[Cube]) -> None:
    """The two take turns, so that any other load on the machine falls on both."""
    turns = {name: list[int]() for name in solvers}
    milliseconds = dict.fromkeys(solvers, 0.0)
    for first in range(0, len(cubes), _BATCH):
        for name, solver in solvers.items():
            solutions, each = solve_all(solver, cubes[first : first + _BATCH])
            turns[name] += map(len, solutions)
            milliseconds[name] += each * len(solutions) / len(cubes)
    for name in solvers:
        print(f"{name:<16} turns: {summary(turns[name])}; {milliseconds[name]:.2f} ms a cube")
    peer, own = solvers
    saved, ratio = (
        summary(map(sub, turns[peer], turns[own])),
        milliseconds[own] / milliseconds[peer],
    )
    print(f"{'':<16} turns saved: {saved}; {ratio:.3f} of the time", flush=True)


def main() -> None:
    parser = cube_parser(__doc__, 1000)
    parser.add_argument("--time-ms", type=int, nargs="*", default=[100])
    arguments = parser.parse_args()
    cubes = cubes_for(arguments)
    budget_cpu_time()
    within_20 = partial(ours, SolverOptions(max_moves=20, threads=1))
    compare({"kociemba": by_kociemba, "--max-moves 20": within_20}, cubes)
    peer = released()
    for limit in arguments.time_ms:
        own = partial(ours, SolverOptions(time_ms=limit, threads=1))
        compare({RELEASE: partial(peer, limit), f"--time-ms {limit}": own}, cubes)


if __name__ == "__main__":
    main()
