"""Scan the cube that is in a rig, with the rig's own cameras."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.pipeline.listener import Phase
from cuberig.pipeline.session import Session
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.planning.scan import Shot, plan_scan
from cuberig.solver.model.colours import Scheme
from cuberig.solver.model.cube import Cube
from cuberig.vision.estimate.state import estimate_known_layout, verify_state
from cuberig.vision.frame import Frame
from cuberig.vision.observation import FaceObservation, observe


def scan_in_rig(session: Session, scheme: Scheme, phase: Phase) -> Cube:
    """The cube, named as it was loaded. `scheme` is used only if some centres cannot be seen."""
    cameras = session.bench.cameras
    plan = plan_scan(session.planner, session.rig_state, len(cameras), session.listener.cancel)
    session.enter(phase, plan.action_count)
    shots = [*plan.shots, plan.last_look] if plan.last_look else plan.shots
    frames: list[Frame] = []

    def shoot(shot: Shot) -> None:
        session.perform(shot.actions)
        frames.extend(capture() for capture in cameras)
        session.listener.progress(phase.title(), len(frames), len(shots) * len(cameras))

    for shot in plan.shots:
        shoot(shot)
    # Restored before any frame is read, so that a refusal leaves the cube as it was.
    session.carry_out(plan.restore)
    if plan.last_look:
        shoot(plan.last_look)

    observations = list(_observations(frames, plan.cameras * len(shots)))
    stickers = [shot.stickers[n : n + 9] for shot in shots for n in range(0, len(shot.stickers), 9)]
    scanned = len(observations) // len(shots) * len(plan.shots)
    known = None if plan.sees_every_centre else scheme
    cube = estimate_known_layout(observations[:scanned], stickers[:scanned], known).cube
    if plan.last_look and not verify_state(
        cube, observations[:scanned], observations[scanned:], stickers
    ):
        session.clear_state()
        raise ScanError(
            "changed-cube", "A turn slipped as the cube was put back.", hint="Scan it again."
        )
    return cube


def _observations(
    frames: Sequence[Frame], mounts: Sequence[CameraMount]
) -> Iterator[FaceObservation]:
    for number, (frame, mount) in enumerate(zip(frames, mounts, strict=True), 1):
        name = f"the rig's picture {number}"
        upright = np.rot90(np.fliplr(frame) if mount.mirrored else frame, 2 * mount.is_upside_down)
        observations = observe(upright.copy(), name)
        places, visible = mount.places, mount.visible_places
        if 9 * len(observations) != len(places):
            wanted = "three faces" if mount.corner else "one face"
            cause = f"The camera should see {wanted}, but {name} shows {len(observations)}."
            raise ScanError("wrong-view", cause, hint="Aim it again.")
        for n, obs in enumerate(observations):
            hidden = [cell for cell in range(9) if places[9 * n + cell] not in visible]
            # The mount says how the faces meet, and after a turn they are not the cube's own.
            yield replace(obs, adjacencies=()).hiding(hidden)
