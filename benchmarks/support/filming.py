"""Rendered videos of a cube that is rolled by hand, without a pause, to show all six faces."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.vision.draw.camera import Camera
from cuberig.vision.draw.occluders import Occluder, hand, random_skin
from cuberig.vision.draw.render import Body, Placement, SceneRenderer
from cuberig.vision.frame import Frame

SIZE, RATE = (640, 480), 15
# Quarter rolls about the camera's axes. Each series brings every face to the front.
_ROLLS = ("yxyxy", "xyxyx", "yyxyy", "xyyyx", "yyyxxx")
# Moments of the motion to a frame.
_STEPS = 8


def rolled(
    cubes: Sequence[Cube], body: Body, rng: np.random.Generator, tours: int = 1
) -> Iterator[Frame]:
    """A tour shows every face in four seconds. Each of the `cubes` has an equal share of the time.

    The hand takes a new grip for each roll.
    """
    count = 4 * RATE * tours
    rolls = _ROLLS[rng.integers(len(_ROLLS))] * tours
    path = _path(rolls, count * _STEPS, rng)
    camera = Camera(SIZE, rng.uniform(6, 14), rng.uniform(0.15, 0.24), (0, 0), rng.uniform(0, 0.1))
    renderer, skin = SceneRenderer(rng, body, camera), random_skin(rng)
    # No two makers use the same pigments.
    paints = {c: np.clip(c.rgb + rng.normal(0, 12, 3), 0, 255).tolist() for c in cubes[0].scheme}
    middles = (np.arange(len(rolls)) + 0.5) / len(rolls) * len(path)
    grips = [_grip(path[int(middle)], skin, rng) for middle in middles]
    # From 1/120 to 1/30 of a second.
    shutter = int(rng.integers(1, _STEPS // 2 + 1))
    for n in range(count):
        colours = [paints[colour] for colour in cubes[n * len(cubes) // count].colours]
        opened, closed = path[n * _STEPS], path[n * _STEPS + shutter]
        yield renderer.render(colours, closed, grips[n * len(rolls) // count], opened)


def _path(rolls: str, steps: int, rng: np.random.Generator) -> list[Placement]:
    """Rolls of uneven length that run into each other, in a tilted hand that wanders."""
    ends = np.cumsum([0, *rng.uniform(0.8, 1.2, len(rolls))])
    times = np.linspace(0, ends[-1], steps)
    rotations = Rotation.identity(steps)
    signs = dict(zip("xy", rng.choice([-1, 1], 2), strict=True))
    for n, axis in enumerate(rolls):
        share = np.interp(times, ends[n : n + 2], (0, 1))
        share = gaussian_filter1d(share, steps / len(rolls) / 6, mode="nearest")
        rotations = Rotation.from_euler(axis, signs[axis] * np.pi / 2 * share[:, None]) * rotations
    wander = gaussian_filter1d(rng.normal(size=(steps, 6)), 3 * _STEPS, axis=0)
    wander /= wander.std()
    tilts = Rotation.from_rotvec(rng.uniform(-0.25, 0.25, 3) + 0.08 * wander[:, :3])
    rotations = tilts * rotations * Rotation.create_group("O")[int(rng.integers(24))]
    return [Placement(rotations[n], 0.2 * wander[n, 3:]) for n in range(steps)]


def _grip(
    placement: Placement, skin: tuple[int, int, int], rng: np.random.Generator
) -> list[Occluder]:
    """On any two opposite faces, from any side but the camera's."""
    towards = placement.rotation.apply([face.normal for face in FACES])[:, 2]
    grips = [(a, b) for a in FACES for b in FACES if a.axis != b.axis and towards[b.number] < 0.3]
    return hand(*grips[rng.integers(len(grips))], skin, rng)
