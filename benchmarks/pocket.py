"""The 2x2: its table beside the 3x3's, and a rig's quickest plans beside the fewest turns.

python -m benchmarks.pocket [--count N] [--rig R] [--referee FILE]

A referee is a Python file whose `apply` and `is_solved` model the cube. Each solution is then
checked with it, and by its own search from both ends for a shorter one. Needs a POSIX system.
"""

import argparse
import time
from collections.abc import Callable
from random import Random
from runpy import run_path
from statistics import mean
from typing import Any

from benchmarks.support.commands import usage_of
from benchmarks.support.searching import solve_all, summary
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.solve import SolveRequest, solve
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.controllers.ports import SIMULATED
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import TWO
from cuberig.solver.model.moves import Moves, format_moves
from cuberig.solver.pocket.distances import build_table
from cuberig.solver.twophase.tables import build_tables

_TURNS = [face + amount for face in "URF" for amount in ("", "2", "'")]
_NEAR_SOLVED = 7


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def require_shortest(referee: dict[str, Any], cubes: list[Cube], solutions: list[Moves]) -> None:
    def within(turns: int, start: str) -> dict[str, int]:
        found, frontier = {start: 0}, {start}
        for depth in range(1, turns + 1):
            frontier = {referee["apply"](state, turn) for state in frontier for turn in _TURNS}
            frontier = {state for state in frontier if state not in found}
            found |= dict.fromkeys(frontier, depth)
        return found

    near = within(_NEAR_SOLVED, Cube.solved(TWO).facelets)
    for cube, moves in zip(cubes, solutions, strict=True):
        around = within(len(moves) - _NEAR_SOLVED, cube.facelets)
        distance = min(turns + near[state] for state, turns in around.items() if state in near)
        end = referee["apply"](cube.facelets, format_moves(moves))
        if distance != len(moves) or not referee["is_solved"](end):
            raise SystemExit(f"No shortest solution for {cube.facelets}")
    print(f"The referee finds all {len(cubes)} solved, and in their exact distance")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="a fifth of them go on the rig")
    parser.add_argument("--rig", default="cubotino-pocket")
    parser.add_argument("--referee")
    arguments = parser.parse_args()
    cubes = [random_cube(Random(seed), TWO) for seed in range(arguments.count)]
    # First, since a child's peak memory counts what this process held when it was started.
    plan = ["-m", "cuberig", "plan", "--json", "--rig", arguments.rig]
    print(f"plan: at most {max(usage_of(plan, cube).megabytes for cube in cubes[:5]):.0f} MB")
    own, peer = cpu_seconds(build_table), cpu_seconds(lambda: build_tables(JobListener()))
    print(f"table: {own:.2f} s of CPU, {own / peer:.3f} of the 3x3's {peer:.1f} s")

    shortest, milliseconds = solve_all(lambda cube: solve(SolveRequest(cube)).moves, cubes)
    print(f"turns: {summary(map(len, shortest))}; {milliseconds:.2f} ms a cube")
    if arguments.referee:
        require_shortest(run_path(arguments.referee), cubes, shortest)

    planner, cubes = Planner(load_rig(arguments.rig)), cubes[: len(cubes) // 5]
    requests = (RunRequest(planner.rig, SIMULATED, cube, dry_run=True) for cube in cubes)
    results = [run(request, JobListener()) for request in requests]
    quickest = [result.plans[0].seconds for result in results]
    fewest = [planner.plan(*pair).seconds for pair in zip(cubes, shortest, strict=False)]
    thinking = 1000 * mean(result.timing["think"] for result in results)
    print(f"{sum(result.solved for result in results)} of {len(cubes)} solved on the simulator")
    print(f"seconds: {summary(quickest)}, after {thinking:.0f} ms of thinking")
    print(f"{mean(quickest) / mean(fewest):.3f} of the fewest turns' {mean(fewest):.2f}")


if __name__ == "__main__":
    main()
