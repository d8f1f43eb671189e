"""Count the sizes that are found in rendered pictures of a 2x2, and of things that look like one.

    python -m benchmarks.sizes [--count N] [--photos FOLDER]

Every other picture is damaged. Some of the lookalikes are a 3x3, and may be read as one.
FOLDER holds photos of 3x3s at any depth. Each is tried once, with two fingers drawn on it.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from numpy.random import Generator

from benchmarks.faces import photographed
from benchmarks.support.damage import DAMAGES, two_fingers
from benchmarks.support.lookalikes import LOOKALIKES
from benchmarks.support.views import Views, corners, edges, grippers, hands, square_on
from cuberig.common.errors import ScanError
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import THREE, TWO
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.render import Body
from cuberig.vision.frame import Frame

VERDICTS = TWO.name, THREE.name, "refused"


def size_found(picture: Frame) -> str:
    try:
        return find_cube(picture).shape.name
    except ScanError:
        return "refused"


def one_of(views: Views, random: Generator, body: Body) -> Frame:
    cube = random_cube(Random(random.random()), TWO)
    return views([colour.rgb for colour in cube.colours], random, body)[0]


def rendered(draw: Callable[[Generator, Body], Frame], count: int) -> Iterator[Frame]:
    for seed in range(count):
        random = np.random.default_rng(seed)
        picture = draw(random, list(Body)[seed % 3])
        damage = DAMAGES[seed // 2 % len(DAMAGES)]
        yield damage(picture, random) if seed % 2 else picture


def tallied(name: str, pictures: Iterable[Frame]) -> Counter[str]:
    tally = Counter(map(size_found, pictures))
    print(f"{name:20}" + "".join(f"{tally[word]:9}" for word in VERDICTS), flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--photos", type=Path)
    arguments = parser.parse_args()
    count, random = arguments.count, np.random.default_rng(0)
    print(f"{'':20}" + "".join(f"{word:>9}" for word in VERDICTS))
    wrong = sum(
        tallied(f"2x2, {views.__name__}", rendered(partial(one_of, views), count))[THREE.name]
        for views in (square_on, corners, edges, grippers, hands)
    )
    wrong += sum(tallied(draw.__name__, rendered(draw, count))[TWO.name] for draw in LOOKALIKES)
    if arguments.photos:
        held = (two_fingers(photo, random) for photo in photographed(arguments.photos))
        wrong += tallied("photos, held", held)[TWO.name]
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
