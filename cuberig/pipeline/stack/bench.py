"""The stack puzzle on the simulator: a stand-in for the user, and a camera that draws the cube."""

from random import Random

import numpy as np

from cuberig.pipeline.bench import Chore, Prompt
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.simulation import SimBench, cube_in_view
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.scan import camera_of
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation
from cuberig.solver.stack.puzzle import FACE_ORDER, Faces, Puzzle, is_right, paints
from cuberig.vision.draw.render import render_stack_face
from cuberig.vision.frame import Frame


class StackBench(SimBench):
    """It loads the simulated rig with the cubes of a puzzle, and stacks them as they come out.

    `tower` is read from the simulator's own cubes, and owes nothing to any scan or plan. With a
    camera, cubes are loaded any way round.
    """

    def __init__(
        self, rig: Rig, port: str, puzzle: Puzzle, has_camera: bool, seed: int | None = None
    ) -> None:
        super().__init__(rig, port, Cube())
        self.cameras = [self.capture] if has_camera else []
        self.tower: list[Faces] = []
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

    def tell(self, prompt: Prompt, listener: JobListener) -> None:
        super().tell(prompt, listener)
        if prompt.chore is Chore.LOAD:
            self.mechanism.cube = self.pick_up(prompt.cube_number)
        elif prompt.chore is Chore.STACK:
            self.stack_up()

    def refutes_stack(self) -> bool:
        sides = [cube[:4] for cube in self.tower]
        return bool(self._waiting) or len(sides) != len(self._cubes) or not is_right(sides)

    def pick_up(self, number: int | None) -> Cube:
        """The cube that was asked for or, with no `number`, any that is not on the tower."""
        self._in_rig = self._random.choice(self._waiting) if number is None else number
        cube = self._cubes[self._in_rig]
        return cube.held(self._random.choice(ORIENTATIONS)) if self.cameras else cube

    def stack_up(self) -> None:
        """Put the rig's cube on the tower just as it sits, unless it has come to harm."""
        self._waiting.remove(self._in_rig)
        if self.mechanism.holds(self._cubes[self._in_rig]):
            self.tower.append(
                tuple(self.mechanism.cube.colour_of(side).name for side in FACE_ORDER)
            )

    def capture(self) -> Frame:
        camera = camera_of(self.rig)
        seen = cube_in_view(self.mechanism).held(Orientation(camera.top, camera.face))
        return render_stack_face({face: seen.colour_of(face).rgb for face in FACES}, self._light)
