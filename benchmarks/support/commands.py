"""What a whole command costs. Needs a POSIX system."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple

from cuberig.solver.model.cube import Cube
from cuberig.solver.parsing.notation import parse_moves

_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float


def usage_of(program: list[str], cube: Cube) -> Usage:
    start = time.perf_counter()
    command = [sys.executable, *program, cube.facelets]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        answer = json.load(process.stdout)
        used = os.wait4(process.pid, 0)[2]
    wall = time.perf_counter() - start
    if not cube.apply(parse_moves(answer["moves"])).is_solved:
        raise SystemExit(f"Wrong solution for {cube.facelets}")
    return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss * _MAXRSS_BYTES / 1e6)
