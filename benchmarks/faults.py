"""Seeded runs over a faulty line. Each must end solved, or with a true account of its stop.

In half of them, pause is pressed too.

python -m benchmarks.faults [--count N]
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from math import inf
from multiprocessing import Pool
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from cuberig.common.errors import HaltedError, RigError
from cuberig.common.files import STATE_VARIABLE
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.record import load_record, record_path
from cuberig.pipeline.run import RunRequest, RunResult, run
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.sim.mechanism import Motion, SimMechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Move
from cuberig.solver.model.orientation import ORIENTATIONS

RIGS = [rig for rig in map(load_rig, shipped_rigs()) if rig.joints]
# Far more lines than any run needs, so more than this is a hang.
_MOST_LINES = 50_000


class Trial(NamedTuple):
    ending: str
    lies: list[str]


class Outcome(NamedTuple):
    result: RunResult | RigError
    mechanism: SimMechanism
    motions: list[Motion]


class Operator(JobListener):
    """Guards against a hang, and presses pause once, after so many lines."""

    def __init__(self, pause_after: float) -> None:
        super().__init__()
        self.lines = 0
        self._pause_after = pause_after

    def should_pause(self) -> bool:
        return self.lines >= self._pause_after

    def paused(self, at_rest: bool) -> None:
        self._pause_after = inf

    def traffic(self, direction: str, line: str) -> None:
        self.lines += 1
        if self.lines > _MOST_LINES:
            raise SystemExit("a run hung")


def observed(rig: Rig, port: str, cube: Cube, pause_after: float = inf) -> Outcome:
    """Run a job, and note every motion that reaches the joints."""
    bench = SimBench(rig, port, cube)
    request = RunRequest(rig, port, cube, options=SolverOptions("layered"))
    result: RunResult | RigError
    with patch.object(bench.mechanism, "drive", wraps=bench.mechanism.drive) as probe:
        try:
            result = run(request, Operator(pause_after), bench)
        except RigError as error:
            result = error
    return Outcome(result, bench.mechanism, [call.args[0] for call in probe.call_args_list])


@contextmanager
def own_state_folder() -> Iterator[None]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, {STATE_VARIABLE: folder}):
        yield


@cache
def faultless(rig_number: int, cube_number: int) -> tuple[Cube, RunResult, list[Motion]]:
    random = Random(cube_number)
    cube = Cube().apply(
        Move(random.choice("URFDLB"), random.randint(1, 3)) for _ in range(2 + cube_number)
    )
    with own_state_folder():
        result, _, motions = observed(RIGS[rig_number], "sim://", cube)
    assert isinstance(result, RunResult)
    return cube, result, motions


def trial(seed: int) -> Trial:
    random, rig = Random(seed), RIGS[seed % len(RIGS)]
    cube, clean, planned = faultless(seed % len(RIGS), random.randrange(5))
    faults = {kind: 10 ** random.uniform(-4.5, -2) for kind in ("lose", "corrupt", "repeat")}
    faults |= {kind: random.uniform(0, 0.1) for kind in ("echo", "delay")}
    faults = {kind: chance for kind, chance in faults.items() if random.random() < 0.7}
    faults |= {
        k: random.uniform(0, clean.seconds + 6)
        for k in ("reset", "unplug")
        if random.random() < 0.25
    }
    port = f"sim://?seed={seed}" + "".join(f"&{kind}={value:.6f}" for kind, value in faults.items())
    with own_state_folder():
        record = record_path(rig.name, simulated=True)
        outcome = observed(rig, port, cube, random.choice([inf, random.randrange(10, 100)]))
        lies = [
            *motion_lies(outcome, planned),
            *account_lies(outcome, rig, cube, clean, planned, record),
        ]
    ending = "solved" if isinstance(outcome.result, RunResult) else outcome.result.code
    return Trial(ending, [f"{rig.name} {port}: {lie}" for lie in lies])


def motion_lies(outcome: Outcome, planned: list[Motion]) -> Iterator[str]:
    made = outcome.motions
    # Only the last segment may have been cut short.
    if len(made) > len(planned) or made[:-1] != planned[: max(len(made) - 1, 0)]:
        yield "a motion was repeated, skipped or not planned"
    if outcome.mechanism.fault:
        yield outcome.mechanism.fault
    if isinstance(outcome.result, RunResult) and (
        made != planned or not outcome.mechanism.is_solved
    ):
        yield "it reported success without having finished"


def account_lies(
    outcome: Outcome, rig: Rig, cube: Cube, clean: RunResult, planned: list[Motion], record: Path
) -> Iterator[str]:
    error, real = outcome.result, outcome.mechanism.cube
    if not record.exists():
        if real != cube and not real.is_solved:
            yield "it stopped part way and left no record"
        return
    if not isinstance(error, HaltedError):
        yield "it left a record but gave no account"
        return
    opening = [action for action in (rig.homing(), rig.gripping()) if action]
    actions = [*opening, *clean.plans[0].actions]
    least, most = (
        sum(len(action.segments) for action in actions[: len(opening) + count])
        for count in (error.done, error.started)
    )
    if not least <= len(outcome.motions) <= most:
        yield f"{len(outcome.motions)} segments were made, but it said: {error.message}"
    # A cube that was caught in mid-action lies between two of the record's states.
    whole = {sum(len(a.segments) for a in actions[:count]) for count in range(len(actions) + 1)}
    at_rest = len(outcome.motions) in whole and outcome.motions == planned[: len(outcome.motions)]
    if at_rest and not set(map(real.held, ORIENTATIONS)) & set(load_record(record).cubes):
        yield "the cube is in none of the record's states"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    with Pool() as pool:
        trials = pool.map(trial, range(parser.parse_args().count))
    for ending, count in Counter(trial.ending for trial in trials).most_common():
        print(f"{ending:<16} {count}")
    lies = [lie for trial in trials for lie in trial.lies]
    print(*lies, f"{len(lies)} untrue accounts or wrong motions", sep="\n")
    raise SystemExit(bool(lies))


if __name__ == "__main__":
    main()
