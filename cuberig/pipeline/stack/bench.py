"""The stack puzzle on the simulator: a stand-in for the user, and a camera that draws the cube."""

from random import Random

import numpy as np

from cuberig.common.errors import RigError
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.scan import camera_of
from cuberig.robot.sim.build import build_mechanism
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation
from cuberig.solver.stack.paints import paints
from cuberig.solver.stack.puzzle import FACE_ORDER, Faces, Puzzle, is_right
from cuberig.vision.draw.render import render_stack_face
from cuberig.vision.frame import Frame


class Rehearsal:
    """It loads the simulated rig with the cubes of a puzzle, and stacks them as they come out.

    `tower` is read from the simulator's own cubes, and owes nothing to any scan or plan.
    """

    def __init__(self, rig: Rig, puzzle: Puzzle, seed: int = 0) -> None:
        self.mechanism = build_mechanism(rig, Cube())
        self.tower: list[Faces] = []
        self._rig = rig
        self._random = Random(seed)
        self._light = np.random.default_rng(self._random.getrandbits(32))
        paint = paints(puzzle.colours)
        # The simulator tells faces apart by their colours, so each has a letter of its own.
        self._cubes = [
            Cube(scheme=tuple(Colour(own[face], face, paint[own[face]]) for face in FACES))
            for own in (dict(zip(FACE_ORDER, cube, strict=True)) for cube in puzzle.cubes)
        ]
        self._waiting = list(range(len(self._cubes)))
        self._in_rig = 0

    @property
    def is_solved(self) -> bool:
        sides = [cube[:4] for cube in self.tower]
        return not self._waiting and len(sides) == len(self._cubes) and is_right(sides)

    def pick_up(self, number: int | None, any_way_round: bool) -> Cube:
        """The cube that was asked for or, with no `number`, any that is not on the tower."""
        self._in_rig = self._random.choice(self._waiting) if number is None else number
        cube = self._cubes[self._in_rig]
        return cube.held(self._random.choice(ORIENTATIONS)) if any_way_round else cube

    def stack_up(self) -> None:
        """Put the rig's cube on the tower just as it sits, unless it has come to harm."""
        self._waiting.remove(self._in_rig)
        if self.mechanism.holds(self._cubes[self._in_rig]):
            self.tower.append(
                tuple(self.mechanism.cube.colour_of(side).name for side in FACE_ORDER)
            )

    def capture(self) -> Frame:
        if not self.mechanism.shows_cube:
            raise RigError("camera-blocked", "The simulated camera has no clear view of the cube.")
        camera = camera_of(self._rig)
        seen = self.mechanism.cube.held(Orientation(camera.top, camera.face))
        return render_stack_face({face: seen.colour_of(face).rgb for face in FACES}, self._light)
