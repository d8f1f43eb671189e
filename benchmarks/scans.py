"""Scan damaged pictures, and count the cubes read right, offered in a choice, refused and wrong.

    python -m benchmarks.scans [--count N] [--size 2 | --photos FOLDER]

By default the cubes are rendered. FOLDER holds one folder of photos for each real cube; what its
undamaged photos are read as is taken for the truth.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.support.damage import DAMAGES, Damage, overexposure
from benchmarks.support.views import (
    Views,
    corners,
    edges,
    grippers,
    hands,
    shafts,
    square_on,
    with_a_repeat,
)
from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import FACES, SHAPES, THREE, TWO, Face, Shape
from cuberig.solver.model.moves import turn
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.draw.render import Body
from cuberig.vision.estimate.state import estimate_state
from cuberig.vision.frame import Frame, resized
from cuberig.vision.observation import FaceObservation, observe
from cuberig.vision.sources.images import image_paths, load_image

VERDICTS = ("right", "choice", "refused", "wrong")


class Trial(NamedTuple):
    """The scan must offer all of `truths`, or with none, be refused."""

    kind: str
    pictures: Sequence[Frame]
    truths: frozenset[str]


def however_held(cube: Cube) -> str:
    return min(cube.held(orientation).facelets for orientation in ORIENTATIONS)


def views_of(pictures: Sequence[Frame]) -> list[FaceObservation]:
    views: list[FaceObservation] = []
    for number, picture in enumerate(pictures):
        with suppress(ScanError):
            views += observe(picture, f"picture {number}")
    return views


def verdict(views: Sequence[FaceObservation], truths: frozenset[str]) -> str:
    if (scan := estimate_state(views).scan) is None:
        return "refused"
    offered = set(map(however_held, scan.candidates))
    if not truths or not truths <= offered:
        return "wrong"
    return "right" if truths == offered else "choice"


def real_trials(folder: Path) -> Iterator[Trial]:
    sets = []
    for each in sorted(path for path in folder.iterdir() if path.is_dir()):
        pictures = [load_image(path)[0] for path in image_paths([each])]
        pictures = [resized(picture, min(max(picture.shape), 640)) for picture in pictures]
        truths = frozenset(
            map(however_held, estimate_state(views_of(pictures)).require_scan().candidates)
        )
        sets.append((pictures, truths))
    random = np.random.default_rng(0)
    for pictures, truths in cycle(sets):
        for damage in _DAMAGES:
            yield Trial(damage.__name__, _damaged(pictures, damage, random), truths)


def rendered_trials(shape: Shape) -> Iterator[Trial]:
    kinds = _KINDS_OF[shape]
    for seed, (kind, views, damage, change) in enumerate(cycle(kinds)):
        random, body = np.random.default_rng(seed), list(Body)[seed // len(kinds) % 3]
        cube = (random_cube if change else some_cube)(Random(seed), shape)
        # No two makers use the same pigments.
        paints = {c: np.clip(c.rgb + random.normal(0, 12, 3), 0, 255).tolist() for c in cube.scheme}
        pictures = views([paints[colour] for colour in cube.colours], random, body)
        if change:
            later = views(
                [paints[c] for c in change(cube, Random(-seed - 1)).colours], random, body
            )
            pictures[len(later) // 2 :] = later[len(later) // 2 :]
        truths = frozenset(() if change else [however_held(cube)])
        yield Trial(kind, _damaged(pictures, damage, random) if damage else pictures, truths)


def _damaged(pictures: list[Frame], damage: Damage, random: np.random.Generator) -> list[Frame]:
    chosen = [random.integers(len(pictures))] if damage is overexposure else range(len(pictures))
    return [damage(p, random) if n in chosen else p for n, p in enumerate(pictures)]


def _turned(cube: Cube, random: Random) -> Cube:
    """By a turn that shows on D or L, which every kind of scan sees in its second half.

    Otherwise the later pictures may all be true of the cube as it was, as can happen on a 2x2.
    """
    while True:
        turned = cube.apply([turn(random.choice(FACES), 1)])
        if not _patterns(turned, (Face.D, Face.L)) <= _patterns(cube, FACES):
            return turned


def _patterns(cube: Cube, faces: Sequence[Face]) -> set[tuple[Colour, ...]]:
    views = (cube.shape.view(f, above) for f in faces for above in FACES if above.axis != f.axis)
    return {tuple(cube.colours[n] for n in view) for view in views}


class _Kind(NamedTuple):
    """`change` alters the cube after half of the pictures."""

    name: str
    views: Views
    damage: Damage | None = None
    change: Callable[[Cube, Random], Cube] | None = None


_DAMAGES = (*DAMAGES, overexposure)
_KINDS = (
    *(_Kind(damage.__name__, square_on, damage) for damage in _DAMAGES),
    *(_Kind(views.__name__, views) for views in (corners, edges, grippers, shafts, hands)),
    _Kind("edges, overexposure", edges, overexposure),
    _Kind("layer turned", square_on, change=_turned),
    _Kind("grippers, layer turned", grippers, change=_turned),
    _Kind("two cubes", square_on, change=lambda cube, random: random_cube(random, cube.shape)),
)
# A 2x2 has no centre to take a shaft, or to give away a repeat.
_KINDS_OF = {
    THREE: _KINDS,
    TWO: (
        *(kind for kind in _KINDS if kind.views is not shafts),
        _Kind("a face twice, one never", with_a_repeat),
    ),
}


def some_cube(random: Random, shape: Shape = THREE) -> Cube:
    """A third are nearly solved, since those leave the pieces the least to go on."""
    if random.randrange(3):
        return random_cube(random, shape)
    turns = [turn(random.choice(FACES), random.randint(1, 3)) for _ in range(random.randrange(4))]
    return Cube.solved(shape).apply(turns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1200)
    parser.add_argument("--size", type=int, choices=SHAPES, default=3)
    parser.add_argument("--photos", type=Path)
    arguments = parser.parse_args()
    trials = (
        real_trials(arguments.photos)
        if arguments.photos
        else rendered_trials(SHAPES[arguments.size])
    )
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for trial in islice(trials, arguments.count):
        tallies[trial.kind][verdict(views_of(trial.pictures), trial.truths)] += 1
    tallies["all"] = sum(tallies.values(), Counter())
    print(f"{'':24}" + "".join(f"{word:>9}" for word in VERDICTS))
    for kind, tally in tallies.items():
        print(f"{kind:24}" + "".join(f"{tally[word]:9}" for word in VERDICTS))
    return int(tallies["all"]["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
