"""Scan a cube, solve it, and turn it on a robot.

The names here are the whole public API. Every module below this one is private.
"""

from cuberig.api import (
    Cube,
    PlacedCube,
    Plan,
    Run,
    Scan,
    Solution,
    SolveOptions,
    Stage,
    plan,
    run,
    scan,
    solve,
    stack,
)
from cuberig.common.errors import (
    AmbiguityError,
    CameraError,
    CuberigError,
    InputError,
    RigError,
    ScanError,
)

__version__ = "0.1.0"
__all__ = [
    "AmbiguityError",
    "CameraError",
    "Cube",
    "CuberigError",
    "InputError",
    "PlacedCube",
    "Plan",
    "RigError",
    "Run",
    "Scan",
    "ScanError",
    "Solution",
    "SolveOptions",
    "Stage",
    "plan",
    "run",
    "scan",
    "solve",
    "stack",
]
