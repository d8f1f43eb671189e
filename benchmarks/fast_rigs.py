"""How long each rig takes over the fast solver's solutions, beside the peers.

python -m benchmarks.fast_rigs [--count N] [--file STATES | --baselines TSV] [--rig R ...]
    [--time-ms N|default ...] [--threads N] [--referee FILE]

One peer is kociemba's solution, put through our own planner. A file of baselines gives the cubes,
in a column `facelets`, and other projects' times, in columns such as `two_gripper_seconds`.
A referee is a Python file whose `run_flip_rig` replays and times `cubotino`'s actions.
With several threads, the limit is in wall time, which needs an idle machine.
"""

import csv
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from runpy import run_path
from statistics import mean

from benchmarks.support.inputs import cube_parser, cubes_for
from benchmarks.support.searching import budget_cpu_time, by_kociemba, solve_all, summary
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves

Referee = Callable[[str, list[str]], tuple[str, float]]

_MILLISECONDS = {"six-stepper": 500, "five-stepper": 1000}
_SERVO_MILLISECONDS = 2000


def axial_quarters(moves: Moves) -> int:
    """Quarter turns' worth of time, when opposite faces turn together."""
    runs = groupby(moves, lambda move: move.face.axis)
    return sum(max(2 - move.quarters % 2 for move in run) for _, run in runs)


def planned_seconds(planner: Planner, referee: Referee | None, cube: Cube, moves: Moves) -> float:
    plan = planner.plan(cube, moves)
    if not referee or planner.rig.name != "cubotino":
        return plan.seconds
    state, seconds = referee(cube.facelets, [action.name for action in plan.actions])
    if any(len(set(state[first : first + 9])) > 1 for first in range(0, 54, 9)):
        raise SystemExit(f"Wrong plan for {cube.facelets}")
    return seconds


def measure(
    planner: Planner,
    cubes: list[Cube],
    options: SolverOptions,
    peer: list[Moves],
    baseline: list[float],
    referee: Referee | None,
) -> None:
    def planned(solutions: list[Moves]) -> list[float]:
        return list(map(partial(planned_seconds, planner, referee), cubes, solutions))

    def compare(what: str, own: list[float], name: str, theirs: list[float]) -> None:
        ratio = mean(own) / mean(theirs)
        print(f"  {what}: {summary(own)}; {ratio:.3f} of {name} {mean(theirs):.2f}", flush=True)

    solutions, thinking = solve_all(lambda c: solve(SolveRequest(c, options, planner)).moves, cubes)
    seconds = planned(solutions)
    budget = "the default" if options.time_ms is None else f"{options.time_ms} ms"
    total = mean(seconds) + thinking / 1000 / (options.threads or 1)
    print(f"{planner.rig.name} at {budget}, {len(cubes)} cubes: {total:.3f} s with the thinking")
    compare("seconds", seconds, "kociemba's", planned(peer))
    if baseline:
        compare("seconds", seconds, "the baseline's", baseline)
    for what, size in (("turns", len), ("axial quarters", axial_quarters)):
        compare(what, list(map(size, solutions)), "kociemba's", list(map(size, peer)))


def main() -> None:
    parser = cube_parser(__doc__, 100)
    parser.add_argument("--baselines", type=Path)
    parser.add_argument(
        "--rig", nargs="+", default=[n for n in shipped_rigs() if load_rig(n).size == 3]
    )
    parser.add_argument("--time-ms", type=lambda s: None if s == "default" else int(s), nargs="+")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--referee")
    arguments = parser.parse_args()
    lines = arguments.baselines.read_text().splitlines() if arguments.baselines else []
    rows = list(csv.DictReader(lines, delimiter="\t"))[: arguments.count]
    cubes = [Cube(row["facelets"]) for row in rows] or cubes_for(arguments)
    peer, _ = solve_all(by_kociemba, cubes)
    referee = run_path(arguments.referee)["run_flip_rig"] if arguments.referee else None
    if arguments.threads == 1:
        budget_cpu_time()
    for name in arguments.rig:
        column = f"{name.replace('-', '_')}_seconds"
        baseline = [float(row[column]) for row in rows if column in row]
        for limit in arguments.time_ms or [_MILLISECONDS.get(name, _SERVO_MILLISECONDS)]:
            options = SolverOptions(time_ms=limit, threads=arguments.threads)
            measure(Planner(load_rig(name)), cubes, options, peer, baseline, referee)


if __name__ == "__main__":
    main()
