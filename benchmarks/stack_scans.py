"""How often a stack's cubes are read right, asked about, refused or misread, in damaged pictures.

python -m benchmarks.stack_scans faces [--count N]
python -m benchmarks.stack_scans rows [--count N] [--photo FILE=BRGWGBWR ...]

A photo's letters are those of its upper side, then of its lower, from left to right.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from benchmarks.support.damage import DAMAGES, Damage
from cuberig.common.errors import AmbiguityError, ScanError
from cuberig.solver.model.colours import NAMED, RGB
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.stack.placement import planted_puzzle
from cuberig.vision.draw.camera import HEIGHT
from cuberig.vision.draw.render import FaceColours, render_cubes, render_stack_face
from cuberig.vision.frame import Frame, resized
from cuberig.vision.sources.images import load_image
from cuberig.vision.stack.row import read_row
from cuberig.vision.stack.scanner import StackScanner

OUTCOMES = ("right", "asked", "refused", "wrong")
_USUAL = ("red", "green", "blue", "white", "yellow", "orange")

# A picture, and the colours of each side in view.
Labelled = tuple[Frame, list[list[str]]]


def render_row(cubes: Sequence[FaceColours], rng: np.random.Generator, rotation: Rotation) -> Frame:
    return render_cubes(cubes, rotation, rng.uniform(0.6, 0.75) * HEIGHT / (2 * len(cubes)), rng)


def none(picture: Frame, _: Generator) -> Frame:
    return picture


def makers_paints(count: int, random: Generator) -> dict[str, RGB]:
    """Some of the usual colours, each a little different from the one that the reader knows."""
    names = random.choice(_USUAL, count, replace=False).tolist()
    shades = ((np.array(NAMED[n].rgb) + random.uniform(-12, 12, 3)).astype(int) for n in names)
    return {name: (r, g, b) for name, (r, g, b) in zip(names, shades, strict=True)}


def same_but_for_names(read: Sequence[str | None], truth: Sequence[str]) -> bool:
    """The puzzle is the same if red is called orange throughout."""
    return len(set(zip(read, truth, strict=True))) == len(set(read)) == len(set(truth))


def scan_outcome(seed: int, damage: Damage) -> str:
    """A whole puzzle of four to six cubes. Every question is answered truly."""
    random, size = np.random.default_rng(seed), 4 + seed % 3
    puzzle, paints = planted_puzzle(size, Random(seed)), makers_paints(size, random)
    renamed = dict(zip(puzzle.colours, paints, strict=True))
    truth = [renamed[colour] for cube in puzzle.cubes for colour in cube]
    scanner, unread = StackScanner(size), []
    for face, colour in enumerate(truth):
        cube = {side: paints[str(random.choice(list(paints)))] for side in FACES}
        picture = render_stack_face(cube | {Face.F: paints[colour]}, random)
        try:
            scanner.add_photo(damage(picture, random), "picture", face)
        except ScanError:
            unread.append(face)
            scanner.override_colour(face, colour)
    reading = scanner.reading
    if reading.refusal:
        return "refused"
    sure = [face for face in range(len(truth)) if face not in (*unread, *reading.doubtful)]
    if not same_but_for_names([reading.colours[n] for n in sure], [truth[n] for n in sure]):
        return "wrong"
    return "right" if len(sure) == len(truth) else "asked"


def rendered_row(random: Generator) -> Labelled:
    """Four to six cubes, seen from above and in front. Half of the rows repeat a colour."""
    paints = makers_paints(int(random.integers(4, 7)), random)
    names = list(paints)
    sides = [random.permutation(names).tolist() for _ in range(2)]
    if random.uniform() < 0.5:
        one, other = random.choice(len(names), 2, replace=False)
        side = sides[random.integers(2)]
        side[one] = side[other]
    cubes = [
        {face: paints[random.choice(names)] for face in FACES}
        | {Face.U: paints[top], Face.F: paints[front]}
        for top, front in zip(*sides, strict=True)
    ]
    view = Rotation.from_euler("yxz", random.uniform((-20, 30, -8), (20, 55, 8)), degrees=True)
    return render_row(cubes, random, view), sides


def row_outcome(labelled: Labelled, damage: Damage, random: Generator) -> str:
    """A question about the number of cubes is answered truly."""
    picture, sides, outcome = damage(labelled[0], random), labelled[1], "right"
    try:
        try:
            row = read_row(picture)
        except AmbiguityError:
            row, outcome = read_row(picture, cubes=len(sides[0])), "asked"
    except ScanError:
        return "refused"
    read = [colour for side in row.sides for colour in side]
    # A rotated picture may show the row from its other end, and its sides in the other order.
    for truth in (sides, sides[::-1]):
        for step in (1, -1):
            flat = [colour for side in truth for colour in side[::step]]
            if len(read) == len(flat) and same_but_for_names(read, flat):
                return outcome
    return "wrong"


def labelled_photos(arguments: Sequence[str]) -> Iterator[Labelled]:
    for argument in arguments:
        path, _, letters = argument.rpartition("=")
        half = len(letters) // 2
        yield resized(load_image(Path(path))[0], 1000), [[*letters[:half]], [*letters[half:]]]


def tabulate(count: int, outcome: Callable[[int, Damage], str]) -> None:
    print(f"{'damage':<10}" + "".join(f"{word:>9}" for word in OUTCOMES))
    start, total = time.process_time(), Counter[str]()
    for damage in (none, *DAMAGES):
        tally = Counter(outcome(seed, damage) for seed in range(count))
        total += tally
        print(f"{damage.__name__:<10}" + "".join(f"{tally[word]:>9}" for word in OUTCOMES))
    print(f"{'all':<10}" + "".join(f"{total[word]:>9}" for word in OUTCOMES))
    print(f"{time.process_time() - start:.0f} s of processor time, with rendering")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["faces", "rows"])
    parser.add_argument("--count", type=int, default=20, help="for each kind of damage")
    parser.add_argument("--photo", action="append", default=[], metavar="FILE=LETTERS")
    arguments = parser.parse_args()
    photos = list(labelled_photos(arguments.photo))

    def row(seed: int, damage: Damage) -> str:
        random = np.random.default_rng(seed)
        labelled = photos[seed % len(photos)] if photos else rendered_row(random)
        return row_outcome(labelled, damage, random)

    tabulate(arguments.count, scan_outcome if arguments.what == "faces" else row)


if __name__ == "__main__":
    main()
