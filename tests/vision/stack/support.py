"""Stack-puzzle cubes, and frames of them, for the tests."""

from random import Random

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.stack_scans import render_row
from cuberig.solver.model.colours import NAMED
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.stack.placement import planted_puzzle
from cuberig.vision.draw.render import render_stack_face

PUZZLE = planted_puzzle(4, Random(1))


def face_photo(colour, seed):
    return render_stack_face(dict.fromkeys(FACES, NAMED[colour].rgb), np.random.default_rng(seed))


def samples_of(colours, seed=0, lamp=(1, 1, 1)):
    """As a camera sees them, with its exposure and white balance drifting."""
    random = np.random.default_rng(seed)
    seen = (
        np.multiply(NAMED[colour].rgb, lamp)
        * random.uniform(0.6, 1)
        * random.uniform(0.95, 1.05, 3)
        for colour in colours
    )
    return [tuple(map(int, sample.clip(0, 255))) for sample in seen]


def row_photo(tops, fronts, seed, angles=(0, 40, 0)):
    """The ends, which a straight view hides, have the fronts' colours."""
    cubes = [
        dict.fromkeys(FACES, NAMED[front].rgb) | {Face.U: NAMED[top].rgb}
        for top, front in zip(tops, fronts, strict=True)
    ]
    return render_row(cubes, np.random.default_rng(seed), Rotation.from_euler("yxz", angles, True))
