"""The time to find one stack, or prove that there is none, beside OR-Tools CP-SAT on one worker.

python -m benchmarks.stack [--sizes 30 40] [--seeds N] [--file PUZZLES.jsonl] [--seconds LIMIT]

Each line of a file has `name` and `cubes`. "search" and "CP-SAT" are timed in this process, the
latter without building its model. "command" is a whole warm `cuberig stack`, from its start-up on.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from ortools.sat.python import cp_model

from benchmarks.support.inputs import balanced_puzzle
from cuberig.solver.stack.deadline import Deadline, TimeUpError
from cuberig.solver.stack.placement import planted_puzzle
from cuberig.solver.stack.puzzle import Puzzle
from cuberig.solver.stack.solve import find_stack

# A command is not warm if Python may not keep its bytecode.
_WARM = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

# The seconds taken, and whether there is a stack. None if the time ran out.
Timing = tuple[float, bool | None]


def search(puzzle: Puzzle, limit: float) -> Timing:
    start = time.perf_counter()
    try:
        solvable = bool(find_stack(puzzle, deadline=Deadline(round(1000 * limit))))
    except TimeUpError:
        solvable = None
    return time.perf_counter() - start, solvable


def command(puzzle: Puzzle, limit: float) -> Timing:
    words = ["stack", "--file", "-", "--json", "--time-ms", str(round(1000 * limit))]
    table = "\n".join(",".join(cube) for cube in puzzle.cubes).encode()
    start = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, "-m", "cuberig", *words], input=table, capture_output=True, env=_WARM
    )
    return time.perf_counter() - start, json.loads(ran.stdout)["solvable"]


def peer(puzzle: Puzzle, limit: float) -> Timing:
    """CP-SAT gets the same insight: two sets of opposite pairs, each with every colour twice."""
    model = cp_model.CpModel()
    pairs = [[Counter(cube[n : n + 2]) for n in (0, 2, 4)] for cube in puzzle.cubes]
    sets = [[[model.new_bool_var("") for _ in cube] for cube in pairs] for _ in range(2)]
    for one, other in zip(*sets, strict=True):
        model.add_exactly_one(one)
        model.add_exactly_one(other)
        for both in zip(one, other, strict=True):
            model.add_at_most_one(both)
    # The two sets can be exchanged, so the first cube's are put in order.
    first, second = (sum(n * taken for n, taken in enumerate(chosen[0])) for chosen in sets)
    model.add(first < second)
    for chosen in sets:
        edges = [e for row in zip(pairs, chosen, strict=True) for e in zip(*row, strict=True)]
        for colour in puzzle.colours:
            model.add(sum(pair[colour] * taken for pair, taken in edges if colour in pair) == 2)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = limit
    start = time.perf_counter()
    status = solver.solve(model)
    solvable = None if status == cp_model.UNKNOWN else status != cp_model.INFEASIBLE
    return time.perf_counter() - start, solvable


def puzzles_for(arguments: argparse.Namespace) -> Iterator[tuple[str, Puzzle]]:
    if arguments.file:
        for case in map(json.loads, arguments.file.read_text("utf-8").splitlines()):
            if len(case["cubes"]) in arguments.sizes:
                yield case["name"], Puzzle(tuple(map(tuple, case["cubes"])))
        return
    for size in arguments.sizes:
        for seed in range(arguments.seeds):
            yield f"planted-{size}-{seed}", planted_puzzle(size, Random(seed))
            yield f"balanced-{size}-{seed}", balanced_puzzle(size, Random(seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 40])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--file", type=Path, help="puzzles, instead of seeded ones")
    parser.add_argument("--seconds", type=float, default=120, help="the limit for each search")
    arguments = parser.parse_args()
    for warm_up in (search, command):
        warm_up(balanced_puzzle(80, Random(0)), 5)

    print(f"{'puzzle':<16}{'solvable':>9}{'search':>10}{'command':>10}{'CP-SAT':>10}")
    totals = [0.0, 0.0, 0.0]
    for name, puzzle in puzzles_for(arguments):
        timings = [solve(puzzle, arguments.seconds) for solve in (search, command, peer)]
        answers = {solvable for _, solvable in timings} - {None}
        if len(answers) > 1:
            raise SystemExit(f"The solvers disagree about {name}")
        cells = [f"{'>' * (solvable is None)}{seconds:.2f} s" for seconds, solvable in timings]
        answer = str(answers.pop()).lower() if answers else "unknown"
        print(f"{name:<16}{answer:>9}" + "".join(f"{cell:>10}" for cell in cells), flush=True)
        totals = [total + seconds for total, (seconds, _) in zip(totals, timings, strict=True)]
    print(f"{'total':<25}" + "".join(f"{total:>8.2f} s" for total in totals))
    print(f"{'ratio to CP-SAT':<25}" + "".join(f"{total / totals[2]:>10.2f}" for total in totals))


if __name__ == "__main__":
    main()
