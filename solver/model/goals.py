"""A goal, as it applies to one cube."""

from cuberig.common.errors import InputError
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.legend import in_english
from cuberig.solver.model.orientation import ORIENTATIONS


def goal_for(cube: Cube, goal: Cube | None) -> Cube:
    """The goal in the cube's own size and colours. A 2x2 takes the corners of a 3x3's.

    A colour of the goal stands for the cube's on the same side. A 2x2 has no fixed sides, so its
    goal is first held so that the two agree, if they can.
    """
    if goal is None:
        return Cube(Cube.solved(cube.shape).facelets, cube.scheme)
    if cube.shape.centres:
        if not goal.shape.centres:
            cause = f"The goal is a {goal.shape.name}, and the cube is a {cube.shape.name}."
            raise InputError("wrong-size", cause, hint="Give a goal of the cube's size.")
    else:
        ways = list(map(goal.corners.held, ORIENTATIONS))
        scheme = in_english(cube.scheme)
        goal = next((way for way in ways if in_english(way.scheme) == scheme), ways[0])
    return Cube(goal.facelets, cube.scheme)
