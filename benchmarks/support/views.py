"""Sets of rendered pictures that show a whole cube, as people and robots take them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from cuberig.solver.model.colours import RGB
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.draw import occluders
from cuberig.vision.draw.camera import Camera
from cuberig.vision.draw.occluders import Occluder, face_axes
from cuberig.vision.draw.render import Body, SceneRenderer, render_face
from cuberig.vision.frame import Frame

# From a cube's colours in URFDLB order, whatever its size.
Views = Callable[[Sequence[RGB], Generator, Body], list[Frame]]

# Two cameras on opposite edges, before and after a quarter turn of the whole cube.
_EDGES = ("FR", "BL", "UR", "DL")
_CORNERS = ("URF", "DLB")
_PLASTICS = (occluders.PRINTED_BLUE, occluders.PRINTED_BLACK, occluders.STEEL, (225, 225, 220))


def square_on(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    cells = len(colours) // 6
    faces = (colours[cells * n : cells * (n + 1)] for n in range(6))
    return [render_face(face, random, body, tilt=180) for face in faces]


def with_a_repeat(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    """Six pictures of five faces."""
    pictures, (missing, repeated) = square_on(colours, random, body), random.permutation(6)[:2]
    pictures[missing] = square_on(colours, random, body)[repeated]
    return pictures


def corners(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    """Two opposite corners."""
    return [_picture(colours, faces, (), random, body) for faces in _CORNERS]


def edges(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    """Four edges, so that two faces are seen twice."""
    return [_picture(colours, faces, (), random, body) for faces in _EDGES]


def grippers(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    """Four edges. Each face has two fingers on it, of a plastic that may pass for a sticker."""
    plastic = _PLASTICS[random.integers(len(_PLASTICS))]

    def held(faces: str) -> Iterator[Occluder]:
        ends = [face for face in FACES if face.axis not in {Face(f).axis for f in faces}]
        for end, over in zip(2 * ends, sorted(2 * faces), strict=True):
            yield from occluders.gripper(end, Face(over), random.uniform(0, 0.15), plastic)

    return [_picture(colours, faces, list(held(faces)), random, body) for faces in _EDGES]


def shafts(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    """Two corners. A coupling hides half or all of each centre, and its rod crosses the face."""
    radius, plastic = random.uniform(0.18, 0.4), _PLASTICS[random.integers(len(_PLASTICS))]
    rods = [part for face in FACES for part in occluders.shaft(face, radius, plastic)]
    return [_picture(colours, faces, rods, random, body) for faces in _CORNERS]


def hands(colours: Sequence[RGB], random: Generator, body: Body) -> list[Frame]:
    """Each face, with a thumb or two fingers on it that reach as far as its centre."""
    skin, pictures = occluders.random_skin(random), []
    for face in FACES:
        palm = [other for other in FACES if other.axis != face.axis][random.integers(4)]
        hand = occluders.hand((face, face.opposite)[random.integers(2)], palm, skin, random)
        pictures.append(_picture(colours, face.value, hand, random, body))
    return pictures


def _picture(
    colours: Sequence[RGB], faces: str, covers: Sequence[Occluder], random: Generator, body: Body
) -> Frame:
    """From roughly between these faces, any way up, through a lens that may be wide."""
    first = Face(faces[0])
    towards = np.sum([Face(face).normal for face in faces], axis=0)
    facing = Rotation.align_vectors(
        [(0, 0, 1), (1, 0, 0)], [towards, face_axes(first)[0]], (1e6, 1)
    )
    askew = Rotation.from_euler("yxz", random.uniform(-1, 1, 3) * (8, 8, 180), degrees=True)
    camera = Camera(
        distance=random.uniform(5, 10),
        scale=random.uniform(0.19, 0.24),
        distortion=random.uniform(0, 0.2),
    )
    return SceneRenderer(random, body, camera).render(colours, askew * facing[0], covers)
