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
from cuberig.common import __version__ as __version__
from cuberig.common.errors import (
    AmbiguityError,
    CameraError,
    CuberigError,
    InputError,
    RigError,
    ScanError,
)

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
