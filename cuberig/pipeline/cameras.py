"""Give a job its rig's cameras, real or simulated."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from random import randrange

from cuberig.common.errors import InputError
from cuberig.pipeline.rehearsal import rehearsal
from cuberig.pipeline.run import Job
from cuberig.robot.controllers.ports import SIMULATED, is_simulated
from cuberig.robot.planning.scan import cameras_of
from cuberig.vision.sources.video import VideoSource


@contextmanager
def with_cameras(job: Job, sources: Sequence[str]) -> Iterator[Job]:
    """Each source is a camera's number, a stream's URL, or sim://. They close with the block."""
    simulated = is_simulated(job.port)
    if any(is_simulated(source) != simulated for source in sources):
        raise InputError(
            "usage",
            f"A simulated rig is seen only by the camera {SIMULATED}, and a real rig only by a "
            "real camera.",
        )
    if simulated:
        seen = rehearsal(job.rig, randrange(2**32), job.port, job.cube, len(sources))
        yield replace(job, cameras=seen.cameras, mechanism=seen.mechanism)
        return
    cameras_of(job.rig, len(sources))
    if len(set(sources)) < len(sources):
        raise InputError("usage", "The same camera was given twice. Give each once.")
    with ExitStack() as stack:
        webcams = [stack.enter_context(VideoSource(source)) for source in sources]
        yield replace(job, cameras=tuple(webcam.capture for webcam in webcams))
