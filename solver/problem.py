"""What every solver is asked, and what it answers."""

from typing import TYPE_CHECKING, NamedTuple

from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.orientation import UPRIGHT, Orientation

if TYPE_CHECKING:
    from cuberig.solver.layered.solver import LayeredSolution


class Limits(NamedTuple):
    """`max_moves` alone stops at the first solution that short; `seconds` are spent improving."""

    seconds: float | None = None
    max_moves: int | None = None
    threads: int | None = None


class Transition(NamedTuple):
    """One action, between numbered poses. `moves` is its effect, seen from the rig's front."""

    before: int
    after: int
    moves: Moves
    seconds: float


class RigGraph(NamedTuple):
    """All that a solver knows of a rig. Pose 0 is the one in which a cube is loaded.

    Each turn is charged `penalty_seconds` on top of its time, since it is a chance to slip.
    """

    steps: tuple[Transition, ...]
    end_poses: tuple[int, ...] = (0,)
    penalty_seconds: float = 0.001


class Start(NamedTuple):
    """The rig's pose before the first move, and how the cube is held in it."""

    pose: int = 0
    held: Orientation = UPRIGHT


class Problem(NamedTuple):
    """With a `rig` the best solution is its quickest. A solver ignores what it has no use for."""

    cube: Cube
    limits: Limits = Limits()
    rig: RigGraph | None = None
    start: Start = Start()
    first_face: Face | None = None


class Answer(NamedTuple):
    """The best face turns found, which may miss `max_moves`, and the stages if there are any.

    `steps` are indices in the rig's, from a solver that has chosen the actions too.
    """

    moves: Moves
    layered: "LayeredSolution | None" = None
    steps: tuple[int, ...] | None = None
