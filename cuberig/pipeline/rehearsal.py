"""Jobs for the simulator, seen through rendered pictures."""

from random import Random

from cuberig.pipeline.run import Job
from cuberig.pipeline.virtual_camera import VirtualCamera
from cuberig.robot.controllers.ports import SIMULATED
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.scan import cameras_of
from cuberig.robot.sim.build import build_mechanism
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube


def rehearsal(
    rig: Rig, seed: int, port: str = SIMULATED, cube: Cube | None = None, cameras: int = 1
) -> Job:
    """Without a `cube`, the rig holds a random one that only the camera gets to see."""
    random = Random(seed)
    mechanism = build_mechanism(rig, cube or random_cube(random))
    poses, look = cameras_of(rig, cameras), random.getrandbits(32)
    virtual = [VirtualCamera(mechanism, pose, look, number) for number, pose in enumerate(poses)]
    return Job(rig, port, cube, tuple(camera.capture for camera in virtual), mechanism)
