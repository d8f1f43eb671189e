"""How long each rig takes over the fast solver's solutions, beside the peers.

python -m benchmarks.fast_rigs [--count N] [--file STATES | --baselines TSV] [--rig R ...]
    [--time-ms N|default ...]

One peer is kociemba's solution, put through our own planner. A file of baselines gives the cubes,
in a column `facelets`, and other projects' times, in columns such as `two_gripper_seconds`.
"""

import csv
from itertools import groupby
from pathlib import Path
from statistics import mean

from benchmarks.support.inputs import cube_parser, cubes_for
from benchmarks.support.searching import budget_cpu_time, by_kociemba, solve_all, summary
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Moves

_MILLISECONDS = {"six-stepper": 500, "five-stepper": 1000}
_SERVO_MILLISECONDS = 2000


def axial_quarters(moves: Moves) -> int:
    """Quarter turns' worth of time, when opposite faces turn together."""
    runs = groupby(moves, lambda move: move.face.axis)
    return sum(max(2 - move.quarters % 2 for move in run) for _, run in runs)


def measure(
    planner: Planner, cubes: list[Cube], limit: int | None, peer: list[Moves], baseline: list[float]
) -> None:
    def planned(solutions: list[Moves]) -> list[float]:
        return [planner.plan(*pair).seconds for pair in zip(cubes, solutions, strict=True)]

    def compare(what: str, own: list[float], name: str, theirs: list[float]) -> None:
        ratio = mean(own) / mean(theirs)
        print(f"  {what}: {summary(own)}; {ratio:.3f} of {name} {mean(theirs):.2f}", flush=True)

    options = SolverOptions(time_ms=limit, threads=1)
    solutions, thinking = solve_all(lambda c: solve(SolveRequest(c, options, planner)).moves, cubes)
    seconds = planned(solutions)
    budget = "the default" if limit is None else f"{limit} ms"
    total = mean(seconds) + thinking / 1000
    print(f"{planner.rig.name} at {budget}, {len(cubes)} cubes: {total:.3f} s with the thinking")
    compare("seconds", seconds, "kociemba's", planned(peer))
    if baseline:
        compare("seconds", seconds, "the baseline's", baseline)
    for what, size in (("turns", len), ("axial quarters", axial_quarters)):
        compare(what, list(map(size, solutions)), "kociemba's", list(map(size, peer)))


def main() -> None:
    parser = cube_parser(__doc__, 100)
    parser.add_argument("--baselines", type=Path)
    parser.add_argument("--rig", nargs="+", default=shipped_rigs())
    parser.add_argument("--time-ms", type=lambda s: None if s == "default" else int(s), nargs="+")
    arguments = parser.parse_args()
    lines = arguments.baselines.read_text().splitlines() if arguments.baselines else []
    rows = list(csv.DictReader(lines, delimiter="\t"))[: arguments.count]
    cubes = [Cube(row["facelets"]) for row in rows] or cubes_for(arguments)
    peer, _ = solve_all(by_kociemba, cubes)
    budget_cpu_time()
    for name in arguments.rig:
        column = f"{name.replace('-', '_')}_seconds"
        baseline = [float(row[column]) for row in rows if column in row]
        for limit in arguments.time_ms or [_MILLISECONDS.get(name, _SERVO_MILLISECONDS)]:
            measure(Planner(load_rig(name)), cubes, limit, peer, baseline)


if __name__ == "__main__":
    main()
