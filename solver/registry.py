"""The table of solvers, for each method and size of cube."""

from importlib import import_module
from typing import Protocol, cast

from cuberig.common.errors import CuberigError
from cuberig.common.progress import Listener
from cuberig.solver.model.geometry import THREE, TWO, Shape
from cuberig.solver.problem import Answer, Problem, RigGraph

FAST, LAYERED = "fast", "layered"
# Modules are named, and not imported, because some are slow to load or need Numba.
SOLVERS = {
    FAST: {THREE: "cuberig.solver.twophase.search", TWO: "cuberig.solver.pocket.solver"},
    LAYERED: dict.fromkeys((THREE, TWO), "cuberig.solver.layered.solver"),
}


class Solver(Protocol):
    """What each of those modules offers."""

    def prepare(self, rig: RigGraph | None, listener: Listener) -> None:
        """Do all that does not depend on the cube or the start, so that `solve` only searches."""

    def solve(self, problem: Problem, listener: Listener) -> Answer:
        """Prepare any tables, then search. If cancelled, return the best so far if there is one."""


def load_solver(name: str, shape: Shape = THREE) -> Solver:
    try:
        return cast(Solver, import_module(SOLVERS[name][shape]))
    except (ImportError, OSError) as error:
        cause = f"The {name} solver needs Numba, which cannot be loaded here ({error})."
        hint = (
            "The layered solver works without it. "
            "On 64-bit Raspberry Pi OS, install cuberig with its pi64 extra."
        )
        raise CuberigError("no-numba", cause, hint=hint) from error
