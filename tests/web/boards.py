"""A board whose cube lasts between runs. The simulator would take whichever cube it was told of."""

import re

from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.sim.build import build_mechanism
from cuberig.robot.sim.faults import Faults
from cuberig.robot.sim.port import SimPort
from cuberig.solver.model.orientation import ORIENTATIONS

PORT = "COM7"


class LastingBoard:
    """It is behind `PORT`, and learns of a run only from the bytes that it is sent."""

    def __init__(self, monkeypatch, rig, cube, pace=20):
        self._rig, self.faults = load_rig(rig), Faults(pace=pace)
        self.put_in(cube)
        monkeypatch.setattr("cuberig.robot.controllers.base.open_port", self._open)

    @property
    def cube(self):
        """As it is once any layer that is part turned has been squared."""
        return self._mechanism.cube

    @property
    def is_solved(self):
        return self._mechanism.is_solved

    def put_in(self, cube):
        self._mechanism = build_mechanism(self._rig, cube)
        self.joints = self._mechanism.joints

    def load_as_told(self, words):
        self.put_in(held_as_told(self.cube, words))

    def drive(self, motion):
        self._mechanism.drive(motion)

    def _open(self, _name, baud):
        return SimPort(self._rig.controller.twin(self), baud, self.faults)


def held_as_told(cube, words):
    ways = map(cube.held, ORIENTATIONS)
    if corner := re.search(r"(\w+)-(\w+)-(\w+) corner at the top front right, \1 up", words):
        return next(
            c for c in ways if tuple(c.colours[n].name for n in (3, 9, 4)) == corner.groups()
        )
    top, front = re.search(r"(\w+) centre on top(?: and the (\w+) centre)?", words).groups()
    return next(c for c in ways if c.scheme[0].name == top and front in (None, c.scheme[2].name))
