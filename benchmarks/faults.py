"""Seeded runs over a faulty line. Each must end solved, or with a true account of its stop.

In some, pause or stop is pressed too, or the board itself goes wrong. After a stop, the cube as
it would be once squared must be among those that its record offers.

python -m benchmarks.faults [--count N] [--rig NAME ...]
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import count
from math import inf
from multiprocessing import Pool
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import HaltedError, RigError
from cuberig.common.files import STATE_VARIABLE
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import stored_runs
from cuberig.pipeline.run import RunResult, run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.controllers.firmware.twin import SimBoard
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.planner import MotionPlan
from cuberig.robot.sim.mechanism import Motion, SimMechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import Move
from cuberig.solver.model.orientation import ORIENTATIONS

DEFECTS = ("stalls", "over-counts")
# Far more lines than any run needs, so more than this is a hang.
_MOST_LINES = 50_000


class Trial(NamedTuple):
    ending: str
    is_askew: bool
    lies: list[str]


class Outcome(NamedTuple):
    result: RunResult | RigError
    mechanism: SimMechanism
    motions: list[Motion]


class Operator(JobListener):
    """Guards against a hang, pauses after so many lines, and stops so many polls into turning."""

    def __init__(self, pause_after: float = inf, stop_after: float = inf) -> None:
        polls, self._phase = count(), Phase.PLANNING
        super().__init__(
            CancelToken(lambda: self._phase is Phase.TURNING and next(polls) >= stop_after)
        )
        self.lines = 0
        self._pause_after = pause_after

    def entered(self, phase: Phase) -> None:
        self._phase = phase

    def should_pause(self) -> bool:
        return self.lines >= self._pause_after

    def paused(self, at_rest: bool) -> None:
        self._pause_after = inf

    def traffic(self, direction: str, line: str) -> None:
        self.lines += 1
        if self.lines > _MOST_LINES:
            raise SystemExit("a run hung")


def observed(
    rig: Rig, port: str, cube: Cube, operator: Operator, plan: MotionPlan | None = None
) -> Outcome:
    """Run a job, and note every motion that reaches the joints."""
    bench = SimBench(rig, port, cube)
    request = RunRequest(rig, port, cube, options=SolverOptions("layered"), plan=plan)
    result: RunResult | RigError
    with patch.object(bench.mechanism, "drive", wraps=bench.mechanism.drive) as probe:
        try:
            result = run(request, operator, bench)
        except RigError as error:
            result = error
    return Outcome(result, bench.mechanism, [call.args[0] for call in probe.call_args_list])


@contextmanager
def own_state_folder() -> Iterator[None]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, {STATE_VARIABLE: folder}):
        yield


@contextmanager
def defective(defect: str | None, segment: int) -> Iterator[None]:
    """Have the board go wrong as it finishes the segment of this number."""
    finish, segments = SimBoard._finish_segment, count()

    def finish_badly(board: SimBoard) -> None:
        is_due = next(segments) == segment
        if is_due and defect == "stalls":
            board._outputs.ends_at = 1e9
            return
        finish(board)
        board._done += 3 * (is_due and defect == "over-counts")

    with patch.object(SimBoard, "_finish_segment", finish_badly):
        yield


@cache
def faultless(name: str, cube_number: int) -> tuple[Rig, Cube, RunResult, list[Motion]]:
    rig, random = load_rig(name), Random(cube_number)
    cube = Cube.solved(rig.shape).apply(
        Move(random.choice("URFDLB"), random.randint(1, 3)) for _ in range(2 + cube_number)
    )
    with own_state_folder():
        result, _, motions = observed(rig, "sim://", cube, Operator())
    assert isinstance(result, RunResult)
    return rig, cube, result, motions


def trial(name: str, seed: int) -> Trial:
    random = Random(f"{name} {seed}")
    rig, cube, clean, planned = faultless(name, random.randrange(5))
    faults = {kind: 10 ** random.uniform(-4.5, -2) for kind in ("lose", "corrupt", "repeat")}
    faults |= {kind: random.uniform(0, 0.1) for kind in ("echo", "delay")}
    faults = {kind: chance for kind, chance in faults.items() if random.random() < 0.7}
    faults |= {
        k: random.uniform(0, clean.seconds + 6)
        for k in ("reset", "unplug")
        if random.random() < 0.25
    }
    port = f"sim://?seed={seed}" + "".join(f"&{kind}={value:.6f}" for kind, value in faults.items())
    if spared := rig.controller.undetected_faults:
        port += f"&spare={','.join(spared)}"
    # A run polls about ten times a second, and a few times for each line.
    polls = 10 * clean.seconds + 8 * len(clean.plans[0].actions)
    operator = Operator(
        random.choice([inf, random.randrange(10, 100)]),
        random.choice([inf, inf, random.uniform(0, polls)]),
    )
    defect = random.choice([*DEFECTS, *[None] * 18])
    with own_state_folder(), defective(defect, random.randrange(len(planned))):
        outcome = observed(rig, port, cube, operator, clean.plans[0])
        lies = [
            *motion_lies(outcome, planned),
            *account_lies(outcome, rig, cube, clean, planned),
        ]
    ending = "solved" if isinstance(outcome.result, RunResult) else outcome.result.code
    is_askew = not outcome.mechanism.is_square
    return Trial(ending, is_askew, [f"seed {seed}, {rig.name} {port}: {lie}" for lie in lies])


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
    outcome: Outcome, rig: Rig, cube: Cube, clean: RunResult, planned: list[Motion]
) -> Iterator[str]:
    error, real = outcome.result, outcome.mechanism.cube
    if not (runs := stored_runs()):
        if real != cube and not real.is_solved:
            yield "it stopped part way and left no record"
        return
    if not isinstance(error, HaltedError):
        yield "it left a record but gave no account"
        return
    opening = [action for action in (rig.homing(), rig.gripping()) if action]
    actions = [*opening, *clean.plans[0].actions]
    least, most = (
        sum(len(action.segments or action.moves) for action in actions[: len(opening) + count])
        for count in (error.done, error.started)
    )
    if not least <= len(outcome.motions) <= most:
        yield f"{len(outcome.motions)} segments were made, but it said: {error.message}"
    # The simulator's cube is always as it would be with each layer squared to the nearest.
    if not set(map(real.held, ORIENTATIONS)) & set(runs[-1].record.cubes):
        yield "the cube is in none of the record's states"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="runs for each rig")
    parser.add_argument("--rig", nargs="+", default=shipped_rigs())
    arguments, trials = parser.parse_args(), []
    with Pool() as pool:
        for name in arguments.rig:
            own = pool.map(partial(trial, name), range(arguments.count))
            endings = Counter(trial.ending for trial in own).most_common()
            print(f"{name:<22}", ", ".join(f"{n} {ending}" for ending, n in endings), flush=True)
            trials += own
    print(f"{sum(trial.is_askew for trial in trials)} ended in the middle of a turn or a spin")
    lies = [lie for trial in trials for lie in trial.lies]
    print(*lies, f"{len(lies)} untrue accounts or wrong motions", sep="\n")
    raise SystemExit(bool(lies))


if __name__ == "__main__":
    main()
