"""What a user waits for on each rig, beside a warm `cuberig solve`. Needs an idle POSIX system.

python -m benchmarks.waiting [--count N] [--file STATES] [--rig R ...] [--time-ms N]

"Plan" is the CPU time of a second `cuberig plan`. Each run is a new process, with a simulated rig
and camera. The rig moves in real time until it has scanned the cube, since that is when the
solver loads. "Wait" is from the last picture to the first command of the solve, less the search.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

from benchmarks.support.commands import usage_of
from benchmarks.support.inputs import cube_parser, cubes_for, sized_for
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.controllers.ports import SIMULATED
from cuberig.robot.motion import Action
from cuberig.solver.model.cube import Cube


class Observer(JobListener):
    def __init__(self) -> None:
        super().__init__()
        self._phase = Phase.PLANNING
        self.last_picture = self.first_motion = 0.0

    def entered(self, phase: Phase) -> None:
        self._phase = phase

    def acknowledged(self, action: Action, *_: object) -> None:
        if not self.first_motion:
            time.sleep(action.seconds)

    def progress(self, task: str, done: int, total: int) -> None:
        if task == "Scanning":
            self.last_picture = time.perf_counter()

    def traffic(self, direction: str, line: str) -> None:
        if self._phase is Phase.TURNING and direction == ">":
            self.first_motion = self.first_motion or time.perf_counter()


def timed_run(name: str, cube: Cube, time_ms: int) -> dict[str, float]:
    rig, observer = load_rig(name), Observer()
    bench = SimBench(rig, cube=cube, cameras=1, seed=0)
    options = SolverOptions(time_ms=time_ms, threads=1)
    result = run(RunRequest(rig, SIMULATED, options=options, dry_run=True), observer, bench)
    if not (result.solved and result.cube == cube and len(result.plans) == 1):
        raise SystemExit(f"{name} did not solve {cube.facelets}")
    wait = observer.first_motion - observer.last_picture - time_ms / 1000
    return {"wait": wait, **result.timing}


def main() -> None:
    parser = cube_parser(__doc__, 3)
    parser.add_argument("--rig", nargs="+", default=shipped_rigs())
    parser.add_argument("--time-ms", type=int, default=30)
    arguments = parser.parse_args()
    limits = ["--time-ms", str(arguments.time_ms), "--threads", "1"]
    solve = ["-m", "cuberig", "solve", "--json", *limits]
    for name in arguments.rig:
        plan = ["-m", "cuberig", "plan", "--json", "--rig", name, *limits]
        cubes = sized_for(load_rig(name), cubes_for(arguments))
        usage_of(plan, cubes[0])
        # The two take turns, so that any other load on the machine falls on both.
        pairs = [(usage_of(solve, cube), usage_of(plan, cube)) for cube in cubes]
        ratio = median(planned.cpu_seconds / solved.cpu_seconds for solved, planned in pairs)
        warm = median(solved.wall_seconds for solved, _ in pairs)
        line = f"{name:<22} solve {warm:.2f} s; plan {ratio:.2f} of its CPU"
        if load_rig(name).has_camera:
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                runs = [pool.submit(timed_run, name, c, arguments.time_ms).result() for c in cubes]
            parts = {part: median(each[part] for each in runs) for part in runs[0]}
            wait = parts.pop("wait")
            line += f"; wait {1000 * wait:.0f} ms, {wait / warm:.2f} of its time; "
            line += ", ".join(f"{part} {seconds:.1f}" for part, seconds in parts.items())
        print(line, flush=True)


if __name__ == "__main__":
    main()
