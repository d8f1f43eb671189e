"""Cubes, pictures and rigs for the tests."""

from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image

from cuberig.common.errors import CuberigError
from cuberig.pipeline.bench import Chore, Prompt
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.session import connect
from cuberig.pipeline.solve import SolveRequest, SolverOptions, plan_solution
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text, shipped_rigs
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import FACES, THREE, shape_of
from cuberig.solver.model.moves import LAYERS, Move
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.draw.render import Body, render_face
from cuberig.vision.observation import FaceObservation

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

cubes = st.integers(0, 2**32).map(lambda seed: random_cube(Random(seed)))
any_moves = st.lists(st.builds(Move, st.sampled_from(list(LAYERS)), st.integers(1, 3)), max_size=20)
turns = st.lists(st.builds(Move, st.sampled_from("URFDLB"), st.integers(1, 3)), max_size=12)


def scrambled(moves):
    return Cube().apply(parse_moves(moves))


def seeded_cube(seed, shape=THREE):
    return random_cube(Random(seed), shape)


def letters(cube):
    return "".join(colour.letter for colour in cube.colours)


def face_pictures(colours, seed=0, body=Body.BLACK):
    """Upright pictures of the six faces, in URFDLB order."""
    random = np.random.default_rng(seed)
    return [
        render_face([colours[n].rgb for n in shape_of(colours).on(face)], random, body)
        for face in FACES
    ]


def rgb_of(cube):
    return np.array([colour.rgb for colour in cube.colours], float)


def views_of(rgb, seed=0, jumble=True, drift=0.08):
    """Samples as the face finder gives them, with each face in its own light."""
    random = np.random.default_rng(seed)
    gains = random.uniform(0.6, 1, (6, 1, 1)) * random.uniform(1 - drift, 1 + drift, (6, 1, 3))
    faces = rgb.reshape(6, -1, 3)
    faces = (faces * gains + random.normal(0, 3, faces.shape)).clip(0, 255)
    if jumble:
        turned = shape_of(faces.reshape(-1, 3)).rotated_face
        faces = [faces[n][list(turned(random.integers(4)))] for n in random.permutation(6)]
    return [FaceObservation(f"photo {n}", face) for n, face in enumerate(faces, 1)]


def jumbled(pictures, seed=0):
    random = np.random.default_rng(seed)
    return [np.rot90(pictures[n], random.integers(4)).copy() for n in random.permutation(6)]


def save_pictures(pictures, folder):
    folder.mkdir(exist_ok=True)
    for number, picture in enumerate(pictures, 1):
        Image.fromarray(picture).save(folder / f"{number}.jpg", quality=90)
    return folder


def rigs_where(wanted):
    return [name for name in shipped_rigs() if wanted(load_rig(name))]


def edited_rig_text(name, *replacements):
    text = rig_text(name)
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def edited_rig(name, *replacements):
    return parse_rig(edited_rig_text(name, *replacements), "edited.toml")


def source_files():
    folders = ("common", "cuberig", "robot", "solver", "vision")
    return sorted({path.resolve() for folder in folders for path in (ROOT / folder).rglob("*.py")})


def run_on(bench, cube=None, listener=None, **fields):
    """With no `cube`, only the bench's cameras can tell what it holds."""
    return run(RunRequest(bench.rig, bench.port, cube, **fields), listener or JobListener(), bench)


@contextmanager
def loaded(bench, listener=None):
    with connect(Planner(bench.rig), bench, listener or JobListener()) as session:
        session.load(Prompt(Chore.LOAD, "Load it."))
        yield session


@contextmanager
def refused(code, match=None):
    """Expect an error with this code. `match` is for a name or a value that it must quote."""
    with pytest.raises(CuberigError, match=match) as caught:
        yield caught
    assert caught.value.code == code


def plan_for(cube, planner, options=None, start=None):
    return plan_solution(SolveRequest(cube, options or SolverOptions(), planner, start))
