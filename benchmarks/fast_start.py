"""What the first `cuberig solve` costs, and later ones, beside a program that calls kociemba.

python -m benchmarks.fast_start [--count N] [--file STATES]

The tables and the compiled code go to a temporary folder. Needs a POSIX system, and an idle one.
"""

import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.support.commands import usage_of
from benchmarks.support.inputs import cube_parser, cubes_for
from cuberig.common.files import CACHE_VARIABLE
from cuberig.solver.model.cube import Cube

_OURS = ["-m", "cuberig", "solve", "--json"]
_PEER = [
    "-c",
    "import kociemba, json, sys; print(json.dumps({'moves': kociemba.solve(sys.argv[1])}))",
]


def measure(name: str, program: list[str], cubes: list[Cube]) -> None:
    wall, cpu, memory = map(median, zip(*(usage_of(program, cube) for cube in cubes), strict=True))
    print(f"{name:<9} {wall:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB of memory", flush=True)


def main() -> None:
    cubes = cubes_for(cube_parser(__doc__, 9).parse_args())
    with TemporaryDirectory() as folder:
        os.environ[CACHE_VARIABLE] = os.environ["NUMBA_CACHE_DIR"] = folder
        measure("first", _OURS, cubes[:1])
        size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
        print(f"{'on disk':<9} {size / 1e6:.0f} MB")
        measure("later", _OURS, cubes)
    measure("kociemba", _PEER, cubes)


if __name__ == "__main__":
    main()
