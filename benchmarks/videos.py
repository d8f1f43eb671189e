"""Scan rendered videos of a cube rolled by hand, and count those read right, refused and wrong.

    python -m benchmarks.videos [--count N] [--size 2]

Each is compressed as MPEG-4 and scanned from its file. A cube is right only as it is at the end.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.scans import however_held, some_cube
from benchmarks.support.filming import RATE, SIZE, rolled
from cuberig.common.progress import Listener
from cuberig.pipeline.scan import ScanRequest
from cuberig.pipeline.scan_files import scan_files
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, SHAPES, THREE, Shape
from cuberig.solver.model.moves import turn
from cuberig.vision.draw.render import Body
from cuberig.vision.estimate.result import ScanStatus
from cuberig.vision.frame import Frame

VERDICTS = "right", "refused", "wrong"
# For each kind: its share of the count, its tours of the faces, and whether it is turned half way.
KINDS = {
    "one roll": (1, 1, False),
    "turned during the roll": (0.3, 1, True),
    "turned between two rolls": (0.3, 2, True),
}


def scanned(frames: Iterable[Frame], path: Path) -> tuple[ScanStatus, float]:
    """With the CPU seconds that the scan took."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, SIZE)
    for frame in frames:
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    started = time.process_time()
    status = scan_files(ScanRequest(sources=[path]), Listener(), None).status
    return status, time.process_time() - started


def filmed(seed: int, tours: int, is_turned: bool, shape: Shape) -> tuple[Sequence[Frame], Cube]:
    random = Random(seed)
    cubes = [some_cube(random, shape)]
    if is_turned:
        cubes.append(cubes[0].apply([turn(random.choice(FACES), random.randint(1, 3))]))
    return list(rolled(cubes, list(Body)[seed % 3], np.random.default_rng(seed), tours)), cubes[-1]


def verdict(status: ScanStatus, truth: Cube) -> str:
    """A choice of cubes counts as a refusal, since a video shows how the faces meet."""
    offered = set(map(however_held, status.scan.candidates if status.scan else ()))
    if offered == {however_held(truth)}:
        return "right"
    return "wrong" if offered and however_held(truth) not in offered else "refused"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--size", type=int, choices=SHAPES, default=THREE.size)
    arguments = parser.parse_args()
    count, shape, wrong = arguments.count, SHAPES[arguments.size], 0
    cv2.setNumThreads(1)
    print(f"{'':26}" + "".join(f"{word:>9}" for word in VERDICTS))
    with TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")
        for kind, (share, tours, is_turned) in KINDS.items():
            videos = (filmed(n, tours, is_turned, shape) for n in range(round(share * count)))
            tally = Counter(verdict(scanned(frames, path)[0], cube) for frames, cube in videos)
            print(f"{kind:26}" + "".join(f"{tally[word]:9}" for word in VERDICTS), flush=True)
            wrong += tally["wrong"]
        half = filmed(0, 1, False, shape)[0][: 2 * RATE]
        short, long = (scanned([*half, *half[::-1]] * times, path)[1] for times in (2, 20))
    print(f"An unfinished video of 10 times the length takes {long / short:.1f} times as long.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
