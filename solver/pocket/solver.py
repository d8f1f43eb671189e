"""The fast method for a 2x2. Its answers are the best there are, so it needs no time limit."""

from cuberig.common.errors import InputError
from cuberig.common.progress import Listener
from cuberig.solver.model.moves import simplify
from cuberig.solver.model.orientation import face_turns
from cuberig.solver.model.validation import validate
from cuberig.solver.pocket.distances import distance_table, shortest_solution
from cuberig.solver.pocket.quickest import quickest_steps
from cuberig.solver.problem import Answer, Problem, RigGraph


def prepare(rig: RigGraph | None, listener: Listener) -> None:
    distance_table()


def solve(problem: Problem, listener: Listener) -> Answer:
    """A shortest solution, or a rig's quickest unless that has more than `max_moves`."""
    cube, rig, (pose, held), limit = (
        problem.cube,
        problem.rig,
        problem.start,
        problem.limits.max_moves,
    )
    validate(cube.colours)
    if rig:
        steps = quickest_steps(rig, pose, cube.held(held), listener.cancel)
        if steps is None:
            hint = "Check that it can turn three faces that meet at a corner."
            raise InputError("cannot-plan", "This rig cannot solve this cube.", hint=hint)
        moves = simplify(face_turns((m for n in steps for m in rig.steps[n].moves), held)[0])
        if limit is None or len(moves) <= limit:
            return Answer(moves, steps=tuple(steps))
    return Answer(shortest_solution(cube))
