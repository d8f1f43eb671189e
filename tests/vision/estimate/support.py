"""Observations as the detector gives them, made without rendering."""

from dataclasses import replace

import numpy as np

from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.observation import FaceObservation, adjacency_of
from tests.support import rgb_of, views_of

SQUARE_ON = tuple("URFDLB")
EDGES_IN_VIEW = ("FR", "BL", "UR", "DL")
CORNERS_IN_VIEW = ("URF", "DLB")


def observed(cube, pictures=SQUARE_ON, seed=0, covers=None):
    """Each face of each picture, any way up. `covers` has a colour and a weight by facelet."""
    random, rgb, weights = np.random.default_rng(seed), rgb_of(cube), np.ones(cube.shape.count)
    for facelet, (colour, weight) in (covers or {}).items():
        rgb[facelet], weights[facelet] = colour, weight
    observations = []
    for number, picture in enumerate(pictures, 1):
        lit = views_of(rgb, 10 * seed + number, jumble=False, drift=0.04)
        faces, turns = [Face(letter) for letter in picture], random.integers(4)
        cells = list(cube.shape.rotated_face(turns))
        for count, face in enumerate(faces):
            on_net = (adjacency_of(face, other, f"{other}{number}") for other in faces[:count])
            turned = tuple(
                a._replace(side=(a.side + turns) % 4, other_side=(a.other_side + turns) % 4)
                for a in on_net
            )
            own = weights[list(cube.shape.on(face))]
            samples = lit[FACES.index(face)].samples
            observations.append(
                FaceObservation(f"{face}{number}", samples[cells], own[cells], turned)
            )
    return observations


def brightened(observation, gains):
    return replace(observation, samples=(observation.samples * gains).clip(0, 255))


def offers(status, cube):
    """Whether the cube is a candidate, however it is held."""
    holds = {cube.held(orientation).facelets for orientation in ORIENTATIONS}
    return any(candidate.facelets in holds for candidate in status.require_scan().candidates)
