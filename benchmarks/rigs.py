"""Random cubes on every shipped rig, over the simulated wire.

The moves are the fast solver's first answer, which is the same on every machine.

python -m benchmarks.rigs [--count N] [--file STATES] [--camera] [--rig NAME ...]
"""

from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from random import Random
from statistics import mean

from benchmarks.support.inputs import cube_parser, cubes_for, sized_for
from cuberig.common.errors import RigError
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.controllers.ports import SIMULATED
from cuberig.solver.model.cube import Cube
from cuberig.solver.twophase.search import prepare


def seconds_to_solve(name: str, camera: bool, cube: Cube) -> float | None:
    """None after a jam, collision, drop, misread or unsolved cube."""
    rig = load_rig(name)
    seed = Random(cube.facelets).getrandbits(32)
    bench = SimBench(rig, cube=cube, cameras=int(camera and rig.has_camera), seed=seed)
    options = SolverOptions(time_ms=0, threads=1)
    request = RunRequest(rig, SIMULATED, cube, options=options, dry_run=True)
    if camera:
        request = replace(request, cube=None, cameras=(SIMULATED,))
    try:
        result = run(request, JobListener(), bench)
    except RigError as error:
        print(f"{name} {cube.facelets}: {error.message}")
        return None
    return (
        result.seconds if result.solved and result.cube == cube and len(result.plans) == 1 else None
    )


def main() -> None:
    parser = cube_parser(__doc__, 200)
    parser.add_argument("--camera", action="store_true", help="scan and check by rendered pictures")
    parser.add_argument("--rig", nargs="+", default=shipped_rigs())
    arguments = parser.parse_args()
    cubes = cubes_for(arguments)
    failures = 0
    prepare(None, JobListener())
    with Pool() as pool:
        for name in arguments.rig:
            times = pool.map(
                partial(seconds_to_solve, name, arguments.camera), sized_for(load_rig(name), cubes)
            )
            solved = [seconds for seconds in times if seconds is not None]
            failures += len(cubes) - len(solved)
            seconds = mean(solved or [0])
            print(
                f"{name:<22} {len(solved)} of {len(cubes)} solved, mean {seconds:.1f} s", flush=True
            )
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
