"""Scan damaged pictures, and count the cubes read right, refused and read wrong.

    python -m benchmarks.scans [--count N] [--photos FOLDER]

By default the cubes are rendered. FOLDER holds one folder of photos for each real cube; what its
undamaged photos are read as is taken for the truth.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.support.damage import DAMAGES
from cuberig.common.errors import ScanError
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import turn
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body, render_corner, render_face
from cuberig.vision.estimate.state import estimate_state
from cuberig.vision.frame import Frame, resized
from cuberig.vision.observation import FaceObservation, observe
from cuberig.vision.sources.images import image_paths, load_image

VERDICTS = ("right", "refused", "wrong")


class Trial(NamedTuple):
    """The scan is right if it offers all of `truths`, or with none, if it is refused."""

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
    return "right" if truths and truths <= offered else "wrong"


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
        for damage in DAMAGES:
            yield Trial(damage.__name__, [damage(p, random) for p in pictures], truths)


def rendered_trials() -> Iterator[Trial]:
    for seed in count():
        random = np.random.default_rng(seed)
        kind = seed % (len(DAMAGES) + 3)
        cube = _some_cube(Random(seed))
        # No two makers use the same pigments.
        paints = {c: np.clip(c.rgb + random.normal(0, 12, 3), 0, 255).tolist() for c in cube.scheme}
        body, states, truths = list(Body)[seed % 3], [cube] * 6, frozenset({however_held(cube)})
        if kind == len(DAMAGES):
            halves = cube, cube.apply(parse_moves("x2 y'"))
            painted = ([paints[colour] for colour in half.colours[:27]] for half in halves)
            yield Trial("two corners", [render_corner(p, random, body) for p in painted], truths)
            continue
        if kind > len(DAMAGES):
            cube = random_cube(Random(seed))
            turned = kind == len(DAMAGES) + 1
            other = (
                cube.apply([turn(FACES[seed % 6], 1)]) if turned else random_cube(Random(-seed - 1))
            )
            states, truths = [cube] * 3 + [other] * 3, frozenset()
        pictures = [
            render_face([paints[state.colours[n]] for n in face.stickers], random, body, tilt=180)
            for state, face in zip(states, FACES, strict=True)
        ]
        if kind > len(DAMAGES):
            yield Trial("layer turned" if turned else "two cubes", pictures, truths)
        else:
            damage = DAMAGES[kind]
            yield Trial(damage.__name__, [damage(p, random) for p in pictures], truths)


def _some_cube(random: Random) -> Cube:
    """A third are nearly solved, since those leave the pieces the least to go on."""
    if random.randrange(3):
        return random_cube(random)
    turns = [turn(random.choice(FACES), random.randint(1, 3)) for _ in range(random.randrange(4))]
    return Cube().apply(turns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1040)
    parser.add_argument("--photos", type=Path)
    arguments = parser.parse_args()
    trials = real_trials(arguments.photos) if arguments.photos else rendered_trials()
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for trial in islice(trials, arguments.count):
        tallies[trial.kind][verdict(views_of(trial.pictures), trial.truths)] += 1
    tallies["all"] = sum(tallies.values(), Counter())
    print(f"{'':14}" + "".join(f"{word:>9}" for word in VERDICTS))
    for kind, tally in tallies.items():
        print(f"{kind:14}" + "".join(f"{tally[word]:9}" for word in VERDICTS))
    return int(tallies["all"]["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
